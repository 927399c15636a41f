from ipaddress import ip_address, ip_network

import pytest

from crawler.policy.addresses import may_dial
from crawler.util.addresses import literal_address

PRIVATE = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.192
    192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fc00::1 fe80::1 fec0::1 ff0e::1 2001:db8::1 ::ffff:10.0.0.1 ::10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1
"""
PUBLIC = "1.1.1.1 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1"


@pytest.mark.parametrize("address", PRIVATE.split() + PUBLIC.split())
def test_only_public_addresses_may_be_dialled(address):
    assert may_dial(ip_address(address), []) == (address in PUBLIC.split())


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("10.0.0.9", True),
        ("::ffff:10.0.0.9", True),
        ("10.0.1.9", False),
        ("fd00::1", True),
        ("::1", False),
    ],
)
def test_allowed_networks(address, allowed):
    assert (
        may_dial(ip_address(address), [ip_network("10.0.0.0/24"), ip_network("fd00::/8")])
        is allowed
    )


@pytest.mark.parametrize("host", ["127.0.0.1", "127.1", "0x7f000001", "2130706433", "0177.0.0.1"])
def test_every_spelling_of_a_literal(host):
    assert literal_address(host) == ip_address("127.0.0.1")


@pytest.mark.parametrize("host", ["example.org", "1.example.org", "127.0.0.1.example", "", "1\0"])
def test_names_are_not_literals(host):
    assert literal_address(host) is None
