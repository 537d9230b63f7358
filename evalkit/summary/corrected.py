"""Pass rates as people would give them: the judge's, corrected by a random sample of labels."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from statistics import fmean

from pydantic import BaseModel

from evalkit.labels.agreement import score_of
from evalkit.labels.label import FEWEST, Label, comparable, usable
from evalkit.report import Overrule, Report
from evalkit.rubric.model import Rubric

_COMPLETE = 0.9
"""The overall rate needs this share of the labelled transcripts to be labelled throughout."""


class CorrectedRate(BaseModel):
    """The chance that a reviewer passes a transcript, with its 95% interval."""

    dimension: str | None
    """None for the verdict: the rules' results, fused with a reviewer's scores."""
    judged: float
    """The judge's own pass rate on the same transcripts."""
    value: float
    low: float
    high: float
    labelled: int
    total: int


class Corrector:
    """Takes a run's reports one by one. Without random labels it keeps nothing."""

    def __init__(self, rubric: Rubric, labels: Iterable[Label]) -> None:
        self._rubric = rubric
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._labels: dict[str, list[Label]] = defaultdict(list)
        for label in labels:
            if label.origin == "random" and usable(label, self._dimensions):
                self._labels[label.id].append(label)
        named = {label.dimension for given in self._labels.values() for label in given}
        named -= {dimension.name for dimension in rubric.dimensions if dimension.is_category}
        self._samples = {name: _Sample() for name in self._dimensions if name in named}
        self._verdicts = _Sample()
        self._partly_labelled = 0

    def add(self, report: Report) -> None:
        if not self._labels:
            return
        labels = self._labels.get(report.id, [])
        scored = [result for result in report.dimensions if result.score is not None]
        for result in scored:
            if result.name in self._samples and comparable(result):
                dimension = self._dimensions[result.name]
                # The raw score: a calibrated one may have been fitted to these very labels.
                raw = dimension.low if result.capped_by else result.raw_score or 0
                guess = dimension.points(raw) / 100 + (raw >= dimension.threshold) / 4
                answers = [label.answer for label in labels if label.dimension == result.name]
                votes = [(score_of(a, dimension) or 0) >= dimension.threshold for a in answers]
                self._samples[result.name].add(report.task, bool(result.passed), guess, votes)
        if scored and report.score is not None and all(map(comparable, scored)):
            passed = report.verdict == "pass"
            votes = self._votes(report, labels)
            self._partly_labelled += bool(labels) and not votes
            self._verdicts.add(report.task, passed, report.score / 100 + passed / 4, votes)

    def rates(self) -> list[CorrectedRate]:
        """The verdict's rate, then each dimension's, where there are enough labels."""
        samples = [(None, self._verdicts), *self._samples.items()]
        return [sample.rate(name) for name, sample in samples if not self._missing(name)]

    def needed(self, name: str | None = None) -> int:
        """How many more transcripts need random labels for this dimension's corrected rate.

        Without a name, for the verdict's: they then need a label on every scored dimension.
        """
        named = self._dimensions.values() if name is None else [self._dimensions[name]]
        return 0 if all(dimension.is_category for dimension in named) else self._missing(name)

    def _missing(self, name: str | None) -> int:
        have = len((self._verdicts if name is None else self._samples.get(name, _Sample())).labels)
        complete = math.ceil(_COMPLETE * (have + self._partly_labelled)) if name is None else 0
        return max(FEWEST - have, complete - have, 0)

    def _votes(self, report: Report, labels: list[Label]) -> list[bool]:
        """Whether it passes with each rater's scores, for the raters who gave all of them."""
        from evalkit.fusion import ScoreFusion

        needed = {result.name for result in report.dimensions if result.score is not None}
        raters: dict[str, dict[str, dict[str, object]]] = defaultdict(dict)
        for label in labels:
            raters[label.rater][label.dimension] = label.model_dump(include={"score", "choice"})
        votes = []
        for rater, scores in raters.items():
            if needed <= scores.keys():
                who = {"id": report.id, "reviewer": rater, "reason": "", "time": datetime.now(UTC)}
                changes = [
                    Overrule.model_validate(
                        {**who, "kind": "dimension", "name": name, **scores[name]}
                    )
                    for name in needed
                ]
                fused = ScoreFusion(self._rubric).overrule(report, changes)
                votes.append((fused.final or fused).verdict == "pass")
        return votes


class _Sample:
    """A prediction for every transcript, and the raters' votes on some."""

    def __init__(self) -> None:
        self.labels: dict[int, float] = {}
        self._guesses, self._tasks, self._passed = array("d"), array("q"), 0

    def add(self, task: str, passed: bool, guess: float, votes: list[bool]) -> None:
        if votes:
            self.labels[len(self._guesses)] = fmean(votes)
        self._guesses.append(guess)
        self._tasks.append(hash(task))
        self._passed += passed

    def rate(self, dimension: str | None) -> CorrectedRate:
        from evalkit.stats.ppi import corrected_rate

        value, low, high = corrected_rate(self._guesses, self.labels, self._tasks)
        return CorrectedRate(
            dimension=dimension,
            judged=self._passed / len(self._guesses),
            value=round(value, 6),
            low=round(low, 6),
            high=round(high, 6),
            labelled=len(self.labels),
            total=len(self._guesses),
        )
