"""Prediction-powered inference (PPI++; Angelopoulos, Duchi and Zrnic, 2023) for a rate."""

from collections.abc import Mapping, Sequence

import numpy as np

from evalkit.stats.intervals import Z, student_t, wilson

_DOUBT = 3
"""The spread of the residuals is taken as if the predictions had been useless on this many more
labels. Else a judge who happens to match every label would get an interval of no width."""


def corrected_rate(
    predicted: Sequence[float],
    labels: Mapping[int, float],
    clusters: Sequence[int] | None = None,
) -> tuple[float, float, float]:
    """The rate that labelling everything would find, and its 95% interval.

    `predicted` has a number for every case. `labels` has, by index, a value from 0 to 1 for a
    random sample of at least three. Cases with the same number in `clusters` may be alike.
    Predictions are trusted as far as they follow the labels, so bad ones do no harm.
    """
    guess = np.asarray(predicted, dtype=float)
    held = np.fromiter(labels, dtype=int)
    truth = np.fromiter(labels.values(), dtype=float)
    size = len(held)
    _, groups = np.unique(range(len(guess)) if clusters is None else clusters, return_inverse=True)

    # Pooled with the spread of all predictions, which keeps the weight in bounds where the
    # labelled ones happen to be nearly equal.
    spread = ((size - 1) * guess[held].var(ddof=1) + _DOUBT * guess.var()) / (size - 1 + _DOUBT)
    weight = max(0.0, np.cov(guess[held], truth)[0, 1] / spread) if spread > 1e-12 else 0.0
    residuals = truth - weight * guess[held]
    value = float(np.clip(weight * guess.mean() + residuals.mean(), 0, 1))

    influence = weight * (guess - guess.mean()) / len(guess)
    influence[held] += (residuals - residuals.mean()) / size
    tasks = len(np.unique(groups[held]))
    variance = (np.bincount(groups, influence) ** 2).sum() * tasks / max(tasks - 2, 1)
    variance += _DOUBT * max(truth.var() - residuals.var(), 0) / size / (size + _DOUBT)

    # Wilson's interval, at the number of plain labels that would be as exact.
    measurable = tasks > 2 and variance > 1e-12 and 0 < value < 1
    effective = value * (1 - value) / variance if measurable else tasks
    effective *= (Z / student_t(max(tasks - 1, 2))) ** 2
    return value, *wilson(value, effective)
