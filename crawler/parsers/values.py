"""Single values, as people and spreadsheets write them.

A reader takes a cell's text. Its ValueError ends a sentence that starts with the field's name.
"""

import re
import unicodedata
from datetime import datetime
from enum import StrEnum

from crawler.parsers.dates import parse_date
from crawler.util.times import parse_duration

_NOTHING = {"", "-", "null", "NULL", "None", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "\\N"}
_TRUE = {"true", "t", "yes", "y", "on", "1", "1.0", "x"}
_FALSE = {"false", "f", "no", "n", "off", "0", "0.0"}
_SPREADSHEET_NUMBER = re.compile(r"[0-9]+,[0-9]{1,2}|[0-9]+(?:[.,][0-9]+)?[eE][+-]?[0-9]+")
_COUNT = re.compile(r"([0-9]{1,9})(?:\.0+)?")
_THOUSANDS = re.compile(r"[0-9]{1,3}[.,][0-9]{3}")


def text_of(value: object) -> str:
    text = str(value).strip()
    return "" if text in _NOTHING else text


def spider_name(text: str) -> str:
    name = unicodedata.normalize("NFKC", text)
    if not re.fullmatch(r"[\w.-]{0,99}\w", name):
        raise ValueError("must be a spider's name, such as feeds")
    return name


def seconds(text: str) -> float:
    try:
        return parse_duration(_plain_number(text))
    except ValueError:
        reason = "must be a duration such as 90s, 30m or 6h, above zero, up to ten years"
        raise ValueError(reason) from None


def whole_seconds(text: str) -> int:
    if _THOUSANDS.fullmatch(text):
        raise ValueError("may be a fraction or thousands: write it with no separator")
    length = round(seconds(text), 6)  # 1.1h is 3960.0000000000005
    if length < 1 or length % 1:
        raise ValueError("must be a whole number of seconds, at least 1")
    return int(length)


def truth(text: str) -> bool:
    if text.lower() not in _TRUE | _FALSE:
        raise ValueError("must be true or false")
    return text.lower() in _TRUE


def count(text: str) -> int:
    found = _COUNT.fullmatch(_plain_number(text))
    if not found or _THOUSANDS.fullmatch(text):
        raise ValueError("must be a whole number, 0 or more")
    return int(found[1])


def choice(choices: type[StrEnum], text: str) -> str:
    if text.lower() not in list(choices):
        raise ValueError(f"must be one of {', '.join(choices)}")
    return choices(text.lower())


def moment(text: str) -> datetime:
    if not (found := parse_date(text)):
        raise ValueError("must be a time such as 2026-03-01T12:00:00Z")
    return found


def _plain_number(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text)
    return f"{float(plain.replace(',', '.')):f}" if _SPREADSHEET_NUMBER.fullmatch(plain) else plain
