"""An offline tour: a small loopback web, crawled by the real commands."""
