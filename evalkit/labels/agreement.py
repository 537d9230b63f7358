"""How often a judge and people agree. Every such figure is computed here.

It is the chance that one rater of a transcript, drawn at random, gives the judge's verdict: pass
or fail, or of a dimension with choices, the same choice. Each transcript counts once, however many
raters it has.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from evalkit.labels.label import Answer, Label, comparable, usable
from evalkit.report import DimensionResult, Report
from evalkit.rubric.model import Dimension, Rubric
from evalkit.stats.intervals import Rate, wilson

Side = bool | str
"""What must be the same for two to agree: whether they pass it, or their choice."""


def side_of(answer: Answer, dimension: Dimension) -> Side:
    return answer if isinstance(answer, str) else answer >= dimension.threshold


def judged_side(result: DimensionResult) -> Side:
    return result.choice or bool(result.passed)


def score_of(answer: Answer, dimension: Dimension) -> float | None:
    """A label's score.

    A choice is worth what the rubric says today, whatever it was worth when it was given.
    """
    return dimension.kind.share(answer) if isinstance(answer, str) else answer


def support(side: Side, answers: Sequence[Answer], dimension: Dimension) -> float:
    """The share of one transcript's raters who are on `side`."""
    return sum(side_of(answer, dimension) == side for answer in answers) / len(answers)


def commonest_side(cases: Iterable[Sequence[Answer]], dimension: Dimension) -> Side:
    """The best guess that ignores the transcript, given each transcript's answers."""
    shares: dict[Side, float] = defaultdict(float)
    for answers in cases:
        for answer in answers:
            shares[side_of(answer, dimension)] += 1 / len(answers)
    return max(shares, key=lambda side: (round(shares[side], 9), side is True))


def approval(scores: Sequence[float], dimension: Dimension) -> float:
    """The share of one transcript's raters who pass it."""
    return support(True, scores, dimension)


def agreement(passed: bool, approval: float) -> float:
    """The share of those raters who agree with a verdict."""
    return approval if passed else 1 - approval


def constant_agreement(cases: Sequence[Sequence[Answer]], dimension: Dimension) -> float:
    """The agreement of always taking the commonest side, which a useful judge must beat."""
    side = commonest_side(cases, dimension)
    return fmean(support(side, answers, dimension) for answers in cases)


@dataclass(frozen=True)
class Agreed:
    """A run's agreement on one dimension. A category has no means."""

    name: str
    transcripts: int
    rate: Rate
    constant: float
    judge_mean: float | None
    people_mean: float | None


_Case = tuple[Side, float | None, list[Answer]]


class Agreement:
    """Takes a run's reports one by one. Only random labels count: others are the hard cases."""

    def __init__(self, rubric: Rubric) -> None:
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._cases: dict[str, list[_Case]] = {name: [] for name in self._dimensions}

    def add(self, report: Report, labels: Sequence[Label]) -> None:
        drawn = [one for one in labels if one.origin == "random" and usable(one, self._dimensions)]
        for result in report.dimensions if drawn else ():
            answers = [label.answer for label in drawn if label.dimension == result.name]
            if answers and comparable(result):
                self._cases[result.name].append((judged_side(result), result.score, answers))

    def rows(self) -> list[Agreed]:
        found = self._cases.items()
        return [_agreed(self._dimensions[name], cases) for name, cases in found if cases]


def _agreed(dimension: Dimension, cases: Sequence[_Case]) -> Agreed:
    agreed = [support(side, answers, dimension) for side, _, answers in cases]
    low, high = wilson(value := fmean(agreed), len(cases))
    rate = Rate(value=value, low=low, high=high, count=round(sum(agreed)), total=len(cases))
    given = [answers for _, _, answers in cases]
    judge = people = None
    if not dimension.is_category:
        judge = fmean(score or 0 for _, score, _ in cases)
        people = fmean(fmean(score_of(a, dimension) or 0 for a in answers) for answers in given)
    constant = constant_agreement(given, dimension)
    return Agreed(dimension.name, len(cases), rate, constant, judge, people)
