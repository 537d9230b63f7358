"""How far two sets of scores agree, and how far a confidence can be believed.

A measure that is undefined, such as a correlation with a constant, is None.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

Floats = NDArray[np.float64]


class Bin(BaseModel):
    """A point of a reliability diagram."""

    confidence: float
    agreement: float
    count: int


def spearman(first: ArrayLike, second: ArrayLike) -> float | None:
    """The rank correlation, with tied values at their mean rank."""
    a, b = _ranks(first), _ranks(second)
    if len(a) < 2 or not a.std() or not b.std():
        return None
    return float(np.corrcoef(a, b)[0, 1])


def weighted_kappa(first: ArrayLike, second: ArrayLike) -> float | None:
    """Cohen's kappa with quadratic weights, for scores on one scale."""
    a, b = _floats(first), _floats(second)
    by_chance = a.var() + b.var() + (a.mean() - b.mean()) ** 2 if len(a) else 0
    return float(1 - np.mean((a - b) ** 2) / by_chance) if by_chance > 1e-12 else None


def kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """Cohen's kappa, for answers that have no order."""
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    by_chance = sum(count * second[name] for name, count in first.items()) / len(pairs) ** 2
    same = sum(one == other for one, other in pairs) / len(pairs)
    return (same - by_chance) / (1 - by_chance) if by_chance < 1 else None


def confusion(rows: ArrayLike, columns: ArrayLike, levels: Sequence[float]) -> list[list[int]]:
    """How often each pair of `levels` occurs. A score counts as the nearest level."""
    steps = _floats(levels)
    edges = (steps[1:] + steps[:-1]) / 2
    counts = np.zeros((len(levels), len(levels)), dtype=int)
    np.add.at(counts, (np.digitize(_floats(rows), edges), np.digitize(_floats(columns), edges)), 1)
    return [[int(count) for count in row] for row in counts]


def reliability(confidence: ArrayLike, agreed: ArrayLike, bins: int = 10) -> list[Bin]:
    """The non-empty bins of equal width. `agreed` is 0, 1, or the share of raters who agreed."""
    said, found = _floats(confidence), _floats(agreed)
    place = np.digitize(said, np.arange(1, bins) / bins)
    return [
        Bin(confidence=said[held].mean(), agreement=found[held].mean(), count=int(held.sum()))
        for held in (place == index for index in np.unique(place))
    ]


def calibration_error(confidence: ArrayLike, agreed: ArrayLike, bins: int = 10) -> float:
    """The mean gap between confidence and agreement over the bins, weighted by their sizes."""
    found = reliability(confidence, agreed, bins)
    gaps = [abs(held.confidence - held.agreement) for held in found]
    return float(np.average(gaps, weights=[held.count for held in found]))


def brier(confidence: ArrayLike, agreed: ArrayLike) -> float:
    """The mean squared error of a confidence against one rater, drawn at random."""
    said, found = _floats(confidence), _floats(agreed)
    return float(np.mean(found * (1 - said) ** 2 + (1 - found) * said**2))


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def _ranks(values: ArrayLike) -> Floats:
    # Rounding keeps means that differ only in the order of their terms tied.
    _, place, counts = np.unique(_floats(values).round(10), return_inverse=True, return_counts=True)
    return _floats(np.cumsum(counts) - (counts - 1) / 2)[place]
