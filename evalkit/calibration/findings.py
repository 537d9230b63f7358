"""How well a judge agrees with people, before and after calibration."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from statistics import fmean, stdev
from typing import Any, Self

from pydantic import BaseModel

from evalkit.calibration.gain import Gain, Guess
from evalkit.calibration.maps import Example, Outcome, as_asked
from evalkit.labels.label import Origin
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
    origins: dict[Origin, int]
    """The transcripts, by how they came to be labelled."""
    gain: Gain
    unreviewed: float | None
    """Agreement on the run's own results, of those that it does not send to review."""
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
        asked = as_asked(dimension)
        raw = [example.uncalibrated(asked) for example in examples]
        gain = _gain(raw, held_out, examples, dimension)
        kept = [e.agreement(e.unreviewed, asked) for e in examples if e.unreviewed is not None]
        shared: dict[str, Any] = {
            "transcripts": len(examples),
            "labels": sum(len(example.ratings) for example in examples),
            "random": all(example.random for example in examples),
            "origins": Counter(example.origin for example in examples),
            "gain": gain,
            "unreviewed": fmean(kept) if kept else None,
            "raters": _raters(gain, examples, dimension),
            "constant": Agreement(spearman=None, kappa=0, verdicts=gain.constant.agreement),
            "before": Reliability.of(raw, examples, asked),
            "after": Reliability.of(held_out, examples, asked),
        }
        if dimension.choices:
            return cls(**shared, **_of_choices(examples))
        return cls(
            **shared,
            levels=levels(dimension),
            raw=Agreement.of(raw, examples, dimension),
            calibrated=Agreement.of(held_out, examples, dimension),
        )


def _gain(
    raw: Sequence[Outcome],
    held_out: Sequence[Outcome],
    examples: Sequence[Example],
    dimension: Dimension,
) -> Gain:
    if dimension.choices:  # calibration leaves a choice as it is
        chosen = [Guess.of(str(example.choice), dimension) for example in examples]
        return Gain.of(dimension, [example.chosen for example in examples], None, chosen)
    before, after = ([Guess(o.passed, o.score) for o in each] for each in (raw, held_out))
    return Gain.of(dimension, [example.ratings for example in examples], before, after)


def _raters(gain: Gain, examples: Sequence[Example], dimension: Dimension) -> Agreement | None:
    if gain.rater is None:
        return None
    if dimension.choices:
        kappa = stats.kappa([pair for each in examples for pair in permutations(each.chosen, 2)])
    else:
        pairs = [pair for each in examples for pair in permutations(map(_whole, each.ratings), 2)]
        kappa = stats.weighted_kappa(*zip(*pairs, strict=True))
    return Agreement(spearman=gain.rater.spearman, kappa=kappa, verdicts=gain.rater.agreement)


def _of_choices(examples: Sequence[Example]) -> dict[str, Any]:
    pairs = [(str(example.choice), theirs) for example in examples for theirs in example.chosen]
    same = fmean(fmean(example.ratings) for example in examples)
    judge = Agreement(spearman=None, kappa=stats.kappa(pairs), verdicts=same)
    wrong = Counter(pair for pair in pairs if pair[0] != pair[1]).most_common(_MOST_MIX_UPS)
    mix_ups = [(*pair, count) for pair, count in wrong]
    return {"levels": [], "raw": judge, "calibrated": judge, "mix_ups": mix_ups}


def levels(dimension: Dimension) -> list[float]:
    """The scale's whole scores; of a long scale, eleven even steps."""
    span = dimension.high - dimension.low
    steps = min(span, _MOST_LEVELS - 1)
    return [round(dimension.low + span * step / steps, 1) for step in range(steps + 1)]


def _whole(score: float) -> int:
    return math.floor(score + 0.5)
