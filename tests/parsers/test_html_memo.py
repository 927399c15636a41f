"""With a memo, a feed reads as it does with none, and only HTML that differs is cleaned."""

import json

import pytest

from crawler.model.html_memo import HtmlMemo
from crawler.parsers.feed import entry_html, parse_feed

URL = "https://example.org/blog/feed"


def atom(*texts, root="", head="", link="/post"):
    entries = "".join(
        f'<entry><id>{len(text)}</id><link href="{link}"/>'
        f'<content type="html"><![CDATA[{text}]]></content></entry>'
        for text in texts
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {root}>{head}{entries}</feed>'.encode()


def json_feed(*texts):
    return json.dumps({"items": [{"id": len(t), "content_html": t} for t in texts]}).encode()


def memo_after(body, memo=None, stored=str):
    memo = memo or HtmlMemo()
    entries = parse_feed(body, URL, memo=memo).entries
    return HtmlMemo(memo.marks, [stored(each.content).encode() for each in entries if each.content])


@pytest.fixture
def cleaned_in(monkeypatch):
    def read(body, memo, url=URL):
        expected, asked, sanitize = parse_feed(body, url), [], entry_html.sanitize
        with monkeypatch.context() as patch:
            patch.setattr(entry_html, "sanitize", lambda *a: asked.append(a[0]) or sanitize(*a))
            assert parse_feed(body, url, memo=memo) == expected
        return asked

    return read


OLD = '<a href="a" onclick="x()">é</a>'


@pytest.mark.parametrize("feed", [atom, json_feed])
def test_only_what_is_new_or_edited_is_cleaned(cleaned_in, feed):
    kept = OLD, "<script>nothing is left</script>"
    memo = memo_after(feed(*kept, "<b>1</b>"), memo_after(feed(*kept)))
    assert cleaned_in(feed("<p>new", *kept, "<b>2</b>"), memo) == ["<p>new", "<b>2</b>"]


@pytest.mark.parametrize(
    ("body", "url", "cleaned"),
    [
        pytest.param(atom(OLD), "https://example.org/moved/feed", [OLD], id="address"),
        pytest.param(atom(OLD, root='xml:base="/else/"'), URL, [OLD], id="base"),
        pytest.param(atom(OLD, link="https://example.com/"), URL, [OLD], id="link"),
        pytest.param(atom(OLD, head="<author><name>A</name></author>"), URL, [], id="author"),
    ],
)
def test_what_surrounds_the_html_still_counts(cleaned_in, body, url, cleaned):
    assert cleaned_in(body, memo_after(atom(OLD)), url) == cleaned


def test_text_that_was_stored_otherwise_is_never_used(cleaned_in):
    assert cleaned_in(atom(OLD), memo_after(atom(OLD), stored=lambda text: OLD)) == [OLD]


def test_other_rules_clean_afresh(cleaned_in, monkeypatch):
    memo = memo_after(atom(OLD))
    monkeypatch.setattr(entry_html, "_RULES", "later")
    assert cleaned_in(atom(OLD), memo) == [OLD]


def test_half_a_character_is_remembered_too(cleaned_in):
    assert cleaned_in(json_feed("<b>\ud800"), memo_after(json_feed("<b>\ud800"))) == []
