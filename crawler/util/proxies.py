"""Proxies as users write them, and which one serves a URL."""

import re
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_network
from typing import Self
from urllib.parse import unquote_to_bytes, urlsplit

from crawler.util.addresses import literal_address

_USUAL_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_LONGEST_SOCKS_FIELD = 255
_HOST = re.compile(r"[\w.-]{1,254}|[0-9a-f:.]+", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ProxyServer:
    """Neither its `str` nor its `repr` shows the login."""

    scheme: str
    host: str
    port: int
    login: tuple[bytes, bytes] | None = field(default=None, repr=False)
    # A request's own Proxy-Authorization, which serves where there is no login.
    header: str | None = field(default=None, repr=False)
    is_tor: bool = False

    def __str__(self) -> str:
        return f"{self.scheme}://{authority(self.host, self.port)}"

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    @property
    def authorization(self) -> str | None:
        return f"Basic {b64encode(b':'.join(self.login)).decode()}" if self.login else self.header


@lru_cache(maxsize=256)
def parse_proxy(text: str) -> ProxyServer | None:
    """None for `none`. Raises ValueError with a cause that quotes nothing of `text`."""
    text = text.strip()
    if text.lower() == "none":
        return None
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        parts = None
    if not parts or parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError(
            "a proxy is written as http://user:password@host:port, with a port up to 65535, no "
            "path, and any / ? # [ ] in its login percent-encoded"
        )
    if parts.scheme not in _USUAL_PORTS:
        raise ValueError("a proxy's scheme must be http, https, socks5 or socks5h")
    if not is_host(host) or port == 0 or not (port or "://" in text):
        raise ValueError("a proxy needs a host and a port, as in http://proxy.example:3128")
    login = unquote_to_bytes(parts.username or ""), unquote_to_bytes(parts.password or "")
    if parts.scheme.startswith("socks") and max(map(len, login)) > _LONGEST_SOCKS_FIELD:
        raise ValueError("a SOCKS proxy's user name and password take at most 255 bytes each")
    port = port or _USUAL_PORTS[parts.scheme]
    return ProxyServer(parts.scheme, host, port, login if any(login) else None)


def is_host(text: str) -> bool:
    """Whether it can only be read in one way, wherever it is sent."""
    return bool(_HOST.fullmatch(text))


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True, slots=True)
class ProxyRules:
    """The proxy for each scheme, and the entries of `no_proxy`."""

    http: ProxyServer | None = None
    https: ProxyServer | None = None
    exceptions: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.http or self.https)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        """Raises ValueError, naming the variable."""

        def spelling(name: str) -> str:
            return name if name in environment else name.upper()

        def proxy(scheme: str) -> ProxyServer | None:
            for name in map(spelling, (f"{scheme}_proxy", "all_proxy")):
                if text := environment.get(name, "").strip():
                    try:
                        return parse_proxy(text)
                    except ValueError as error:
                        raise ValueError(f"in {name}, {error}") from None
            return None

        exceptions = environment.get(spelling("no_proxy"), "").lower().replace(",", " ").split()
        return cls(proxy("http"), proxy("https"), tuple(exceptions))

    def choose(self, scheme: str, host: str, port: int) -> ProxyServer | None:
        if any(_covers(entry, host.lower().rstrip("."), port) for entry in self.exceptions):
            return None
        return self.https if scheme == "https" else self.http


def _covers(entry: str, host: str, port: int) -> bool:
    if entry == "*":
        return True
    if entry.count(":") == 1 or "]:" in entry:
        entry = entry.removesuffix(f":{port}")
    if address := literal_address(host):
        with suppress(ValueError):
            return address in ip_network(entry.strip("[]"), strict=False)
        return False
    return f".{host}".endswith(f".{entry.lstrip('*').strip('.')}")
