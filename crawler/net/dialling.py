"""Opening connections: the address guard, and a record of how far each attempt got."""

import socket
import time
from collections import OrderedDict
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.connector import Connection

from crawler.errors import FetchError
from crawler.model.outcomes import ErrorClass, Need
from crawler.net.raw_headers import send_raw_bytes
from crawler.net.resolver import ThreadResolver
from crawler.policy.addresses import is_public, may_dial
from crawler.policy.evidence import vouches_for
from crawler.util.addresses import Address, Network

ATTEMPT_KEY = "revisit_attempt"
DNS_CACHE_SECONDS = 60
LOOKING_UP = "looking up the name"


@dataclass(slots=True)
class Attempt:
    """What became of one request.

    A name has several addresses, and aiohttp reports only the last error. That an IPv6 address has
    no route says nothing if the IPv4 one refused us.
    """

    phase: str = LOOKING_UP
    refused_address: Address | None = None
    own_error: OSError | None = None
    reached_network: bool = False
    tried_ipv4: bool = False
    # The resolver answered for this very request, not a cache.
    looked_up: bool = False
    # It dialled a public address, or went through Tor.
    is_public: bool = False
    wants_fresh_lookup: bool = False
    # When each phase began, by the monotonic clock.
    marks: list[tuple[str, float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.marks.append((self.phase, time.monotonic()))

    @property
    def vouches_for(self) -> list[Need]:
        return vouches_for(is_public=self.is_public, looked_up=self.looked_up)

    def enter(self, phase: str) -> None:
        if phase != self.phase:
            self.phase = phase
            self.marks.append((phase, time.monotonic()))


current_attempt: ContextVar[Attempt] = ContextVar("attempt")


def blocked(address: Address) -> FetchError:
    network = f"{address}/{address.max_prefixlen}"
    return FetchError(
        ErrorClass.BLOCKED_HOST,
        f"{address} is not a public address; to allow it, add {network} to CRAWL_ALLOW_NETWORKS",
    )


class GuardedConnector(aiohttp.TCPConnector):
    """Checks the address being dialled, which covers redirects and rebinding alike."""

    def __init__(self, allowed: Sequence[Network]) -> None:
        super().__init__(
            resolver=_CachingResolver(),
            socket_factory=self._open_socket,
            use_dns_cache=False,
            # A queue in here would count against the budget.
            limit=0,
            # Idle sockets to thousands of hosts would use up the descriptors.
            force_close=True,
        )
        self._allowed = allowed

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        connection = await super().connect(req, *args, **kwargs)
        current_attempt.get().enter("waiting for the headers")
        send_raw_bytes(req, connection)
        return connection

    def _open_socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        family, kind, protocol, _, target = address_info
        attempt = current_attempt.get()
        address = ip_address(target[0])
        if not may_dial(address, self._allowed):
            attempt.refused_address = address
            raise PermissionError(f"{address} is not a public address")
        attempt.is_public |= not self._allowed or is_public(address)
        attempt.tried_ipv4 |= family == socket.AF_INET
        try:
            watched = _WatchedSocket(family, kind, protocol)
        except OSError as error:
            attempt.own_error = error
            raise
        watched.attempt = attempt
        return watched


class _CachingResolver(ThreadResolver):
    """Unlike aiohttp's cache, it makes nobody wait on another's look-up, which may never end."""

    def __init__(self) -> None:
        super().__init__()
        self._answers: OrderedDict[object, tuple[float, list[ResolveResult]]] = OrderedDict()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        attempt, question = current_attempt.get(), (host, port, family)
        while self._answers and next(iter(self._answers.values()))[0] < time.monotonic():
            self._answers.popitem(last=False)
        if question in self._answers and not attempt.wants_fresh_lookup:
            return list(self._answers[question][1])
        found = await super().resolve(host, port, family)
        self._answers[question] = time.monotonic() + DNS_CACHE_SECONDS, found
        self._answers.move_to_end(question)
        attempt.looked_up = True
        return list(found)


class _WatchedSocket(socket.socket):
    attempt: Attempt

    def __repr__(self) -> str:
        # asyncio formats this into a KeyError for each new socket, and the usual one is slow.
        return "<socket>"

    def connect(self, address: Any) -> None:
        attempt = self.attempt
        attempt.enter("connecting")
        try:
            super().connect(address)
        except (BlockingIOError, ConnectionRefusedError):
            attempt.reached_network = True
            raise
        except OSError as error:
            # An error before any packet has left is this machine's: no route, no free port.
            attempt.own_error = error
            raise
        attempt.reached_network = True

    def getpeername(self) -> Any:
        # asyncio asks this of a socket once it has connected, and no hook tells of that moment.
        if self.attempt.phase == "connecting":
            self.attempt.enter("in the TLS handshake")
        return super().getpeername()
