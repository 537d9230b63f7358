"""Fit one dimension of a trained judge, and measure it on transcripts that it did not see."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evalkit.calibration.confidence import ConfidenceMap, Cues
from evalkit.calibration.gain import Guess
from evalkit.judges.encoder import Vectors
from evalkit.judges.trained_file import Agreement, Head, decide
from evalkit.labels import agreement as people
from evalkit.learning.folds import Mask, Trial, confidence_figures, folds_with, halved, pulls
from evalkit.rubric.model import Dimension
from evalkit.stats.agreement import spearman
from evalkit.stats.ridge import Floats, ridge

_RATER_NOISE = 3  # one rater's variance, against what the features cannot explain in any case
_LEAST_SPREAD = 0.05  # a feature that hardly varied in training must not be blown up
_MODEL_NOISE = 0.6  # of a position that follows from a model's scores, against one rater's

Ratings = Mapping[int, Sequence[float]]
"""The scores that each row was given."""


@dataclass(frozen=True)
class Unlabelled:
    """Rows that only a model has scored."""

    rows: Sequence[int] = ()
    positions: Callable[[Ratings], Floats] = lambda _: np.zeros(0)
    """Where people would put them, going by these ratings of other rows."""


@dataclass(frozen=True)
class ScoreFit:
    """A head, and the positions that it gave rows before it had seen them."""

    head: Head
    trial: Trial
    unseen: Mapping[int, float]
    from_half: Mapping[int, float]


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

    def fit(
        self, dimension: Dimension, labels: Ratings, others: Unlabelled | None = None
    ) -> ScoreFit:
        others, count = others or Unlabelled(), len(labels)
        rows = np.array([*labels, *others.rows])
        gram, pull = self._gram[np.ix_(rows, rows)].astype(np.float64), pulls(len(rows), count)
        gram[:count, :count] *= pull[0]
        known = positions(dimension, labels)
        noise = np.concatenate([noise_of(labels), np.full(len(others.rows), _MODEL_NOISE)])

        def learn(seen: Mask) -> tuple[Floats, float]:
            given = {row: labels[row] for row in rows[:count][seen[:count]]}
            targets = np.concatenate([known, others.positions(given)])
            duals, usual = ridge(gram[np.ix_(seen, seen)], targets[seen], noise[seen])
            by_row = np.zeros(len(self._rows))
            by_row[rows[seen]] = duals * pull[seen]
            return by_row, usual

        folds, (unseen, half) = folds_with(self._tasks[rows], count), np.zeros((2, len(rows)))
        for held in folds:
            for found, seen in ((unseen, ~held), (half, halved(~held, count))):
                duals, usual = learn(seen)
                found[held] = self._gram[rows[held]] @ duals + usual

        duals, usual = learn(np.ones(len(rows), bool))
        weights = (duals.astype(np.float32) @ self._rows * self._scale).astype(np.float64).round(5)
        by_row, from_half = (
            dict(zip(rows.tolist(), x.tolist(), strict=True)) for x in (unseen, half)
        )
        rest = np.setdiff1d(np.arange(len(self._rows)), rows)  # no fold has seen these
        by_row |= zip(rest.tolist(), (self._gram[rest] @ duals + usual).tolist(), strict=True)
        chances, trial = tried(dimension, labels, by_row, from_half, [f[:count] for f in folds])
        assert isinstance(trial.measured, Agreement)
        head = Head(
            dimension=dimension,
            held_out=trial.measured,
            confidence=chances,
            usual=round(usual, 6),
            offsets=[round(float(weights[b] @ self._mean[b]), 6) for b in self._blocks],
            weights=[weights[block].tolist() for block in self._blocks],
        )
        return ScoreFit(head, trial, by_row, from_half)


def positions(dimension: Dimension, labels: Ratings) -> Floats:
    """Each row's mean label, from 0 at the bottom of the scale to 1 at the top."""
    return np.array([dimension.points(sum(given) / len(given)) / 100 for given in labels.values()])


def noise_of(labels: Ratings) -> Floats:
    """The variance of each row's mean label, against that of a single one."""
    counts = np.array([len(given) for given in labels.values()])
    return np.asarray((1 + _RATER_NOISE / counts) / (1 + _RATER_NOISE), float)


def tried(
    dimension: Dimension,
    labels: Ratings,
    unseen: Mapping[int, float],
    from_half: Mapping[int, float],
    folds: Sequence[Mask],
) -> tuple[ConfidenceMap, Trial]:
    """The confidence that held-out positions earn, and how they did. `folds` are of `labels`."""
    rows, given = np.array(list(labels)), list(labels.values())
    at = np.array([unseen[row] for row in rows])
    approval = np.array([people.approval(scores, dimension) for scores in given])
    final = _chances(at, approval)
    maps = dict.fromkeys(unseen, final)
    for held in folds:
        maps |= dict.fromkeys(rows[held].tolist(), _chances(at[~held], approval[~held]))

    def guess(row: int, position: float) -> Guess:
        return Guess.of(decide(position, dimension, maps[row])[0], dimension)

    guesses = {row: guess(row, position) for row, position in unseen.items()}
    sure = {r: maps[r].confidence(Cues(unseen[r]), bool(guesses[r].side)) for r in unseen}
    agreed = [people.support(guesses[row].side, labels[row], dimension) for row in labels]
    span, targets, at = dimension.high - dimension.low, positions(dimension, labels), at.clip(0, 1)
    figures = {
        "error": span * np.sqrt(np.mean((at - targets) ** 2)),
        "constant_error": span * targets.std(),
        "constant_agreement": people.constant_agreement(given, dimension),
        **confidence_figures(np.array([sure[row] for row in labels]), np.array(agreed)),
    }
    correlation = spearman(at, targets)
    measured = Agreement(
        transcripts=len(rows),
        labels=sum(map(len, given)),
        spearman=None if correlation is None else round(correlation, 4),
        **{name: round(float(value), 4) for name, value in figures.items()},
    )
    halves = {row: guess(row, from_half[row]) for row in labels}
    return final, Trial(guesses, halves, sure, measured)


def _chances(at: Floats, approval: Floats) -> ConfidenceMap:
    return ConfidenceMap.fit([Cues(position) for position in at], approval.tolist())
