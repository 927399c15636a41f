"""The only way out of the browser: a SOCKS5 proxy for each render, which dials as a fetch does.

Playwright's request hooks miss redirects, WebSockets and pop-ups. A proxy misses nothing.
"""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from crawler.errors import FetchError
from crawler.model.config import Config
from crawler.model.outcomes import ErrorClass
from crawler.net.budget import Budget
from crawler.net.dialling import GuardedConnector, Trace, current_trace
from crawler.net.failures import classify
from crawler.net.tor import Tor
from crawler.util.urls import is_onion

# Chromium always sends the host as a name, even when it is an address.
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x01\x00\x01" + bytes(6)
_CHUNK = 64 * 1024


class Dialler:
    """Opens sockets through the address guard, or through Tor."""

    def __init__(self, config: Config) -> None:
        self.tor = Tor(config.tor_proxy)
        self._connector = GuardedConnector(config.allowed_networks)

    async def dial(self, host: str, port: int, trace: Trace) -> socket.socket:
        if is_onion(host):
            trace.enter("waiting for Tor")
            return await self.tor.connect(host, port)
        current_trace.set(trace)
        url = URL.build(scheme="http", host=host, port=port)
        request = aiohttp.ClientRequest("GET", url, loop=asyncio.get_running_loop())
        with closing(await self._connector.connect(request, [], aiohttp.ClientTimeout())) as opened:
            if not opened.transport:
                raise ConnectionResetError
            # Nothing has been sent. The socket is taken over, and aiohttp closes its own copy.
            return socket.socket(fileno=os.dup(opened.transport.get_extra_info("socket").fileno()))

    async def close(self) -> None:
        await self._connector.close()


@dataclass(slots=True)
class Dial:
    """Chromium reports only that its proxy failed, so the reason is kept here."""

    trace: Trace = field(default_factory=Trace)
    connected: bool = False
    failure: FetchError | None = None


class Proxy:
    def __init__(self, dialler: Dialler, budget: Budget) -> None:
        self._dialler = dialler
        self._budget = budget
        self._dials: dict[tuple[str | None, int | None], Dial] = {}
        self._tunnels: set[asyncio.Task[None]] = set()
        self._open = True
        #: Told the size of all that arrives for the browser.
        self.on_received: Callable[[int], None] = lambda size: None

    def dial_for(self, url: str) -> Dial | None:
        """The latest attempt to reach the URL's host and port."""
        with suppress(ValueError):
            parsed = URL(url)
            return self._dials.get((parsed.raw_host, parsed.port))
        return None

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[str]:
        """Gives its URL. No connection outlives the block."""
        try:
            server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
            port = server.sockets[0].getsockname()[1]
        except (OSError, IndexError) as error:
            raise FetchError(ErrorClass.LOCAL, f"cannot listen for the browser: {error}") from None
        try:
            yield f"socks5://127.0.0.1:{port}"
        finally:
            self._open = False
            server.close()
            for tunnel in self._tunnels:
                tunnel.cancel()
            await asyncio.gather(*self._tunnels, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if not self._open:
            writer.transport.abort()
            return
        tunnel = asyncio.create_task(self._serve(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)
        tunnel.add_done_callback(
            lambda _: writer.transport.abort() if tunnel.cancelled() else writer.close()
        )

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError):
            far = await self._dial(*await _destination(reader, writer))
            writer.write(_CONNECTED if far else _REFUSED)
            if far:
                with far:
                    await self._relay(reader, writer, far)

    async def _dial(self, host: str, port: int) -> socket.socket | None:
        dial = self._dials[host, port] = Dial()
        try:
            far = await self._dialler.dial(host, port, dial.trace)
        except FetchError as error:
            dial.failure = error
        except ValueError:
            dial.failure = FetchError(ErrorClass.DNS_FAILED, f"{host} is not a valid host name")
        except Exception as error:
            ours = FetchError(ErrorClass.LOCAL, f"cannot connect: {error}")
            dial.failure = classify(error, dial.trace, self._budget) or ours
        else:
            dial.connected = True
            return far
        return None

    async def _relay(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, far: socket.socket
    ) -> None:
        far_reader, far_writer = await asyncio.open_connection(sock=far)
        inward = asyncio.create_task(_copy(far_reader, writer, self.on_received))
        try:
            await _copy(reader, far_writer, lambda size: None)
        finally:
            inward.cancel()
            far_writer.transport.abort()


async def _destination(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[str, int]:
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(b"\x05\x00")
    if await reader.readexactly(4) != _CONNECT_BY_NAME:
        raise ValueError("not a request that Chromium makes")
    (length,) = await reader.readexactly(1)
    host = (await reader.readexactly(length)).decode("ascii")
    return host, int.from_bytes(await reader.readexactly(2))


async def _copy(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, count: Callable[[int], None]
) -> None:
    with suppress(OSError), closing(writer):
        while chunk := await reader.read(_CHUNK):
            count(len(chunk))
            writer.write(chunk)
            await writer.drain()
