"""A running crawl. `wiring` builds it, and `transaction` is where each visit ends."""
