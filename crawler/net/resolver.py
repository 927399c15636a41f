"""Name look-ups that cannot hold up each other, or the exit of the process."""

import _thread
import asyncio
import errno
import socket
import threading
from concurrent.futures import Future

from aiohttp.abc import AbstractResolver, ResolveResult

MOST_LOOKUPS = 2048


class ThreadResolver(AbstractResolver):
    """Runs each `getaddrinfo` on a daemon thread of its own.

    A look-up cannot be cancelled, so in a pool the hanging ones would queue the healthy ones.
    """

    def __init__(self) -> None:
        self._permits = threading.Semaphore(MOST_LOOKUPS)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        if not self._permits.acquire(blocking=False):
            raise OSError(errno.EAGAIN, f"{MOST_LOOKUPS} name look-ups are already waiting")
        answer: Future[list[ResolveResult]] = Future()
        answer.set_running_or_notify_cancel()
        answer.add_done_callback(lambda _: self._permits.release())

        def look_up() -> None:
            try:
                answer.set_result(_addresses(host, port, family))
            except Exception as error:
                answer.set_exception(error)

        try:
            # `Thread.start` would block the event loop until a busy machine has run the thread.
            _thread.start_new_thread(look_up, ())
        except RuntimeError as error:
            answer.set_exception(OSError(errno.EAGAIN, str(error)))
        return await asyncio.wrap_future(answer)

    async def close(self) -> None:
        pass


def _addresses(host: str, port: int, family: socket.AddressFamily) -> list[ResolveResult]:
    try:
        found = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)
    except UnicodeError:
        raise socket.gaierror(socket.EAI_NONAME, "not a valid host name") from None
    except socket.gaierror:
        # With no descriptors left, the C library says that the name does not exist. This says why.
        socket.socket().close()
        raise
    return [
        ResolveResult(
            hostname=host,
            host=str(address[0]),
            port=port,
            family=address_family,
            proto=protocol,
            flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
        )
        for address_family, _, protocol, _, address in found
    ]
