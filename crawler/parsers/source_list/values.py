"""Single values, as people and spreadsheets write them."""

import re
import unicodedata

from crawler.parsers.source_list.refusals import BadValue
from crawler.util.times import parse_duration

_NOTHING = {"", "-", "null", "NULL", "None", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "\\N"}
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1", "1.0", "x"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0", "0.0"), False),
}
_SPREADSHEET_NUMBER = re.compile(r"[0-9]+,[0-9]{1,2}|[0-9]+(?:[.,][0-9]+)?[eE][+-]?[0-9]+")
_COUNT = re.compile(r"([0-9]{1,9})(?:\.0+)?")
_THOUSANDS = re.compile(r"[0-9]{1,3}[.,][0-9]{3}")


def text_of(value: object) -> str:
    text = str(value).strip()
    return "" if text in _NOTHING else text


def spider_name(text: str) -> str:
    name = unicodedata.normalize("NFKC", text)
    if not re.fullmatch(r"[\w.-]{0,99}\w", name):
        raise BadValue(text, "spider must be a spider's name, such as feeds")
    return name


def seconds(option: str, text: str) -> float:
    try:
        return parse_duration(_plain_number(text))
    except ValueError:
        reason = f"{option} must be a duration such as 90s, 30m or 6h, above zero, up to ten years"
        raise BadValue(text, reason) from None


def whole_seconds(option: str, text: str) -> int:
    if _THOUSANDS.fullmatch(text):
        raise BadValue(text, f"{option} may be a fraction or thousands: write it with no separator")
    length = round(seconds(option, text), 6)  # 1.1h is 3960.0000000000005
    if length < 1 or length % 1:
        raise BadValue(text, f"{option} must be a whole number of seconds, at least 1")
    return int(length)


def truth(option: str, text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise BadValue(text, f"{option} must be true or false")
    return _TRUTHS[text.lower()]


def count(option: str, text: str) -> int:
    found = _COUNT.fullmatch(_plain_number(text))
    if not found or _THOUSANDS.fullmatch(text):
        raise BadValue(text, f"{option} must be a whole number, 0 or more")
    return int(found[1])


def _plain_number(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text)
    return f"{float(plain.replace(',', '.')):f}" if _SPREADSHEET_NUMBER.fullmatch(plain) else plain
