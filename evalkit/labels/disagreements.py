"""Where the judge and people differ most, and where people differ from each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

from evalkit.labels.agreement import judged_side, score_of, side_of, support
from evalkit.labels.label import Answer, Label, usable
from evalkit.report import DimensionResult, Overrule, Report
from evalkit.rubric.model import Dimension, Rubric

MOST = 50
"""Of each kind, in a list."""


@dataclass(frozen=True)
class Disagreement:
    """One dimension of one transcript, with each side's answer and reason."""

    id: str
    dimension: Dimension
    judged: DimensionResult
    people: list[Label]
    size: tuple[float, float]
    """For ranking: the share of people (or of their pairs) at odds, times how far apart they
    are as a share of the scale; then the judge's confidence."""


@dataclass
class Ranking:
    """The largest disagreements of one kind, and how many there are in all."""

    total: int = 0
    largest: list[Disagreement] = field(default_factory=list)

    def add(self, found: Disagreement) -> None:
        self.total += 1
        self.largest = sorted([*self.largest, found], key=lambda e: e.size, reverse=True)[:MOST]


class Disagreements:
    """Takes a run's reports one by one. To differ is to give another verdict, or another choice."""

    def __init__(self, rubric: Rubric) -> None:
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self.with_judge, self.among_people = Ranking(), Ranking()

    def __bool__(self) -> bool:
        return bool(self.with_judge.total or self.among_people.total)

    def add(self, report: Report, labels: Sequence[Label]) -> None:
        """A person's overrule counts as their answer, in place of their label."""
        overruled = as_labels(report.final.overrules if report.final else [])
        latest = {(each.dimension, each.rater): each for each in [*labels, *overruled]}
        said = [label for label in latest.values() if usable(label, self._dimensions)]
        for result in report.dimensions if said else ():
            if people := [label for label in said if label.dimension == result.name]:
                self._compare(report.id, result, people)

    def _compare(self, id: str, result: DimensionResult, people: list[Label]) -> None:
        dimension, answers = self._dimensions[result.name], [each.answer for each in people]
        if result.status == "scored":
            against = 1 - support(judged_side(result), answers, dimension)
            own = result.choice or result.score or 0
            if against >= 0.5:
                gap = fmean(_gap(own, answer, dimension) for answer in answers)
                size = against * gap, result.confidence or 0
                self.with_judge.add(Disagreement(id, dimension, result, people, size))
        if len({side_of(answer, dimension) for answer in answers}) > 1:
            gaps = [
                _gap(a, b, dimension) * (side_of(a, dimension) != side_of(b, dimension))
                for a, b in combinations(answers, 2)
            ]
            self.among_people.add(Disagreement(id, dimension, result, people, (fmean(gaps), 0)))


def as_labels(overrules: Sequence[Overrule]) -> list[Label]:
    """The overrules of dimensions, each with its reason as the note."""
    return [
        Label(
            **each.model_dump(include={"id", "score", "choice"}),
            dimension=each.name,
            rater=each.reviewer,
            note=each.reason,
        )
        for each in overrules
        if each.kind == "dimension"
    ]


def _gap(one: Answer, other: Answer, dimension: Dimension) -> float:
    if dimension.is_category:
        return float(one != other)
    first, second = (score_of(each, dimension) or 0 for each in (one, other))
    return abs(first - second) / (dimension.high - dimension.low)
