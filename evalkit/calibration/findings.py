"""How well a judge agrees with people, before and after calibration."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from statistics import fmean, stdev
from typing import Any, Self

from pydantic import BaseModel

from evalkit.calibration.maps import RIGHT_CHOICE, Example, Outcome
from evalkit.labels.agreement import agreement, approval, constant_agreement
from evalkit.labels.label import FEWEST
from evalkit.rubric.model import Dimension
from evalkit.stats import agreement as stats
from evalkit.stats.intervals import student_t

_MOST_LEVELS = 11
_MOST_MIX_UPS = 8


class Agreement(BaseModel):
    """One source of scores against the raters."""

    spearman: float | None
    """With the raters' mean score."""
    kappa: float | None
    """Quadratic weights, with single raters, on whole scores. Of choices, without weights."""
    verdicts: float
    """The chance that a rater agrees on pass or fail, or gives the same choice."""
    passes: float | None = None
    """The same, where this source passed the case."""
    fails: float | None = None
    bias: float | None = None
    """Its mean score less the raters'."""
    bias_margin: float | None = None
    """Half the width of the 95% interval of `bias`."""
    confusion: list[list[int]] = []
    """Labels, by this source's level (rows) and the rater's (columns)."""

    @classmethod
    def of(
        cls, outcomes: Sequence[Outcome], examples: Sequence[Example], dimension: Dimension
    ) -> Self:
        cases = list(zip(outcomes, examples, strict=True))
        scores, means = [o.score for o in outcomes], [fmean(e.ratings) for e in examples]
        gaps = [score - mean for score, mean in zip(scores, means, strict=True)]
        ours = [_whole(o.score) for o, e in cases for _ in e.ratings]
        theirs = [_whole(rating) for e in examples for rating in e.ratings]
        passes = [e.agreement(True, dimension) for o, e in cases if o.passed]
        fails = [e.agreement(False, dimension) for o, e in cases if not o.passed]
        return cls(
            spearman=stats.spearman(scores, means),
            kappa=stats.weighted_kappa(ours, theirs),
            verdicts=fmean(passes + fails),
            passes=fmean(passes) if passes else None,
            fails=fmean(fails) if fails else None,
            bias=fmean(gaps),
            bias_margin=student_t(len(gaps) - 1) * stdev(gaps) / math.sqrt(len(gaps)),
            confusion=stats.confusion(ours, theirs, levels(dimension)),
        )

    @classmethod
    def among_raters(cls, examples: Sequence[Example], dimension: Dimension) -> Self | None:
        """Each rater against the others, where enough transcripts have several."""
        panels = [list(example.ratings) for example in examples if len(example.ratings) > 1]
        if len(panels) < FEWEST:
            return None
        apart = [[(x, p[:i] + p[i + 1 :]) for i, x in enumerate(p)] for p in panels]
        ones = [one for panel in apart for one in panel]
        line = dimension.threshold
        return cls(
            spearman=stats.spearman([x for x, _ in ones], [fmean(rest) for _, rest in ones]),
            kappa=stats.weighted_kappa(
                [_whole(x) for x, rest in ones for _ in rest],
                [_whole(y) for _, rest in ones for y in rest],
            ),
            verdicts=fmean(
                fmean(agreement(x >= line, approval(rest, dimension)) for x, rest in panel)
                for panel in apart
            ),
        )


class Reliability(BaseModel):
    """How far a confidence can be believed."""

    confidence: float
    """Its mean."""
    error: float
    """The calibration error, over ten bins."""
    brier: float
    constant_brier: float
    """Of the best constant confidence in the same verdicts. A useful confidence is under it."""
    bins: list[stats.Bin]

    @classmethod
    def of(
        cls, outcomes: Sequence[Outcome], examples: Sequence[Example], dimension: Dimension
    ) -> Self:
        said = [outcome.confidence for outcome in outcomes]
        agreed = [e.agreement(o.passed, dimension) for o, e in zip(outcomes, examples, strict=True)]
        return cls(
            confidence=fmean(said),
            error=stats.calibration_error(said, agreed),
            brier=stats.brier(said, agreed),
            constant_brier=stats.brier([fmean(agreed)] * len(agreed), agreed),
            bins=stats.reliability(said, agreed),
        )


class Findings(BaseModel):
    """One dimension. Each calibrated figure comes from maps that had not seen the transcript."""

    transcripts: int
    labels: int
    random: bool
    """These are figures of a random sample. Else they are of cases that someone chose."""
    levels: list[float]
    """The rows and columns of the confusion matrices."""
    raw: Agreement
    calibrated: Agreement
    raters: Agreement | None
    constant: Agreement
    """The best guess that ignores the transcript: always the commoner verdict."""
    before: Reliability
    after: Reliability
    mix_ups: list[tuple[str, str, int]] | None = None
    """Of choices, in place of the matrices: the judge's, a rater's other one, and how often."""

    @classmethod
    def of(
        cls, held_out: Sequence[Outcome], examples: Sequence[Example], dimension: Dimension
    ) -> Self:
        raw = [example.uncalibrated(dimension) for example in examples]
        shared: dict[str, Any] = {
            "transcripts": len(examples),
            "labels": sum(len(example.ratings) for example in examples),
            "random": all(example.random for example in examples),
            "before": Reliability.of(raw, examples, dimension),
            "after": Reliability.of(held_out, examples, dimension),
        }
        if dimension is RIGHT_CHOICE:
            return cls(**shared, **_of_choices(examples))
        constant = constant_agreement([each.ratings for each in examples], dimension)
        return cls(
            **shared,
            levels=levels(dimension),
            raw=Agreement.of(raw, examples, dimension),
            calibrated=Agreement.of(held_out, examples, dimension),
            raters=Agreement.among_raters(examples, dimension),
            constant=Agreement(spearman=None, kappa=0, verdicts=constant),
        )


def _of_choices(examples: Sequence[Example]) -> dict[str, Any]:
    pairs = [(str(example.choice), theirs) for example in examples for theirs in example.chosen]
    same = fmean(fmean(example.ratings) for example in examples)
    judge = Agreement(spearman=None, kappa=stats.kappa(pairs), verdicts=same)
    panels = [list(permutations(each.chosen, 2)) for each in examples if len(each.chosen) > 1]
    raters = None
    if len(panels) >= FEWEST:
        raters = Agreement(
            spearman=None,
            kappa=stats.kappa([pair for panel in panels for pair in panel]),
            verdicts=fmean(fmean(one == other for one, other in panel) for panel in panels),
        )
    constant = constant_agreement([example.chosen for example in examples], RIGHT_CHOICE)
    wrong = Counter(pair for pair in pairs if pair[0] != pair[1]).most_common(_MOST_MIX_UPS)
    return {
        "levels": [],
        "raw": judge,
        "calibrated": judge,
        "raters": raters,
        "constant": Agreement(spearman=None, kappa=0, verdicts=constant),
        "mix_ups": [(*pair, count) for pair, count in wrong],
    }


def levels(dimension: Dimension) -> list[float]:
    """The scale's whole scores; of a long scale, eleven even steps."""
    span = dimension.high - dimension.low
    steps = min(span, _MOST_LEVELS - 1)
    return [round(dimension.low + span * step / steps, 1) for step in range(steps + 1)]


def _whole(score: float) -> int:
    return math.floor(score + 0.5)
