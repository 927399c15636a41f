"""Real proxy programs on loopback. Each dials from its own address, so a server can tell."""

import shutil
import socket
import subprocess

from tests.support.project import eventually
from tests.support.socks import relay

USER, PASSWORD = "agent007", "s3cret.word"
SOCKS_PASSWORD, SOCKS_PASSWORD_IN_URL = "s3cret/@:ü", "s3cret%2F%40%3A%C3%BC"
# Outside what the tests allow the crawl to fetch from.
HTTP_ADDRESS, SOCKS_ADDRESS = "127.0.2.1", "127.0.2.2"


class ProxyPrograms:
    def __init__(self, folder):
        self._processes = []
        self._http_port, socks_port = _free_port(HTTP_ADDRESS), _free_port(SOCKS_ADDRESS)
        (config := folder / "tinyproxy.conf").write_text(
            f"Listen {HTTP_ADDRESS}\nPort {self._http_port}\nBind {HTTP_ADDRESS}\n"
            f"BasicAuth {USER} {PASSWORD}\n"
        )
        self._start(HTTP_ADDRESS, self._http_port, "tinyproxy", "-d", "-c", config)
        options = ["-i", SOCKS_ADDRESS, "-p", str(socks_port), "-b", SOCKS_ADDRESS]
        self._start(
            SOCKS_ADDRESS, socks_port, "microsocks", *options, "-u", USER, "-P", SOCKS_PASSWORD
        )
        self.http = f"http://{USER}:{PASSWORD}@{HTTP_ADDRESS}:{self._http_port}"
        self.socks = f"socks5://{USER}:{SOCKS_PASSWORD_IN_URL}@{SOCKS_ADDRESS}:{socks_port}"

    def https(self, web, certify, **options):
        """tinyproxy, behind TLS."""

        def unwrap(call):
            with (
                context.wrap_socket(call.connection, server_side=True) as near,
                socket.create_connection((HTTP_ADDRESS, self._http_port)) as far,
            ):
                relay(near, far)

        front = web.site(on_connect=unwrap)
        context = certify(front.address, **options)
        return f"https://{USER}:{PASSWORD}@{front.address}:{front.port}"

    def _start(self, address, port, program, *arguments):
        assert shutil.which(program), f"install {program}: scripts/ensure_proxies.py does"
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._processes.append(process := subprocess.Popen([program, *arguments], **quiet))

        def listens():
            assert process.poll() is None, f"{program} did not start"
            with socket.socket() as client:
                return client.connect_ex((address, port)) == 0

        eventually(listens)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()


def _free_port(address):
    with socket.create_server((address, 0)) as listener:
        return listener.getsockname()[1]
