"""Dates of birth, which are told from other dates by a question, a key or the words beside them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evalkit.preprocess.redaction.masks import BLANK, Hit
from evalkit.preprocess.redaction.places import follows
from evalkit.text.cues import wording
from evalkit.text.moments import MONTHS, date_readings

BIRTH = wording(
    r"""birth~?date | dates?~of~birth | (?<![a-z])(?:d\.?o\.?b|born|geb)(?![a-z])
    | b(?:irth|-)?day(?!~(?:present|gift|cake|party|card|dinner))
    | geburts(?:datum|daten|tag\b) | geboren | 出生 | 生于 | 生日(?!蛋糕|礼|派对|宴|聚)"""
)
_BEFORE = re.compile(rf"(?!的[,，])[^.!?。\n\d{BLANK}]{{0,40}}|\.[^.!?。\n\d{BLANK}]{{0,8}}")
"""What may stand between the cue and the date."""
_AFTER = wording(r"~?(?:geboren|出?生的?(?![效产成]))")
_LONG_AGO = re.compile(r"(?<!\d)19\d\d(?!\d)")
"""Hardly anything else of the last century is told to the day."""
_MONTH = rf"(?P<m>{'|'.join(MONTHS)})\.?,? ?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?,? ?"
_YEAR = r"'?(?P<y>(?:19|20)?\d\d)"
_FORMS = [
    re.compile(rf"(?<![0-9a-z])(?<!\d[-/.]){form}(?![-/.]?\d)", re.IGNORECASE)
    for form in (
        r"(?P<y>(?:19|20)\d\d)([-/. ])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
        rf"{_YEAR} ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?)[日号]?",
        rf"(?P<a>\d\d?)(\. ?|[-/ ])(?P<b>\d\d?)\2{_YEAR}",
        r"(?P<a>\d\d)(?P<b>\d\d)(?P<y>(?:19|20)\d\d)",
        rf"{_DAY}(?:of |-)?{_MONTH}-?{_YEAR}",
        rf"{_MONTH}(?:the )?{_DAY}(?<!\d){_YEAR}",
    )
]


class _Date(NamedTuple):
    start: int
    end: int
    readings: set[str]
    """Two, for a date such as 03/04/85."""


class BirthDates:
    """Those of one transcript. Each is found again in any spelling."""

    def __init__(self) -> None:
        self._readings: set[str] = set()

    def read(self, text: str, asked: bool) -> None:
        """Learn the dates of birth in `text`. All dates are, if one was `asked` for."""
        cues = [cue.end() for cue in BIRTH.finditer(text)]
        may_hold_one = asked or cues or "生" in text or "19" in text
        for start, end, readings in _dates(text) if may_hold_one else ():
            named = follows(cues, _BEFORE, text, start)
            if asked or named or _AFTER.match(text, end) or _LONG_AGO.search(text[start:end]):
                self._readings |= readings

    def hits(self, text: str) -> Iterator[Hit]:
        for start, end, readings in _dates(text) if self._readings else ():
            if known := readings & self._readings:
                yield Hit(start, end, "birth", min(known))


def _dates(text: str) -> Iterator[_Date]:
    for match in (match for form in _FORMS for match in form.finditer(text)):
        part = {
            k: int(v) if v.isdecimal() else MONTHS.get(v.lower(), 0)
            for k, v in match.groupdict().items()
        }
        if readings := {f"{part['y'] % 100}-{month}-{day}" for month, day in date_readings(part)}:
            yield _Date(*match.span(), readings)
