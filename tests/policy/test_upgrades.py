import random
from datetime import UTC, datetime

import pytest

from crawler.policy.upgrades import are_same_bytes, fingerprints, is_reread

MAY, JUNE = datetime(2026, 5, 1, tzinfo=UTC), datetime(2026, 6, 1, tzinfo=UTC)
TEXTS = {
    "cp1252": "Crème brûlée, “déjà vu” für 5 €",
    "cp1250": "Zażółć gęślą jaźń",
    "cp1251": "Вчера открылась новая библиотека",
    "gb18030": "今天城里新开了一家图书馆。",
    "cp932": "きのう町にソフトの図書館ができました。",
}


def misread(text, written, read):
    return text.encode(written).decode(read, "replace")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("café", "cafÃ©"),
        ("café", "caf\ufffd"),
        ("Мир “", "Мир \ufffd"),
        ("so 😀", "so " + "\ufffd" * 6),
        ("“so”", "â€œsoâ€"),  # the control character is dropped
        ("voilà", "voilÃ"),  # and so is a no-break space
        ("5 km", "5Â km"),
        ("<p>5&nbsp;km à pied</p>", "<p>5Â&nbsp;km Ã&nbsp; pied</p>"),
        ("“été”", "“Ã©tÃ©”"),  # the quotes were character references
        ("😀", "рџ\u02dcЂ"),  # a byte that Windows-1251 lacks
        ("a b", "aâ€Šb"),  # a hair space, which a page folds
        ("NÃO", "NÃƒO"),
        ("é, é", "é, Ã©"),
    ],
)
def test_two_readings_of_the_same_bytes(one, other):
    assert are_same_bytes(one, other)
    assert are_same_bytes(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("cafe", "café"),
        ("café", "cafè"),
        ("café", "caf"),
        ("café", "cafÃ¨"),
        ("café noir", "cafÃ© vert"),
        ("café noir", "cafénoir"),
        ("café noir", "caf\ufffd vert"),
        ("5 €", "5 £"),
        ("so 😀", "so 😎"),
        ("so 😀", "so"),
        ("a · b", "a — b"),
        ("你好", "再见"),
        ("你好世界", "你好"),
        ("кот спит", "кит спит"),
        ("é è", "è é"),
        ("Мир", "Мир 😀"),
        ("a\xa0b", "a b"),
    ],
)
def test_an_edit(one, other):
    assert not are_same_bytes(one, other)
    assert not are_same_bytes(other, one)


@pytest.mark.parametrize("encoding", TEXTS)
def test_any_mix_up_is_recognised_and_an_edit_beside_it_is_not(encoding):
    text = TEXTS[encoding]
    for written, read in [(encoding, "utf-8"), (encoding, "koi8-r"), ("utf-8", "koi8-r")]:
        garbled = misread(text, written, read)
        assert are_same_bytes(text, garbled)
        assert fingerprints(text) & fingerprints(garbled)
        assert not are_same_bytes(text, garbled + " 2")
    chance = random.Random(1)
    for _ in range(5):
        old, new = chance.sample(sorted({char for char in text if not char.isascii()}), 2)
        edited = text.replace(old, new, 1)
        assert not are_same_bytes(text, edited)
        assert not are_same_bytes(text, misread(edited, "utf-8", "koi8-r"))


@pytest.mark.parametrize(
    ("stored", "fields", "expected"),
    [
        (("é", None), ("Ã©", MAY), True),
        (("a", None), ("a", MAY), True),
        (("a", None), ("b", MAY), False),
        (("a", MAY), ("a", JUNE), False),
        (("a", MAY), ("a", None), False),
        ((None, MAY), ("a", MAY), False),
    ],
)
def test_of_dates_only_a_null_may_differ(stored, fields, expected):
    assert is_reread(stored, fields) is expected


def test_a_url_is_found_though_a_c1_control_became_a_letter():
    garbled = misread("/的书", "utf-8", "iso8859-2").replace("\x9a", "š").replace("\x84", "„")
    assert fingerprints("/的书") & fingerprints(garbled)
    assert are_same_bytes("/的书", garbled)
