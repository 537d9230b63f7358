"""Find the rates that changed over time by more than chance, among many that are looked at."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

K = TypeVar("K")
Counts = NDArray[np.int64]

FALSE_ALARMS = 0.03
"""The chance that any change is found where no rate changed, however many rates there are."""
_SHUFFLES = 1999
_LONGEST_SPELL = 4
_SPELL_HANDICAP = 2.0  # A change that lasts is the likelier one, and matters more.
_WORTH_TESTING = 4.0


@dataclass(frozen=True)
class Shift(Generic[K]):
    """The rate `key` was different in the periods from `start` up to, but without, `end`."""

    key: K
    start: int
    end: int
    p_value: float
    """Corrected for all rates and all stretches of time."""


def shifts(series: Mapping[K, tuple[Counts, Counts]]) -> list[Shift[K]]:
    """The clear shifts, the clearest first. Each series is its hits and its trials by period.

    A series' best stretch is the one with the highest likelihood ratio against its other periods.
    That is held against the highest of all series once their hits are shuffled over time
    (Westfall and Young's method).
    """
    best = {}
    for key, (hits, trials) in series.items():
        if np.count_nonzero(trials) > 1 and 0 < hits.sum() < trials.sum():
            ratios = _ratios(hits[None], trials)[0]
            best[key] = float(ratios.max()), _stretches(trials)[ratios.argmax()]
    if not any(ratio > _WORTH_TESTING for ratio, _ in best.values()):
        return []
    random, by_chance = np.random.default_rng(0), np.zeros(_SHUFFLES)
    for hits, trials in (series[key] for key in best):
        shuffled = random.multivariate_hypergeometric(trials, hits.sum(), _SHUFFLES)
        by_chance = np.maximum(by_chance, _ratios(shuffled, trials).max(axis=1))
    found = [
        Shift(key, int(start), int(end), (1 + np.sum(by_chance >= ratio - 1e-9)) / (_SHUFFLES + 1))
        for key, (ratio, (start, end)) in sorted(best.items(), key=lambda item: -item[1][0])
    ]
    return [each for each in found if each.p_value <= FALSE_ALARMS]


def _stretches(trials: Counts) -> Counts:
    """Each stretch that lasts to the end, and each short spell between other periods."""
    starts = np.flatnonzero(trials).tolist()
    lasting = [(start, len(trials)) for start in starts[1:]]
    spells = [
        (starts[first], last + 1)
        for first in range(1, len(starts))
        for last in starts[first:-1][:_LONGEST_SPELL]
    ]
    return np.array(lasting + spells)


def _ratios(hits: Counts, trials: Counts) -> NDArray[np.float64]:
    """For each row of `hits` and each stretch, twice the log likelihood ratio."""
    start, end = _stretches(trials).T
    sums, sizes = np.pad(hits.cumsum(axis=1), ((0, 0), (1, 0))), np.pad(trials.cumsum(), (1, 0))
    inside, size = sums[:, end] - sums[:, start], sizes[end] - sizes[start]
    apart = _fit(inside, size) + _fit(sums[:, -1:] - inside, sizes[-1] - size)
    ratios = 2 * (apart - _fit(sums[:, -1:], sizes[-1]))
    return np.asarray(ratios - _SPELL_HANDICAP * (end < len(trials)))


def _fit(hits: Counts, trials: Counts) -> NDArray[np.float64]:
    """The log likelihood of `hits` at their own rate."""
    parts = (count * np.log(np.maximum(count, 1) / trials) for count in (hits, trials - hits))
    return np.asarray(sum(parts))
