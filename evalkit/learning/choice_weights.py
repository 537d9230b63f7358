"""Fit one choice of a trained judge, and measure it on transcripts that it did not see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize_scalar

from evalkit.calibration.confidence import ConfidenceMap, Cues
from evalkit.calibration.gain import Guess
from evalkit.judges import trained_choice as model
from evalkit.judges.blend import ChoiceBlend
from evalkit.judges.encoder import Vectors
from evalkit.judges.trained_choice import ChoiceAgreement, ChoiceHead, Part
from evalkit.labels.agreement import constant_agreement
from evalkit.labels.label import Answer
from evalkit.learning.folds import (
    Mask,
    Trial,
    confidence_figures,
    folds_of,
    folds_with,
    halved,
    pulls,
)
from evalkit.rubric.model import Dimension

_READINGS: list[list[Part]] = [
    ["customer"],
    ["agent"],
    ["opening"],
    ["customer", "agent"],
    ["customer", "agent", "ending"],
]
_STRENGTHS = (0.03, 0.1, 0.3, 1.0, 3.0)
_TRIAL_CASES = 800
_TRUSTS = (0.5, 0.35, 0.65, 0.2, 0.8, 0.1, 0.0)  # of equally good ones, the first is taken

Chosen = Mapping[int, Sequence[Answer]]
"""The choices that each row was given."""
Leanings = Mapping[int, Vectors]
"""For each row, a score for each choice."""


@dataclass(frozen=True)
class ChoiceFit:
    """A head, and its leanings for rows before it had seen them."""

    head: ChoiceHead
    trial: Trial
    unseen: Leanings
    from_half: Leanings


def fit_choice(
    dimension: Dimension, sums: Vectors, tasks: Sequence[str], labels: Chosen, others: Chosen
) -> ChoiceFit:
    """`sums` and `tasks` have an entry a row. `others` are a model's choices for the rest."""
    chosen, count = [*labels, *others], len(labels)
    targets = _shares(dimension, {**labels, **others})
    parts, strength = _best_setting(sums[chosen], targets)
    rows = model.joined(sums[chosen], parts)
    centre = rows.mean(axis=0).round(5)
    features = model.waves(model.centred(rows, centre))
    gram, pull = features @ features.T, pulls(len(chosen), count).astype(np.float32)

    def learn(seen: Mask) -> tuple[Vectors, Vectors]:
        usual, system = targets[seen].mean(axis=0), gram[np.ix_(seen, seen)]
        labelled = seen[:count].sum()
        system[:labelled, :labelled] *= pull[0]
        system[np.diag_indices_from(system)] += strength
        duals = solve(system, targets[seen] - usual, assume_a="pos", overwrite_a=True)
        return duals * pull[seen, None], usual

    folds = folds_with(np.array(tasks)[chosen], count)
    unseen, half = np.zeros_like(targets), np.zeros_like(targets)
    for held in folds:
        for found, seen in ((unseen, ~held), (half, halved(~held, count))):
            duals, usual = learn(seen)
            found[held] = gram[np.ix_(held, seen)] @ duals + usual
    by_row, from_half = (dict(zip(chosen, each, strict=True)) for each in (unseen, half))
    folds = [fold[:count] for fold in folds]
    duals, usual = learn(np.ones(len(chosen), bool))
    weights = duals.T @ features
    if rest := sorted({*range(len(sums))} - {*chosen}):  # no fold has seen these
        waves = model.waves(model.centred(model.joined(sums[rest], parts), centre))
        by_row |= zip(rest, waves @ weights.T + usual, strict=True)
    sharpness, chances, trial = _tried(dimension, labels, by_row, from_half, folds)
    assert isinstance(trial.measured, ChoiceAgreement)
    head = ChoiceHead(
        dimension=dimension,
        held_out=trial.measured,
        parts=parts,
        centre=_rounded(centre, 5),
        sharpness=sharpness,
        confidence=chances,
        offsets=_rounded(usual, 5),
        weights=[_rounded(row, 3) for row in weights],
    )
    return ChoiceFit(head, trial, by_row, from_half)


def fit_choice_blend(
    fit: ChoiceFit, tasks: Sequence[str], labels: Chosen, told: Chosen
) -> tuple[ChoiceBlend, Trial]:
    """How far to trust the model's choices `told`, which each row of `labels` has."""
    dimension, rows = fit.head.dimension, list(labels)
    targets, theirs = _shares(dimension, labels), _shares(dimension, {r: told[r] for r in rows})
    own, half = (np.array([each[row] for row in rows]) for each in (fit.unseen, fit.from_half))

    def best_trust(seen: Mask) -> float:
        def loss(trust: float) -> float:
            return round(_sharpness(model.trusting(own, theirs, trust)[seen], targets[seen])[1], 2)

        return min(_TRUSTS, key=loss)

    folds, unseen = folds_of([tasks[row] for row in rows]), np.zeros_like(own)
    for held in folds:
        trust = best_trust(~held)
        unseen[held] = model.trusting(own, theirs, trust)[held]
        half[held] = model.trusting(half, theirs, trust)[held]
    by_row, from_half = (dict(zip(rows, each, strict=True)) for each in (unseen, half))
    trial = _tried(dimension, labels, by_row, from_half, folds)[2]
    trust = best_trust(np.ones(len(rows), bool))
    sharpness, chances = _calibrated(model.trusting(own, theirs, trust), targets)
    known = sorted({str(told[row][0]) for row in rows})
    return ChoiceBlend(trust=trust, sharpness=sharpness, confidence=chances, known=known), trial


def _shares(dimension: Dimension, labels: Chosen) -> Vectors:
    """For each row and choice, the share of its raters who gave it."""
    names = dimension.kind.names
    return np.array(
        [[own.count(name) / len(own) for name in names] for own in labels.values()], "f"
    )


def _tried(
    dimension: Dimension,
    labels: Chosen,
    unseen: Leanings,
    from_half: Leanings,
    folds: Sequence[Mask],
) -> tuple[float, ConfidenceMap, Trial]:
    """The confidence that held-out leanings earn, and how they did. `folds` are of `labels`."""
    rows, targets, names = list(unseen), _shares(dimension, labels), dimension.kind.names
    scores = np.array(list(unseen.values()))  # the labelled rows come first
    known = scores[: len(labels)]
    sharpness, chances = _calibrated(known, targets)
    confidence = np.array([chances.approval(cue) for cue in _cues(scores, sharpness)])
    for held in folds:
        factor, fitted = _calibrated(known[~held], targets[~held])
        confidence[np.flatnonzero(held)] = [fitted.approval(c) for c in _cues(known[held], factor)]
    figures = confidence_figures(confidence[: len(labels)], _agreed(known, targets).astype(float))
    figures["constant_agreement"] = constant_agreement(list(labels.values()), dimension)
    measured = ChoiceAgreement(
        transcripts=len(labels),
        labels=sum(map(len, labels.values())),
        **{name: round(value, 4) for name, value in figures.items()},
    )
    guesses, halves = (
        {row: Guess.of(names[leanings.argmax()], dimension) for row, leanings in each.items()}
        for each in (unseen, from_half)
    )
    sure = dict(zip(rows, confidence.tolist(), strict=True))
    return sharpness, chances, Trial(guesses, halves, sure, measured)


def _best_setting(sums: Vectors, targets: Vectors) -> tuple[list[Part], float]:
    """The parts to read and the ridge's strength that predict each left-out case best."""
    trial = np.random.default_rng(0).permutation(len(targets))[:_TRIAL_CASES]
    wanted = targets[trial] - targets[trial].mean(axis=0)
    errors: list[tuple[float, int, list[Part], float]] = []
    for parts in _READINGS:
        rows = model.joined(sums[trial], parts)
        rows = model.centred(rows, rows.mean(axis=0))
        values, directions = np.linalg.eigh(np.exp(rows @ rows.T - 1).astype(np.float64))
        for strength in _STRENGTHS:
            inverse = directions / (values + strength) @ directions.T
            misses = inverse @ wanted / inverse.diagonal()[:, None]
            errors.append((round(float((misses**2).mean()), 6), len(errors), parts, strength))
    return min(errors)[2:]


def _calibrated(scores: Vectors, targets: Vectors) -> tuple[float, ConfidenceMap]:
    sharpness = round(_sharpness(scores, targets)[0], 4)
    return sharpness, ConfidenceMap.fit(_cues(scores, sharpness), _agreed(scores, targets).tolist())


def _cues(scores: Vectors, sharpness: float) -> list[Cues]:
    return [Cues(chance) for chance in model.chances(scores, sharpness).max(axis=1).tolist()]


def _agreed(scores: Vectors, targets: Vectors) -> Vectors:
    """For each case, the share of its raters who gave the choice that scores highest."""
    return np.asarray(targets[np.arange(len(targets)), scores.argmax(axis=1)])


def _sharpness(scores: Vectors, targets: Vectors) -> tuple[float, float]:
    """The likeliest factor, and its loss. As in Platt scaling, no label is taken as certain."""
    doubt = 2 / (len(targets) + 2)
    shares = (1 - doubt) * targets + doubt / targets.shape[1]

    def loss(sharpness: float) -> float:
        return -float((shares * np.log(model.chances(scores, sharpness) + 1e-30)).sum(dtype="d"))

    best = minimize_scalar(loss, bounds=(0.01, 60), method="bounded")
    return float(best.x), float(best.fun)


def _rounded(values: Vectors, digits: int) -> list[float]:
    return list(values.astype(np.float64).round(digits).tolist())
