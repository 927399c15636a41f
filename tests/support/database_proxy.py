"""A loopback TCP proxy in front of PostgreSQL, which fails as networks and servers do.

    proxy = DatabaseProxy(url)             # clients use proxy.url
    fault = proxy.at(COPY_DATA, SILENCE)   # once, on the connection that sends that first
    fault.struck.wait()

It needs nothing from pytest or from the project.
"""

import select
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from psycopg.conninfo import conninfo_to_dict, make_conninfo

# What a client sends. Any other bytes, such as a piece of a statement, do as well.
HANDSHAKE = b"\0\3\0\0user\0"
COPY_DATA = b"PGCOPY\n"
COMMIT = b"COMMIT\0"

# Half of it arrives, and then nothing more either way. Both ends stay open.
SILENCE = "silence"
# It arrives, and nothing comes back. Both ends stay open.
NO_ANSWER = "no answer"
# It arrives, and both ends are closed in place of the answer.
LOSE_ANSWER = "lose the answer"
# It does not arrive, and only the client's end is closed.
RESET_CLIENT = "reset the client"
ACTIONS = (SILENCE, NO_ANSWER, LOSE_ANSWER, RESET_CLIENT)

# A server's answers to a login: its SQLSTATE and its message.
STARTING = ("57P03", "the database system is starting up")
STARTING_IN_GERMAN = ("57P03", "das Datenbanksystem startet")
FULL = ("53300", "sorry, too many clients already")
WRONG_PASSWORD = ("28P01", 'password authentication failed for user "revisit"')


@dataclass(eq=False)
class Fault:
    trigger: bytes
    action: str
    # The connection must have sent this earlier in the same transaction.
    after: bytes = b""
    # Called as it strikes, before the client can notice.
    then: object = None
    struck: threading.Event = field(default_factory=threading.Event)


@dataclass(eq=False)
class _Link:
    client: socket.socket
    server: socket.socket
    is_silent: bool = False
    primed: set = field(default_factory=set)
    tail: bytes = b""


class DatabaseProxy:
    def __init__(self, database_url):
        self._target = conninfo_to_dict(database_url)
        self._lock = threading.Lock()
        self._faults, self._links = [], set()
        self._answer = None
        self.connections = 0
        # What each client may send in a second, or None for any amount.
        self.bytes_per_second = None
        self.port = 0
        self._listener = None
        self.accept()
        plain = {"sslmode": "disable", "gssencmode": "disable"}
        self.url = make_conninfo(database_url, host="127.0.0.1", port=self.port, **plain)

    def at(self, trigger, action, *, after=b"", then=None):
        with self._lock:
            self._faults.append(fault := Fault(trigger, action, after, then))
        return fault

    def silence_all(self):
        """Every open connection, as when a firewall forgets them. New ones work."""
        for link in list(self._links):
            link.is_silent = True

    def cut_all(self):
        for link in list(self._links):
            _close(link.client, link.server)

    def refuse(self):
        """As a closed port, until `accept`. Open connections go on."""
        self._bind()

    def accept(self, answer=None):
        """With `answer`, each login is turned away with it."""
        self._answer = answer
        listener = self._bind()
        listener.listen(64)
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def close(self):
        _close(self._listener)
        self.cut_all()

    def _bind(self):
        """The port stays ours while it is closed."""
        if self._listener:
            _close(self._listener)
        self._listener = socket.socket()
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._listener.bind(("127.0.0.1", self.port))
        self.port = self._listener.getsockname()[1]
        return self._listener

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                client = listener.accept()[0]
                self.connections += 1
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        link = None
        with suppress(OSError, ValueError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if answer := self._answer:
                client.recv(65536)
                fields = "SFATAL\0VFATAL\0C{}\0M{}\0\0".format(*answer).encode()
                client.sendall(b"E" + struct.pack("!I", 4 + len(fields)) + fields)
            else:
                self._links.add(link := _Link(client, self._dial()))
                self._relay(link)
        if not link:
            _close(client)
        elif not link.is_silent:
            self._links.discard(link)
            _close(client, link.server)

    def _dial(self):
        host, port = self._target["host"], int(self._target.get("port", 5432))
        if not host.startswith("/"):
            return socket.create_connection((host, port))
        server = socket.socket(socket.AF_UNIX)
        try:
            server.connect(f"{host}/.s.PGSQL.{port}")
        except OSError:
            server.close()
            raise
        return server

    def _relay(self, link):
        poller = select.poll()
        for end in (link.client, link.server):
            poller.register(end, select.POLLIN)
        while True:
            (ready, _), *_ = poller.poll()
            is_answer = ready == link.server.fileno()
            rate = None if is_answer else self.bytes_per_second
            data = (link.server if is_answer else link.client).recv(rate // 10 if rate else 65536)
            if link.is_silent or not data:
                return
            if not is_answer and (fault := self._fault_for(link, data)):
                _strike(link, fault, data)
                return
            (link.client if is_answer else link.server).sendall(data)
            if rate:
                time.sleep(len(data) / rate)

    def _fault_for(self, link, data):
        seen, link.tail = link.tail + data, data[-64:]

        def has(part):
            return part in seen[max(0, len(seen) - len(data) - len(part) + 1) :]

        with self._lock:
            link.primed.update(fault for fault in self._faults if has(fault.after))
            fault = next((f for f in self._faults if f in link.primed and has(f.trigger)), None)
            if fault:
                self._faults.remove(fault)
        if has(COMMIT):
            link.primed.clear()
        return fault


def _strike(link, fault, data):
    link.is_silent = fault.action != LOSE_ANSWER
    if fault.action == SILENCE:
        link.server.sendall(data[: len(data) // 2])
    elif fault.action != RESET_CLIENT:
        link.server.sendall(data)
        link.server.recv(65536)
    if fault.then:
        fault.then()
    fault.struck.set()
    if fault.action == RESET_CLIENT:
        _close(link.client)


def _close(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()
