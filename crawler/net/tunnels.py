"""Connections through a proxy or Tor.

The handshakes are our own, since whose fault a timeout is depends on how far they had got.
"""

import asyncio
import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.parser import BytesHeaderParser
from ipaddress import IPv4Address, ip_address

import aiohappyeyeballs
from aiohttp import ClientResponse

from crawler.errors import FetchError
from crawler.model.config import Config
from crawler.model.outcomes import ErrorClass
from crawler.net.dialling import REACHING_PROXY, CachingResolver, Trace, blocked, current_trace
from crawler.net.tls import usual_context
from crawler.policy import proxy_replies as replies
from crawler.policy.addresses import may_dial
from crawler.util.addresses import Address, literal_address
from crawler.util.proxies import ProxyServer, authority, is_host
from crawler.util.urls import is_onion

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

GREETING_PATIENCE = 5
# For the guard's own look-up. Behind a proxy, the local resolver may know no outside name.
LOOKUP_PATIENCE = 1
CHECK_PATIENCE = 2
END_OF_HEAD = b"\r\n\r\n"
_NO_LOGIN, _PASSWORD = 0, 2


def abort(writer: asyncio.StreamWriter) -> None:
    # Python 3.11.2, which Debian 12 ships, raises if a TLS connection is already lost and closed.
    with suppress(AttributeError):
        writer.transport.abort()


class Tunnels:
    """Its methods raise FetchError, and their caller runs the clock."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._resolver = CachingResolver()

    async def open(
        self, proxy: ProxyServer, host: str, port: int, trace: Trace, *, forwards: bool
    ) -> Streams:
        """A way to the host or, if the proxy `forwards` a plain request, to the proxy itself."""
        current_trace.set(trace)
        trace.enter(REACHING_PROXY)
        await self._guard(proxy, host)
        with _blaming(proxy):
            async with asyncio.timeout(GREETING_PATIENCE):
                reader, writer = await self._reach(proxy)
            try:
                if proxy.is_socks:
                    async with asyncio.timeout(GREETING_PATIENCE):
                        await _socks_greeting(proxy, reader, writer)
                trace.awaits_proxy = not proxy.is_socks
                trace.is_doubtful = forwards
                if not forwards:
                    trace.enter("waiting for Tor" if proxy.is_tor else "waiting for the proxy")
                    connect = _socks_connect if proxy.is_socks else _http_connect
                    await connect(proxy, host, port, (reader, writer))
                    trace.awaits_proxy = False
            except BaseException as error:
                # All but a timeout, which cancels, has its cause already.
                trace.awaits_proxy &= isinstance(error, asyncio.CancelledError)
                abort(writer)
                raise
        trace.reached_network = True
        return reader, writer

    async def check_reply(self, proxy: ProxyServer, trace: Trace, reply: ClientResponse) -> None:
        try:
            check_forwarded(proxy, reply.status, reply.headers.get, trace)
        except FetchError:
            reply.close()
            raise

    async def require_alive(self, proxy: ProxyServer, trace: Trace, *, timed_out: bool) -> None:
        """HTTP has no greeting, so a frozen proxy looks like a slow site until it is asked this."""
        current_trace.set(trace)
        phase = trace.phase
        trace.enter(REACHING_PROXY)
        with _blaming(proxy):
            async with asyncio.timeout(CHECK_PATIENCE):
                reader, writer = await self._reach(proxy)
                with closing(writer):
                    # With no Host, it has nowhere to pass this on to.
                    writer.write(b"OPTIONS * HTTP/1.0" + END_OF_HEAD)
                    answer = await reader.read(1)
        if answer != b"H" and not timed_out:
            raise replies.broken(proxy, "it does not speak HTTP")
        trace.enter(phase)

    async def _guard(self, proxy: ProxyServer, host: str) -> None:
        """The proxy looks the name up for itself, so this refuses only what can be known here."""
        if not is_host(host):
            raise FetchError(ErrorClass.DNS_FAILED, f"{host} is not a valid host name")
        name = host.lower().rstrip(".")
        addresses: list[Address] = []
        if literal := literal_address(name):
            addresses = [literal]
        elif f".{name}".endswith((".localhost", ".localhost.localdomain", ".ip6-localhost")):
            addresses = [IPv4Address("127.0.0.1")]
        elif proxy.scheme != "socks5h" and not is_onion(name):
            with suppress(OSError):
                async with asyncio.timeout(LOOKUP_PATIENCE):
                    found = await self._resolver.resolve(host)
                addresses = [ip_address(each["host"]) for each in found]
        for address in addresses:
            if not may_dial(address, self._config.allowed_networks):
                raise blocked(address)

    async def _reach(self, proxy: ProxyServer) -> Streams:
        """The user chose it, so it may be on any address."""
        tls = usual_context(self._config.verifies_tls) if proxy.scheme == "https" else None
        found = await self._resolver.resolve(proxy.host)
        connection = await aiohappyeyeballs.start_connection(
            [
                (e["family"], socket.SOCK_STREAM, e["proto"], "", (e["host"], proxy.port))
                for e in found
            ],
            happy_eyeballs_delay=0.25,
        )
        return await asyncio.open_connection(
            sock=connection, ssl=tls, server_hostname=proxy.host if tls else None
        )


def check_forwarded(proxy: ProxyServer, status: int, header: replies.Header, trace: Trace) -> None:
    """Raises if the answer to a forwarded request is the proxy's, and not the site's."""
    trace.awaits_proxy = False
    if replies.is_own_page(status, header):
        raise replies.http_failure(proxy, status, header)
    trace.is_doubtful = status in replies.GATEWAY_STATUSES


def parse_head(head: bytes) -> tuple[int, replies.Header]:
    """Raises ValueError."""
    first, _, fields = head.partition(b"\r\n")
    version, status = first.split()[:2]
    if not version.startswith(b"HTTP/"):
        raise ValueError("not HTTP")
    message = BytesHeaderParser().parsebytes(fields)
    return int(status), lambda name: str(message.get(name, ""))


def login_line(proxy: ProxyServer) -> bytes:
    login = proxy.authorization
    return f"\r\nProxy-Authorization: {login}".encode("latin-1") if login else b""


@contextmanager
def _blaming(proxy: ProxyServer) -> Iterator[None]:
    """Only a reply is the proxy's word about the site. All else is its own trouble."""
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise replies.broken(proxy, f"certificate refused: {error.verify_message}") from None
    except (ssl.SSLError, socket.gaierror) as error:
        raise replies.broken(proxy, str(error.strerror)) from None
    except (OSError, EOFError) as error:
        code = getattr(error, "errno", None)
        raise replies.broken(proxy, os.strerror(code) if code else "no answer") from None
    except (ValueError, asyncio.LimitOverrunError):
        language = "SOCKS5" if proxy.is_socks else "HTTP"
        raise replies.broken(proxy, f"it does not speak {language}") from None


async def _http_connect(proxy: ProxyServer, host: str, port: int, streams: Streams) -> None:
    reader, writer = streams
    target = authority(host, port)
    opening = f"CONNECT {target} HTTP/1.1\r\nHost: {target}".encode()
    writer.write(opening + login_line(proxy) + END_OF_HEAD)
    status, header = parse_head(await reader.readuntil(END_OF_HEAD))
    if not 200 <= status < 300:
        raise replies.http_failure(proxy, status, header)


async def _socks_greeting(
    proxy: ProxyServer, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    writer.write(b"\x05" + _counted(bytes([_NO_LOGIN, _PASSWORD] if proxy.login else [_NO_LOGIN])))
    version, method = await reader.readexactly(2)
    if version != 5:
        raise ValueError("not SOCKS5")
    if method == _PASSWORD and proxy.login:
        writer.write(b"\x01" + b"".join(map(_counted, proxy.login)))
        if (await reader.readexactly(2))[1]:
            raise replies.login_refused(proxy)
    elif method != _NO_LOGIN:
        raise replies.login_refused(proxy)


async def _socks_connect(proxy: ProxyServer, host: str, port: int, streams: Streams) -> None:
    reader, writer = streams
    if address := literal_address(host):
        target = (b"\x01" if address.version == 4 else b"\x04") + address.packed
    else:
        target = b"\x03" + _counted(host.encode())
    writer.write(b"\x05\x01\x00" + target + port.to_bytes(2))
    if code := (await reader.readexactly(2))[1]:
        raise replies.socks_failure(proxy, code)
    _, kind = await reader.readexactly(2)
    size = {1: 4, 4: 16}.get(kind) or (await reader.readexactly(1))[0]
    await reader.readexactly(size + 2)


def _counted(field: bytes) -> bytes:
    return bytes([len(field)]) + field
