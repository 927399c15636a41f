"""When a source that answers is probably not what its user wants. See docs/warnings.md."""
