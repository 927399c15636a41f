"""IP addresses, however they are spelled."""

import socket
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network


def literal_address(host: str) -> Address | None:
    """The address that `host` spells, in any form a resolver takes (hex, octal, one number)."""
    try:
        if ":" in host:
            return ip_address(host)
        return IPv4Address(socket.inet_aton(host)) if host[:1].isdigit() else None
    except (OSError, ValueError):
        return None
