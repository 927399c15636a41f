"""Which addresses may be dialled."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

from crawler.util.addresses import Address, Network

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Early releases of Python 3.11 and 3.12 take most of this block for public.
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


def may_dial(address: Address, allowed: Iterable[Network]) -> bool:
    destination = _destination(address)
    return any(address in net or destination in net for net in allowed) or _is_public(destination)


def is_public(address: Address) -> bool:
    return _is_public(_destination(address))


def _destination(address: Address) -> Address:
    """The IPv4 address that an IPv6 one wraps, if it wraps one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
