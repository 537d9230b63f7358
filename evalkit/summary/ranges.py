"""The values of `--where` that are ranges of days or numbers, such as `2026-03` or `..60`."""

import calendar
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta

from evalkit.summary.facets import as_day

RANGE_HELP = "Its ends are numbers, days (2026-03-01), weeks (2026-W10) or months (2026-03)"

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_COMPARISON = re.compile(r"([<>]=?)\s*(.*)")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_Bound = tuple[str, date | float]


def matcher(wanted: Sequence[str]) -> Callable[[str], bool]:
    """A test for the values that are one of `wanted`, or lie in one of its ranges.

    Comparisons narrow each other, so `>=3` with `<5` is one range.
    """
    tests = {text: test for text in wanted if (test := _in_range(text))}
    limits = [test for text, test in tests.items() if _COMPARISON.fullmatch(text)]
    ranges = [test for test in tests.values() if test not in limits]
    return lambda value: (
        value in wanted
        or any(test(value) for test in ranges)
        or (bool(limits) and all(test(value) for test in limits))
    )


def is_broken_range(text: str) -> bool:
    """Whether it is written like a range and is none."""
    return bool(_COMPARISON.fullmatch(text) or ".." in text) and not _in_range(text)


def _in_range(text: str) -> Callable[[str], bool] | None:
    """A test for the values that lie in the range `text`, if it is one. Both ends belong to it."""
    if comparison := _COMPARISON.fullmatch(text):
        ends = [(comparison[1], comparison[2])]
    elif ".." in text:
        ends = [(s, end) for s, end in zip((">=", "<="), text.split("..", 1), strict=True) if end]
    elif _days(text):
        ends = [(">=", text), ("<=", text)]
    else:
        return None
    bounds = [bound for sign, end in ends if (bound := _bound(sign, end.strip()))]
    if not bounds or len(bounds) < len(ends):
        return None

    def holds(value: str) -> bool:
        for sign, bound in bounds:
            own = as_day(value) if isinstance(bound, date) else _number(value)
            if own is None or not _SIGNS[sign](own, bound):
                return False
        return True

    return holds


def _bound(sign: str, text: str) -> _Bound | None:
    if days := _days(text):
        return sign, days[0] if sign in (">=", "<") else days[1]
    return None if (number := _number(text)) is None else (sign, number)


def _days(text: str) -> tuple[date, date] | None:
    """The first and the last day of a day, an ISO week or a month."""
    if len(text) <= len("2026年12月31日") and (day := as_day(text)):
        return day, day
    with suppress(ValueError):
        if week := re.fullmatch(r"(\d{4})-?W(\d\d?)", text, re.IGNORECASE):
            monday = date.fromisocalendar(int(week[1]), int(week[2]), 1)
            return monday, monday + timedelta(6)
        if month := re.fullmatch(r"(\d{4})[-/年](\d\d?)月?", text):
            first = date(int(month[1]), int(month[2]), 1)
            return first, first.replace(day=calendar.monthrange(first.year, first.month)[1])
    return None


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
