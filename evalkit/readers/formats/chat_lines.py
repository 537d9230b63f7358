"""The ways in which a line of a plain or Markdown chat says who speaks."""

import re
from typing import NamedTuple

from evalkit.readers.speakers import is_role_word

_DATE = r"(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{2,4})"
_SUFFIX = r"(?:\s?[AaPp]\.?[Mm]\b\.?| Uhr| UTC|Z|[+-]\d\d:?\d\d)?"
_CLOCK = rf"(?:[上下]午)?\d\d?:\d\d(?::\d\d)?(?:[.,]\d{{1,9}})?{_SUFFIX}"
_TIME = rf"(?:{_DATE}(?:,? |T){_CLOCK}|{_CLOCK})"
_STAMP = rf"(?:[\[(（【]\s?(?P<X>{_TIME})\s?[\])）】]|(?P<X_bare>{_TIME}))"
_BEFORE, _AFTER = _STAMP.replace("<X", "<before"), _STAMP.replace("<X", "<after")
_NAME = r"(?P<name>[^\W_][^:：*\[\]【】<>!?！？。，;；\"“”„]{0,59}?)"
_MARK = r"(?:\*\*|__|\*)?"
_BULLETS = r"[ \t\xa0\u3000\u200b\u200e]{0,12}(?:(?:>|[-*+•]|\d{1,4}[.)]|#{1,6})\s){0,2}"
_LEAD = rf"{_BULLETS}{_MARK}(?:{_BEFORE}\s{{0,3}}[-–|]?\s{{0,3}})?"

_COLON = re.compile(
    rf"{_LEAD}{_MARK}{_NAME}{_MARK}(?:\s{{0,3}}(?:[-–,]\s)?{_AFTER})?{_MARK}\s{{0,3}}"
    rf"(?:：|(?<!\d):(?!//)|:(?!\d\d\b|//))(?:(?:\*\*|__|\*)(?=\s|$)|\*\*)?"
)
_BRACKETED = re.compile(rf"{_LEAD}[\[【<]{_NAME}[\]】>]{_MARK}(?:\s?{_AFTER})?\s?[:：]?(?!\()")
_DASH = re.compile(rf"{_LEAD}{_MARK}(?P<name>[^\W\d]{{2,30}})(?:\s{_AFTER})?{_MARK}(?: [-–—] |\t)")
_ALONE = re.compile(rf"{_LEAD}{_MARK}{_NAME}{_MARK}(?:\s{{1,3}}(?:[-–]\s)?{_AFTER})?{_MARK}\s*$")


class Label(NamedTuple):
    """The start of a line that may name a speaker. `Price: 5` has one too."""

    name: str
    text: str
    time: str | None
    style: str
    """`colon`, `bold`, `bracketed`, `dash`, or `alone` on its line."""


def label_of(line: str) -> Label | None:
    start = line[:200]
    alone = _ALONE.match(line) if len(line) < 200 else None
    dash = _DASH.match(start)
    for style, found in (
        ("alone", alone if alone and _time(alone) else None),
        ("bracketed", _BRACKETED.match(start)),
        ("dash", dash if dash and is_role_word(dash["name"]) and ":" not in start[:40] else None),
        ("colon", _COLON.match(start)),
        ("alone", alone),
    ):
        if found and any(character.isalpha() for character in found["name"]):
            bold = style == "colon" and ("**" in found[0] or "__" in found[0])
            text = line[found.end() :].strip()
            return Label(found["name"].strip(" _"), text, _time(found), "bold" if bold else style)
    return None


def _time(found: re.Match[str]) -> str | None:
    return found["before"] or found["before_bare"] or found["after"] or found["after_bare"]
