"""Which figures of an answer follow from its others, as a sum, a difference or a product."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, combinations
from operator import mul

from evalkit.text.cues import wording
from evalkit.text.quantities import COUNTED, Quantity

_MOST = 40
"""Among more figures than this, nearly any number follows from some of them by chance."""
_HALF_A_CENT = Fraction(1, 200)
_OPERATOR = r"(?:[+＋×*·=＝−加减乘]|乘以|等于| [x–-] |\b(?:plus|minus|times|mal)\b)"
_BEFORE = re.compile(rf"{_OPERATOR} ?$", re.IGNORECASE)
_AFTER = re.compile(rf" ?{_OPERATOR}", re.IGNORECASE)
_TOTAL = wording(
    r"""\b(?:totals?|sum|(?:al)?together|combined|in~all|makes?|equals?|comes~to|difference|left
        |leaves|remain\w*|(?:ins)?gesamt\w*|zusammen|summe|macht|ergibt|differenz|übrig|bleiben)\b
    | 共 | 合计 | 总 | 剩 | 相差"""
)

Sizes = dict[Quantity, Fraction]


def worked_out(text: str, given: Sequence[Quantity], new: Sequence[Quantity]) -> list[Quantity]:
    """Those of `new` that follow from `given`, or from others that do. All stand in `text`."""
    if len(given) + len(new) > _MOST:
        return []
    found: list[Quantity] = []
    plain = text.replace("**", "  ")  # bold type is no product
    while True:
        known = sorted([*given, *found], key=lambda q: q.start)
        more = [q for q in new if q not in found and _follows(q, known, plain)]
        if not more:
            return found
        found += more


def _follows(result: Quantity, known: Sequence[Quantity], text: str) -> bool:
    wanted = abs(result.value)
    for terms in _in_its_unit(result, known, text):
        if wanted in _sums(list(terms.values())):
            return True
        for term, size in terms.items():
            factors = [
                abs(q.value) / (100 if "percent" in q.kinds else 1)
                for q in known
                if q is not term and (not q.kinds & term.kinds or _is_calculated(q, text))
            ]
            for start in range(len(factors)):
                products = (size * each for each in accumulate(factors[start : start + 2], mul))
                if any(abs(product - wanted) <= _HALF_A_CENT for product in products):
                    return True
    return False


def _in_its_unit(result: Quantity, known: Sequence[Quantity], text: str) -> Iterator[Sizes]:
    """For each unit that `result` may have, the figures that can be added up in it.

    Days do not add up to dollars. A number in a written calculation may leave its unit out.
    Small bare numbers add up by chance, so a bare result must count something or be called a total.
    """
    bare = {q: abs(q.value) for q in known if not q.units}
    units = set(result.units)
    if not units:
        counted = COUNTED.match(text, result.end)
        is_total = _TOTAL.search(text, max(result.start - 30, 0), result.end + 20)
        if _is_calculated(result, text) or (is_total and not counted):
            units = {unit for q in known for unit in q.units}
            yield bare
        elif counted:
            yield {q: size for q, size in bare.items() if COUNTED.match(text, q.end)}
    written = {q: size for q, size in bare.items() if _is_calculated(q, text)}
    for unit in units:
        sizes = written | {
            q: abs(size) / unit.size for q in known for kind, size in q.amounts if kind == unit.kind
        }
        yield {q: sizes[q] for q in known if q in sizes}


def _sums(sizes: list[Fraction]) -> Iterator[Fraction]:
    """Of any two, the sum and the difference. Of more, only where they follow each other."""
    for one, other in combinations(sizes, 2):
        yield from (one + other, abs(one - other))
    for at, first in enumerate(sizes):
        for rest in accumulate(sizes[at + 1 :]):
            yield from (first + rest, first - rest)


def _is_calculated(quantity: Quantity, text: str) -> bool:
    """Whether an operator stands beside it."""
    before = _BEFORE.search(text, max(quantity.start - 8, 0), quantity.start)
    return bool(before or _AFTER.match(text, quantity.end))
