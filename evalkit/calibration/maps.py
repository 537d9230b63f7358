"""A dimension's two maps: fitted to labelled cases, and applied to a judge's result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Self

from pydantic import BaseModel

from evalkit.calibration.confidence import ConfidenceMap, Cues
from evalkit.calibration.scale import ScoreMap, position
from evalkit.labels.agreement import agreement, approval
from evalkit.labels.label import Origin
from evalkit.rubric.model import Dimension

RIGHT_CHOICE = Dimension(name="choice", question="Is the judge's choice right?", scale="yes-no")


def as_asked(dimension: Dimension) -> Dimension:
    """The question that is calibrated for `dimension`."""
    return RIGHT_CHOICE if dimension.choices else dimension


@dataclass(frozen=True)
class Outcome:
    """What a run makes of an example."""

    score: float
    passed: bool
    confidence: float
    doubted: bool = False

    @property
    def standing(self) -> float:
        """The strictest review threshold that keeps it out of the queue; with a doubt, none."""
        return -1 if self.doubted else self.confidence


@dataclass(frozen=True)
class Example:
    """One transcript on one dimension: what the judge said, and what people said.

    A choice is calibrated as the question `RIGHT_CHOICE`, to which the judge always says yes.
    """

    id: str
    raw_score: float
    raw_confidence: float
    signals: Mapping[str, float] = field(default_factory=dict)
    ratings: Sequence[float] = ()
    """Its raters' scores; none where it is unlabelled."""
    origin: Origin = "random"
    rule_failed: bool = False
    """A rule that names the dimension failed, which caps its score."""
    doubted: bool = False
    """It goes to review whatever its confidence, as after a failed quote."""
    choice: str | None = None
    chosen: Sequence[str] = ()
    """The raters' choices."""
    unreviewed: bool | None = None
    """Whether the run at hand passed it. None where that run sends it to review."""

    @property
    def random(self) -> bool:
        return self.origin == "random"

    def agreement(self, passed: bool, dimension: Dimension) -> float:
        """The share of its raters who agree with `passed`."""
        return agreement(passed, approval(self.ratings, dimension))

    def uncalibrated(self, dimension: Dimension) -> Outcome:
        """What a run without a calibration makes of it."""
        passed = self.raw_score >= dimension.threshold
        outcome = self.capped(Outcome(self.raw_score, passed, self.raw_confidence), dimension)
        return replace(outcome, confidence=self.raw_confidence)

    def capped(self, outcome: Outcome, dimension: Dimension) -> Outcome:
        """`outcome` after a failed rule's cap, as in fusion. A capped pass goes to review."""
        cap = dimension.cap
        if not self.rule_failed or outcome.score <= cap:
            return Outcome(outcome.score, outcome.passed, outcome.confidence, self.doubted)
        passed = cap >= dimension.threshold
        confidence = outcome.confidence if passed == outcome.passed else 1 - outcome.confidence
        return Outcome(cap, passed, round(confidence, 4), self.doubted or outcome.passed)


class Maps(BaseModel):
    """What turns a raw score and its signals into a calibrated score and confidence."""

    score: ScoreMap | None
    """A choice stays as it is."""
    confidence: ConfidenceMap

    @classmethod
    def fit(cls, examples: Sequence[Example], dimension: Dimension) -> Self:
        """Fit to labelled examples."""
        if dimension is RIGHT_CHOICE:
            cues = [_cues(example, 1, dimension) for example in examples]
            agreed = [fmean(example.ratings) for example in examples]
            return cls(score=None, confidence=ConfidenceMap.fit(cues, agreed))
        # People mark a broken rule down, and so will its cap: the score map must not do it again.
        free = [example for example in examples if not example.rule_failed]
        free = free if 2 * len(free) >= len(examples) else list(examples)
        score = ScoreMap.fit(
            [example.raw_score for example in free],
            [fmean(example.ratings) for example in free],
            [example.agreement(True, dimension) for example in free],
            dimension,
        )
        cues = [_cues(example, score(example.raw_score), dimension) for example in examples]
        shares = [approval(example.ratings, dimension) for example in examples]
        return cls(score=score, confidence=ConfidenceMap.fit(cues, shares))

    def apply(self, example: Example, dimension: Dimension) -> Outcome:
        """The calibrated result, before any cap."""
        score = self.score(example.raw_score) if self.score else example.raw_score
        passed = score >= dimension.threshold
        cues = _cues(example, score, dimension)
        return Outcome(score, passed, self.confidence.confidence(cues, passed))

    def outcome(self, example: Example, dimension: Dimension) -> Outcome:
        """What a run under these maps makes of `example`."""
        return example.capped(self.apply(example, dimension), dimension)


def _cues(example: Example, score: float, dimension: Dimension) -> Cues:
    lean = 1 if example.raw_score >= dimension.threshold else -1
    at = 0.5 if dimension is RIGHT_CHOICE else position(score, dimension)
    return Cues(at, lean, example.signals, example.rule_failed)
