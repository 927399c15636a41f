import pytest

from crawler.policy.proxy_replies import http_failure, is_own_page, socks_failure
from crawler.util.proxies import ProxyRules, parse_proxy

PROXY = parse_proxy("http://user:secret@proxy.test:3128")


@pytest.mark.parametrize(
    ("text", "shown", "login"),
    [
        (" HTTP://Proxy.Test:3128/ ", "http://proxy.test:3128", None),
        ("proxy.test:3128", "http://proxy.test:3128", None),
        ("https://u:p@proxy.test", "https://proxy.test:443", (b"u", b"p")),
        ("socks5h://a%40b:p%2F%3A%FF@[::1]", "socks5h://[::1]:1080", (b"a@b", b"p/:\xff")),
        ("http://a@b:p@ss:w@proxy.test:1", "http://proxy.test:1", (b"a@b", b"p@ss:w")),
        ("http://token@bücher.test:1", "http://xn--bcher-kva.test:1", (b"token", b"")),
    ],
)
def test_a_proxy_as_users_write_it(text, shown, login):
    proxy = parse_proxy(text)
    assert (str(proxy), proxy.login) == (shown, login)
    assert "login" not in repr(proxy)


@pytest.mark.parametrize(
    "text",
    [
        *("", "secret", "http://", "ftp://u:secret@h:1", "socks4://h:1", "http://h:0"),
        *("http://u:secret/x@h:1", "http://secret:12#x@h:1", "http://u:[secret]@h:1"),
        *("h:1:u:secret", "http://u:secret@h:99999", "http://u:secret@a b:1", "http://u:secret"),
        f"socks5://u:{'secret' * 50}@h:1",
    ],
)
def test_a_bad_proxy_is_refused_without_its_login(text):
    with pytest.raises(ValueError, match="proxy") as refusal:
        parse_proxy(text)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_direct"),
    [
        ("", "a.test", False),
        ("*", "a.test", True),
        ("b.test, A.test", "www.a.test.", True),
        (".a.test", "a.test", True),
        ("*.a.test", "www.a.test", True),
        ("a.test", "data.test", False),
        ("a.test:443", "a.test", True),
        ("a.test:80", "a.test", False),
        ("10.0.0.0/8", "10.1.2.3", True),
        ("2.3", "10.1.2.3", False),
        ("::1", "::1", True),
        ("[::1]:443", "::1", True),
    ],
)
def test_no_proxy(no_proxy, host, is_direct):
    rules = ProxyRules.from_environment({"ALL_PROXY": "p.test:1", "NO_PROXY": no_proxy})
    assert (rules.choose("https", host, 443) is None) == is_direct


def test_the_variables_rank_as_in_curl():
    variables = {"https_proxy": "a:1", "HTTPS_PROXY": "b:1", "all_proxy": "c:1"}
    rules = ProxyRules.from_environment(variables)
    assert (rules.https.host, rules.http.host) == ("a", "c")
    assert not ProxyRules.from_environment({})
    with pytest.raises(ValueError, match="in HTTP_PROXY"):
        ProxyRules.from_environment({"HTTP_PROXY": "ftp://a:1"})


@pytest.mark.parametrize(
    ("status", "headers", "is_own", "error"),
    [
        (407, {}, True, "local"),
        (401, {"Server": "tinyproxy/1.11.1"}, True, "local"),
        (403, {"X-Squid-Error": "ERR_ACCESS_DENIED 0"}, True, "local"),
        (429, {}, False, "local"),
        (500, {"Server": "tinyproxy/1.11.1"}, True, "connection-failed"),
        (502, {}, False, "connection-failed"),
        (503, {"Server": "squid", "Via": "1.1 proxy"}, False, "connection-failed"),
        (503, {"X-Squid-Error": "ERR_DNS_FAIL 0"}, True, "dns-failed"),
        (504, {}, False, "timeout"),
        (504, {"Proxy-Status": "p; error=dns_timeout"}, True, "dns-retry"),
        (500, {"Proxy-Status": "p; error=proxy_internal_error"}, True, "local"),
    ],
)
def test_an_http_proxys_refusal(status, headers, is_own, error):
    assert is_own_page(status, headers.get) == is_own
    assert http_failure(PROXY, status, headers.get).error == error


def test_a_socks_proxys_refusal():
    failed = "connection-failed"
    expected = [failed, "local", "local", failed, failed, "timeout", "local", "local"]
    assert [socks_failure(PROXY, code).error for code in range(1, 9)] == expected
