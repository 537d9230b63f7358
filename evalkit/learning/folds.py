"""Answers for transcripts that a judge has not seen: each fold is judged from the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evalkit.calibration.gain import Guess
from evalkit.judges.trained_choice import ChoiceAgreement
from evalkit.judges.trained_file import Agreement
from evalkit.stats.agreement import brier, calibration_error
from evalkit.stats.ridge import Floats

FOLDS = 5
_APART = 0.5  # the variance of what people see and a model does not, against what both see

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Trial:
    """One dimension's held-out answers, by the transcript's row."""

    guesses: Mapping[int, Guess | None]
    from_half: Mapping[int, Guess | None]
    """The same from half of the labels."""
    confidence: Mapping[int, float]
    measured: Agreement | ChoiceAgreement


def folds_of(tasks: Sequence[str] | NDArray[np.str_]) -> list[Mask]:
    """For each fold, which cases it holds out. The trials of one task stay together."""
    names, group = np.unique(tasks, return_inverse=True)
    if len(names) < FOLDS:
        group = np.arange(len(tasks))
    fold = np.random.default_rng(0).permutation(group.max() + 1)[group] % FOLDS
    return [fold == number for number in range(FOLDS)]


def folds_with(tasks: NDArray[np.str_], labelled: int) -> list[Mask]:
    """Folds in which the first `labelled` cases are spread evenly, whatever follows them."""
    if labelled == len(tasks):
        return folds_of(tasks)
    pairs = zip(folds_of(tasks[:labelled]), folds_of(tasks[labelled:]), strict=True)
    return [np.concatenate(pair) for pair in pairs]


def halved(seen: Mask, labelled: int) -> Mask:
    """`seen` without a random half of its first `labelled` cases."""
    half, given = seen.copy(), np.flatnonzero(seen[:labelled])
    half[np.random.default_rng(0).permutation(given)[: len(given) // 2]] = False
    return half


def pulls(cases: int, labelled: int) -> Floats:
    """How much each case counts towards an answer as people give it.

    A model's scores teach only what it and people both see. The rest is learnt from the first
    `labelled` cases alone, so that thousands of the model's scores cannot drown a few labels.
    """
    return np.where(np.arange(cases) < labelled, 1 + _APART * (labelled < cases), 1.0)


def confidence_figures(confidence: Floats, agreed: Floats) -> dict[str, float]:
    return {
        "agreement": float(agreed.mean()),
        "calibration_error": calibration_error(confidence, agreed),
        "brier": brier(confidence, agreed),
        "constant_brier": brier(np.full(len(agreed), agreed.mean()), agreed),
    }
