"""The ways in which a line of a plain or Markdown chat says who speaks."""

import re
from typing import NamedTuple

from evalkit.readers.speakers import is_role_word
from evalkit.text.moments import MONTHS

_MONTH = rf"(?i:{'|'.join(MONTHS)})\.?"
_DATE = (
    r"(?:[A-Z][a-z]{1,9}\.?, )?"  # the day of the week
    r"(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    rf"|(?:{_MONTH} \d\d?,?|\d\d?\.? {_MONTH}) \d{{4}})"
)
_SUFFIX = (
    r"(?:\s?[AaPp]\.?[Mm]\b\.?| Uhr)?"
    r"(?: UTC| GMT| [CEMP][DS]T| CES?T| MES?Z|Z|[+-]\d\d:?\d\d| [A-Z][a-z]+/[A-Z]\w+)?"
)
_CLOCK = rf"(?:[上下]午)?\d\d?:\d\d(?::\d\d)?(?:[.,]\d{{1,9}})?{_SUFFIX}"
_DATED = rf"{_DATE}(?:,? | at | um |T){_CLOCK}"
_TIME = rf"(?:{_DATED}|{_CLOCK})"
_ELAPSED = r"(?:\d\d?h )?(?:\d\d?m )?\d{1,5}(?:\.\d{1,3})?s"
_UNTIL = rf"(?:\s?(?:-{{0,2}}>|[-–])\s?(?:{_CLOCK}|{_ELAPSED}))?"
_STAMP = rf"(?:[\[(（【]\s?(?P<X>{_TIME}|{_ELAPSED}){_UNTIL}\s?[\])）】]|(?P<X_bare>{_TIME}))"
_BEFORE, _AFTER = _STAMP.replace("<X", "<before"), _STAMP.replace("<X", "<after")
_NAME = (
    r"(?P<name>\+?[^\W_][^:：*\[\]【】<>!?！？。，;；\"“”„]{0,59}?(?:[*:]in(?=\**:))?)"
    r"(?:(?:(?<=You)|(?<=ChatGPT)) said(?=:\s*$))?"
)
_PHONE = re.compile(r"\+\d[\d\s()-]{6,20}")
_EMOJI = r"(?:[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f\u200d]{1,8}\s?)?"
_MARK = r"(?:\*\*|__|\*)?"
_BULLETS = r"[ \t\xa0\u3000\u200b\u200e]{0,12}(?:(?:>|[-*+•]|\d{1,4}[.)]|#{1,6})\s){0,2}"
_LOGGER = r"(?:[\w.]{1,40} [-–|] )?"
_LOG = rf"{_LOGGER}\[?(?:INFO|DEBUG)\]?(?::[\w.]{{1,40}}:|:?\s{{1,5}}(?:[-–|]\s)?{_LOGGER})"
_LEAD = rf"{_BULLETS}{_EMOJI}{_MARK}(?:{_BEFORE}\s{{0,3}}[-–|]?\s{{0,3}})?(?:{_LOG})?{_EMOJI}"

_USUAL = re.compile(r"(?!INFO|DEBUG)([A-Za-z]{1,30}): ")
_COLON = re.compile(
    rf"{_LEAD}{_MARK}{_NAME}{_MARK}(?:\s{{0,3}}(?:[-–,]\s)?{_AFTER})?{_MARK}\s{{0,3}}"
    rf"(?:：|(?<!\d):(?!//)|:(?!\d\d\b|//))(?:(?:\*\*|__|\*)(?=\s|$)|\*\*)?"
)
_BRACKETED = re.compile(
    rf"{_LEAD}[\[【<]{_NAME}(?:[ ,|@-]{{1,3}}(?P<inside>{_TIME}))?"
    rf"(?:[\]】]|(?<![- ])>){_MARK}(?:\s?{_AFTER})?\s?[:：]?(?!\()"
)
_DASH = re.compile(
    rf"{_LEAD}{_MARK}(?P<name>[^\W\d]{{2,30}})(?:\s{_AFTER})?{_MARK}(?: [-–—] |\t|> )"
)
_ALONE = re.compile(rf"{_LEAD}{_MARK}{_NAME}{_MARK}(?:,?\s{{1,3}}(?:[-–]\s)?{_AFTER})?{_MARK}\s*$")
# A shop's account and its employee, as in `旗舰店:小美(2026-03-02 09:00:10):`.
_ACCOUNT = re.compile(
    rf"(?P<name>\w{{1,30}}[:：]\w{{1,20}})[ (（]+(?P<after>{_DATED})(?:[)）][:：]|$)"
)
STAMPED = re.compile(
    rf"[\[(（【]\s?(?:{_TIME}|{_ELAPSED})\s?[\])）】]\s?[^\W\d][\w .]{{0,40}}[:：]"
)
"""A clock in brackets and a label, which start a turn also within a line."""
_BANNER = re.compile(r"={5,} (?P<name>Human|Ai|System|Tool) Message ={5,}\s*$")
_EVENT = re.compile(
    rf"\u200e?(?:[\[(]\s?(?P<before>{_TIME})\s?[\])]|(?P<after>{_DATED}) -)\s+(?P<text>\S.*)"
)


class Label(NamedTuple):
    """The start of a line that may name a speaker. `Price: 5` has one too."""

    name: str
    text: str
    time: str | None
    style: str
    """`colon`, `bold`, `bracketed`, `dash`, or `alone` on its line."""


def label_of(line: str) -> Label | None:
    if usual := _USUAL.match(line):  # the hot path
        return Label(usual[1], line[usual.end() :].strip(), None, "colon")
    start = line[:200].replace("\xa0", " ")
    if banner := _BANNER.match(start):  # LangChain's pretty_print
        return Label(banner["name"].lower(), "", None, "bracketed")
    alone = _ALONE.match(start) if len(line) < 200 else None
    dash = _DASH.match(start)
    for style, found in (
        ("colon", _ACCOUNT.match(start)),
        ("alone", alone if alone and _time(alone) else None),
        ("bracketed", _BRACKETED.match(start)),
        ("dash", dash if dash and is_role_word(dash["name"]) and _is_prompt(dash) else None),
        ("colon", _COLON.match(start)),
        ("alone", alone),
    ):
        if found and (any(map(str.isalpha, found["name"])) or _PHONE.fullmatch(found["name"])):
            bold = style == "colon" and ("**" in found[0] or "__" in found[0])
            text = line[found.end() :].strip()
            return Label(found["name"].strip(" _"), text, _time(found), "bold" if bold else style)
    return None


def event_of(line: str) -> Label | None:
    """A line with a time and no speaker: `(09:00:10) *** Maria joined the chat ***`."""
    found = _EVENT.match(line)
    return Label("system", found["text"].strip("* "), _time(found), "event") if found else None


def _is_prompt(dash: re.Match[str]) -> bool:
    """`Agent - Maria: Hello` names its speaker before the colon."""
    return dash[0].endswith("> ") or ":" not in dash.string[:40]


def _time(found: re.Match[str]) -> str | None:
    groups = found.groupdict()
    return next(
        filter(None, map(groups.get, ("before", "before_bare", "after", "after_bare", "inside"))),
        None,
    )
