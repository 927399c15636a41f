"""The way by which a plain fetch leaves: straight or through Tor, and what its TLS accepts."""

import os
import resource
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import aiohttp
import certifi
from scrapy import Request
from yarl import URL

from crawler.errors import FetchError
from crawler.model.config import Config
from crawler.model.outcomes import ErrorClass
from crawler.net.dialling import GuardedConnector, Trace
from crawler.net.tor import Tor
from crawler.util.urls import is_onion

NewSession = Callable[[aiohttp.BaseConnector], aiohttp.ClientSession]


class Route(NamedTuple):
    session: aiohttp.ClientSession
    # For `session.request`.
    arguments: dict[str, Any]


class Routes:
    def __init__(self, config: Config, new_session: NewSession) -> None:
        _raise_descriptor_limit()
        self._config = config
        self._new_session = new_session
        self._tor = Tor(config.tor_proxy)
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def route(self, request: Request, url: URL, trace: Trace) -> Route:
        tls = url.scheme == "https" and self._config.verifies_tls and _verifying_context()
        if onion := is_onion(url.raw_host):
            await self._tor.require_alive()
            trace.enter("waiting for Tor")
            trace.is_public = True
        if onion not in self._sessions:
            self._sessions[onion] = self._new_session(
                self._tor.connector() if onion else GuardedConnector(self._config.allowed_networks)
            )
        return Route(self._sessions[onion], {"ssl": tls})

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()


@cache
def _verifying_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    # With no authorities to trust, every https source would be parked.
    authorities = os.environ.get("SSL_CERT_FILE") or certifi.where()
    try:
        context.load_verify_locations(authorities)
    except OSError as error:
        raise FetchError(ErrorClass.LOCAL, f"cannot read {authorities}: {error}") from None
    # From Python 3.13 the default refuses certificates that every browser takes.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _raise_descriptor_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10240 if hard == resource.RLIM_INFINITY else min(hard, 65536)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
