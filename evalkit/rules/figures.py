"""Checks on the values that the agent gives: `states_value` and `grounded`."""

import json
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from evalkit.report import Evidence
from evalkit.rubric.checks import GroundedSpec, StatesValueSpec
from evalkit.rubric.fields import source_of
from evalkit.rubric.path_words import in_words
from evalkit.rules.base import Finding
from evalkit.rules.facts import Facts
from evalkit.rules.wording import show, some, who
from evalkit.support.errors import CheckError
from evalkit.text.folding import Span
from evalkit.text.languages import writes_decimal_comma
from evalkit.text.moments import Moment
from evalkit.text.personal import Found, find_personal
from evalkit.text.plain import as_text, decoded
from evalkit.text.quantities import Quantity, find_figures
from evalkit.text.values import Answer, checkable_values, find_value
from evalkit.text.widths import narrow

_LONG_NUMBER = re.compile(r"[0-9]{6,}|(?<=[A-Za-z_*-])[0-9]{3,}")
_GROUPING = re.compile(r"(?<=[0-9])[ ()/.-]{1,3}(?=[0-9])")
_NUMBERING = re.compile(
    r"(?:\b(?:step|option|tip|schritt|möglichkeit|variante|tipp) |步骤|方案|方法|选项) ?$", re.I
)

Figure = Quantity | Moment | Found
Scalar = str | int | float
Placed = list[tuple[int | None, Answer]]
"""Answers, each with its turn. One from the state has none."""


def _usual_separator(facts: Facts) -> Callable[[], bool]:
    """The conversation's decimal separator, for an answer too short to tell its language."""
    said = facts.turns("any")
    return cache(lambda: bool(writes_decimal_comma(" ".join(t.text[:500] for _, t in said[:50]))))


class StatedValue:
    def __init__(self, spec: StatesValueSpec) -> None:
        self.spec = spec

    def __call__(self, facts: Facts) -> Finding:
        wanted = facts.resolve(self.spec.value)
        if wanted in ([], {}):
            return Finding(True)
        faults: list[str] = []
        stated: list[Evidence] = []
        instead: list[Evidence] = []
        for subject, values, answers, about in self._answers(facts, wanted):
            found = [_mentions(value, answers, about, self.spec.exclusive) for value in values]
            right = {place for places, _ in found for place in places}
            for value, (places, rivals) in zip(values, found, strict=True):
                rivals = [place for place in rivals if place not in right]
                others = some(show(answers[at][1].text[start:end]) for at, (start, end) in rivals)
                if places and not (self.spec.exclusive and rivals):
                    stated += _evidence(places[:1], answers)
                    continue
                if places:
                    faults.append(f"{subject} gave {others} beside {show(value)}")
                else:
                    gave = f", but {others}" if others else ""
                    faults.append(f"{subject} did not state {show(value)}{gave}")
                instead += _evidence(rivals, answers)
        if faults and not instead and self.spec.text is None:
            last = facts.turns(self.spec.role, "first" if self.spec.position == "first" else "last")
            instead = [Evidence.at(index, turn.text) for index, turn in last]
        return Finding(False, some(faults, "; "), instead) if faults else Finding(True, "", stated)

    def _answers(
        self, facts: Facts, wanted: Any
    ) -> Iterator[tuple[str, list[Scalar], Placed, str]]:
        """Who must state which values in which texts, and what they are for."""
        usual = _usual_separator(facts)
        source = source_of(self.spec.about)
        about = facts.search(source) if source else self.spec.about
        if (path := source_of(self.spec.text)) is None:
            unknown = [
                (None, Answer(turn.text, usual)) for _, turn in facts.unattributed(self.spec.role)
            ]
            turns = facts.turns(self.spec.role, self.spec.position)
            answers: Placed = [(index, Answer(turn.text, usual)) for index, turn in turns]
            for value in _scalars(wanted) if unknown else []:
                if _mentions(value, list(unknown))[0] and not _mentions(value, answers)[0]:
                    raise CheckError("the value is in a turn whose speaker is unknown")
            yield who(self.spec.role), _scalars(wanted), answers, as_text(about or _asked(facts))
            return
        texts = facts.observe(path)
        paired = isinstance(wanted, dict) and isinstance(texts, dict | None)
        for key, values in wanted.items() if paired else [(None, wanted)]:
            given = (texts or {}).get(key) if paired else texts
            answers = [(None, Answer(as_text(text), usual)) for text in _leaves(given)]
            own = about.get(str(key)) if paired and isinstance(about, dict) else about
            subject = f"the answer for {key}" if paired else in_words(path)
            yield subject, _scalars(values), answers, as_text(own or "")


def _asked(facts: Facts) -> str:
    return "\n".join(turn.text[:2000] for _, turn in facts.turns("customer")[:50])


def expected_answer(facts: Facts) -> Finding | None:
    """Check that the agent gives the expected answer.

    Code cannot tell a paraphrase, so this checks an answer's figures, or a short one whole.
    """
    values = checkable_values(facts.transcript.expected.get("answer"))
    if not values:
        return None
    return StatedValue(StatesValueSpec(name="answer", check="states_value", value=[*values]))(facts)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _scalars(wanted: Any) -> list[Scalar]:
    values = list(_leaves(wanted))
    if any(value is None or not str(value).strip() for value in values):
        raise CheckError("an expected value is empty")
    return [json.dumps(value) if isinstance(value, bool) else value for value in values]


Places = list[tuple[int, Span]]
"""Spans, each with the number of its answer."""


def _mentions(
    value: Scalar, answers: Placed, about: str = "", exclusive: bool = False
) -> tuple[Places, Places]:
    """Where the value is stated; and its rivals or, if it is not, the figures in its place."""
    found = [(answer, find_value(value, answer)) for _, answer in answers]
    stated = [(at, span) for at, (_, mentions) in enumerate(found) for span in mentions.stated]
    if stated and exclusive:
        from evalkit.text.rivals import find_rivals  # its vocabulary takes a moment to compile

        return stated, find_rivals(found, about)
    if stated:
        return stated, []
    return [], [
        (at, span)
        for at, (answer, mentions) in enumerate(found)
        for span in sorted(set(mentions.others) - answer.articles)
    ]


def _evidence(places: Places, answers: Placed) -> list[Evidence]:
    return [
        Evidence.at(turn, answers[at][1].text, *span)
        for at, span in places
        if (turn := answers[at][0]) is not None
    ]


class Grounding:
    """The check that each of the agent's figures has a source.

    A source counts only if it came earlier: a customer may repeat what the agent made up.
    """

    def __init__(self, spec: GroundedSpec) -> None:
        self.allowed = spec.allow

    def __call__(self, facts: Facts) -> Finding:
        unknown = {index for index, _ in facts.unattributed("agent")}
        usual = _usual_separator(facts)
        known, unread = _Known(), [*self.allowed, *facts.transcript.context]
        invented: list[Evidence] = []
        for index, turn in enumerate(facts.transcript.turns):
            if turn.role in ("customer", "system", "tool_result"):
                unread.append(turn.text)
            if turn.role != "agent" and index not in unknown:
                continue
            for figure in _claims(turn.text, usual):
                while not known.has(figure) and unread:
                    known.read(unread.pop(), usual())
                if known.has(figure):
                    continue
                if index in unknown:
                    raise CheckError(f"turn {index} has a new figure, and its speaker is unknown")
                invented.append(Evidence.at(index, turn.text, figure.start, figure.end))
        if not invented:
            return Finding(True)
        figures = some(show(place.quote) for place in invented)
        return Finding(False, f"no document, tool result or customer gave {figures}", invented)


def _claims(text: str, usual: Callable[[], bool]) -> list[Figure]:
    """The figures that need a source. "Two things", "a day" and "Step 2" are ways of speaking."""
    quantities, moments = find_figures(text, usual)
    phones = [found for found in find_personal(text) if found.kind == "phone"]
    claims: list[Figure] = [*moments, *phones]
    for q in quantities:
        numbers_a_part = not q.units and _NUMBERING.search(text, max(q.start - 14, 0), q.start)
        in_phone = any(phone.start < q.end and q.start < phone.end for phone in phones)
        is_figure = q.form == "digits" or (q.form == "words" and q.units)
        if is_figure and not in_phone and not (numbers_a_part and q.value < 20):
            claims.append(q)
    return sorted(claims, key=lambda figure: figure.start)


class _Known:
    """The figures of the sources. A sign makes no difference: -50 is a refund of 50."""

    def __init__(self) -> None:
        self._numbers: set[Fraction] = set()
        self._bare: set[Fraction] = set()
        self._amounts: set[tuple[str, Fraction]] = set()
        self._digits = ""
        self._sources: list[str] = []
        self._moments: dict[tuple[Any, ...], Moment] = {}

    def read(self, source: str, decimal_comma: bool) -> None:
        self._digits += " ".join(["", *_LONG_NUMBER.findall(source)])
        self._sources.append(source)
        data = decoded(source)
        for leaf in _leaves(data) if isinstance(data, dict | list) else [source]:
            is_prose = leaf is source or (isinstance(leaf, str) and " " in leaf)
            quantities, moments = _figures(as_text(leaf), decimal_comma and is_prose)
            for quantity in quantities:
                self._numbers.add(abs(quantity.value))
                self._amounts |= {(kind, abs(size)) for kind, size in quantity.amounts}
                self._bare |= set() if quantity.units else {abs(quantity.value)}
            for moment in moments:
                self._moments[moment[2:]] = moment
                self._numbers |= {Fraction(n) for n in (moment.year, *max(moment.readings)) if n}

    def has(self, figure: Figure) -> bool:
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


@lru_cache(maxsize=2048)
def _remembered(text: str, decimal_comma: bool) -> tuple[list[Quantity], list[Moment]]:
    return find_figures(text, lambda: decimal_comma)


def _figures(text: str, decimal_comma: bool) -> tuple[list[Quantity], list[Moment]]:
    """The figures of a source, cached since the same policy comes with each transcript."""
    find = _remembered if len(text) < 10_000 else _remembered.__wrapped__
    return find(text, decimal_comma)
