"""Tell a rival of a value, which is another value for the same thing, from a harmless remark."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalkit.text.folding import Span
from evalkit.text.quantities import Quantity
from evalkit.text.subjects import (
    Subject,
    particular,
    stems,
    subjects,
    things_in,
    without_circumstances,
)
from evalkit.text.values import Answer, Mentions
from evalkit.text.vocabulary import (
    ADVICE,
    ALTERNATIVES,
    CONDITIONS,
    DURING_ALARM,
    HEDGES,
    THINGS,
    USUAL_CONDITIONS,
    Thing,
)

_FAR = 10
"""A figure in another unit that is this many times off is hardly meant for the same thing."""
_ABSURD = 300
_THEIRS = re.compile(
    r"\b(?:your|ihre?[mnrs]?) (?!device|gerät|sender|transmitter|tw)\w+ |[您你][的家](?!设备)", re.I
)
_SOURCE = re.compile(r"\b(?:laut \w+(?: aber| allerdings| jedoch)?|says) $", re.IGNORECASE)
_ALSO = re.compile(r"\b(?:also be|auch)$", re.IGNORECASE)
_ONLY_A_JOINT = re.compile(r"[\W_]*(?:or|to|and|oder|bis|und|或者?|还是|到|至|和)?[\W_]*", re.I)


class _Figure(NamedTuple):
    answer: int
    span: Span
    quantity: Quantity | None
    """None for a date, a code or a range."""
    subject: Subject


def find_rivals(found: Sequence[tuple[Answer, Mentions]], about: str) -> list[tuple[int, Span]]:
    """The rivals among the `others` of some answers, each with the number of its answer.

    `about` is the question, or names what the value is for. It may be empty.
    """
    if not any(mentions.others for _, mentions in found):
        return []
    stated: list[_Figure] = []
    others: list[_Figure] = []
    for number, (answer, mentions) in enumerate(found):
        for figure in _figures(number, answer, mentions, about):
            (stated if figure.span in mentions.stated else others).append(figure)
    value = _Value(stated, about)
    return [(other.answer, other.span) for other in others if value.is_rivalled_by(other)]


def _figures(number: int, answer: Answer, mentions: Mentions, about: str) -> Iterator[_Figure]:
    quantities = {(q.start, q.end): q for q in (*answer.with_rates, *answer.quantities)}
    spans = [*mentions.stated, *mentions.others]
    dimensions = {name for span in spans if span in quantities for name in quantities[span].sizes}
    asked = things_in(about, dimensions)
    for span, subject in subjects(answer.text, spans, dimensions, asked).items():
        yield _Figure(number, span, quantities.get(span), subject)


class _Value:
    """The right value, with what the answers and the question say that it is for."""

    def __init__(self, stated: Sequence[_Figure], about: str) -> None:
        self.quantities = [figure.quantity for figure in stated if figure.quantity]
        self.series = {(f.answer, f.quantity.series) for f in stated if f.quantity}
        said = [figure.subject for figure in stated]
        given = {subject.thing for subject in said if subject.thing}
        asked = set(things_in(about, {name for q in self.quantities for name in q.sizes}))
        self.things: set[Thing] = given & asked or given | asked
        self.misplaced = bool(asked) and all(s.thing and s.thing not in asked for s in said)
        """It is given only for something that was not asked about."""
        self.words = {stem for subject in said for stem in stems(subject.clause)}
        self.roles = {role for subject in said for role in subject.roles}
        if any(thing.name == "interval" for thing in self.things):
            self.roles.add("every")

    def is_rivalled_by(self, other: _Figure) -> bool:
        subject, quantity = other.subject, other.quantity
        if quantity and not quantity.units and any(each.units for each in self.quantities):
            return self._is_offered(quantity, subject)
        if quantity and any(_rounds(quantity, subject, exact) for exact in self.quantities):
            return False
        conditional = self._is_conditional(subject)
        if quantity and quantity.form == "article" and not (conditional or self._is_named(subject)):
            return False  # "have a nice day"
        if quantity and quantity.is_rate and "every" not in self.roles:
            return False  # "check the battery once a year"
        if _SOURCE.search(subject.before) and subject.named in (None, THINGS["size"]):
            return True  # "but the box says 675 cm"
        if subject.named and self.things and subject.named not in self.things:
            return False
        if self.misplaced and subject.thing in self.things:
            return True
        if subject.roles - self.roles:
            return False
        if quantity and (other.answer, quantity.series) in self.series:
            return True  # "anywhere from 31 to 51 months"
        if _ONLY_A_JOINT.fullmatch(subject.clause.replace("|", "")) and not subject.lead:
            return True
        if subject.thing and subject.thing not in self.things:
            return False
        if self._distance(quantity) > _ABSURD:
            return False
        if conditional or ALTERNATIVES.search(subject.before):
            return True
        if ADVICE.search(f"{subject.lead} {subject.clause}"):
            return False
        if _THEIRS.search(subject.before) and not subject.named:
            return False  # "your well is 4 m deep"
        has_own_subject = (
            particular(without_circumstances(subject.clause), self.things) - self.words
        )
        if self._distance(quantity) > _FAR:
            return self._is_named(subject) and not has_own_subject
        return self._is_named(subject) or not has_own_subject

    def _is_offered(self, bare: Quantity, subject: Subject) -> bool:
        """Whether a number takes the value's unit and place: "820 m, or possibly 620"."""
        if subject.roles & self.roles or self._is_conditional(subject):
            return subject.named is None or self._is_named(subject)
        near = any(q.value / _FAR <= bare.value <= q.value * _FAR for q in self.quantities)
        last_words = " ".join(subject.before.split()[-2:])
        return near and any(cue.search(last_words) for cue in (ALTERNATIVES, _ALSO))

    def _is_conditional(self, subject: Subject) -> bool:
        """Whether it is given for a circumstance under which the same thing has another figure."""
        if "every" in subject.roles and DURING_ALARM.search(subject.clause):
            return True
        return any(cue.search(subject.clause) for cue in (CONDITIONS, USUAL_CONDITIONS))

    def _is_named(self, subject: Subject) -> bool:
        return subject.named in self.things

    def _distance(self, other: Quantity | None) -> float:
        """How many times larger or smaller a figure in another unit is; else 1."""
        if other is None or any(set(other.units) & set(q.units) for q in self.quantities):
            return 1
        pairs = (sizes for exact in self.quantities for sizes in _sizes(other, exact))
        return min((max(pair) / min(pair) for pair in pairs if min(pair) > 0), default=1)


def _sizes(one: Quantity, other: Quantity) -> list[tuple[float, float]]:
    return [(size, other.sizes[name]) for name, size in one.sizes.items() if name in other.sizes]


def _rounds(rough: Quantity, subject: Subject, exact: Quantity) -> bool:
    """Whether `rough` says `exact` again: "1020 m, so a good kilometre", "630 cm (20.7 ft)"."""
    hedged = HEDGES.search(f"{subject.before[-24:]} | {subject.after[:12]}")
    if not hedged and set(rough.units) & set(exact.units):
        return False
    step = _last_place(float(rough.value))
    for size, exactly in _sizes(rough, exact):
        off = abs(size - exactly)
        in_reach = size and off < abs(size / float(rough.value)) * step
        if in_reach and off <= abs(exactly) * (0.34 if hedged else 0.05):
            return True
    return False


def _last_place(value: float) -> float:
    """What its last digit counts: 100 in 1200, 0.1 in 6.3, and a half in 2.5."""
    places = (1000, 100, 10, 1, 0.5, 0.1, 0.01)
    return next((p for p in places if abs(value / p - round(value / p)) < 1e-9), 0.001)
