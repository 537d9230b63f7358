"""Checks that the agent gives a value: `states_value` and `expected_answer`."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from evalkit.report import Evidence
from evalkit.rubric.checks import StatesValueSpec
from evalkit.rubric.fields import source_of
from evalkit.rubric.path_words import in_words
from evalkit.rules.base import Finding
from evalkit.rules.facts import Facts
from evalkit.rules.wording import show, some, who
from evalkit.support.errors import CheckError
from evalkit.text.folding import Span
from evalkit.text.languages import writes_decimal_comma
from evalkit.text.plain import as_text
from evalkit.text.values import Answer, checkable_values, find_value

Scalar = str | int | float
Placed = list[tuple[int | None, Answer]]
"""Answers, each with its turn. One from the state has none."""


def usual_separator(facts: Facts) -> Callable[[], bool]:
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
        usual = usual_separator(facts)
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
            answers = [(None, Answer(as_text(text), usual)) for text in leaves(given)]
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


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def _scalars(wanted: Any) -> list[Scalar]:
    values = list(leaves(wanted))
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
