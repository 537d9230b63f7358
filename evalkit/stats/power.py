"""The smallest true difference that a test would find 4 times in 5."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

POWER = 0.8


def for_mean(error: float, freedom: float, alpha: float) -> float:
    """The smallest difference that a t-test finds, given its standard error `error`."""
    from scipy.special import stdtrit

    return error * float(stdtrit(freedom, 1 - alpha / 2) + stdtrit(freedom, POWER))


def for_flips(noise: ArrayLike, moves: ArrayLike, alpha: float) -> float | None:
    """The smallest difference that the sign-flip test finds; McNemar's exact test is a case.

    The true difference is that a share of the tasks, drawn at random, moves one way by one of
    `moves`. The others go on moving either way as in `noise`, which has a step for each task.
    """
    steps = np.asarray(noise, dtype=np.float64)
    return _for_flips(len(steps), _moments(steps), _moments(moves), alpha)


def for_two_means(
    first: NDArray[np.float64], second: NDArray[np.float64], freedom: float, alpha: float
) -> float | None:
    """The smallest difference that is found between two means.

    For Welch's test on rates, where some tasks come to pass, or to fail, every trial.
    """
    room = max(float(first.mean()), 1 - float(first.mean()))
    steady, spread = float(first.var(ddof=1)) / len(first), float(second.var(ddof=1))

    def enough(share: float) -> bool:
        error = math.sqrt(steady + (1 - share) * (spread + share * room**2) / len(second))
        return share * room >= for_mean(error, freedom, alpha)

    return _smallest(enough, room)


def for_two_rates(rate: float, first: int, second: int, alpha: float) -> float | None:
    """The smallest difference that is found between two rates.

    For two independent rates, of which the first is `rate`, towards the side with more room.
    """
    from scipy.special import ndtr, ndtri

    rate = min(rate, 1 - rate)

    def enough(share: float) -> bool:
        difference = share * (1 - rate)
        other, both = rate + difference, 1 / first + 1 / second
        pooled = (rate * first + other * second) / (first + second)
        needed = both / 2 - ndtri(alpha / 2) * math.sqrt(pooled * (1 - pooled) * both)
        error = math.sqrt(rate * (1 - rate) / first + other * (1 - other) / second)
        return float(ndtr((difference - needed) / max(error, 1e-12))) >= POWER

    return _smallest(enough, 1 - rate)


def _moments(steps: ArrayLike) -> tuple[float, float]:
    sizes = np.abs(np.asarray(steps, dtype=np.float64))
    return float(sizes.mean()), float(np.mean(sizes**2))


@lru_cache(maxsize=256)  # most rules ask the same
def _for_flips(
    tasks: int, noise: tuple[float, float], moves: tuple[float, float], alpha: float
) -> float | None:
    def enough(share: float) -> bool:
        size, square = ((1 - share) * n + share * m for n, m in zip(noise, moves, strict=True))
        # Steps of one length with the same mean, mean size and mean square stand in for the
        # real ones. For passes and failures they are the real ones.
        changing, losing = size**2 / square, (1 - share * moves[0] / size) / 2
        return _sign_test_power(tasks, min(changing, 1), max(losing, 0), alpha) >= POWER

    return _smallest(enough, moves[0])


def _sign_test_power(tasks: int, changing: float, losing: float, alpha: float) -> float:
    """Exact, where a task changes with the chance `changing`, and then for the worse `losing`."""
    from scipy.special import bdtr, gammaln, ndtri, xlog1py, xlogy

    # The counts of changed tasks that matter are few, however many tasks there are.
    middle, reach = tasks * changing, 6 * math.sqrt(tasks * changing * (1 - changing)) + 6
    changed = np.arange(max(int(middle - reach), 1), min(int(middle + reach), tasks) + 1)
    same = tasks - changed
    ways = gammaln(tasks + 1) - gammaln(changed + 1) - gammaln(same + 1)
    weights = np.exp(ways + xlogy(changed, changing) + xlog1py(same, -changing))
    # The most losses that still count as a finding: from the normal curve, then made exact.
    most = np.floor((changed + ndtri(alpha / 2) * np.sqrt(changed)) / 2).astype(int) + 1
    for _ in range(4):
        most -= (most >= 0) & (bdtr(np.clip(most, 0, changed), changed, 0.5) >= alpha / 2)
    found = bdtr(np.clip(most, 0, changed), changed, losing)
    return float(weights @ np.where(most >= 0, found, 0))


def _smallest(enough: Callable[[float], bool], most: float) -> float | None:
    """The least share of `most` that is enough, as a difference."""
    if not enough(1):
        return None
    low, high = 0.0, 1.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high * most
