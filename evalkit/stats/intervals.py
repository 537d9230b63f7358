"""Rates with their 95% intervals, where trials of one task are not independent."""

import math
from collections.abc import Mapping

from pydantic import BaseModel

Z = 1.959963984540054

Clusters = Mapping[tuple[int, int], int]
"""How many tasks had each (successes, trials). Its size does not grow with the run."""

_FIRST_T = (12.706205, 4.302653, 3.182446, 2.776445)


class Rate(BaseModel):
    """`count` of `total`, with its 95% interval. Of nothing there is no rate."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    count: int = 0
    total: int = 0


def rate(count: int, total: int) -> Rate:
    """The rate of independent cases, with Wilson's interval."""
    return _rate(count, total, total) if total else Rate()


def clustered_rate(clusters: Clusters) -> Rate:
    """The rate over all trials, with Wilson's interval at the effective number of cases.

    That number follows from the variance between tasks, as in Korn and Graubard (1998).
    With one trial a task this is `rate`.
    """
    tasks = sum(n for (_, trials), n in clusters.items() if trials)
    count = sum(wins * n for (wins, _), n in clusters.items())
    total = sum(trials * n for (_, trials), n in clusters.items())
    if total == tasks:
        return rate(count, total)
    if tasks == 1 or count in (0, total):
        # Nothing shows how alike a task's trials are, so take them to be all alike.
        squares = sum(trials**2 * n for (_, trials), n in clusters.items())
        return _rate(count, total, total**2 / squares)
    p = count / total
    spread = sum((wins - p * trials) ** 2 * n for (wins, trials), n in clusters.items())
    variance = spread * tasks / (tasks - 1) / total**2
    effective = min(total, p * (1 - p) / variance) if variance else total
    return _rate(count, total, effective * (Z / student_t(tasks - 1)) ** 2)


def pass_k(clusters: Clusters) -> list[float]:
    """pass^k from k = 1: the chance that k trials of a task all pass, averaged over tasks.

    Each k takes the tasks with at least k trials, and the list ends where fewer than half of
    the tasks have that many. It is empty unless that leaves k = 2.
    """
    tasks = sum(n for (_, trials), n in clusters.items() if trials)
    chances = []
    for k in range(1, 101):
        able = [(wins, trials, n) for (wins, trials), n in clusters.items() if trials >= k]
        size = sum(n for _, _, n in able)
        if not size or 2 * size < tasks:
            break
        chances.append(sum(math.comb(w, k) / math.comb(t, k) * n for w, t, n in able) / size)
    return chances if len(chances) > 1 else []


def student_t(freedom: int) -> float:
    """Student's 97.5% quantile to three decimals, without the second that scipy takes to load."""
    if freedom <= len(_FIRST_T):
        return _FIRST_T[freedom - 1]
    terms = (  # the Cornish-Fisher expansion
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return math.fsum(term / freedom**power for power, term in enumerate(terms))


def wilson(p: float, size: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share `p` of `size` cases."""
    shrink = 1 + Z**2 / size
    middle = (p + Z**2 / (2 * size)) / shrink
    reach = Z * math.sqrt(p * (1 - p) / size + Z**2 / (4 * size**2)) / shrink
    return middle - reach if p > 0 else 0.0, middle + reach if p < 1 else 1.0


def _rate(count: int, total: int, size: float) -> Rate:
    low, high = wilson(count / total, size)
    return Rate(value=count / total, low=low, high=high, count=count, total=total)
