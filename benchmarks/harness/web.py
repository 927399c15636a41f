"""Loopback servers in another process, with just enough HTTP to cost next to nothing."""

import asyncio
import multiprocessing
import resource
import signal
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

ADDRESSES = 500
NETWORK = "127.77.0.0/16"


def address(number: int) -> str:
    return f"127.77.{number // 250}.{number % 250 + 1}"


class Exchange(asyncio.Protocol):
    """One connection, and the request that it last carried."""

    def __init__(self, site: "Site") -> None:
        self._site = site
        self._unread = b""
        self._head = b""
        self.path = ""
        # Made on accepting, so a TLS handshake counts for the first request.
        self.opened_at = time.monotonic()
        self.on_close: Callable[[], object] = lambda: None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self.path and not self._unread:
            self.opened_at = time.monotonic()
        self._unread += data
        if b"\r\n\r\n" in self._unread:
            self._head, _, self._unread = self._unread.partition(b"\r\n\r\n")
            self.path = self._head.split(b" ", 2)[1].decode()
            self._site.answer(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.on_close()

    def header(self, name: str) -> str | None:
        for line in self._head.decode("latin-1").split("\r\n")[1:]:
            found, _, value = line.partition(":")
            if found.lower() == name:
                return value.strip()
        return None

    def start_reply(
        self, status: int, length: int, etag: str | None = None, kind: str = "application/xml"
    ) -> None:
        lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", f"Content-Type: {kind}"]
        lines += [f"Content-Length: {length}"] * (status != 304) + [f"ETag: {etag}"] * bool(etag)
        self.write("\r\n".join([*lines, "", ""]).encode())

    def reply(
        self, status: int, body: bytes = b"", etag: str | None = None, kind: str = "application/xml"
    ) -> int:
        """Returns the status that was sent, which is 304 if the client has this `etag`."""
        if etag and self.header("if-none-match") == etag:
            status, body = 304, b""
        self.start_reply(status, len(body), etag, kind)
        self.write(body)
        if self.header("connection") == "close":
            self.transport.close()
        return status

    def write(self, data: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(data)


class Site:
    """What every address serves. It is pickled, and lives in the servers' process."""

    def prepare(self, origins: list[str]) -> None:
        """Do the costly work here, before anything is timed."""

    def answer(self, exchange: Exchange) -> None:
        raise NotImplementedError

    def cpu_seconds(self) -> float:
        return time.process_time()


S = TypeVar("S", bound=Site)
P = ParamSpec("P")
R = TypeVar("R")


class Web(Generic[S]):
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self.origins: list[str] = pipe.recv()

    def url(self, number: int, path: str) -> str:
        return self.origins[number % len(self.origins)] + path

    def call(self, method: Callable[Concatenate[S, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run a method of the site, where it lives."""
        self._pipe.send((method.__name__, args, kwargs))
        return cast(R, self._pipe.recv())


@contextmanager
def serving(
    site: S, addresses: int = ADDRESSES, certificates: Path | None = None
) -> Iterator[Web[S]]:
    """With `certificates`, the servers speak TLS, and their authority is written to that file."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_run, args=(site, addresses, certificates, theirs))
    process.start()
    theirs.close()
    try:
        yield Web(ours)
    finally:
        process.kill()
        process.join()
        ours.close()


def _run(*arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    asyncio.run(_serve(*arguments))


async def _serve(site: Site, addresses: int, certificates: Path | None, pipe: Connection) -> None:
    loop = asyncio.get_running_loop()
    hosts = [address(number) for number in range(addresses)]
    contexts = _tls_contexts(hosts, certificates) if certificates else {}
    origins = []
    for host in hosts:
        server = await loop.create_server(lambda: Exchange(site), host, 0, ssl=contexts.get(host))
        scheme = "https" if certificates else "http"
        origins.append(f"{scheme}://{host}:{server.sockets[0].getsockname()[1]}")
    site.prepare(origins)
    pipe.send(origins)
    orphaned = asyncio.Event()

    def obey() -> None:
        try:
            name, args, kwargs = pipe.recv()
            pipe.send(getattr(site, name)(*args, **kwargs))
        except BaseException:
            # The benchmark is gone, or must not be left waiting for an answer.
            loop.remove_reader(pipe)
            orphaned.set()
            raise

    loop.add_reader(pipe, obey)
    await orphaned.wait()


def _tls_contexts(hosts: list[str], certificates: Path) -> dict[str, ssl.SSLContext]:
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(certificates)
    contexts = {host: ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) for host in hosts}
    for host, context in contexts.items():
        authority.issue_cert(host).configure_cert(context)
    return contexts
