import pytest
from scrapy import Request

from crawler.errors import FetchError
from crawler.net.cookies import MOST_COOKIES, Cookies, merged

HOME = "https://www.example.org/a/b"


@pytest.mark.parametrize(
    ("setter", "attributes", "url", "is_sent"),
    [
        (HOME, "", "http://www.example.org:81/a/c", True),
        (HOME, "", "https://www.example.org/ab", False),
        (HOME, "; Path=/", "https://www.example.org", True),
        (HOME, "; Path=/other", "https://www.example.org/other/x", True),
        (HOME, "", "https://sub.www.example.org/a/b", False),
        (HOME, "", "https://example.org/a/b", False),
        (HOME, "; Domain=Example.org", "https://cdn.example.org/a/b", True),
        (HOME, "; Domain=.example.org", "https://example.org/a/b", True),
        (HOME, "; Domain=example.org", "https://badexample.org/a/b", False),
        (HOME, "; Domain=ample.org", "https://ample.org/a/b", False),
        (HOME, "; Domain=org", "https://other.org/a/b", False),
        (HOME, "; Secure; SameSite=None; Partitioned", HOME, True),
        (HOME, "; Secure", "http://www.example.org/a/b", False),
        (HOME, "; Max-Age=0", HOME, False),
        (HOME, "; Expires=Thu, 01 Jan 1970 00:00:01 GMT", HOME, False),
        (HOME, "; Expires=never", HOME, True),
        (HOME, "; Version=1", HOME, True),
        (HOME, "; Comment=" + "x" * 5000, HOME, False),
        ("http://example.org/", "; Domain=example.org", "http://www.example.org/", True),
        ("http://one.co.uk/", "; Domain=co.uk", "http://two.co.uk/", False),
        ("http://one.github.io/", "; Domain=github.io", "http://two.github.io/", False),
        ("http://192.0.2.1/", "; Domain=192.0.2.1", "http://192.0.2.1/", True),
        ("http://192.0.2.1/", "; Domain=0.2.1", "http://198.0.2.1/", False),
        ("http://[2001:db8::1]:81/", "", "http://[2001:db8::1]/", True),
        ("http://[2001:db8::1]/", "", "http://[2001:db8::2]/", False),
        ("http://intranet/", "", "http://me:pw@intranet/", True),
        ("http://localhost/", "; Domain=localhost", "http://localhost/", True),
        ("http://a.site.test/", "; Domain=site.test", "http://b.site.test/", True),
    ],
)
def test_where_a_cookie_goes(setter, attributes, url, is_sent):
    cookies = Cookies()
    cookies.receive(setter, [f"a=1{attributes}".encode()])
    assert cookies.header(url) == (b"a=1" if is_sent else b"")


@pytest.mark.parametrize("pair", [b'a="x y"', b'a={"k": [1,2]}', b"a[b]=\xff==", b"a="])
def test_it_goes_back_as_it_came(pair):
    cookies = Cookies()
    cookies.receive(HOME, [pair])
    assert cookies.header(HOME) == pair


def test_a_later_one_replaces_or_deletes():
    cookies = Cookies()
    cookies.receive(HOME, [b"a=1", b"b=1", b"a=2", b"b=; Max-Age=0", b"", b"=", b";"])
    assert cookies.header(HOME) == b"a=2"


def test_the_second_header_wins_where_both_have_a_name():
    assert merged(b"a=1; b=1;", b"b=2; b=3") == b"a=1; b=2; b=3"


def test_the_oldest_make_room():
    cookies = Cookies()
    for n in range(MOST_COOKIES + 5):
        cookies.receive(HOME, [b"c%d=1" % n])
    assert {each.name for each in cookies.all()} == {f"c{n + 5}" for n in range(MOST_COOKIES)}


def test_a_spiders_cookies_in_the_long_form():
    cookies = Cookies()
    given = [{"name": "a", "value": "é", "domain": "example.org"}, {"name": b"b", "value": 0}]
    cookies.give(Request(HOME, cookies=given))
    assert cookies.header("https://example.org/") == "a=é".encode()
    assert cookies.header("http://example.org/") == b""
    assert b"b=0" in cookies.header(HOME)


def test_a_bad_one_is_refused_without_its_value():
    with pytest.raises(FetchError, match="the cookie 'a' has") as caught:
        Cookies().give(Request(HOME, cookies={"a": "secret\r\nX: y"}))
    assert "secret" not in str(caught.value)
