"""robots.txt, as RFC 9309 reads it."""

import re

from protego import Protego

from crawler.parsers.charset import decode
from crawler.util.text import storable
from crawler.util.times import DAY

# The RFC asks for 500 KiB at least.
LARGEST_FILE = 512 * 1024

_AGENT_LINE = re.compile(r"^[ \t]*user-agent[ \t]*:[ \t]*([\w-]+).*", re.I | re.M)
_SITEMAP_LINE = re.compile(r"^[ \t]*site-?map[ \t]*:[ \t]*([^\s#]+)", re.I | re.M)


def robots_text(body: bytes) -> str:
    """The whole lines that fit the limit."""
    if len(body) > LARGEST_FILE:
        body = body[: max(body.rfind(end, 0, LARGEST_FILE) for end in (b"\n", b"\r")) + 1]
    return storable(re.sub(r"\r\n?", "\n", decode(body, "text/plain; charset=utf-8")))


def sitemap_lines(text: str) -> list[str]:
    return _SITEMAP_LINE.findall(text)


def product_token(user_agent: str) -> str:
    """`revisit` from `revisit/0.1 (...)` and from `Mozilla/5.0 (compatible; revisit/0.1)`."""
    found = re.search(r"compatible;\s*([\w-]+)", user_agent) or re.search(r"([\w-]+)", user_agent)
    return found[1] if found else "*"


class Robots:
    def __init__(self, text: str, token: str) -> None:
        self.text = text
        self._token = token
        self._rules = Protego.parse(_AGENT_LINE.sub(self._whole_token, text))
        delay = self._rules.crawl_delay(token) or 0
        self.delay = min(delay, DAY) if delay > 0 else 0

    def _whole_token(self, line: re.Match[str]) -> str:
        """Protego would take a group for `rev` as ours, and one for `revisit/1.0` as another's."""
        return f"User-agent: {self._token if line[1].lower() == self._token.lower() else 'other!'}"

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._token)
