"""Dates and times of day. Their numbers are no amounts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evalkit.text.folding import UNSPACED
from evalkit.text.numerals import from_chinese

MONTHS = {
    name: number
    for number, names in enumerate(
        [
            "january januar jänner jan", "february februar feb", "march märz maerz mar mär mrz",
            "april apr", "may mai", "june juni jun", "july juli jul", "august aug",
            "september sept sep", "october oktober oct okt", "november nov",
            "december dezember dec dez",
        ],
        start=1,
    )
    for name in names.split()
}  # fmt: skip
# Capitalised, since "may" and "march" are verbs too.
_MONTH = f"(?P<m>{'|'.join(form for name in MONTHS for form in (name.title(), name.upper()))})"
_START = rf"(?<![^\W{UNSPACED}])(?<![0-9][.,:/])"
_END = rf"(?![^\W{UNSPACED}]|[.,:/][0-9])"
_YEAR = r"(?:\.?,? (?P<y>(?:19|20)\d\d))?"
_NUMERAL = r"[0-9]{1,2}|[一二两三四五六七八九十]{1,3}"
_HALF_DAY = r"(?: ?(?P<half>[AaPp])\.?[Mm]\b)"
DAYTIMES = "凌晨|早上|上午|中午|下午|傍晚|晚上"
"""For a pattern: what stands before a Chinese time in place of a.m. and p.m."""
_DAYTIME = f"(?P<daytime>{DAYTIMES})"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_START}(?P<y>\d{{4}})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)(?![0-9])",
        rf"{_START}(?P<d>\d\d?)[.-](?P<m>\d\d?)[.-](?P<y>\d{{4}}|(?<=\.)\d\d){_END}",
        rf"{_START}(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<y>\d{{4}}|\d\d){_END}",
        r"(?<=[Aa]m |um |om |is |[Aa]b |en )(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?= [a-zäöü]|,)",
        r"(?<=am |Am |um |om )(?P<d>\d\d)\.(?P<m>\d\d)\.(?![0-9])",
        rf"{_START}(?P<d>\d\d?)-{_MONTH}-(?P<y>\d{{4}}){_END}",
        rf"{_START}(?P<d>\d\d?)(?:\. ?|(?:st|nd|rd|th)?(?: of)? ){_MONTH}{_YEAR}{_END}",
        rf"{_START}{_MONTH}\.? (?:the (?=\d\d?[snrt]))?(?P<d>\d\d?)(?:st|nd|rd|th)?{_YEAR}{_END}",
        rf"(?:(?P<y>\d{{4}}) ?年 ?)?(?P<m>{_NUMERAL}) ?月 ?(?P<d>{_NUMERAL}) ?[日号]",
    )
]
_TIMES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{_DAYTIME} ?|{_START}|(?<=\dT))(?P<h>\d\d?):(?P<min>\d\d)(?::\d\d(?:\.\d+)?)?"
        rf"(?![0-9]){_HALF_DAY}?",
        rf"{_START}(?P<h>\d\d?) Uhr (?P<min>[0-5]\d)(?![.,]?[0-9]| ?[\w%€$])",
        rf"{_START}(?P<h>\d\d?)(?:\.(?P<min>\d\d))?(?:{_HALF_DAY}| ?Uhr\b| o'clock)",
        rf"(?:{_DAYTIME} ?|(?<![0-9.])(?=[0-9]))(?P<h>{_NUMERAL}) ?点"
        rf"(?:(?P<min>半|{_NUMERAL})分?)?",
    )
]


class Moment(NamedTuple):
    """A date as (month, day), or a time as (hour, minute)."""

    start: int
    end: int
    is_date: bool
    readings: frozenset[tuple[int, int]]
    """Two, for a date such as 03/04/2025."""
    year: int | None = None

    def same_as(self, other: "Moment") -> bool:
        """Whether both name the same date or time.

        A year that one of them leaves out makes no difference.
        """
        years = {self.year, other.year} - {None}
        return (
            self.is_date == other.is_date
            and len(years) < 2
            and bool(self.readings & other.readings)
        )


def find_moments(text: str) -> list[Moment]:
    """The dates and times in `text`, in order and without overlaps."""
    moments: list[Moment] = []
    for moment in sorted([*_dates(text), *_times(text)], key=lambda m: (m.start, -m.end)):
        if not moments or moment.start >= moments[-1].end:
            moments.append(moment)
    return moments


def hour_of_day(hour: int, half: str | None) -> int:
    """From 0 to 24, given the `a` of a.m., the `p` of p.m., one of `DAYTIMES`, or nothing."""
    if not half or hour > 12 or (half == "中午" and hour >= 10):
        return hour
    if half == "晚上" and hour == 12:
        return 24
    return hour % 12 + 12 * (half.lower() in ("p", "中午", "下午", "傍晚", "晚上"))


def date_readings(parts: dict[str, int]) -> frozenset[tuple[int, int]]:
    """Each possible (month, day), from `m` and `d`, or from `a` and `b` in either order."""
    if "a" in parts:
        pairs = {(parts["a"], parts["b"]), (parts["b"], parts["a"])}
    else:
        pairs = {(parts["m"], parts["d"])}
    return frozenset((m, d) for m, d in pairs if 1 <= m <= 12 and 1 <= d <= 31)


def _number(written: str | None) -> int:
    if not written or written.isdecimal():
        return int(written or 0)
    if written == "半":
        return 30
    return MONTHS.get(written.lower()) or int(from_chinese(written) or 0)


def _dates(text: str) -> Iterator[Moment]:
    for match in (match for pattern in _DATES for match in pattern.finditer(text)):
        parts = {name: _number(written) for name, written in match.groupdict().items()}
        if readings := date_readings(parts):
            year = parts.get("y") or None
            yield Moment(*match.span(), True, readings, year and year + 2000 * (year < 100))


def _times(text: str) -> Iterator[Moment]:
    for match in (match for pattern in _TIMES for match in pattern.finditer(text)):
        parts = match.groupdict()
        hour, minute = _number(parts["h"]), _number(parts["min"])
        hour = hour_of_day(hour, parts.get("half") or parts.get("daytime"))
        if hour <= 24 and minute < 60:
            yield Moment(*match.span(), False, frozenset({(hour % 24, minute)}))
