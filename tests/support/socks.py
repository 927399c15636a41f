"""A stand-in for Tor: a SOCKS5 proxy that knows some names, each a loopback server."""

import select
import socket


class Socks:
    """`services` maps a name to its Server. An unknown name is unreachable; `hang.onion` hangs."""

    def __init__(self, web, services):
        self.services = services
        self.asked = []
        self.url = web.site(on_connect=self._serve).url("", scheme="socks5")

    def _serve(self, call):
        def read(count):
            data = call.connection.recv(count, socket.MSG_WAITALL)
            if len(data) < count:
                raise ConnectionResetError
            return data

        read(read(2)[1])
        call.send(b"\x05\x00")
        assert read(4) == b"\x05\x01\x00\x03", "the proxy must be given a name"
        name = read(read(1)[0]).decode()
        read(2)
        self.asked.append(name)
        if name == "hang.onion":
            call.wait(120)
            return
        service = self.services.get(name)
        call.send(b"\x05" + (b"\x00" if service else b"\x04") + b"\x00\x01" + bytes(6))
        if service:
            with socket.create_connection((service.address, service.port)) as far:
                relay(call.connection, far)


def relay(one, other):
    while True:
        for source in select.select([one, other], [], [])[0]:
            if not (data := source.recv(65536)):
                return
            (other if source is one else one).sendall(data)
