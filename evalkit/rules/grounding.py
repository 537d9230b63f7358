"""The check `grounded`."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

from evalkit.preprocess.redaction import find_masks
from evalkit.report import Evidence
from evalkit.rubric.checks import GroundedSpec
from evalkit.rules.arithmetic import worked_out
from evalkit.rules.base import Finding
from evalkit.rules.facts import Facts
from evalkit.rules.figures import leaves, usual_separator
from evalkit.rules.wording import show, some
from evalkit.support.errors import CheckError
from evalkit.text.moments import Moment
from evalkit.text.personal import Found, find_personal
from evalkit.text.plain import as_text, decoded
from evalkit.text.quantities import Quantity, find_figures
from evalkit.text.widths import narrow

_LONG_NUMBER = re.compile(r"[0-9]{6,}|(?<=[A-Za-z_*-])[0-9]{3,}")
_GROUPING = re.compile(r"(?<=[0-9])[ ()/.-]{1,3}(?=[0-9])")
_NUMBERING = re.compile(
    r"(?:\b(?:step|option|tip|schritt|möglichkeit|variante|tipp) |步骤|方案|方法|选项) ?$", re.I
)

Figure = Quantity | Moment | Found


class Grounding:
    """The check that each of the agent's figures has a source, or is worked out from some.

    A source counts only if it came earlier: a customer may repeat what the agent made up.
    """

    def __init__(self, spec: GroundedSpec) -> None:
        self.allowed = spec.allow

    def __call__(self, facts: Facts) -> Finding:
        unknown = {index for index, _ in facts.unattributed("agent")}
        usual = usual_separator(facts)
        known, unread = _Known(), [*self.allowed, *facts.transcript.context]
        invented: list[Evidence] = []
        for index, turn in enumerate(facts.transcript.turns):
            if turn.role in ("customer", "system", "tool_result"):
                unread.append(turn.text)
            if turn.role != "agent" and index not in unknown:
                continue
            quantities, moments = find_figures(turn.text, usual)
            claims = _claims(turn.text, quantities, moments)
            for figure in claims:
                while not known.has(figure) and unread:
                    known.read(unread.pop(), usual())
            for figure in _unfounded(turn.text, claims, quantities, known):
                if index in unknown:
                    raise CheckError(f"turn {index} has a new figure, and its speaker is unknown")
                invented.append(Evidence.at(index, turn.text, figure.start, figure.end))
        if not invented:
            return Finding(True)
        figures = some(show(place.quote) for place in invented)
        return Finding(False, f"no document, tool result or customer gave {figures}", invented)


def _unfounded(
    text: str, claims: list[Figure], quantities: list[Quantity], known: "_Known"
) -> list[Figure]:
    """The claims that are neither known nor worked out. The latter are known from here on."""
    new = [figure for figure in claims if not known.has(figure)]
    if not new:
        return []
    stated = [q for q in claims if isinstance(q, Quantity)]
    counts = [q for q in quantities if q.form == "words" and not q.units]  # "two tickets"
    given = [q for q in [*stated, *counts] if known.has(q)]
    results = worked_out(text, given, [q for q in new if isinstance(q, Quantity)])
    for result in results:
        known.add(result)
    return [figure for figure in new if figure not in results]


def _claims(text: str, quantities: list[Quantity], moments: list[Moment]) -> list[Figure]:
    """The figures that need a source. "Two things", "a day" and "Step 2" are ways of speaking."""
    numbers = [found for found in find_personal(text) if found.kind == "phone"]
    numbers += [mask for mask in find_masks(text) if mask.kind != "email"]
    claims: list[Figure] = [*moments, *numbers]
    for q in quantities:
        numbers_a_part = not q.units and _NUMBERING.search(text, max(q.start - 14, 0), q.start)
        is_part = any(each.start < q.end and q.start < each.end for each in numbers)
        is_figure = q.form == "digits" or (q.form == "words" and q.units)
        if is_figure and not is_part and not (numbers_a_part and q.value < 20):
            claims.append(q)
    return sorted(claims, key=lambda figure: figure.start)


class _Known:
    """The figures of the sources. A sign makes no difference: -50 is a refund of 50."""

    def __init__(self) -> None:
        self._numbers: set[Fraction] = set()
        self._bare: set[Fraction] = set()
        self._amounts: set[tuple[str, Fraction]] = set()
        self._digits = ""
        self._masks: set[tuple[str, str]] = set()
        self._sources: list[str] = []
        self._moments: dict[tuple[Any, ...], Moment] = {}

    def read(self, source: str, decimal_comma: bool) -> None:
        self._digits += " ".join(["", *_long_numbers(source)])
        self._masks |= {(mask.kind, mask.key) for mask in find_masks(source)}
        self._sources.append(source)
        data = decoded(source)
        for leaf in leaves(data) if isinstance(data, dict | list) else [source]:
            is_prose = leaf is source or (isinstance(leaf, str) and " " in leaf)
            quantities, moments = _figures(as_text(leaf), decimal_comma and is_prose)
            for quantity in quantities:
                self.add(quantity)
            for moment in moments:
                self._moments[moment[2:]] = moment
                self._numbers |= {Fraction(n) for n in (moment.year, *max(moment.readings)) if n}

    def add(self, quantity: Quantity) -> None:
        self._numbers.add(abs(quantity.value))
        self._amounts |= {(kind, abs(size)) for kind, size in quantity.amounts}
        self._bare |= set() if quantity.units else {abs(quantity.value)}

    def has(self, figure: Figure) -> bool:
        if isinstance(figure, Found) and figure.key.isalpha():  # the letters of a mask
            return (figure.kind, figure.key) in self._masks
        if isinstance(figure, Found):
            dialled = figure.key.lstrip("0")
            return any(dialled in _GROUPING.sub("", narrow(text)) for text in self._sources)
        if isinstance(figure, Moment):
            return any(figure.same_as(moment) for moment in self._moments.values())
        if not figure.units:
            # "The card ending in 4743" is card_9004743.
            ends_an_id = figure.value >= 100 and f"{figure.value} " in f"{self._digits} "
            return ends_an_id or abs(figure.value) in self._numbers
        amounts = {(kind, abs(size)) for kind, size in figure.amounts}
        is_share = "percent" in figure.kinds and abs(figure.value) / 100 in self._bare
        return is_share or abs(figure.value) in self._bare or bool(amounts & self._amounts)


def _long_numbers(source: str) -> list[str]:
    """The numbers that people name by their last digits, however these are grouped."""
    personal = [found.key for found in find_personal(source) if found.kind != "email"]
    return [*_LONG_NUMBER.findall(source), *personal]


@lru_cache(maxsize=2048)
def _remembered(text: str, decimal_comma: bool) -> tuple[list[Quantity], list[Moment]]:
    return find_figures(text, lambda: decimal_comma)


def _figures(text: str, decimal_comma: bool) -> tuple[list[Quantity], list[Moment]]:
    """The figures of a source, cached since the same policy comes with each transcript."""
    find = _remembered if len(text) < 10_000 else _remembered.__wrapped__
    return find(text, decimal_comma)
