"""A URL as a person typed it, made into the URL to store."""

import re
from urllib.parse import quote, urlsplit

import idna

from crawler.parsers.source_list.refusals import BadValue
from crawler.util.addresses import literal_address

LONGEST_URL = 8000

# Nearly every URL matches this and needs no more work. The path is ASCII without space, " # < >.
_ORDINARY = re.compile(r"https?://(?:[a-z0-9-]{1,63}\.){1,3}[a-z]{2,24}(?:[/?][!$-;=?-~]*)?")
_BLANKS = " \t\r\n\xa0\u200b\u200e\u200f\u2009\u202a\u202c\u202f\u2060\u3000\ufeff"
_QUOTES = "\"'`<>\u2018\u2019\u201c\u201d\u201e\xab\xbb"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_UNDECODED = re.compile(r"[\ud800-\udfff\ufffd]")
_FEED_PREFIX = re.compile(r"feed:(?://)?(?=https?://)", re.IGNORECASE)
_SCHEME = re.compile(
    r"([a-z][a-z0-9+.-]{0,30})://|(mailto|javascript|data|file|tel|urn|magnet|about):",
    re.IGNORECASE,
)
_PARTS = re.compile(r"([^/?\\]*@)?(\[[^\]/?]*\]|[^:/?]*)(:[^/?]*)?(.*)")
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_PORT = re.compile(r":[0-9]{1,5}")
_DOMAIN_OR_IP = re.compile(r".+\.[a-z][a-z0-9-]+\.?|(?:[0-9]+\.){3}[0-9]+|\[.+|localhost")
_FILE_NAME = re.compile(r".+\.(?:atom|csv|gz|html?|jsonl?|ndjson|opml|php|rss|tsv|txt|xlsx?|xml)")
# A fragment that picks a page of an app, not a place in a page or a tracker's tag.
_ROUTE = re.compile(r"[/!].*|(?!:~:|utm_|xtor=)[^\s/=?]*+[/=?]\S*")
_SPACE = re.compile(r"\s")
_SECOND_URL = re.compile(r"\s(?:https?|feed)://", re.IGNORECASE)
_NOT_A_URL = "not a URL: write it like https://example.com/feed"


def clean_url(text: str) -> str:
    """The URL to store. An ordinary one comes back unchanged; a bad one raises ValueError."""
    if len(text) > LONGEST_URL:
        raise BadValue(text, f"the URL is longer than {LONGEST_URL:,} characters")
    if _ORDINARY.fullmatch(text):
        return text
    try:
        url = _normalise(_unwrap(text))
    except ValueError as error:
        raise BadValue(text, str(error)) from None
    # One repair can uncover another, such as a stray quote before a fragment.
    return url if url == text else clean_url(url)


def is_url(text: str) -> bool:
    try:
        clean_url(text)
    except BadValue:
        return False
    return True


def _unwrap(text: str) -> str:
    text = text.strip(_BLANKS)
    bare = text.lstrip(_QUOTES + _BLANKS)
    # A URL may end in a quote of its own, as in ?q="news".
    if bare != text or (text.endswith('"') and text.count('"') % 2):
        return bare.rstrip(_QUOTES + _BLANKS)
    return text if "<" in text else text.rstrip(">")


def _normalise(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("the URL holds a control character")
    if _UNDECODED.search(text):
        raise ValueError("the URL holds a character that was lost in decoding: use UTF-8")
    if _SECOND_URL.search(text):
        raise ValueError("more than one URL: give each on a line of its own")
    address, _, fragment = text.partition("#")
    route = f"#{fragment}" if _ROUTE.fullmatch(fragment) and address == address.rstrip() else ""
    scheme, rest = _split_scheme(address.rstrip())
    parts = _PARTS.fullmatch(rest)
    assert parts  # every group may be empty
    user, host, port, path = parts.groups("")
    if not scheme and user:
        raise ValueError("an e-mail address, or a login with no https:// before it")
    ascii_host = _ascii_host(host)
    if not scheme and not (ascii_host and _is_web_address(ascii_host, port)):
        raise ValueError(_NOT_A_URL)
    if not ascii_host:
        raise ValueError("the host is not a valid name or address" if host else "no host")
    if port and not (_PORT.fullmatch(port) and 0 < int(port[1:]) < 65536):
        raise ValueError("the port must be a number from 1 to 65535")
    url = f"{scheme or 'https'}://{user}{ascii_host}{port}{path}"
    if user:
        _check_login(url)
    return _SPACE.sub(lambda space: quote(space[0]), url + route)


def _split_scheme(text: str) -> tuple[str, str]:
    if prefix := _FEED_PREFIX.match(text):
        text = text[prefix.end() :]
    found = _SCHEME.match(text)
    if not found:
        return "", text.removeprefix("//")
    scheme = (found[1] or found[2]).lower()
    if scheme not in ("http", "https", "feed"):
        raise ValueError(f"only http and https are fetched, not {scheme}")
    return "http" if scheme == "feed" else scheme, text[found.end() :]


def _ascii_host(host: str) -> str | None:
    if host.startswith("["):
        sound = host.endswith("]") and ":" in host and "%" not in host
        return host.lower() if sound and literal_address(host[1:-1]) else None
    try:
        host = host.lower() if host.isascii() else idna.encode(host, uts46=True).decode()
    except UnicodeError:
        return None
    name = host.removesuffix(".")
    if len(name) > 253 or not _HOST.fullmatch(host):
        return None
    return None if name.rpartition(".")[2].isdigit() and not literal_address(name) else host


def _is_web_address(host: str, port: str) -> bool:
    """Whether text with no scheme is an address, not a word, a number, a time or a file name."""
    if _FILE_NAME.fullmatch(host):
        return False
    return bool(_DOMAIN_OR_IP.fullmatch(host) or (host[0].isalpha() and _PORT.fullmatch(port)))


def _check_login(url: str) -> None:
    try:
        urlsplit(url)
    except ValueError:  # its message would quote the password
        raise ValueError("the login holds a character that must be percent-encoded") from None
