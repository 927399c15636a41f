"""A broken feed gives the records of the clean one."""

import pytest

from crawler.parsers.feed import NotAFeed, parse_feed

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>'
RSS = f"""{DECLARATION}
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>
<title>Café</title>
<item>
  <title>Q&amp;A: 1 &lt; 2, Vec&lt;T> — “so” 😀 &amp;odd;</title>
  <link>https://example.org/1?a=1&amp;copy=2</link>
  <dc:creator>Zoë &lt;zoe@example.org></dc:creator>
  <description><p>One<br/>two</p><p>Three <b>four</b></p></description>
  <enclosure url="/1.mp3?a&amp;b" length="5"/>
</item>
<item>
  <description><![CDATA[<p>Five &amp; six</p>]]></description>
  <pubDate>Tue, 05 Mar 2024 15:04:05 GMT</pubDate>
  <guid>second</guid>
</item>
<item><title><![CDATA[Last]]></title><guid>third</guid></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Café</title>
<entry><link href="/1"/><id>1</id><author><name>Zoë</name></author><summary>One</summary></entry>
<entry><id>2</id><title>Two</title></entry>
</feed>"""
JSON = """{"version": "https://jsonfeed.org/version/1", "items": [
{"id": "1", "title": "It's C:\\\\dir, ] // here", "content_text": "a\\nb"}, {"id": "2"}]}"""
WARNING = "<br />\n<b>Warning</b>: no such key in <b>feed.php</b><br />\n"


def read(text):
    return parse_feed(text.encode("utf-8", "surrogatepass"), "https://example.org/feed")


def test_the_clean_feeds_are_read_in_full():
    first, second, third = read(RSS).entries
    assert first.title == "Q&A: 1 < 2, Vec<T> — “so” 😀 &odd;"
    assert first.summary == "<p>One<br>two</p><p>Three <b>four</b></p>"
    assert (second.summary, third.title) == ("<p>Five &amp; six</p>", "Last")
    assert len(read(ATOM).entries) == len(read(JSON).entries) == 2


FAULTS = {
    "bare ampersands": (RSS, "Q&amp;A", "Q&A"),
    "bare ampersand in a link": (RSS, "&amp;copy", "&copy"),
    "bare ampersand in an attribute": (RSS, "a&amp;b", "a&b"),
    "HTML entity": (RSS, "é", "&eacute;"),
    "unknown entity": (RSS, "&amp;odd;", "&odd;"),
    "Windows-1252 reference": (RSS, "—", "&#151;"),
    "surrogate references": (RSS, "😀", "&#55357;&#xDE00;"),
    "forbidden references": (RSS, "second", "sec&#0;&#xD800;o&#99999999;nd"),
    "control characters": (RSS, "e", "e\x00\x0b"),
    "bare less-than": (RSS, "1 &lt; 2", "1 < 2"),
    "text that looks like a tag": (RSS, "Vec&lt;T>", "Vec<T>"),
    "address in angle brackets": (RSS, "&lt;zoe", "<zoe"),
    "space before the declaration": (RSS, DECLARATION, f"\n\ufeff {DECLARATION}"),
    "warning before": (RSS, DECLARATION, WARNING + DECLARATION),
    "page before": (RSS, DECLARATION, "<html><body>Oops</body></html>"),
    "half a page before": (RSS, DECLARATION, f"<html><body>Oops{DECLARATION}"),
    "comment before": (RSS, DECLARATION, "<!-- <feed> -- <html> -->"),
    "warning after": (RSS, "</rss>", f"</rss>{WARNING}\x00"),
    "warning between items": (RSS, "</item>", f"</item>{WARNING}"),
    "document twice": (RSS, "</rss>", f"</rss>{RSS}"),
    "root closed early": (RSS, "</item>\n<item>\n", "</item></channel></rss><item>"),
    "root not closed": (RSS, "</rss>", ""),
    "channel not closed": (RSS, "</channel>", ""),
    "items not closed": (RSS, "</item>", ""),
    "titles not closed": (RSS, "</title>", ""),
    "link not closed": (RSS, "</link>", ""),
    "descriptions not closed": (RSS, "</description>", ""),
    "paragraphs not closed": (RSS, "</p><p>Three <b>four</b></p>", "<p>Three <b>four</b>"),
    "empty tags not closed": (RSS, "/>", ">"),
    "CDATA not closed": (RSS, "six</p>]]>", "six</p>"),
    "last CDATA not closed": (RSS, "Last]]>", "Last"),
    "CDATA that ends in a later field of its name": (
        RSS.replace(
            "<guid>third", "<description><![CDATA[Seven]]></description><guid>third"
        ).replace("<![CDATA[Last]]>", "Last"),
        "six</p>]]>",
        "six</p>",
    ),
    "no CDATA closed": (RSS, "]]>", ""),
    "comment that ends in a later entry": (
        RSS.replace("<guid>third", "<!-- a --><guid>third"),
        "<pubDate>",
        "<!-- <pubDate>",
    ),
    "comment not closed": (RSS, "<pubDate>", "<!-- <pubDate>"),
    "stray end tag": (RSS, "two", "two</font>"),
    "end tag in another case": (RSS, "</pubDate>", "</pubdate>"),
    "undeclared prefix": (RSS, "xmlns:dc=", "other="),
    "invalid namespace": (RSS, "http://purl.org/dc/elements/1.1/", "not a URI"),
    "unquoted attribute": (RSS, 'length="5"', "length=5 "),
    "repeated attribute": (RSS, 'length="5"', 'length="5" length="6" 7=8 checked'),
    "less-than in an attribute": (RSS, "<b>", '<b class="a<b>">'),
    "Atom link not closed": (ATOM, '"/1"/>', '"/1">'),
    "Atom author not closed": (ATOM, "</name></author>", ""),
    "Atom entries not closed": (ATOM, "</entry>", ""),
    "JSON warning before": (JSON, '{"version"', WARNING + '{"version"'),
    "JSON junk after": (JSON, "}]}", "}]}<!-- cached -->"),
    "JSON trailing commas": (JSON, "}]}", ",}, ],}"),
    "JSON comments": (JSON, "[\n", "[ // one\n /* two */"),
    "JSON raw newline": (JSON, "\\n", "\n"),
    "JSON stray backslashes": (JSON, "It's C:\\\\", "It\\'s C:\\"),
    "JSON items of the wrong type": (JSON, "[\n", '[null, 7, "a", [], {},'),
    "JSON with no version": (JSON, '"version"', '"other"'),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_fault(fault):
    clean, old, new = FAULTS[fault]
    assert old in clean
    assert read(clean.replace(old, new)) == read(clean)


@pytest.mark.parametrize("fault", [name for name in FAULTS if FAULTS[name][0] is RSS])
def test_fault_in_a_feed_whose_tags_need_balancing_too(fault):
    _, old, new = FAULTS[fault]
    assert read(RSS.replace(old, new).replace("<channel>", "<channel></stray>")) == read(RSS)


def test_surrogates_written_as_utf8_cost_only_their_own_character():
    assert read(RSS.replace("😀", "\ud83d\ude00")) == read(RSS.replace("😀", "\ufffd" * 6))


@pytest.mark.parametrize("tail", ["", WARNING])
@pytest.mark.parametrize(("text", "end_tag"), [(RSS, "</item>"), (ATOM, "</entry>")], ids=len)
def test_a_cut_anywhere_gives_the_whole_entries_and_no_other(text, end_tag, tail):
    whole = read(text).entries
    for length in range(text.rindex(end_tag) + len(end_tag) + 1):
        count = text[:length].count(end_tag)
        if count:
            feed = read(text[:length] + tail)
            assert (feed.entries, feed.cut_off) == (whole[:count], True)
        else:
            with pytest.raises(NotAFeed):
                read(text[:length] + tail)


@pytest.mark.parametrize("quoted_end", ["]]&gt;", "]]]]><![CDATA[>", "]]>]]&gt;<![CDATA["])
@pytest.mark.parametrize("fault", ["", "</stray>"])
def test_an_entry_may_quote_a_feed(quoted_end, fault):
    quoted = f"<item><title>A</title></item><item><![CDATA[a{quoted_end}</item> the end"
    feed = read(RSS.replace("six</p>", f"six</p>{quoted}").replace("<guid>", f"{fault}<guid>"))
    assert [entry.id for entry in feed.entries][1:] == ["second", "third"]
    assert feed.entries[1].summary.endswith("the end")


@pytest.mark.parametrize(("start", "end"), [("<!--", "-->"), ("<?php", "?>"), ("<![CDATA[", "]]>")])
def test_markup_left_open_hides_no_entry_of_a_well_formed_feed(start, end):
    item = "<item><guid>{}</guid><title>{}</title></item>"
    later = f"{start}c{end}" if "CDATA" in start else f"c {end}"
    items = item.format(1, f"a {start} a") + item.format(2, "b") + item.format(3, later)
    entries = read(f"<rss><channel>{items}</channel></rss>").entries
    assert [entry.id + entry.title[0] for entry in entries] == ["1a", "2b", "3c"]


@pytest.mark.parametrize("fault", ["", "</stray>"])
def test_an_entry_may_be_commented_out(fault):
    assert read(RSS.replace("<channel>", f"<channel>{fault}<!-- <item>a</item> -->")) == read(RSS)


def test_a_feed_is_found_after_any_length_of_junk():
    assert read(f"{'é' * 5000}{RSS}") == read(RSS)


def test_json_cut_anywhere_is_refused():
    for length in range(1, len(JSON)):
        with pytest.raises(NotAFeed, match="cut off"):
            read(JSON[:length])


def test_entries_nested_by_late_end_tags_are_all_read():
    feed = read(
        "<rss><channel><item><guid>1</guid><item><guid>2</guid></item></item></channel></rss>"
    )
    assert [entry.id for entry in feed.entries] == ["1", "2"]


@pytest.mark.parametrize(
    "junk", ["<", "&", '<a b="', "<b>", "</b>", "<?", "]]>", "<![CDATA[", "<!--"]
)
def test_junk_anywhere_in_one_entry_spares_its_neighbours(junk):
    first, _, third = read(RSS).entries
    start = RSS.index("<description><![CDATA[")
    for position in range(start, RSS.index("</item>", start)):
        entries = read(RSS[:position] + junk + RSS[position:]).entries
        assert (entries[0], entries[-1]) == (first, third), position
