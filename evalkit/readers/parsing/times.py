"""Times as programs and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from evalkit.readers.source import Origin
from evalkit.text.moments import DAYTIMES, MONTHS, hour_of_day
from evalkit.transcript import Turn

_CLOCK = re.compile(
    rf"(?P<half>{DAYTIMES})?"
    r"\s*(?P<h>\d{1,3})[:时](?P<m>\d\d)(?:[:分](?P<s>\d\d?(?:[.,]\d+)?))?[分秒]?"
    r"\s*(?:(?P<ampm>[ap])\.?m\.?|uhr)?\s*"
    r"(?P<zone>z|utc|mes?z|[a-z]{2,3}t|(?:utc|gmt)?[+-]\d\d?:?(?:\d\d)?)?"
    r"(?: [a-z]{3,4}| ?\[?[a-z]+/[a-z_]+\]?| \([^()]{1,60}\))?$",  # the zone's name beside it
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)\s*日?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_NAMED = re.compile(
    r"(?:[^\W\d]+\.?,? )??"  # the day of the week
    r"(?:(\d\d?)\.?[ -]([^\W\d]{3,})\.?|([^\W\d]{3,})\.? (\d\d?)(?:st|nd|rd|th)?)"
    r",?[ -](\d{4}|\d\d)(?![\d:])"
)
_WEEKDAY = re.compile(r"^[^\W\d]{2,10}\.?, (?=\d\d?[-/.]\d)")
_HALF_DAY = re.compile(r"\d\s*[ap]\.?m\b", re.IGNORECASE)
_BEFORE_CLOCK = re.compile(r"^[\s,T]*(?:at |um |@ |- |(?:星期|周)\w ?)?")
_ZONES = {
    **{"z": 0, "utc": 0, "gmt": 0, "cet": 1, "mez": 1, "cest": 2, "mesz": 2},
    **{"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
"""Hours from UTC. CST is left out, since it stands for both Chicago and China."""
_EXCEL_DAYS = (20_000, 80_000)  # 1954 to 2119
_DAY = 24 * 60 * 60


def when(
    value: Any, origin: Origin, day_first: bool | None = None, *, recording: bool = False
) -> dict[str, Any]:
    """A turn's `time`, or its `offset` for a clock without a date. It warns where it gives none."""
    if value is None or value == "":
        return {}
    if origin.hints.day_first is not None:
        day_first = origin.hints.day_first
    try:
        if (found := moment(value, day_first)) is not None:
            return {"time": found}
    except AmbiguousDate as error:
        origin.warn("dates", str(error))
        return {}
    if (seconds := clock(value, recording=recording)) is not None:
        return {"offset": seconds}
    origin.warn("time", f"{str(value)[:40]!r} is not a time, and was left out; use ISO 8601")
    return {}


class AmbiguousDate(ValueError):
    """01/02/2026, with nothing to tell the day from the month."""

    def __str__(self) -> str:
        fix = "say --map dates=day-first or --map dates=month-first"
        return f"{self.args[0]!r} could be two dates, so times were left out; {fix}"


def moment(value: Any, day_first: bool | None = None) -> datetime | None:
    """A date with or without a time, a Unix time in any unit, or Excel's count of days."""
    if isinstance(value, datetime):
        return value
    if isinstance(value, dict) and len(value) == 1:  # MongoDB's `$date`
        return moment(next(iter(value.values())), day_first)
    text = unicodedata.normalize("NFKC", str(value)).strip()
    try:
        if re.fullmatch(r"\d+([.,]\d+)?(e\+?\d+)?", text) and not _is_compact_date(text):
            return _from_number(float(text.replace(",", ".")))
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        written = _written(_WEEKDAY.sub("", text), day_first)
        # The parser of mail headers takes PM for a zone, and so three in the afternoon for 03:00.
        return written if written or _HALF_DAY.search(text) else parsedate_to_datetime(text)
    except AmbiguousDate:
        raise
    except (ValueError, OverflowError, OSError, LookupError):
        return None


def timestamp(value: Any, day_first: bool | None = None) -> float | None:
    """A number to sort by, if `value` is a date beyond doubt."""
    try:
        found = moment(value, day_first) if value else None
    except AmbiguousDate:
        return None
    return found.replace(tzinfo=found.tzinfo or UTC).timestamp() if found else None


def is_recording(values: Iterable[Any]) -> bool:
    """Clocks that start at `0:03` count minutes and seconds, and not the hours of a day."""
    return bool(re.fullmatch(r"00?:\d\d", str(next(filter(None, values), "")).strip()))


def clock(value: Any, *, recording: bool = False) -> float | None:
    """Seconds. `09:30` is a time of day, but in a recording it is minutes and seconds."""
    if value is None:
        return None
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if re.fullmatch(r"\d{1,7}([.,]\d+)?s?", text):
        return float(text.rstrip("s").replace(",", "."))
    if spelt := re.fullmatch(r"(?:(\d\d?)h )?(\d\d?)m (\d\d?)s", text):
        return 3600 * int(spelt[1] or 0) + 60 * int(spelt[2]) + int(spelt[3])
    short = re.fullmatch(r"(\d{1,4}):(\d\d([.,]\d+)?)", text)
    if short and (recording or short[3]):
        return round(60 * int(short[1]) + float(short[2].replace(",", ".")), 6)
    found = _CLOCK.match(text)
    return _seconds(found) if found else None


def in_seconds(spoken: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Utterances with `start` and `end` in seconds. Nobody takes five seconds for a letter."""
    try:
        span = sum(float(each["end"]) - float(each["start"]) for each in spoken)
    except (KeyError, TypeError, ValueError):
        return spoken
    letters = sum(
        max((len(v) for v in each.values() if isinstance(v, str)), default=0) for each in spoken
    )
    if span <= 5 * letters:
        return spoken
    return [each | {key: float(each[key]) / 1000 for key in ("start", "end")} for each in spoken]


def carry_past_midnight(turns: Iterable[Turn]) -> None:
    """A clock without a date that falls by over half a day has gone on into the next one."""
    carried, previous = 0, 0.0
    for turn in turns:
        if turn.offset is not None and turn.offset < _DAY:
            carried += _DAY if previous - turn.offset > _DAY / 2 else 0
            previous, turn.offset = turn.offset, turn.offset + carried


def day_comes_first(values: Iterable[Any]) -> bool | None:
    """How dates such as 01/02/2026 are meant, from one among them whose day is over 12."""
    for value in values:
        found = _YEAR_LAST.match(value.strip()) if isinstance(value, str) else None
        if found and max(int(found[1]), int(found[3])) > 12:
            return int(found[1]) > 12
    return None


def _is_compact_date(text: str) -> bool:
    return len(text) in (8, 14) and text.startswith("20") and text.isdigit()


def _from_number(number: float) -> datetime | None:
    if _EXCEL_DAYS[0] < number < _EXCEL_DAYS[1]:
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * _DAY))
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 < number / unit < 1e11:
            return datetime.fromtimestamp(number / unit, UTC)
    return None


def _written(text: str, day_first: bool | None) -> datetime | None:
    if _is_compact_date(text):
        return datetime.strptime(text, "%Y%m%d%H%M%S")
    if found := _YEAR_FIRST.match(text):
        year, month, day = map(int, found.groups())
    elif found := _YEAR_LAST.match(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        if found[2] != "." and day_first is None and day != month and max(day, month) <= 12:
            raise AmbiguousDate(text)
        if month > 12 or (found[2] != "." and day_first is False and day <= 12):
            day, month = month, day
    elif found := _NAMED.match(text):
        day, year = int(found[1] or found[4]), int(found[5])
        name = (found[2] or found[3]).lower()
        month = MONTHS.get(name) or MONTHS[name[:3]]
    else:
        return None
    date = datetime(year + 2000 if year < 100 else year, month, day)
    if not (rest := _BEFORE_CLOCK.sub("", text[found.end() :])):
        return date
    if not (time := _CLOCK.match(re.sub(r"^(\d\d?)\.(\d\d)(?= Uhr)", r"\1:\2", rest))):
        return None
    date += timedelta(seconds=_seconds(time))
    return datetime.fromisoformat(date.isoformat() + _zone(time["zone"] or ""))


def _seconds(time: re.Match[str]) -> float:
    hours = hour_of_day(int(time["h"]), time["ampm"] or time["half"])
    seconds = float((time["s"] or "0").replace(",", "."))
    return round(3600 * hours + 60 * int(time["m"]) + seconds, 6)


def _zone(name: str) -> str:
    if name.lower() in _ZONES:
        return f"{_ZONES[name.lower()]:+03}:00"
    found = re.search(r"([+-])(\d\d?):?(\d\d)?$", name)
    return f"{found[1]}{int(found[2]):02}:{found[3] or '00'}" if found else ""
