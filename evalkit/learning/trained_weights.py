"""Fit one dimension of a trained judge, and measure it on transcripts that it did not see."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from evalkit.calibration.confidence import ConfidenceMap, Cues
from evalkit.judges.encoder import Vectors
from evalkit.judges.trained_file import Agreement, Head, decide
from evalkit.labels import agreement as people
from evalkit.rubric.model import Dimension
from evalkit.stats.agreement import brier, calibration_error, spearman
from evalkit.stats.ridge import Floats, ridge

FOLDS = 5
_RATER_NOISE = 3  # one rater's variance, against what the features cannot explain in any case
_LEAST_SPREAD = 0.05  # a feature that hardly varied in training must not be blown up


class Fitter:
    """The features of the labelled transcripts, which all dimensions share."""

    def __init__(
        self, features: Vectors, layout: Sequence[tuple[int, float]], tasks: Sequence[str]
    ) -> None:
        """`features` has a row a transcript. Transcripts of one task stay in one fold."""
        widths, shares = zip(*layout, strict=True)
        self._blocks = [slice(*ends) for ends in pairwise(np.cumsum([0, *widths]))]
        self._tasks = np.array(tasks)
        self._mean = features.mean(axis=0)
        self._rows = features - self._mean
        variances = np.einsum("ij,ij->j", self._rows, self._rows) / len(features)
        spreads = np.sqrt([variances[block].sum() for block in self._blocks])
        scales = np.sqrt(np.array(shares) / sum(shares)) / np.maximum(spreads, _LEAST_SPREAD)
        self._scale = np.repeat(scales, widths).astype(np.float32)
        self._rows *= self._scale
        self._gram = self._rows @ self._rows.T

    def fit(self, dimension: Dimension, labels: Mapping[int, Sequence[float]]) -> Head:
        """`labels` holds the scores that each row was given."""
        rows, given = np.array(list(labels)), list(labels.values())
        gram = self._gram[np.ix_(rows, rows)].astype(np.float64)
        targets = np.array([dimension.points(float(np.mean(scores))) / 100 for scores in given])
        counts = np.array([len(scores) for scores in given])
        noise = (1 + _RATER_NOISE / counts) / (1 + _RATER_NOISE)
        approval = np.array([people.approval(scores, dimension) for scores in given])

        folds = folds_of(self._tasks[rows])
        unseen = np.zeros(len(rows))
        for held in folds:
            seen = ~held
            duals, usual = ridge(gram[np.ix_(seen, seen)], targets[seen], noise[seen])
            unseen[held] = gram[np.ix_(held, seen)] @ duals + usual

        duals, usual = ridge(gram, targets, noise)
        by_row = np.zeros(len(self._rows), np.float32)
        by_row[rows] = duals
        weights = (by_row @ self._rows * self._scale).astype(np.float64).round(5)
        return Head(
            dimension=dimension,
            held_out=_measure(dimension, unseen, targets, approval, folds, given),
            confidence=_chances(unseen, approval),
            usual=round(usual, 6),
            offsets=[round(float(weights[b] @ self._mean[b]), 6) for b in self._blocks],
            weights=[weights[block].tolist() for block in self._blocks],
        )


def folds_of(tasks: np.ndarray) -> list[np.ndarray]:
    """For each fold, which cases it holds out."""
    names, group = np.unique(tasks, return_inverse=True)
    if len(names) < FOLDS:
        group = np.arange(len(tasks))
    fold = np.random.default_rng(0).permutation(group.max() + 1)[group] % FOLDS
    return [fold == number for number in range(FOLDS)]


def _chances(positions: Floats, approval: Floats) -> ConfidenceMap:
    return ConfidenceMap.fit([Cues(position) for position in positions], approval.tolist())


def _measure(
    dimension: Dimension,
    unseen: Floats,
    targets: Floats,
    approval: Floats,
    folds: Sequence[np.ndarray],
    given: Sequence[Sequence[float]],
) -> Agreement:
    confidence, agreed = np.zeros((2, len(unseen)))
    for held in folds:
        chances = _chances(unseen[~held], approval[~held])
        for case in np.flatnonzero(held):
            _, passed = decide(unseen[case], dimension, chances)
            confidence[case] = chances.confidence(Cues(unseen[case]), passed)
            agreed[case] = people.agreement(passed, approval[case])
    span, positions = dimension.high - dimension.low, unseen.clip(0, 1)
    correlation = spearman(positions, targets)
    figures = {
        "error": span * np.sqrt(np.mean((positions - targets) ** 2)),
        "constant_error": span * targets.std(),
        "agreement": agreed.mean(),
        "constant_agreement": people.constant_agreement(given, dimension),
        "calibration_error": calibration_error(confidence, agreed),
        "brier": brier(confidence, agreed),
        "constant_brier": brier(np.full(len(agreed), agreed.mean()), agreed),
    }
    return Agreement(
        transcripts=len(unseen),
        labels=sum(map(len, given)),
        spearman=None if correlation is None else round(correlation, 4),
        **{name: round(float(value), 4) for name, value in figures.items()},
    )
