"""Each format, and the choice of each field."""

import json
from datetime import UTC, datetime

import pytest

from crawler.items import Enclosure, Entry
from crawler.parsers.feed import Feed, parse_feed

URL = "https://example.org/blog/feed"
LINK = "https://example.org/a"
NOON = datetime(2024, 3, 5, 12, tzinfo=UTC)
ATOM = 'xmlns="http://www.w3.org/2005/Atom"'
XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
# The prefixes are unusual on purpose: the namespace is what counts.
MODULES = (
    'xmlns:a="http://www.w3.org/2005/Atom" xmlns:c="http://purl.org/rss/1.0/modules/content/" '
    'xmlns:d="http://purl.org/dc/elements/1.1/" xmlns:m="http://search.yahoo.com/mrss" '
    'xmlns:i="http://www.itunes.com/DTDs/Podcast-1.0.dtd" xmlns:other="urn:other"'
)


def read(text, url=URL):
    return parse_feed(text.encode(), url)


def rss(fields):
    return f"<rss {MODULES}><channel><item>{fields}<guid>1</guid></item></channel></rss>"


def atom(fields, header=""):
    return f"<feed {ATOM} {MODULES}>{header}<entry>{fields}<id>1</id></entry></feed>"


def json_feed(*items, **header):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items, **header})


ITEM = f"<title>Post</title><link>{LINK}</link>"
ENTRY = f'<title>Post</title><link rel="alternate" href="{LINK}"/>'


@pytest.mark.parametrize(
    "text",
    [
        f'<rdf:RDF {RDF} xmlns="http://my.netscape.com/rdf/simple/0.9/">'
        f"<channel><title>Blog</title></channel><item>{ITEM}</item></rdf:RDF>",
        '<!DOCTYPE rss PUBLIC "-//Netscape Communications//DTD RSS 0.91//EN" "rss-0.91.dtd">'
        f'<rss version="0.91"><channel><image><title>Logo</title></image><title>Blog</title>'
        f"<item>{ITEM}</item></channel></rss>",
        f'<rdf:RDF {RDF} xmlns="http://purl.org/rss/1.0/"><channel><title>Blog</title></channel>'
        f'<item rdf:about="{LINK}"><title>Post</title></item></rdf:RDF>',
        f'<rss xmlns="urn:odd"><channel><title>Blog</title><item>{ITEM}</item></channel></rss>',
        f"<rss {ATOM}><channel><title>Blog</title><item>{ITEM}</item></channel></rss>",
        f'<rss><channel><title>Blog</title><item xmlns="urn:odd">{ITEM}</item></channel></rss>',
        f"<rss><channel><title>Blog</title><items><item>{ITEM}</item></items></channel></rss>",
        f"<channel><title>Blog</title><item>{ITEM}</item></channel>",
        f'<feed xmlns="http://purl.org/atom/ns#"><title>Blog</title><entry>{ENTRY}</entry></feed>',
        f"<feed {ATOM}><title>Blog</title><entry>{ENTRY}</entry></feed>",
        f"<feed><title>Blog</title><entry>{ENTRY}</entry></feed>",
        f"<a:feed {MODULES}><a:title>Blog</a:title>"
        f'<a:entry><a:title>Post</a:title><a:link href="{LINK}"/></a:entry></a:feed>',
        json_feed({"url": LINK, "title": "Post"}, title="Blog"),
    ],
)
def test_every_format_gives_the_same_feed(text):
    assert read(text) == Feed("Blog", None, [Entry(id=LINK, url=LINK, title="Post")])


def test_a_lone_atom_entry():
    feed = read(f"<entry {ATOM}>{ENTRY}</entry>")
    assert feed == Feed(None, None, [Entry(id=LINK, url=LINK, title="Post")])


@pytest.mark.parametrize(
    "text",
    [
        "<rss><channel/></rss>",
        "<rss><channel><item/><item><title> </title></item></channel></rss>",
        f"<feed {ATOM}/>",
        json_feed(),
        '{"version": "https://jsonfeed.org/version/1", "items": null}',
    ],
)
def test_a_feed_with_no_entries_is_a_success(text):
    assert read(text) == Feed(None, None, [])


@pytest.mark.parametrize(
    ("ttl", "seconds"),
    [(" 90 ", 5400), ("0", None), ("-5", None), ("soon", None), ("9" * 15, 365 * 86400)],
)
def test_ttl(ttl, seconds):
    assert read(f"<rss><channel><ttl>{ttl}</ttl></channel></rss>").ttl == seconds


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        (rss("<title>\n A\n  b </title>"), "title", "A b"),
        (rss("<title>A &lt;b>c&lt;/b> &amp;amp; d</title>"), "title", "A c & d"),
        (rss("<other:title>No</other:title><m:title>Yes</m:title>"), "title", "Yes"),
        (rss('<title xmlns="urn:other">No</title><title>Yes</title>'), "title", "Yes"),
        (atom("<title>&lt;b>c&lt;/b> &amp;amp;</title>"), "title", "<b>c</b> &amp;"),
        (atom('<title type="html">&lt;b>c&lt;/b> &amp;amp;</title>'), "title", "c &"),
        (atom(f'<title type="xhtml"><div {XHTML}>A <b>&lt;c></b></div></title>'), "title", "A <c>"),
        (atom("<source><title>No</title></source>"), "title", None),
        (rss("<link>../a</link>"), "url", LINK),
        (rss(f"<link><![CDATA[{LINK}?b&amp;c]]></link>"), "url", f"{LINK}?b&c"),
        (rss(f"<link><![CDATA[{LINK}?b&#038;copy=c]]></link>"), "url", f"{LINK}?b&copy=c"),
        (rss("<link> www.example.org/a</link>"), "url", "https://www.example.org/a"),
        (rss('<link><a href="/a">Read</a></link>'), "url", LINK),
        (rss(f"<link/>{LINK}\n"), "url", LINK),
        (rss("<link/>words"), "url", None),
        (rss('<guid isPermaLink="true">/a</guid>'), "url", LINK),
        (rss(f"<link>&lt;![CDATA[{LINK}]]&gt;</link>"), "url", LINK),
        (rss("<title><![CDATA[<![CDATA[A]]>]]></title>"), "title", "A"),
        (rss("<description>&lt;![CDATA[&lt;p>a]]&gt;</description>"), "summary", "<p>a</p>"),
        (rss("<description>if a&lt;b then</description>"), "summary", "if a&lt;b then"),
        (rss('<description>Cut &lt;a href="ht</description>'), "summary", "Cut"),
        (rss("<description>a</description><c:encoded>a</c:encoded>"), "content", "a"),
        (rss("<description>a</description><c:encoded>b</c:encoded>"), "content", "b"),
        (rss("<pubDate>2099-03-05T12:00Z</pubDate>"), "published", NOON.replace(year=2099)),
        (rss('<enclosure URL="/a" Length="5"/>'), "enclosures", [Enclosure(LINK, None, 5)]),
        (rss("<enclosure>/a</enclosure>"), "enclosures", [Enclosure(LINK)]),
        (
            rss("<enclosure><url>/a</url><length>5</length><type>a/b</type></enclosure>"),
            "enclosures",
            [Enclosure(LINK, "a/b", 5)],
        ),
        (rss("<link>javascript:x()</link>"), "url", None),
        (rss(f"<guid>{LINK}</guid>"), "url", LINK),
        (rss(f'<guid isPermaLink="false">{LINK}</guid>'), "url", None),
        (rss('<a:link rel="self" href="/no"/><a:link href="/a"/>'), "url", LINK),
        (atom('<link type="application/pdf" href="/no"/><link href="/a"/>'), "url", LINK),
        (atom('<link xml:base="/" href="a"/>'), "url", LINK),
        (atom(f'<link xml:base="/{"x" * 3000}/" href="../a"/>'), "url", LINK),
        (rss("<author>zoe@example.org (Zoë Ng)</author>"), "author", "Zoë Ng"),
        (rss("<d:creator>A</d:creator><d:creator>B</d:creator>"), "author", "A, B"),
        (rss("<i:author>A</i:author>"), "author", "A"),
        (atom("<author><uri>/u</uri><name>A</name></author>"), "author", "A"),
        (atom("<source><author><name>A</name></author></source>"), "author", "A"),
        (atom("", "<author><name>A</name></author>"), "author", "A"),
        (atom("", f"<author><name>{'A' * 1025}</name></author>"), "author", None),
        (rss("<pubDate>?</pubDate><d:date>2024-03-05T12:00Z</d:date>"), "published", NOON),
        (rss("<a:updated>2024-03-05T12:00Z</a:updated>"), "updated", NOON),
        (atom("<updated>2024-03-05T12:00Z</updated>"), "published", None),
        (atom("<issued>2024-03-05T12:00Z</issued>"), "published", NOON),
        (atom("<modified>2024-03-05T12:00Z</modified>"), "updated", NOON),
        (rss("<description>&lt;p>a&lt;script>x</description>"), "summary", "<p>a</p>"),
        (rss("<description>&lt;b>a&lt;/b><br/>c</description>"), "summary", "<b>a</b><br>c"),
        (rss("<description/><i:summary>a</i:summary>"), "summary", "a"),
        (atom("<summary>&lt;b></summary>"), "summary", "&lt;b&gt;"),
        (atom("<m:group><m:description>a</m:description></m:group>"), "summary", "a"),
        (rss("<c:encoded><![CDATA[<p>a</p>]]></c:encoded>"), "content", "<p>a</p>"),
        (
            atom(f'<content type="xhtml"><div {XHTML}>&lt;i><b/>a<br/><script/>c</div></content>'),
            "content",
            "&lt;i&gt;<b></b>a<br>c",
        ),
        (
            atom('<content type="xhtml"><h:p xmlns:h="urn:h">a</h:p></content>'),
            "content",
            "<p>a</p>",
        ),
        (atom('<content type="text/html" mode="base64">PGI+YQ==</content>'), "content", "<b>a</b>"),
        (atom('<content type="text/html" mode="base64">P</content>'), "content", None),
        (atom('<content type="image/png">iVBORw0KGgo=</content>'), "content", None),
        (
            rss('<enclosure url="/a" length="0"/><m:content url="/a" type="a/b" fileSize="5"/>'),
            "enclosures",
            [Enclosure(LINK, "a/b", 5)],
        ),
        (
            atom(f'<link rel="enclosure" href="/a" length="{"9" * 30}"/><content src="/b"/>'),
            "enclosures",
            [Enclosure(LINK), Enclosure("https://example.org/b")],
        ),
        (rss('<enclosure url="ftp://example.org/a"/><enclosure/>'), "enclosures", []),
        (json_feed({"id": 12345678901234567890}), "id", "12345678901234567890"),
        (json_feed({"id": "a\x00\ud800b"}), "id", "ab"),
        (json_feed({"external_url": "/a"}), "url", LINK),
        (json_feed({"id": "1", "title": {"a": 1}}), "title", None),
        (json_feed({"id": "1"}, authors=[{"name": "A"}, {"name": "B"}]), "author", "A, B"),
        (json_feed({"id": "1", "author": {"name": "A"}}, author="B"), "author", "A"),
        (json_feed({"date_published": "2024-03-05T12:00Z"}), "published", NOON),
        (json_feed({"date_modified": "2024-03-05T12:00Z"}), "updated", NOON),
        (json_feed({"summary": "<b>"}), "summary", "&lt;b&gt;"),
        (json_feed({"content_text": "<b>", "content_html": ""}), "content", "&lt;b&gt;"),
        (json_feed({"content_text": "no", "content_html": "<b>a"}), "content", "<b>a</b>"),
        (
            json_feed(
                {"attachments": [7, {"url": "/a", "mime_type": "a/b", "size_in_bytes": 5.0}]}
            ),
            "enclosures",
            [Enclosure(LINK, "a/b", 5)],
        ),
    ],
    ids=lambda value: value.replace(MODULES, "")[20:100] if isinstance(value, str) else "",
)
def test_field(text, field, expected):
    (entry,) = read(text).entries
    assert getattr(entry, field) == expected


def test_a_video_channel():
    (entry,) = read(
        atom(
            f"""<other:videoId>v</other:videoId>{ENTRY}<m:group><m:title>Other</m:title>
            <m:content url="/v" type="video/mp4" width="640"/><m:thumbnail url="/v.jpg"/>
            <m:description>1 &lt; 2</m:description></m:group>"""
        )
    ).entries
    video = Enclosure("https://example.org/v", "video/mp4")
    image = "https://example.org/v.jpg"
    assert entry == Entry(
        id="1", url=LINK, title="Post", summary="1 &lt; 2", enclosures=[video], image=image
    )


def test_xml_base_accumulates_down_to_a_single_tag():
    (entry,) = read(
        f'<feed {ATOM} xml:base="/1/"><entry xml:base="2/"><link href="a"/>'
        '<summary type="html" xml:base="3/">&lt;img src="b"></summary>'
        '<content type="xhtml"><div xml:base="4/"><img src="c"/><img xml:base="5/" src="d"/></div>'
        "</content></entry></feed>"
    ).entries
    base = "https://example.org/1/2"
    assert entry.url == f"{base}/a"
    assert entry.summary == f'<img src="{base}/3/b">'
    assert entry.content == f'<img src="{base}/4/c"><img src="{base}/4/5/d">'


def test_the_password_of_a_feed_stays_out_of_its_links():
    (entry,) = read(rss("<link>/a</link>"), "https://me:secret@example.org/feed").entries
    assert entry.url == LINK


def test_long_ids_and_links_are_kept_whole():
    link = LINK + "x" * 10_000
    (entry,) = read(rss(f"<guid>{link}1</guid><link>{link}</link>")).entries
    assert (entry.id, entry.url) == (f"{link}1", link)


def test_a_field_may_exceed_ten_megabytes():
    (entry,) = read(rss(f"<description>{'x' * 11_000_000}</description>")).entries
    assert len(entry.summary) == 11_000_000
