"""One narrow link, which all the replies that are sent through it share evenly."""

import threading
import time

_CHUNK = 4096


class Link:
    def __init__(self, bytes_a_second):
        self.rate = bytes_a_second
        self._free_at = 0
        self._lock = threading.Lock()

    def reply(self, body):
        body = body.encode() if isinstance(body, str) else body

        def handler(call):
            call.send(f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n")
            for start in range(0, len(body) if call.method == "GET" else 0, _CHUNK):
                if not call.wait(self._turn_in()):
                    return
                call.send(body[start : start + _CHUNK])

        return handler

    def _turn_in(self):
        with self._lock:
            now = time.monotonic()
            self._free_at = max(self._free_at, now - 0.05) + _CHUNK / self.rate
            return max(0, self._free_at - now)
