"""Base64, drawings, and feeds behind a misleading prologue."""

from base64 import b64encode

import pytest

from crawler.parsers.feed import NotAFeed, parse_feed
from crawler.parsers.sitemap import parse_sitemap
from tests.support.sitemaps import urlset
from tests.support.web import rss

URL = "https://example.org/"
DECLARATION = '<?xml version="1.0"?>'
JSON = '{"version": "https://jsonfeed.org/version/1", "items": [{"id": "1"}]}'


def atom(*entries):
    body = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{body}</feed>'


def entries(text):
    return parse_feed(text.encode(), URL).entries


def encoded(tag, value, attributes='type="application/octet-stream"'):
    digits = b64encode(value if isinstance(value, bytes) else value.encode()).decode()
    return f"<{tag} {attributes}>\n {digits[:4]}\n {digits[4:]}\n</{tag}>"


@pytest.mark.parametrize(
    ("field", "element", "value"),
    [
        ("title", encoded("title", "Café <b>noir</b>"), "Café noir"),
        ("summary", encoded("summary", "<b>a</b><script>x</script>"), "<b>a</b>"),
        ("content", encoded("content", "a", 'type="application/x-text" mode="base64"'), "a"),
        ("content", '<content type="text/plain" mode="base64">PGI+YQ</content>', "&lt;b&gt;a"),
        ("content", encoded("content", b"\x89PNG\0"), None),
        ("content", encoded("content", "%PDF-1.4", 'type="application/pdf"'), None),
        ("content", '<content type="application/json">{"a": 1}</content>', None),
        ("content", '<content type="text/plain">YWJj</content>', "YWJj"),
        (
            "content",
            '<content type="xhtml"><div><math><mi>a</mi><mo>+</mo></math></div></content>',
            "<math><mi>a</mi><mo>+</mo></math>",
        ),
        (
            "content",
            '<content type="image/svg+xml"><s:svg xmlns:s="urn:s" viewBox="0 0 1 1">'
            '<s:title>Dot</s:title><s:circle r="1"/></s:svg></content>',
            '<svg viewBox="0 0 1 1"><desc>Dot</desc><circle r="1"></circle></svg>',
        ),
        (
            "summary",
            '<summary type="html">&lt;p>&lt;svg>&lt;/svg>&lt;/p></summary>',
            "<p><svg></svg></p>",
        ),
        ("summary", '<summary type="html">&lt;p>a&lt;svg>&lt;/svg></summary>', "<p>a</p>"),
    ],
)
def test_a_field_that_would_show_nothing(field, element, value):
    assert getattr(entries(atom(f"<id>1</id>{element}"))[0], field) == value


def test_entries_that_hold_only_a_drawing_are_kept_apart():
    drawn = (f'<content type="xhtml"><svg><circle r="{r}"/></svg></content>' for r in "12")
    assert len({entry.id for entry in entries(atom(*drawn))}) == 2


@pytest.mark.parametrize(
    "inside",
    [
        "<script>evil()</script>",
        '<g onload="evil()" style="evil"/>',
        '<a href="javascript:evil()"><text>a</text></a>',
        '<use href="//evil"/><image href="//evil"/><set attributeName="href" to="evil"/>',
        r'<path fill="url(//evil)" stroke="u\72l(//evil)"/>',
        '<foreignObject><iframe src="//evil"></iframe></foreignObject>',
        '<desc><style><a id="</style><img src=x onerror=evil()>"></desc>',
        "<mtext><table><mglyph><style><img src=x onerror=evil()>",
    ],
)
@pytest.mark.parametrize("root", ["svg", "math"])
def test_a_drawing_does_nothing(root, inside):
    markup = f"<![CDATA[<{root}>{inside}</{root}>]]>"
    (entry,) = entries(atom(f'<content type="html">{markup}</content>'))
    assert "evil" not in entry.content


@pytest.mark.parametrize(
    "prologue",
    [
        f'{DECLARATION}<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "x.dtd">',
        "<!doctype html>\n<html><body><p>",
        f"<html><script>a()</script><pre>Notice: no key</pre>{DECLARATION}",
        f"[2026-01-01 10:00] Deprecated: old call\n{DECLARATION}",
        f'{{"debug": true}}{DECLARATION}',
        f"<!-- cached <feed> \n{DECLARATION}",
        f"{DECLARATION}<!-- a --><!--",
        pytest.param(f"<!-- {rss(*range(100))} -->", id="an old feed in a long comment"),
    ],
)
def test_a_misleading_prologue(prologue):
    for feed in (rss(1), atom("<id>1</id>")):
        assert entries(prologue + feed) == entries(feed)
    assert [url.url for url in parse_sitemap((prologue + urlset(URL)).encode(), URL).urls] == [URL]


def test_a_comment_left_open_does_not_end_with_one_in_the_feed():
    for feed in (rss(1, 2), atom("<id>1</id>", "<id>2</id>")):
        assert entries("<!-- cached " + feed.replace(">", "><!-- a -->", 1)) == entries(feed)


def test_a_json_feed_after_a_page():
    assert entries(f"<html><body>Warning</body></html>{JSON}") == entries(JSON)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"<html><pre>{rss(1)}</pre></html>", "an HTML page"),
        (f"<html><script><!-- {rss(1)}", "an HTML page"),
        (f"<html><script>feed = {JSON}</script></html>", "an HTML page"),
        ('{"contents": "<?xml version=\\"1.0\\"?><rss><channel>"}', "not a JSON Feed"),
        ('<CHANNEL><TITLE>A</TITLE><ITEM HREF="/a"><TITLE>B</TITLE></ITEM></CHANNEL>', "CDF"),
    ],
)
def test_what_only_looks_like_a_feed(body, cause):
    with pytest.raises(NotAFeed, match=cause):
        entries(body)
