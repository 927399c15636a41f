"""Lends a visit's cookies to the browser for one render, and takes back those that it has then."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import BrowserContext, Error
from scrapy import Request
from scrapy.utils.httpobj import urlparse_cached

from crawler.errors import SourceTrouble
from crawler.model import meta
from crawler.net.cookies import Cookies


@asynccontextmanager
async def sharing_cookies(context: BrowserContext, request: Request) -> AsyncIterator[None]:
    cookies: Cookies | None = request.meta.get(meta.COOKIES)
    if cookies is None:
        yield
        return
    host = urlparse_cached(request).hostname
    for cookie in cookies.all():
        lent: Any = {
            "name": _unicode(cookie.name),
            "value": _unicode(cookie.value or ""),
            # Python's jar files a host that has no dot under this suffix.
            "domain": host if cookie.domain == f"{host}.local" else cookie.domain,
            "path": cookie.path,
            "secure": cookie.secure,
        }
        with suppress(Error):  # Chromium would not have taken it from the server either
            await context.add_cookies([lent])
    yield
    for each in await context.cookies():
        domain = each["domain"]
        with suppress(SourceTrouble, ValueError):
            shared_with = domain if domain.startswith(".") else None
            cookies.add(f"https://{domain.lstrip('.')}/", {**each, "domain": shared_with})


def _unicode(latin1: str) -> str:
    return latin1.encode("latin-1").decode(errors="replace")
