"""How often a judge and people agree on pass or fail. Every such figure is computed here.

It is the chance that one rater of a transcript, drawn at random, gives the judge's verdict. Each
transcript counts once, however many raters it has.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from evalkit.labels.label import Label, comparable, usable
from evalkit.report import Report
from evalkit.rubric.model import Dimension, Rubric
from evalkit.stats.intervals import Rate, wilson


def approval(scores: Sequence[float], dimension: Dimension) -> float:
    """The share of one transcript's raters who pass it."""
    return sum(score >= dimension.threshold for score in scores) / len(scores)


def agreement(passed: bool, approval: float) -> float:
    """The share of those raters who agree with a verdict."""
    return approval if passed else 1 - approval


def constant_agreement(approvals: Iterable[float]) -> float:
    """The agreement of always giving the commoner verdict, which a useful judge must beat."""
    passing = fmean(approvals)
    return max(passing, 1 - passing)


@dataclass(frozen=True)
class Agreed:
    """A run's agreement on one dimension."""

    name: str
    transcripts: int
    rate: Rate
    constant: float
    judge_mean: float
    people_mean: float


class Agreement:
    """Takes a run's reports one by one. Only random labels count: others are the hard cases."""

    def __init__(self, rubric: Rubric) -> None:
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._cases: dict[str, list[tuple[float, ...]]] = {name: [] for name in self._dimensions}

    def add(self, report: Report, labels: Sequence[Label]) -> None:
        drawn = [one for one in labels if one.origin == "random" and usable(one, self._dimensions)]
        for result in report.dimensions if drawn else ():
            scores = [label.score for label in drawn if label.dimension == result.name]
            if scores and result.score is not None and comparable(result):
                share = approval(scores, self._dimensions[result.name])
                case = agreement(bool(result.passed), share), share, result.score, fmean(scores)
                self._cases[result.name].append(case)

    def rows(self) -> list[Agreed]:
        return [_agreed(name, cases) for name, cases in self._cases.items() if cases]


def _agreed(name: str, cases: Sequence[tuple[float, ...]]) -> Agreed:
    agreed, approvals, judge, people = zip(*cases, strict=True)
    low, high = wilson(value := fmean(agreed), len(cases))
    rate = Rate(value=value, low=low, high=high, count=round(sum(agreed)), total=len(cases))
    return Agreed(
        name, len(cases), rate, constant_agreement(approvals), fmean(judge), fmean(people)
    )
