"""The cookies of one visit. Text here is Latin-1, which has one character for every byte."""

import re
from collections.abc import Iterable
from contextlib import suppress
from email.message import Message
from functools import cached_property
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request as UrlRequest

from scrapy import Request

from crawler.errors import SourceTrouble
from crawler.model import meta
from crawler.util.urls import suffix_list

# Both are Chromium's limits, the first for one domain.
MOST_COOKIES = 180
LONGEST_COOKIE = 4096

_DOMAIN = re.compile(r";\s*domain\s*=\s*\.?[^;.]*(?=;|$)", re.I)
_CONTROL = re.compile(r"[\0-\x08\n-\x1f\x7f]")


class Cookies:
    def __init__(self) -> None:
        # Most visits make no second request, so what they are sent is never parsed.
        self._unread: list[tuple[str, list[bytes]]] = []
        self._oldest_first: dict[tuple[str, str, str], None] = {}

    def __bool__(self) -> bool:
        return bool(self._unread or self._oldest_first)

    def receive(self, url: str, set_cookies: list[bytes]) -> None:
        self._unread.append((url, set_cookies[-MOST_COOKIES:]))

    def give(self, request: Request) -> None:
        """Takes `Request(cookies=...)`, in either of Scrapy's forms."""
        given: Any = request.cookies
        if isinstance(given, dict):
            given = [{"name": name, "value": value} for name, value in given.items()]
        for cookie in given:
            self.add(request.url, {"secure": request.url.startswith("https:"), **cookie})

    def add(self, url: str, cookie: dict[str, Any]) -> None:
        """One that a spider or the browser vouches for."""
        name, value, path, domain = (
            _text(cookie.get(key)) for key in ("name", "value", "path", "domain")
        )
        if cookie.get("value") is None or re.search(r"[;\r\n\0]", name + value + path + domain):
            raise SourceTrouble(f"the cookie {name!r} has no value, or a semicolon or a line break")
        line = f"{name}={value}; Path={path or '/'}" + (f"; Domain={domain}" if domain else "")
        self._catch_up()
        for each in self._parse(url, [line + ("; Secure" if cookie.get("secure") else "")]):
            self._keep(each)

    def header(self, url: str) -> bytes:
        self._catch_up()
        self._jar.add_cookie_header(asking := _asking(url))
        return asking.get_header("Cookie", "").encode("latin-1")

    def all(self) -> list[Cookie]:
        self._catch_up()
        return [cookie for cookie in self._jar if not cookie.is_expired()]

    @cached_property
    def _jar(self) -> CookieJar:
        return CookieJar(self._policy)

    @cached_property
    def _policy(self) -> DefaultCookiePolicy:
        # By default, a cookie that names no domain would go to subdomains too.
        return DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)

    def _catch_up(self) -> None:
        unread, self._unread = self._unread, []
        for url, headers in unread:
            lines = (header.decode("latin-1") for header in headers)
            sound = (x for x in lines if len(x) <= LONGEST_COOKIE and not _CONTROL.search(x))
            for cookie in self._parse(url, sound):
                if self._policy.set_ok(cookie, _asking(url)) and _stays_on_its_site(cookie, url):
                    self._keep(cookie)

    def _parse(self, url: str, lines: Iterable[str]) -> Iterable[Cookie]:
        """One at a time, since a cookie that has expired deletes its namesake as it is parsed."""
        # Python's jar would never send a cookie that has `Domain=localhost`.
        has_domain = "." in (urlsplit(url).hostname or "")
        for line in lines:
            answer: Any = _Answer()
            answer["Set-Cookie"] = line if has_domain else _DOMAIN.sub("", line)
            yield from self._jar.make_cookies(answer, _asking(url))

    def _keep(self, cookie: Cookie) -> None:
        self._jar.set_cookie(cookie)
        key = cookie.domain, cookie.path, cookie.name
        self._oldest_first.pop(key, None)
        self._oldest_first[key] = None
        if len(self._oldest_first) > MOST_COOKIES:
            del self._oldest_first[oldest := next(iter(self._oldest_first))]
            with suppress(KeyError):  # it has expired
                self._jar.clear(*oldest)


def cookie_header(request: Request) -> bytes:
    """Its visit's cookies, and those of its own header."""
    own = b"; ".join(request.headers.getlist("Cookie"))
    cookies: Cookies | None = request.meta.get(meta.COOKIES)
    return merged(cookies.header(request.url), own) if cookies else own


def merged(weaker: bytes, stronger: bytes) -> bytes:
    """Two Cookie headers as one. The second wins where both have a name."""
    taken = {_name(pair) for pair in stronger.split(b";")}
    kept = (pair.strip() for pair in weaker.split(b";") if _name(pair) not in taken)
    return b"; ".join(filter(None, [*kept, stronger]))


class _Answer(Message):
    def info(self) -> Message:
        return self


def _asking(url: str) -> UrlRequest:
    parts = urlsplit(url)
    return UrlRequest(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")


def _stays_on_its_site(cookie: Cookie, url: str) -> bool:
    """Not for all of `co.uk` or `github.io`, or for the tail of an IP address."""
    domain, host = cookie.domain.lstrip("."), urlsplit(url).hostname or ""
    if not cookie.domain_specified or domain == host:
        return True
    split: Any = suffix_list()
    is_registered = split(domain, include_psl_private_domains=True).domain and "." in domain
    return bool(is_registered) and host.endswith(f".{domain}") and not host[-1].isdigit()


def _name(pair: bytes) -> bytes:
    return pair.partition(b"=")[0].strip()


def _text(value: object) -> str:
    raw = value if isinstance(value, bytes) else str("" if value is None else value).encode()
    return raw.decode("latin-1")
