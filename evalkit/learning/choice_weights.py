"""Fit one choice of a trained judge, and measure it on transcripts that it did not see."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize_scalar

from evalkit.calibration.confidence import ConfidenceMap, Cues
from evalkit.judges import trained_choice as model
from evalkit.judges.encoder import Vectors
from evalkit.judges.trained_choice import ChoiceAgreement, ChoiceHead, Part
from evalkit.labels.agreement import constant_agreement
from evalkit.labels.label import Answer
from evalkit.learning.trained_weights import folds_of
from evalkit.rubric.model import Dimension
from evalkit.stats.agreement import brier, calibration_error

_READINGS: list[list[Part]] = [
    ["customer"],
    ["agent"],
    ["opening"],
    ["customer", "agent"],
    ["customer", "agent", "ending"],
]
_STRENGTHS = (0.03, 0.1, 0.3, 1.0, 3.0)
_TRIAL_CASES = 800


def fit_choice(
    dimension: Dimension,
    sums: Vectors,
    tasks: Sequence[str],
    labels: Mapping[int, Sequence[Answer]],
) -> ChoiceHead:
    """`sums` and `tasks` have an entry a transcript; `labels` holds the choices given to some."""
    chosen, given, names = list(labels), list(labels.values()), dimension.kind.names
    targets = np.array([[own.count(name) / len(own) for name in names] for own in given], "f")
    parts, strength = _best_setting(sums[chosen], targets)
    rows = model.joined(sums[chosen], parts)
    centre = rows.mean(axis=0).round(5)
    features = model.waves(model.centred(rows, centre))
    gram = features @ features.T

    folds, unseen = folds_of(np.array(tasks)[chosen]), np.zeros_like(targets)
    for held in folds:
        duals, usual = _ridge(gram[np.ix_(~held, ~held)], targets[~held], strength)
        unseen[held] = gram[np.ix_(held, ~held)] @ duals + usual
    confidence = np.zeros(len(targets))
    for held in folds:
        sharpness, chances = _calibrated(unseen[~held], targets[~held])
        confidence[held] = [chances.approval(cue) for cue in _cues(unseen[held], sharpness)]
    agreed = _agreed(unseen, targets)
    figures = {
        "agreement": agreed.mean(),
        "constant_agreement": constant_agreement(given, dimension),
        "calibration_error": calibration_error(confidence, agreed),
        "brier": brier(confidence, agreed),
        "constant_brier": brier(np.full(len(agreed), agreed.mean()), agreed),
    }
    duals, usual = _ridge(gram, targets, strength)
    sharpness, chances = _calibrated(unseen, targets)
    return ChoiceHead(
        dimension=dimension,
        held_out=ChoiceAgreement(
            transcripts=len(given),
            labels=sum(map(len, given)),
            **{name: round(float(value), 4) for name, value in figures.items()},
        ),
        parts=parts,
        centre=_rounded(centre, 5),
        sharpness=sharpness,
        confidence=chances,
        offsets=_rounded(usual, 5),
        weights=[_rounded(row, 3) for row in duals.T @ features],
    )


def _best_setting(sums: Vectors, targets: Vectors) -> tuple[list[Part], float]:
    """The parts to read and the ridge's strength that predict each left-out case best."""
    trial = np.random.default_rng(0).permutation(len(targets))[:_TRIAL_CASES]
    wanted, errors = targets[trial] - targets[trial].mean(axis=0), []
    for parts in _READINGS:
        rows = model.joined(sums[trial], parts)
        rows = model.centred(rows, rows.mean(axis=0))
        values, directions = np.linalg.eigh(np.exp(rows @ rows.T - 1).astype(np.float64))
        for strength in _STRENGTHS:
            inverse = directions / (values + strength) @ directions.T
            misses = inverse @ wanted / inverse.diagonal()[:, None]
            errors.append((round(float((misses**2).mean()), 6), len(errors), parts, strength))
    return min(errors)[2:]


def _ridge(gram: Vectors, targets: Vectors, strength: float) -> tuple[Vectors, Vectors]:
    usual, system = targets.mean(axis=0), gram.copy()
    system[np.diag_indices_from(system)] += strength
    return solve(system, targets - usual, assume_a="pos", overwrite_a=True), usual


def _calibrated(scores: Vectors, targets: Vectors) -> tuple[float, ConfidenceMap]:
    sharpness = round(_sharpness(scores, targets), 4)
    return sharpness, ConfidenceMap.fit(_cues(scores, sharpness), _agreed(scores, targets).tolist())


def _cues(scores: Vectors, sharpness: float) -> list[Cues]:
    return [Cues(chance) for chance in model.chances(scores, sharpness).max(axis=1).tolist()]


def _agreed(scores: Vectors, targets: Vectors) -> Vectors:
    """For each case, the share of its raters who gave the choice that scores highest."""
    return targets[np.arange(len(targets)), scores.argmax(axis=1)]


def _sharpness(scores: Vectors, targets: Vectors) -> float:
    """The likeliest factor. As in Platt scaling, no label is taken as certain."""
    doubt = 2 / (len(targets) + 2)
    shares = (1 - doubt) * targets + doubt / targets.shape[1]

    def loss(sharpness: float) -> float:
        return -float((shares * np.log(model.chances(scores, sharpness) + 1e-30)).sum(dtype="d"))

    return float(minimize_scalar(loss, bounds=(0.01, 60), method="bounded").x)


def _rounded(values: Vectors, digits: int) -> list[float]:
    return list(values.astype(np.float64).round(digits).tolist())
