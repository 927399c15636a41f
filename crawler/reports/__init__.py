"""What `status`, `why` and `probe` find, as data for the terminal and the web alike."""
