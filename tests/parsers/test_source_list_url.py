import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.parsers.source_list import clean_url


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com",
        "http://example.com:80/A/../b//c?x=%7e&y=a+b,c;d",
        "https://example.com?",
        "https://example.com/café/%zz",
        "https://example.com/?q='news'",
        'https://example.com/?q="news"',
        "https://medium.com/feed/@someone",
        "https://User:P%40ss@example.com/feed",
        "https://under_score.example.com./",
        "https://xn--bcher-kva.example/",
        "http://intranet/feed",
        "http://127.0.0.1:8080/",
        "http://[2001:db8::1]:8080/feed",
        "http://0x7f000001/",
        "http://2130706433/",
        "https://example.com/".ljust(8000, "a"),
    ],
    ids=lambda url: url[:50],
)
def test_an_ordinary_url_is_unchanged(url):
    assert clean_url(url) == url


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("example.com/feed", "https://example.com/feed"),
        ("example.com:8443", "https://example.com:8443"),
        ("//example.com/feed", "https://example.com/feed"),
        ("localhost:8000/feed", "https://localhost:8000/feed"),
        ("192.0.2.1/feed", "https://192.0.2.1/feed"),
        ("example.com/?u=http://b.example", "https://example.com/?u=http://b.example"),
        ("feed://example.com/rss", "http://example.com/rss"),
        ("FEED:https://example.com/rss", "https://example.com/rss"),
        ("feed://https://example.com/rss", "https://example.com/rss"),
        (" \xa0https://example.com/a\u200b\r\n", "https://example.com/a"),
        ("' https://example.com/a '", "https://example.com/a"),
        ("\u201chttps://example.com/a\u201d", "https://example.com/a"),
        ("<https://example.com/a>", "https://example.com/a"),
        ('https://example.com/a"', "https://example.com/a"),
        ("https://example.com/a?b#top", "https://example.com/a?b"),
        ("https://example.com/#utm_source=x", "https://example.com/"),
        ("https://example.com/#:~:text=a", "https://example.com/"),
        ("Example.com#/a b", "https://example.com#/a%20b"),
        ("<https://example.com/#!a>", "https://example.com/#!a"),
        ("example.com/#inbox/1", "https://example.com/#inbox/1"),
        ("example.com/?a#tab=2", "https://example.com/?a#tab=2"),
        ("https://example.com/my feed.xml", "https://example.com/my%20feed.xml"),
        ("HTTPS://Me:Pw@EXAMPLE.com/Feed", "https://Me:Pw@example.com/Feed"),
        ("http://[2001:DB8::1]/", "http://[2001:db8::1]/"),
        ("Bücher.example/é", "https://xn--bcher-kva.example/é"),
        ("https://faß.de", "https://xn--fa-hia.de"),  # IDNA 2003 gives fass.de
        ("пример.рф", "https://xn--e1afmkfd.xn--p1ai"),
    ],
)
def test_a_typed_url_is_normalised(typed, stored):
    assert clean_url(typed) == stored


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("ftp://example.com/feed", "only http and https are fetched, not ftp"),
        ("file:///feeds.txt", "only http and https"),
        ("mailto:me@example.com", "only http and https"),
        ("me@example.com", "e-mail"),
        ("", "not a URL"),
        ("feeds", "not a URL"),
        ("my feeds", "not a URL"),
        ("3.14", "not a URL"),
        ("12:30", "not a URL"),
        ("feeds.opml", "not a URL"),
        ("./lists/feeds", "not a URL"),
        ("https:/example.com", "not a URL"),
        ("https:///feed", "no host"),
        ("https://exa mple.com/", "host"),
        ("https://example..com/", "host"),
        ("https://999.1.1.1/", "host"),
        ("https://[::g]/", "host"),
        ("https://a.example\\@b.example/", "host"),
        (f"https://{'a' * 64}.com/", "host"),
        ("https://example.com:0/", "port"),
        ("https://example.com:65536/", "port"),
        ("https://https://example.com/", "port"),
        ("https://example.com/a\tb", "control character"),
        ("https://example.com/\0", "control character"),
        ("https://example.com/\udce9", "lost in decoding"),
        ("https://a.example/x https://b.example/y", "more than one URL"),
        ("https://example.com/".ljust(8001, "a"), "8,000"),
        ("example.com/".ljust(8000, "a"), "8,000"),
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_a_bad_url_is_refused_with_its_cause(typed, reason):
    with pytest.raises(ValueError, match=reason):
        clean_url(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "ftp://me:hunter2@example.com/",
        "me:hunter2@example.com/feed",
        "https://me:hunter2/x@example.com/",
        "https://me:hunter2#x@example.com/",
        "https://me:[hunter2]@example.com/",
        "https://hunter2@example.com:0/",
        f"https://me:hunter2{'x' * 9000}@example.com/",
    ],
    ids=lambda text: text[:40],
)
def test_an_error_never_shows_the_password(typed):
    with pytest.raises(ValueError, match=r"\*\*\*@") as error:
        clean_url(typed)
    assert "hunter2" not in str(error.value)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.sampled_from(["a.example/", "HTTP://Ü.example/", "<feed://u:p@[::1]:1?", '"//a.example?']),
    st.text("a/?#@:%<>\"' \xa0\u200bé", max_size=12),
)
def test_cleaning_twice_changes_nothing(start, end):
    url = clean_url(start + end)
    assert clean_url(url) == url
