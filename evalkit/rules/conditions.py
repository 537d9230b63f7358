"""Whether the `when` of a rule or a dimension holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from evalkit.report import DimensionResult, Evidence, Outline
from evalkit.rubric.when import Said, When
from evalkit.rules.facts import Facts
from evalkit.support.errors import CheckError
from evalkit.text.phrases import Matcher
from evalkit.transcript import Transcript

Grounds = list[Evidence] | None
"""The places that make a condition true, which may be none; None if it is false."""


def holds(
    when: When | None,
    transcript: Transcript,
    outline: Outline,
    judged: Sequence[DimensionResult] = (),
) -> bool:
    """Whether `when` is true. Raises `CheckError` if something that it needs is missing."""
    return when is None or Conditions(Facts(transcript), outline, judged).grounds(when) is not None


def find_words(said: Said, matcher: Matcher, facts: Facts) -> list[Evidence]:
    """Where the role says the words. Raises `CheckError` if that hangs on an unknown speaker."""
    unknown = facts.unattributed(said.role)
    hits = [
        Evidence.at(index, turn.text, *span)
        for index, turn in facts.turns(said.role, said.position, said.within)
        for span in matcher.find(turn.text)
    ]
    for index, turn in [] if hits else unknown:
        if matcher.find(turn.text):
            raise CheckError(f"the words are in turn {index}, whose speaker is unknown")
    return hits


class Conditions:
    """Decides conditions on one transcript.

    A part that cannot be decided is an error only if the other parts leave the answer open.
    """

    def __init__(self, facts: Facts, outline: Outline, judged: Sequence[DimensionResult]) -> None:
        self._facts = facts
        self._outline = outline
        self._judged = judged

    def grounds(self, when: When) -> Grounds:
        found = _until(self._parts(when), lambda grounds: grounds is None)
        return None if None in found else [place for part in found for place in part or []]

    def _parts(self, when: When) -> Iterator[Callable[[], Grounds]]:
        for key, wanted in when.metadata.items():
            yield partial(self._metadata, key, wanted)
        if test := when.test:
            yield lambda: [] if self._facts.is_true(test) else None
        if when.event:
            yield partial(self._event, when.event)
        if when.called:
            yield lambda: [call.evidence for call in self._facts.calls_of(when.called)] or None
        if said := when.said:
            yield lambda: find_words(said, said.matcher, self._facts) or None
        for name, choices in when.answers.items():
            yield partial(self._answer, name, choices)
        if when.any:
            yield partial(self._any, when.any)
        for part in when.all:
            yield partial(self.grounds, part)
        if opposite := when.not_:
            yield lambda: [] if self.grounds(opposite) is None else None

    def _any(self, parts: list[When]) -> Grounds:
        tests = (partial(self.grounds, part) for part in parts)
        return _until(tests, lambda grounds: grounds is not None)[-1]

    def _metadata(self, key: str, wanted: Any) -> Grounds:
        metadata = self._facts.transcript.metadata
        if key not in metadata:
            raise CheckError(f"the condition needs metadata.{key}, which this transcript lacks")
        return [] if _spellings(metadata[key]) & _spellings(wanted) else None

    def _event(self, names: list[str]) -> Grounds:
        turns = self._facts.transcript.turns
        found = [
            Evidence.at(event.turn, turns[event.turn].text, event.start, event.end)
            for event in self._outline.events
            if event.name in names
        ]
        if not found and set(names) != {"tool_error"}:
            self._facts.unattributed("customer")  # events are found by role
        return found or None

    def _answer(self, name: str, choices: list[str] | None) -> Grounds:
        result = next((result for result in self._judged if result.name == name), None)
        if result is None or result.status in ("error", "undecided"):
            raise CheckError(f"the condition needs the dimension {name}, which was not judged")
        if not (result.choice in choices if choices else result.passed):
            return None
        return [place for place in result.evidence if place.status == "verified"]


def _until(
    tests: Iterable[Callable[[], Grounds]], decides: Callable[[Grounds], bool]
) -> list[Grounds]:
    """The results up to one that decides. Without one, an undecided test raises its error."""
    results: list[Grounds] = []
    undecided = None
    for test in tests:
        try:
            results.append(test())
        except CheckError as error:
            undecided = undecided or error
        else:
            if decides(results[-1]):
                return results
    if undecided:
        raise undecided
    return results


def _spellings(value: Any) -> set[str]:
    """The ways to write a value. Metadata from a table is text, so 3 is "3" and true is "TRUE"."""
    if isinstance(value, list):
        return {spelling for item in value for spelling in _spellings(item)}
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return {"" if value is None else str(value).strip().casefold()}
