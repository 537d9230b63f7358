"""Phone numbers that their form does not give away: bare digits, words, or a local number."""

import re
from collections.abc import Iterator

from evalkit.preprocess.redaction.answers import SPELLED, UNIT
from evalkit.text.cues import wording
from evalkit.text.personal import DATE, is_another_number, phone_key

_PHONE = re.compile(r"(?<![\w.,/-])\(?\+?\d(?:[ ./()-]{0,3}\d){6,14}(?![A-Za-z\d])", re.ASCII)
_LOCAL = re.compile(r"(?<![\w.,/#$€£-])(?<!\d )\d(?:[ -]?\d){4,7}(?!\w|[ .,:/-]\d)", re.ASCII)
_AREA = wording(
    r"(?:vorwahl|(?:area|dial(?:l?ing)?)~code|区号)(?:[\s:]|ist?|是){0,4}(\d{3,5})(?!\d)"
)
_CALL = wording(
    r"""(?:\b(?:(?:rückruf|anruf\w*|erreichbar|(?:rufen|erreichen)~sie~mich)(?:~\w+){0,2}?~unter
        |(?:call|ring|phone|reach)~(?:me|us)(?:~back)?~(?:on|at)|call-?back~(?:on|at)
        |tel\.?|festnetz|landline|(?:phone~|telefon|ruf|rückruf)(?:number|nummer))|座机|电话)
    (?:[\s:]|ist?|der|是){0,4}$"""
)
_NEAR = 40


def phone_numbers(text: str) -> Iterator[re.Match[str]]:
    """The digits in `text` that can be a phone number."""
    for match in _PHONE.finditer(text):
        if not DATE.match(match[0]) and not is_another_number(text, match.start()):
            yield match


def spelled_phones(text: str) -> Iterator[str]:
    """Numbers as a recording has them, digit by digit, that are long enough for a phone."""
    for number in SPELLED.findall(text):
        if len(re.findall(r"[a-zü]+|\w", number.lower())) >= 7:
            yield number


def local_phones(text: str, is_answer: bool) -> Iterator[tuple[str, str]]:
    """Numbers without their area code, and that code where it is given apart, each with its key."""
    for match in _LOCAL.finditer(text):
        start, end = match.span()
        if DATE.match(match[0]) or UNIT.match(text, end) or is_another_number(text, start):
            continue
        before = max(0, start - _NEAR)
        area = _AREA.search(text, before, end + _NEAR)
        if area and area.start(1) == start:
            continue
        is_beside = area and max(area.start() - end, start - area.end()) <= 12
        is_alone = is_answer and " " in match[0] and len(text.strip(" .。")) == len(match[0])
        is_long = sum(map(str.isdigit, match[0])) > 5  # 10086 is a hotline
        if is_beside or (is_long and (is_alone or _CALL.search(text, before, start))):
            key = phone_key(area[1] + match[0] if area else match[0])
            yield from ((part, key) for part in (match[0], area and area[1]) if part)
