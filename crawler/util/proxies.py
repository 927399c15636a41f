"""Proxy URLs."""

from urllib.parse import SplitResult, urlsplit


def parse_proxy(text: str) -> SplitResult:
    """Raises ValueError with a cause that repeats nothing of `text`."""
    try:
        parts = urlsplit(text)
        is_whole = parts.hostname and parts.port != 0 and text.isprintable() and " " not in text
    except ValueError:
        raise ValueError("its host or port is malformed") from None
    if parts.scheme not in ("http", "https", "socks5", "socks5h"):
        raise ValueError("it must start with http://, https:// or socks5://")
    if not is_whole or parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError("it must be a host and a port; percent-encode a login")
    return parts
