import codecs

import pytest

from crawler.parsers.charset import decode, to_utf8

WESTERN = "Crème brûlée, “déjà vu” für 5 €"
RUSSIAN = "Вчера в городе открылась новая библиотека, и жители уже берут книги."
CHINESE = "今天城里新开了一家图书馆。很多居民已经来这里借书了。"
JAPANESE = "きのう町に新しい図書館ができました。"


def document(text, declared=None):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    return f"{declaration}<title>{text}</title>"


@pytest.mark.parametrize(
    ("text", "actual", "declared", "served"),
    [
        (WESTERN, "utf-8", None, None),
        (WESTERN, "utf-8", "utf-16", None),
        (WESTERN, "utf-8-sig", "iso-8859-1", None),
        (WESTERN, "utf-16", "utf-8", "utf-8"),
        (WESTERN, "cp1252", "iso-8859-1", None),
        (WESTERN, "cp1252", None, None),
        (WESTERN, "cp1252", "no-such-charset", "zlib"),
        ("Zażółć gęślą jaźń", "iso8859-2", "ISO-8859-2", None),
        ("Zażółć gęślą jaźń", "iso8859-2", None, None),
        (WESTERN, "utf-16-le", "utf-16", None),
        (WESTERN, "utf-16-be", "utf-16", None),
        (WESTERN, "cp1252", None, "unicode_escape"),
        (RUSSIAN, "koi8-r", "koi8-r", None),
        (CHINESE, "gbk", None, None),
        (RUSSIAN, "cp1251", "utf-8", "windows-1251"),
        (RUSSIAN, "cp1251", "iso-8859-1", "windows-1251"),
        (RUSSIAN, "cp1251", "koi8-r", "windows-1251"),
        ("Śnieg już stopniał, coś rośnie", "cp1250", "iso-8859-2", "windows-1250"),
        (RUSSIAN, "cp1251", None, None),
        (CHINESE + "𠀀", "gb18030", "gb2312", None),
        (JAPANESE, "shift_jis", None, "Shift_JIS"),
        (JAPANESE, "iso2022_jp", "ISO-2022-JP", None),
    ],
)
def test_finds_the_real_encoding(text, actual, declared, served):
    original = document(text, declared)
    content_type = served and f'text/xml; charset="{served}"'
    assert decode(original.encode(actual), content_type) == original
    assert to_utf8(original.encode(actual), content_type) == original.encode()


@pytest.mark.parametrize(
    ("actual", "declared", "served", "read"),
    [
        ("utf-8", "iso-8859-1", None, "cafÃ©"),
        ("utf-8", "utf-8", "iso-8859-1", "cafÃ©"),
        ("cp1252", "utf-8", None, "caf\ufffd"),
        ("cp1252", "iso-8859-1", "utf-8", "caf\ufffd"),
    ],
)
def test_a_wrong_label_is_believed_as_in_a_browser(actual, declared, served, read):
    body = document("café", declared).encode(actual)
    assert decode(body, served and f"text/xml; charset={served}") == document(read, declared)


@pytest.mark.parametrize("text", ["café", RUSSIAN])
def test_one_stray_byte_does_not_garble_utf8(text):
    assert decode(codecs.BOM_UTF8 + text.encode() + b" \x93") == f"{text} \ufffd"
    assert to_utf8(codecs.BOM_UTF8 + text.encode() + b" \x93") == f"{text} \ufffd".encode()


def test_one_bad_byte_does_not_garble_a_legacy_encoding():
    body = CHINESE.encode("gbk") + b"\xff"
    assert decode(body, "text/xml; charset=gbk") == CHINESE + "\ufffd"
