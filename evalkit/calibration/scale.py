"""From a judge's score to the score that people give."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evalkit.calibration.confidence import ConfidenceMap, Cues
from evalkit.rubric.model import Dimension

_PIECES = 8
_STIFFNESS = 0.3
"""The price of a bend, in squared errors on a scale from 0 to 1."""
_TRUST = 0.02
"""The price of a slope other than 1: where no label says otherwise, the judge's order holds."""
_DIGITS = 4


class ScoreMap(BaseModel):
    """A curve through `points` that never falls: a judge's score, and people's for it."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    points: list[tuple[float, float]] = Field(min_length=2)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if any(x0 >= x1 or y0 > y1 for (x0, y0), (x1, y1) in pairwise(self.points)):
            raise ValueError("the points must be in rising order")
        return self

    @classmethod
    def fit(
        cls,
        raw: Sequence[float],
        human: Sequence[float],
        approval: Sequence[float],
        dimension: Dimension,
    ) -> Self:
        """The raters' mean score, held on the side of the pass line that most of them choose.

        The mean alone would fail a case that three raters give 4 and two give 1.
        """
        mean = cls(points=_smooth(raw, human, dimension))
        vote = ConfidenceMap.fit([Cues(position(mean(x), dimension)) for x in raw], approval)
        leads = [vote.approval(Cues(position(y, dimension))) - 0.5 for _, y in mean.points]
        if vote.position <= 0:  # the score says nothing about the verdict
            leads = [sum(approval) / len(approval) - 0.5] * len(leads)
        return cls(points=_sided(mean.points, leads, dimension))

    def __call__(self, raw: float) -> float:
        index = bisect_right(self.points, raw, 1, len(self.points) - 1, key=lambda point: point[0])
        (x0, y0), (x1, y1) = self.points[index - 1 : index + 1]
        along = min(max((raw - x0) / (x1 - x0), 0.0), 1.0)
        return round(y0 + along * (y1 - y0), _DIGITS)


def position(score: float, dimension: Dimension) -> float:
    """`score`, from 0 at the bottom of the scale to 1 at the top."""
    return dimension.points(score) / 100


def _smooth(
    raw: Sequence[float], human: Sequence[float], dimension: Dimension
) -> list[tuple[float, float]]:
    """Least squares over straight pieces, whose slopes are similar and not negative."""
    import numpy as np
    from scipy.optimize import lsq_linear

    low, span = dimension.low, dimension.high - dimension.low
    knots = np.linspace(0, 1, _PIECES + 1)
    ramps = np.clip((np.asarray(raw)[:, None] - low) / span - knots[:-1], 0, 1 / _PIECES)
    slopes = np.eye(_PIECES + 1)[1:]
    rows = [
        np.column_stack([np.ones(len(raw)), ramps]),
        np.diff(slopes, axis=0) * _STIFFNESS**0.5,
        slopes * _TRUST**0.5,
    ]
    targets = [(np.asarray(human) - low) / span, np.zeros(_PIECES - 1), [_TRUST**0.5] * _PIECES]
    bounds = ([-np.inf] + [0] * _PIECES, np.inf)
    start, *rises = lsq_linear(np.vstack(rows), np.concatenate(targets), bounds, "bvls").x
    heights = np.clip(start + np.cumsum([0, *np.maximum(rises, 0)]) / _PIECES, 0, 1)
    return [
        (float(low + span * x), round(float(low + span * y), _DIGITS))
        for x, y in zip(knots, heights, strict=True)
    ]


def _sided(
    points: list[tuple[float, float]], leads: list[float], dimension: Dimension
) -> list[tuple[float, float]]:
    """Move `points` so that they reach the pass line just where `leads` turns positive."""
    line = dimension.threshold
    under = max(dimension.low, line - (dimension.high - dimension.low) / 400)
    sides = list(zip(points, leads, strict=True))
    fails = [(x, min(y, under)) for (x, y), lead in sides if lead < 0]
    passes = [(x, max(y, line)) for (x, y), lead in sides if lead >= 0]
    if not fails or not passes:
        return fails + passes
    before, after = leads[len(fails) - 1 : len(fails) + 1]
    x0, x1 = fails[-1][0], passes[0][0]
    cut = round(x0 + (x1 - x0) * before / (before - after), _DIGITS)
    return [*fails, *([(cut, line)] if x0 < cut < x1 else []), *passes]
