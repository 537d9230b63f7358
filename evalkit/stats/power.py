"""The smallest true difference that a test would find 4 times in 5."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

POWER = 0.8


def for_mean(error: float, freedom: float, alpha: float) -> float:
    """For a t-test whose difference has the standard error `error`."""
    from scipy.special import stdtrit

    return error * float(stdtrit(freedom, 1 - alpha / 2) + stdtrit(freedom, POWER))


@lru_cache(maxsize=256)  # most rules ask the same
def for_mcnemar(tasks: int, discordant: float, alpha: float) -> float | None:
    """For the exact McNemar test, where the share `discordant` of tasks changes its verdict."""
    from scipy.special import bdtr, gammaln, ndtri, xlog1py, xlogy

    # The counts of changed tasks that matter are few, however many tasks there are.
    def chance(difference: float) -> float:
        share = max(discordant, difference)
        middle, reach = tasks * share, 6 * math.sqrt(tasks * share * (1 - share)) + 6
        changed = np.arange(max(int(middle - reach), 1), min(int(middle + reach), tasks) + 1)
        same = tasks - changed
        ways = gammaln(tasks + 1) - gammaln(changed + 1) - gammaln(same + 1)
        weights = np.exp(ways + xlogy(changed, share) + xlog1py(same, -share))
        # The most losses that still count as a finding: from the normal curve, then made exact.
        most = np.floor((changed + ndtri(alpha / 2) * np.sqrt(changed)) / 2).astype(int) + 1
        for _ in range(4):
            most -= (most >= 0) & (bdtr(np.clip(most, 0, changed), changed, 0.5) >= alpha / 2)
        found = bdtr(np.clip(most, 0, changed), changed, (1 - difference / share) / 2)
        return float(weights @ np.where(most >= 0, found, 0))

    return _smallest(chance, 1)


def for_two_rates(rate: float, first: int, second: int, alpha: float) -> float | None:
    """For two independent rates, of which the first is `rate`, towards the side with more room."""
    from scipy.special import ndtr, ndtri

    rate = min(rate, 1 - rate)

    def chance(difference: float) -> float:
        other, both = rate + difference, 1 / first + 1 / second
        pooled = (rate * first + other * second) / (first + second)
        needed = both / 2 - ndtri(alpha / 2) * math.sqrt(pooled * (1 - pooled) * both)
        error = math.sqrt(rate * (1 - rate) / first + other * (1 - other) / second)
        return float(ndtr((difference - needed) / max(error, 1e-12)))

    return _smallest(chance, 1 - rate)


def _smallest(chance: Callable[[float], float], most: float) -> float | None:
    if chance(most) < POWER:
        return None
    low, high = 0.0, float(most)
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (low, middle) if chance(middle) >= POWER else (middle, high)
    return high
