"""The cases that loopback cannot stage."""

import errno
import socket
from ipaddress import ip_address
from types import SimpleNamespace

import aiohttp
import pytest

from crawler.net.budget import Budget
from crawler.net.dialling import Trace
from crawler.net.failures import classify

KEY = SimpleNamespace(host="a.test", port=80, ssl=False)
NO_ROUTE = OSError(errno.ENETUNREACH, "Network is unreachable")
PRIVATE = ip_address("10.0.0.1")


@pytest.mark.parametrize(
    ("trace", "error"),
    [
        (Trace(own_error=NO_ROUTE, tried_ipv4=True), "local"),
        (Trace(own_error=NO_ROUTE, reached_network=True), "connection-failed"),
        (Trace(refused_address=PRIVATE), "blocked-host"),
        (Trace(refused_address=PRIVATE, reached_network=True), "connection-failed"),
    ],
)
def test_a_failed_connection_is_judged_by_all_the_addresses_tried(trace, error):
    assert classify(aiohttp.ClientConnectorError(KEY, NO_ROUTE), trace, Budget(10)).error == error


@pytest.mark.parametrize("tried_ipv4", [True, False])
def test_no_route_sticks_to_a_source_only_if_it_is_ipv6_only(tried_ipv4):
    trace = Trace(own_error=NO_ROUTE, tried_ipv4=tried_ipv4)
    outcome = classify(aiohttp.ClientConnectorError(KEY, NO_ROUTE), trace, Budget(10)).outcome
    assert (outcome.error, outcome.sticky) == ("local", not tried_ipv4)


@pytest.mark.parametrize(
    ("cause", "error"),
    [
        (socket.gaierror(socket.EAI_FAIL, ""), "dns-failed"),
        (socket.gaierror(socket.EAI_SYSTEM, ""), "local"),
        (OSError(errno.EMFILE, ""), "local"),
    ],
)
def test_look_ups(cause, error):
    assert classify(aiohttp.ClientConnectorDNSError(KEY, cause), Trace(), Budget(10)).error == error


@pytest.mark.parametrize(("blocked", "error"), [(1.9, "timeout"), (2, "local")])
def test_a_timeout_is_ours_from_a_fifth_of_the_budget(blocked, error):
    assert classify(TimeoutError(), Trace(), Budget(10, blocked=blocked)).error == error
