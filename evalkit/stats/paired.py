"""Whether a candidate differs from a baseline, and by how much. Each value is one task's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalkit.stats import power
from evalkit.stats.intervals import Z, student_t, wilson

Floats = NDArray[np.float64]

ALPHA = 0.05
_EXACT_UP_TO = 200
_STEPS = 840  # a multiple of 1 to 8, so that means over a few trials need no rounding


@dataclass(frozen=True)
class Difference:
    """Two means, with the 95% interval and two-sided p-value of candidate minus baseline."""

    baseline: float
    candidate: float
    low: float | None
    high: float | None
    p_value: float
    test: str


def paired(baseline: ArrayLike, candidate: ArrayLike, rate_of: float | None = None) -> Difference:
    """The same tasks on both sides. For a rate, `rate_of` is the usual number of trials a task.

    The p-value is that of flipping each task's sign at random. On passes and failures, that is
    the exact McNemar test.
    """
    a, b = _floats(baseline), _floats(candidate)
    steps = _steps(a, b)
    centre, error, size = _centre(steps, rate_of)
    low = high = None
    if error is not None:
        reach = error * (Z if _binary(a, b, rate_of) else student_t(size - 1))
        low, high = centre - reach, centre + reach
        if rate_of:
            mean = float(steps.mean())
            low, high = max(min(low, mean), -1), min(max(high, mean), 1)
    test = "exact McNemar" if _binary(a, b, rate_of) else "sign-flip permutation"
    return Difference(float(a.mean()), float(b.mean()), low, high, sign_flip(steps), test)


def detectable_paired(
    baseline: ArrayLike, candidate: ArrayLike, rate_of: float | None = None, alpha: float = ALPHA
) -> float | None:
    """The smallest difference that `paired` would find 4 times in 5; None if there is none.

    A real difference falls on some tasks and not on others, which adds to the noise. In a rate,
    those tasks pass every trial, or fail every trial if there is more room that way. In a score,
    they move as far as the tasks that moved here.
    """
    a = _floats(baseline)
    steps = _steps(a, _floats(candidate))
    if rate_of:
        return power.for_flips(steps, a if a.mean() > 0.5 else 1 - a, alpha)
    if not steps.any():
        return None
    return power.for_flips(steps, [steps @ steps / np.abs(steps).sum()], alpha)


def unpaired(baseline: ArrayLike, candidate: ArrayLike, rate_of: float | None = None) -> Difference:
    """Different tasks on the two sides: Fisher's exact test on passes, else Welch's t-test."""
    from scipy import special

    a, b = _floats(baseline), _floats(candidate)
    p, q = float(a.mean()), float(b.mean())
    if _binary(a, b, rate_of):
        from scipy.stats import fisher_exact

        # Newcombe's interval, from the two Wilson intervals.
        (p_low, p_high), (q_low, q_high) = wilson(p, len(a)), wilson(q, len(b))
        low = q - p - math.hypot(q - q_low, p_high - p)
        high = q - p + math.hypot(q_high - q, p - p_low)
        table = [[int(side.sum()), int(len(side) - side.sum())] for side in (a, b)]
        return Difference(p, q, low, high, float(fisher_exact(table).pvalue), "Fisher's exact")
    error, freedom = _welch(a, b)
    # No test can say more than that the split into the two sides was the most extreme one.
    least = min(2 / math.comb(min(len(a), 50) + min(len(b), 50), min(len(a), 50)), 1)
    if not error:
        same = abs(q - p) < 1e-9 or min(len(a), len(b)) < 2
        return Difference(p, q, None, None, 1 if same else least, "Welch's t")
    reach = error * float(special.stdtrit(freedom, 1 - ALPHA / 2))
    p_value = max(2 * float(special.stdtr(freedom, -abs(q - p) / error)), least)
    low, high = q - p - reach, q - p + reach
    if rate_of:
        low, high = max(low, -1), min(high, 1)
    return Difference(p, q, low, high, p_value, "Welch's t")


def detectable_unpaired(
    baseline: ArrayLike, candidate: ArrayLike, rate_of: float | None = None, alpha: float = ALPHA
) -> float | None:
    """The smallest difference that `unpaired` would find 4 times in 5; None if there is none."""
    a, b = _floats(baseline), _floats(candidate)
    if _binary(a, b, rate_of):
        return power.for_two_rates(float(a.mean()), len(a), len(b), alpha)
    error, freedom = _welch(a, b)
    if not error:
        return None
    if rate_of:
        return power.for_two_means(a, b, freedom, alpha)
    return power.for_mean(error, freedom, alpha)


def sign_flip(steps: ArrayLike) -> float:
    """The chance of a sum as far from 0 as this one, if each sign were the toss of a coin."""
    moved = _floats(steps)
    moved = moved[moved != 0]
    if not len(moved):
        return 1.0
    sizes = np.abs(moved)
    if sizes.min() == sizes.max():
        from scipy.special import bdtr

        fewer = min(int((moved > 0).sum()), int((moved < 0).sum()))
        return min(2 * float(bdtr(fewer, len(moved), 0.5)), 1.0)
    if len(moved) > _EXACT_UP_TO:
        return math.erfc(abs(moved.sum()) / math.sqrt(2 * float(moved @ moved)))
    weights = np.maximum(np.rint(sizes / sizes.max() * _STEPS), 1).astype(int)
    weights //= np.gcd.reduce(weights)
    smaller = int(min(weights[moved > 0].sum(), weights[moved < 0].sum()))
    chances = np.zeros(smaller + 1)  # of each total on one side, as far as it matters
    chances[0] = 1
    for weight in weights:
        chances[weight:] += chances[:-weight].copy()
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values of one family, adjusted so that any false finding in it has chance `ALPHA`."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def _steps(a: Floats, b: Floats) -> Floats:
    return (b - a).round(10)  # means that differ only in the order of their terms are equal


def _binary(a: Floats, b: Floats, rate_of: float | None) -> bool:
    return bool(rate_of) and all(((side == 0) | (side == 1)).all() for side in (a, b))


def _centre(steps: Floats, rate_of: float | None) -> tuple[float, float | None, int]:
    """The middle of the interval, its standard error, and the number of values behind them."""
    if rate_of:
        # One made-up trial each way keeps few changes from giving too narrow an interval.
        # With one trial a task this is the interval of Bonett and Price (2012).
        steps = np.append(steps, [1 / rate_of, -1 / rate_of])
    if len(steps) < 2:
        return 0.0, None, 1
    spread = steps.std(ddof=0 if rate_of == 1 else 1)
    return float(steps.mean()), float(spread / math.sqrt(len(steps))), len(steps)


def _welch(a: Floats, b: Floats) -> tuple[float, float]:
    """The standard error of the difference, and its degrees of freedom."""
    if min(len(a), len(b)) < 2:
        return 0.0, 0.0
    u, v = (float(side.var(ddof=1)) / len(side) for side in (a, b))
    if u + v < 1e-20:
        return 0.0, 0.0
    return math.sqrt(u + v), (u + v) ** 2 / (u**2 / (len(a) - 1) + v**2 / (len(b) - 1))
