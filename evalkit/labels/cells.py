"""Scores and ids as people type them, and as spreadsheets change them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from difflib import get_close_matches

from evalkit.labels.label import Answer
from evalkit.rubric.model import Dimension
from evalkit.rubric.scales import Range
from evalkit.text.pseudonyms import pseudonymise

_YES = "yes y true pass passed ja j wahr bestanden erfüllt 是 对 真 通过 合格 ✓ ✔ √ ✅"
_NO = """no n false fail failed nein falsch nichtbestanden nichterfüllt durchgefallen 否 不是 错 假
    不通过 未通过 不合格 ✗ ✘ × ❌"""
_ANSWERS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_BLANKS = """- -- – — / ? n/a #n/a na nan null none notapplicable not_applicable k.a. n.v. #nv
    entfällt 不适用 无"""
_NO_LABEL = {"", *_BLANKS.split()}

# "4", "4,5", "4/5", "4 von 5", "4 - good", "4 (gut)", "4分", "80%"; but not "3-4" or "4 or 5".
_SCORE = re.compile(
    r"(?P<number>[+-]?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:e[+-]?\d\d?)?)"
    r"(?:(?:/|of|outof|von)(?P<top>\d+)|(?P<percent>%))?"
    r"(?:points?|punkte?|stars?|sterne?|分|星|[-–:=(]\D+)?"
)
_NUMBER = re.compile(r"\d{1,30}(?:[.,]0{1,2})?|\d[.,]?\d{0,20}e\+?\d\d?")
_GROUPED = re.compile(r"\d{1,3}([.,' ])\d{3}(?:\1\d{3})*")
_EXCEL_DIGITS = 15


class OffScale(ValueError):
    """A score that can be read, but does not lie on the dimension's scale."""


def is_blank(cell: str) -> bool:
    """Whether it is empty, or says in some way that there is no label."""
    return "".join(_plain(cell).split()) in _NO_LABEL


def answer_in(cell: str, dimension: Dimension | None) -> Answer | None:
    """The choice or the score in `cell`, or None where it holds no label. Raises `ValueError`."""
    if not dimension or not dimension.choices:
        return score_in(cell, dimension)
    kind = dimension.kind
    choice = kind.meant(cell) or kind.meant(_plain(cell).removeprefix("'").rstrip(".。!"))
    if choice is not None or is_blank(cell):
        return choice
    with suppress(ValueError):
        choice = _choice_worth(cell, dimension)
    if choice is None:
        close = get_close_matches(cell, kind.names, 1, 0.7)
        some = ", ".join(kind.names[:8]) + ", …" * (len(kind.names) > 8)
        fix = f"did you mean {close[0]}?" if close else f"write one of {some}"
        raise ValueError(f"{cell[:60]!r} is no choice of {dimension.name}; {fix}")
    return choice


def _choice_worth(cell: str, dimension: Dimension) -> str | None:
    """The one choice that a number means, be that its name, its share or its points."""
    number, kind = score_in(cell, None), dimension.kind
    if number is None or not re.search(r"\d", cell):
        return None
    if "%" in cell:
        return kind.meant(number / 100)
    meant = {kind.meant(number)}
    if dimension.weight and not any(map(str.isdigit, kind.names)):
        meant.add(kind.meant(round(number / dimension.weight, 4)))
    return (meant - {None}).pop() if len(meant - {None}) == 1 else None


def score_in(cell: str, dimension: Dimension | None) -> float | None:
    """The score in `cell`, or None where it holds no label. Raises `ValueError`."""
    text = "".join(_plain(cell).split()) if not re.search(r"\d\s+\d", cell) else cell
    if text in _NO_LABEL:
        return None
    text = text.rstrip(".。!")
    if text in _ANSWERS:
        if dimension and not dimension.yes_no:
            raise OffScale(f"{cell!r} is not on the scale {dimension.scale} of {dimension.name}")
        return _ANSWERS[text]
    if re.fullmatch("[★⭐]+☆*", text):
        text = str(len(text.rstrip("☆")))
    found = _SCORE.fullmatch(text)
    if not found:
        wanted = dimension.kind.wanted if dimension else Range.wanted
        raise ValueError(f"{cell[:60]!r} is not a score; write {wanted}")
    score = float(found["number"].replace(",", "."))
    top = "100" if found["percent"] else found["top"]
    if dimension and (
        not dimension.low <= score <= dimension.high or (top and float(top) != dimension.high)
    ):
        raise OffScale(f"{cell[:60]!r} is not on the scale {dimension.scale} of {dimension.name}")
    return score


class Ids:
    """Finds the transcript that a cell means, though `007` became `7` or `7.0` on the way.

    In a redacted run, an email or a phone number finds its pseudonym.
    """

    def __init__(self, known: Collection[str]) -> None:
        self._known = set(known)
        self._alike: dict[str, set[str]] = defaultdict(set)
        for id in self._known:
            key = _key(id)
            self._alike[key].add(id)
            if key.isascii() and key.isdigit() and _EXCEL_DIGITS < len(key) <= 30:
                for stored in _as_numbers(key):
                    self._alike[stored].add(id)

    def __contains__(self, cell: str) -> bool:
        return cell in self._known or _key(cell) in self._alike or pseudonymise(cell) in self._known

    def find(self, cell: str) -> str | None:
        """None where there is no such transcript. Raises `ValueError` where it is unclear."""
        if cell in self._known:
            return cell
        if (masked := pseudonymise(cell)) in self._known:
            return masked
        found = sorted(self._alike.get(_key(cell), ()))
        shortened = re.fullmatch(r"\d[.,]\d{1,6}E\+\d\d", cell)
        if len(found) > 1 or (shortened and not found):
            which = f"may be {found[0]!r} or {found[1]!r}" if found else "has lost digits"
            raise ValueError(f"the id {cell!r} {which}; format the column as text and fill it anew")
        return found[0] if found else None


def _as_numbers(digits: str) -> set[str]:
    """What spreadsheets make of a long number: Excel cuts it after 15 digits, others round."""
    rounded = [round(int(digits), kept - len(digits)) for kept in (15, 16, 17)]
    forms = [int(digits[:_EXCEL_DIGITS].ljust(len(digits), "0")), *rounded]
    return {_key(text) for n in forms for text in (str(n), str(int(float(n))), repr(float(n)))}


def _key(id: str) -> str:
    text = _plain(id).removeprefix("'")
    if _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    return str(int(Decimal(text.replace(",", ".")))) if _whole(text) else text


def _whole(text: str) -> bool:
    if not _NUMBER.fullmatch(text):
        return False
    number = Decimal(text.replace(",", "."))
    return number == number.to_integral_value()


def _plain(text: str) -> str:
    """Without case, width, invisible marks and the typographic minus."""
    text = re.sub("[\u200b-\u200f\ufe0f\ufeff]", "", unicodedata.normalize("NFKC", text))
    return text.replace("−", "-").casefold().strip()
