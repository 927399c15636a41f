"""Options as values: reading, changing, masking, and their columns in source lists."""

import json

import pytest

from crawler import Source
from crawler.model.new_source import NewSource
from crawler.net.source_options import is_own_origin, source_headers
from crawler.parsers.options import (
    OPTIONS,
    ChangeEffect,
    configured,
    edited,
    loaded,
    shown,
    unsetting,
)
from crawler.parsers.source_list import Refusal, read_source_list

URL = "https://a.test/feed"
SECRET = "s3cret"
PROXY = f"http://me:{SECRET}@proxy.test:3128"
STORED = {"headers": {"X-API-Key": SECRET, "Cookie": "a=1"}, "proxy": PROXY, "later": [1]}


def change(stored, **given):
    return edited(stored, [e for name, value in given.items() for e in OPTIONS[name].edits(value)])


def read(text):
    return list(read_source_list(text.encode()))


@pytest.mark.parametrize(
    ("name", "forms", "value"),
    [
        ("name", ["  My\n feed ", "My\xa0feed\0"], "My feed"),
        ("headers", ["A: b: c", ["A:b: c\r\n"], {"A": "b: c"}, '{"A": "b: c"}'], {"A": "b: c"}),
        ("headers", [["Cookie: a=1", "cookie: b=2"]], {"Cookie": "a=1; b=2"}),
        ("proxy", ["none", "NONE"], "none"),
        ("insecure", [True, "yes", 1], True),
        ("insecure", [False, "no", 0], None),
        ("encoding", ["Windows-1251"], "windows-1251"),
        ("park_after", [3, "3", 3.0], 3),
        ("options", [["n=1", "q=a=b"], {"n": 1, "q": "a=b"}], {"n": "1", "q": "a=b"}),
    ],
)
def test_text_and_json_give_the_same_value(name, forms, value):
    assert [OPTIONS[name].read(form) for form in forms] == [value] * len(forms)


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("headers", f"A: {SECRET}\r\nB: c", "line break"),
        ("headers", {"A": f"{SECRET}\u200b"}, "invisible"),
        ("headers", {"A": f"{SECRET}\0"}, "NUL"),
        ("headers", f"Bearer {SECRET}", "'Name: value'"),
        ("headers", f"Bearer {SECRET}: x", "no space"),
        ("headers", "Authorization:", "no value"),
        ("headers", f"Proxy-Authorization: {SECRET}", "would reach the source"),
        ("headers", "content-length: 5", "cannot be given"),
        ("headers", f'{{"A": "{SECRET}', "valid JSON"),
        ("headers", "[" * 5000, "valid JSON"),
        ("headers", {"A": [SECRET]}, "must be text"),
        ("headers", "A: " + SECRET * 3000, "longer than"),
        ("proxy", f"ftp://me:{SECRET}@proxy.test", "socks5"),
        ("proxy", f"http://me:{SECRET}/x@proxy.test", "proxy's URL"),
        *(("encoding", name, "text encoding") for name in ("base64", "rot13", "idna", "hz", "")),
        *(("park_after", given, "at least 1") for given in (0, "-1", "1.5", True, 10**12)),
        ("insecure", "maybe", "true or false"),
        ("options", "=1", "KEY"),
        ("name", "x" * 1001, "1,000"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_value_is_refused_with_its_cause_and_no_secret(name, given, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        OPTIONS[name].read(given)
    assert SECRET not in str(refusal.value)


def test_a_change_keeps_what_it_does_not_name():
    options, effect, _ = change(STORED, headers="x-api-key: new")
    assert options == STORED | {"headers": {"X-API-Key": "new", "Cookie": "a=1"}}
    assert effect is ChangeEffect.REREAD
    assert change(STORED, name="Mine", insecure=False).effect is ChangeEffect.NONE
    assert change(STORED, park_after=2).effect is ChangeEffect.RESTART
    assert change({"headers": ["A: b"]}, headers="C: d").options["headers"] == {"A": "b", "C": "d"}


def test_unset_removes_an_option_or_one_key():
    def left(text):
        return edited(STORED, unsetting(text).edits).options

    assert left("header:cookie")["headers"] == {"X-API-Key": SECRET}
    assert left("header") == left("headers") == {"proxy": PROXY, "later": [1]}
    assert left("park-after") == left("option:absent") == STORED
    for text in ("colour", "proxy:x", "header:", "tag:x"):
        with pytest.raises(ValueError, match="takes one of"):
            unsetting(text)


def test_a_mask_keeps_the_secret_or_says_that_there_is_none():
    masks = {name: shown(STORED)[name] for name in ("headers", "proxy")}
    assert masks["proxy"] == "http://***@proxy.test:3128"
    assert change(STORED, **masks) == (STORED, ChangeEffect.NONE, [])
    assert change(STORED, proxy="http://me:***@proxy.test:3128") == (STORED, ChangeEffect.NONE, [])
    elsewhere = change(STORED, proxy="http://***@other.test:1")
    assert (elsewhere.options, elsewhere.missing) == (STORED, ["--proxy http://***@other.test:1"])
    fresh = change({}, **masks)
    assert (fresh.options, len(fresh.missing)) == ({"proxy": "http://proxy.test:3128"}, 3)
    put_back = [*OPTIONS["headers"].edits("A: ***"), *OPTIONS["headers"].edits("A: b")]
    assert edited({}, put_back) == ({"headers": {"A": "b"}}, ChangeEffect.REREAD, [])


def test_no_repr_holds_a_secret():
    source = configured(Source(1, URL, "a.test"), STORED)
    assert source.settings["proxy"] == PROXY
    assert SECRET not in repr([source, NewSource(URL, edits=OPTIONS["proxy"].edits(PROXY))])


@pytest.mark.parametrize(
    "column", ["[]", "null", "[" * 5000 + "]" * 5000, f'{{"proxy": "{SECRET}"}}'], ids=len
)
def test_a_bad_column_is_a_fault_and_is_not_shown(column):
    fault = configured(Source(1, URL, "a.test"), loaded(column)).fault
    assert "sources.options" in fault
    assert SECRET not in fault + json.dumps(shown(loaded(column)))


@pytest.mark.parametrize(
    "text",
    [
        f"Name,URL,Header,header,Park after,insecure\nMine,{URL},A: b,C: d,3,N/A",
        json.dumps({"url": URL, "name": "Mine", "headers": ["A: b", "C: d"], "park-after": 3}),
        f"""<opml><outline text="{URL}" title="Mine" xmlUrl="{URL}" park_after="3"
            headers='{{"A": "b", "C": "d"}}'/></opml>""",
    ],
)
def test_each_kind_of_list_sets_options(text):
    (source,) = read(text)
    expected = {"name": "Mine", "headers": {"A": "b", "C": "d"}, "park_after": 3}
    assert edited({}, source.edits).options == expected


@pytest.mark.parametrize(
    "text",
    [
        f"url,header\n{URL},A: b\n{URL},A: {SECRET},x",
        f"url,header\n{URL},A: b\n,A: {SECRET}",
        f"url,every,header\n{URL},,\n{URL},A: {SECRET}",
        f'url,header\n{URL},A: b\n{URL},"A: {SECRET}',
        f'{{"url": "{URL}"}}\n{{"headers": {{"A": "{SECRET}"}}, "url": }}',
        f'{{"url": "{URL}"}}\n{{"url": "{URL}", "proxy": "{SECRET}"}}',
        f'<outline xmlUrl="{URL}"/><outline type="rss" headers="A: {SECRET}"/>',
    ],
)
def test_a_refused_row_does_not_show_its_secret(text):
    source, refusal = read(text)
    assert (source.url, type(refusal)) == (URL, Refusal)
    assert SECRET not in repr(refusal)


@pytest.mark.parametrize(
    ("home", "url", "is_own"),
    [
        ("https://me:pw@a.test/x", "https://A.test:443/y", True),
        ("http://a.test/", "https://a.test/", True),
        ("https://a.test/", "http://a.test/", False),
        ("http://a.test:8080/", "https://a.test:8443/", False),
        ("http://a.test/", "https://www.a.test/", False),
        ("https://a.test/", "https://a.test@b.test/", False),
        ("https://a.test/", "https://a.test:port/", False),
    ],
)
def test_own_origin(home, url, is_own):
    assert is_own_origin(home, url) is is_own


def test_a_cookie_of_the_visit_joins_the_given_ones():
    source = configured(Source(1, URL, "a.test"), {"headers": {"Cookie": "a=1; b=old"}})
    assert source_headers(source, URL, b"b=new; c=3") == {"cookie": b"a=1; b=new; c=3"}
