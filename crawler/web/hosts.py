"""Which Host headers are answered. A web page can point its own name at 127.0.0.1."""

import re
from collections.abc import Collection
from ipaddress import ip_address

_HOST = re.compile(r"(?:\[(?P<literal>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::[0-9]*)?")


def host_name(header: str) -> str:
    """The name or address without its port, or "" if it is malformed."""
    found = _HOST.fullmatch(header.lower())
    return (found["literal"] or found["name"]) if found else ""


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def is_welcome(header: str, names: Collection[str]) -> bool:
    name = host_name(header)
    return is_loopback(name) or name in names
