"""Frequencies as lengths of time: "twice a minute" is every 30 seconds."""

import re
from collections.abc import Iterator
from fractions import Fraction

from evalkit.text.numerals import CHINESE_DIGITS, HALF, NUMBER_WORD, from_chinese, from_words
from evalkit.text.quantities import Quantity, find_figures
from evalkit.text.units import Unit, unit_at

_TIMES = re.compile(
    rf"\b(?:(?P<once>once)|(?P<twice>twice)|(?P<n>\d{{1,4}}|(?:(?:{NUMBER_WORD})(?:und|-)?){{1,3}})"
    r"(?: times|[ -]?mal| ?[x×]| readings?| measurements?| messung(?:en)?))"
    r" (?:an?|per|each|every|pro|je|die|in der|im|am) ",
    re.IGNORECASE,
)
_MINUTES: dict[str, Fraction | int] = {"half a": HALF, "half": HALF, "halbe": HALF, "other": 2}
_MINUTES |= {"second": 2, "zweite": 2, "third": 3, "dritte": 3, "fourth": 4, "vierte": 4}
_EVERY = re.compile(
    rf"\b(?:every|jede) (?:({'|'.join(_MINUTES)})[ -])?(?=(?:(?:drei)?viertel)?minute\b)",
    re.IGNORECASE,
)
_PER = re.compile(r"每一?|一(?=分钟|个?小时|天)")
_COUNT = re.compile(
    rf"[^\d\W{CHINESE_DIGITS}十]{{0,6}} ?(\d{{1,4}}|[{CHINESE_DIGITS}十]{{1,3}}) ?[次回]"
)


def with_rates(text: str, quantities: list[Quantity]) -> list[Quantity]:
    """The `quantities` of `text`, with the time between two occurrences for each frequency."""
    rates = list(_rates(text))
    inside = {index for rate in rates for index in range(rate.start, rate.end)}
    others = (each for each in quantities if inside.isdisjoint({each.start, each.end - 1}))
    return sorted([*rates, *others], key=lambda each: each.start)


def _rates(text: str) -> Iterator[Quantity]:
    for times in _TIMES.finditer(text):
        if unit := unit_at(text, times.end()):
            yield from _period(times.start(), unit[1], unit[0], _count(times))
    for every in _EVERY.finditer(text):
        if unit := unit_at(text, every.end()):
            # Read as if it said "1 minute", which may go on: "and a half", "and 15 seconds".
            rest = find_figures(f"1 {text[every.end() : unit[1] + 40]}")[0][0]
            length = rest.value * _MINUTES.get((every[1] or "").lower(), 1)
            yield from _period(every.start(), every.end() + rest.end - 2, rest.units, 1 / length)
    for per in _PER.finditer(text):
        if (unit := unit_at(text, per.end())) and (counted := _COUNT.match(text, unit[1])):
            yield from _period(per.start(), counted.end(), unit[0], from_chinese(counted[1]))


def _count(times: re.Match[str]) -> Fraction | None:
    if not (written := times["n"]):
        return Fraction(1 if times["once"] else 2)
    spelled = (Fraction(int(written)), 0) if written.isdigit() else from_words(written, 0)
    return spelled[0] if spelled else None


def _period(
    start: int, end: int, units: tuple[Unit, ...], count: Fraction | None
) -> Iterator[Quantity]:
    # As with "a day", it may be a mere remark, and so is a rival only of what it names.
    if count and units[0].dimension == "time":
        yield Quantity(start, end, 1 / count, units, "article", series=-1 - start, is_rate=True)
