"""Text, times and URLs."""
