"""How often the judge and people agree, by the labels from the random sample."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from evalkit.labels.label import Label, comparable, usable
from evalkit.report import Report
from evalkit.rubric.model import Rubric
from evalkit.stats.intervals import Rate, clustered_rate


@dataclass(frozen=True)
class Agreed:
    """On one dimension: the labels that are on the judge's side of the pass line."""

    name: str
    transcripts: int
    rate: Rate
    constant: float
    """The agreement of a guess that always takes the commoner side."""
    judge_mean: float
    people_mean: float


@dataclass(frozen=True)
class _Case:
    agreeing: int
    passing: int
    labels: int
    judge: float
    people: float


class Agreement:
    """Labels from the review queue are left out: they are the hard cases, and not blind."""

    def __init__(self, rubric: Rubric) -> None:
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._cases: dict[str, list[_Case]] = {name: [] for name in self._dimensions}

    def add(self, report: Report, labels: Sequence[Label]) -> None:
        drawn = [one for one in labels if one.origin == "random" and usable(one, self._dimensions)]
        for result in report.dimensions if drawn else ():
            scores = [label.score for label in drawn if label.dimension == result.name]
            if scores and result.score is not None and comparable(result):
                threshold = self._dimensions[result.name].threshold
                passing = sum(score >= threshold for score in scores)
                agreeing = passing if result.passed else len(scores) - passing
                case = _Case(agreeing, passing, len(scores), result.score, fmean(scores))
                self._cases[result.name].append(case)

    def rows(self) -> list[Agreed]:
        return [_agreed(name, cases) for name, cases in self._cases.items() if cases]


def _agreed(name: str, cases: Sequence[_Case]) -> Agreed:
    passing = sum(case.passing for case in cases) / sum(case.labels for case in cases)
    return Agreed(
        name,
        transcripts=len(cases),
        rate=clustered_rate(Counter((case.agreeing, case.labels) for case in cases)),
        constant=max(passing, 1 - passing),
        judge_mean=fmean(case.judge for case in cases),
        people_mean=fmean(case.people for case in cases),
    )
