"""The token, which the API takes as a bearer token, and with which a browser signs in."""

import hmac
import secrets


def new_token() -> str:
    return secrets.token_urlsafe(24)


def is_same(given: str, secret: str | None) -> bool:
    """In constant time, for any text that a request may carry. Nothing matches no secret."""
    return bool(secret) and hmac.compare_digest(_raw(given), _raw(secret or ""))


def _raw(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
