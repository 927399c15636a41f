"""Dates as publishers write them. What is unreadable or ambiguous is None.

dateutil and email.utils misread in silence: one turns GMT+2 round, and the other drops PM.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, None)
    if name[:length] != "jui"  # juin or juillet
}
# Names with rival meanings in wide use, such as IST and AST, are left out. CST is RFC 822's.
_ZONES_BY_HOURS = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "pdt mst",
    -6: "mdt cst",
    -5: "cdt est",
    -4: "edt",
    -3.5: "nst",
    -3: "adt art brt",
    -2.5: "ndt",
    0: "z ut utc gmt wet",
    1: "bst cet met mez wat west",
    2: "cat cest eet mest mesz sast",
    3: "eat eest msk trt",
    5: "pkt",
    7: "ict wib",
    8: "awst hkt myt pht sgt",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ZONES = {
    name: timezone(timedelta(hours=hours))
    for hours, names in _ZONES_BY_HOURS.items()
    for name in names.split()
}
_LONGEST_DATE = 100

_MONTH_DIGITS = {names[:3].title(): f"{month:02}" for month, names in enumerate(_MONTH_NAMES, 1)}
_OFFSETS = {
    name.upper(): f"{datetime(2000, 1, 1, tzinfo=zone):%z}".replace("+0000", "Z")
    for name, zone in _ZONES.items()
}
_YEAR, _CLOCK, _HOURS = r"(?:19|20)\d\d", r"(?!24)\d\d:\d\d:[0-5]\d", r"[+-](?:0\d|1[0-4])"
_ISO = re.compile(rf"{_YEAR}-\d\d-\d\dT{_CLOCK}(?:\.\d{{1,9}})?(?:Z|{_HOURS}:[0-5]\d)", re.A)
_RFC_822 = re.compile(
    rf"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), (\d\d?) ({'|'.join(_MONTH_DIGITS)}) ({_YEAR}) ({_CLOCK})"
    rf" (?:GMT|({_HOURS}[0-5]\d|{'|'.join(_OFFSETS)}))",
    re.A,
)
_W3C_DAY = re.compile(r"([12]\d{3})(?:-(\d\d?)(?:-(\d\d))?)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:t?(\d\d):?(\d\d):?(\d\d)|$)")
_TIME = re.compile(
    r"(?:(?<=\d)t|(?<![\d:+]))(?P<hour>\d\d?)(?=:\d\d| ?[ap]\.?m\b)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?P<zone>(?:gmt|utc?)? ?[+-]\d\d?(?::\d\d?|\d\d)?(?!\d)|[a-z]{1,5}\b))?"
)
_OFFSET = re.compile(r"(?:gmt|utc?)? ?([+-])(\d\d??)(?::([0-5]?\d)|([0-5]\d))?")
_DATE_WITH_ZONE = re.compile(r"^(\d{4}-\d\d-\d\d)(z|[+-]\d\d:\d\d)$")
_ZONE_COMMENT = re.compile(r"\([^()]*\)$|\[[^\[\]]*\]$")
_ZONE_NAME = re.compile(r"(?P<open>[(\[])?(?P<name>[a-z][a-z_-][\w/+-]*)(?(open)[)\]])")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[日일]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
_NAMED = (
    re.compile(r"(?P<day>\d\d?) (?P<month>[^\W\d]+) (?P<year>\d{4}|\d\d)"),
    re.compile(r"(?P<month>[^\W\d]+) (?P<day>\d\d?) (?P<year>\d{4})"),
    re.compile(r"(?P<year>\d{4}) (?P<month>[^\W\d]+) (?P<day>\d\d?)"),
)
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:at|of|de|um|à)\b|,")
_WEEKDAY = re.compile(r"^[^\W\d]+(?:-feira)?\.? ")


def parse_date(text: str | None) -> datetime | None:
    """The moment in UTC. A time with no zone is read as UTC, and a bare day as its midnight."""
    if text and (usual := _read_usual(text)):
        return usual
    text = " ".join((text or "").split())
    if not text or len(text) > _LONGEST_DATE:
        return None
    for rest, zone in _readings(text.lower()):
        with suppress(ValueError, OverflowError):
            moment = _read(rest, zone).astimezone(UTC)
            # Years 1 and 9999 are how programs write "no date".
            return moment if 1000 <= moment.year < 9999 else None
    return None


def parse_w3c_date(text: str) -> datetime | None:
    """`parse_date`, with a bare year or month read as its first day."""
    found = _W3C_DAY.fullmatch(text)
    if not found:
        return parse_date(text)
    try:
        return datetime(int(found[1]), int(found[2] or 1), int(found[3] or 1), tzinfo=UTC)
    except ValueError:
        return None


def _read_usual(text: str) -> datetime | None:
    """A shortcut for the two spellings that nearly all feeds use."""
    if found := _RFC_822.fullmatch(text):
        day, name, year, time, zone = found.groups("Z")
        text = f"{year}-{_MONTH_DIGITS[name]}-{day.zfill(2)}T{time}{_OFFSETS.get(zone, zone)}"
    elif not _ISO.fullmatch(text):
        return None
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except ValueError:
        return None


def _readings(text: str) -> Iterator[tuple[str, tzinfo]]:
    """The text as it is, then without a name such as Europe/Berlin, and in that zone."""
    yield text, UTC
    for word in _ZONE_NAME.finditer(text):
        if name := _iana_names().get(word["name"]):
            yield (
                f"{text[: word.start()].strip()} {text[word.end() :].strip()}".strip(),
                ZoneInfo(name),
            )


@cache
def _iana_names() -> dict[str, str]:
    names = {name.lower(): name for name in available_timezones() - {"Factory", "localtime"}}
    return {typed: name for typed, name in names.items() if typed not in _ZONES}


def _read(text: str, zone: tzinfo) -> datetime:
    """`zone` is for a text that gives no offset of its own."""
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)

    text = _COMPACT.sub(lambda found: "{}-{}-{} {}:{}:{}".format(*found.groups("00")), text)
    text = _DATE_WITH_ZONE.sub(r"\1 00:00\2", text)
    time = _TIME.search(text)
    if not time:
        return _midnight(text, zone)
    before, after = text[: time.start()], text[time.end() :].strip()
    if time["zone"]:
        # A name after the offset only repeats it: "+0100 (CET)", "+0000 UTC".
        repeated = (after in _ZONES or after == time["zone"]) and time["zone"][-1].isdigit()
        after = "" if repeated else _ZONE_COMMENT.sub("", after)
        zone = _ZONES.get(time["zone"]) or _offset(time["zone"])
    return _midnight(f"{before} {after}", zone) + _since_midnight(time)


def _midnight(text: str, zone: tzinfo) -> datetime:
    text = " ".join(_FILLER.sub(" ", text).split()).strip(" -|")
    for day_text in (text, _WEEKDAY.sub("", text)):
        if found := _year_month_day(day_text):
            return datetime(*found, tzinfo=zone)
    raise ValueError("no date")


def _year_month_day(text: str) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if second > 12:
            return year, first, second
        # Only dots say that the day comes first: 01/02/2024 is either of two days.
        return (year, second, first) if first > 12 or first == second or found[2] == "." else None
    words = " ".join(re.split(r"[-/. ]+", text)).strip()
    for pattern in _NAMED:
        if (found := pattern.fullmatch(words)) and found["month"] in _MONTHS:
            year = int(found["year"])
            if len(found["year"]) == 2:
                year += 2000 if year < 50 else 1900  # RFC 2822, section 4.3
            return year, _MONTHS[found["month"]], int(found["day"])
    return None


def _since_midnight(time: re.Match[str]) -> timedelta:
    hour, minute, second = (int(time[part] or 0) for part in ("hour", "minute", "second"))
    if time["half"] == "a" and hour > 12:
        raise ValueError("an afternoon hour marked AM")
    if time["half"] and hour <= 12:
        hour = hour % 12 + (12 if time["half"] == "p" else 0)
    if minute > 59 or second > 60 or (hour, minute, second) > (24, 0, 0):
        raise ValueError("no such time")
    microseconds = int((time["fraction"] or "")[:6].ljust(6, "0"))
    return timedelta(hours=hour, minutes=minute, seconds=second, microseconds=microseconds)


def _offset(zone: str) -> timezone:
    found = _OFFSET.fullmatch(zone)
    if not found or int(found[2]) > 14:
        raise ValueError("no such zone")
    minutes = int(found[2]) * 60 + int(found[3] or found[4] or 0)
    return timezone(timedelta(minutes=-minutes if found[1] == "-" else minutes))
