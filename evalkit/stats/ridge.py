"""Ridge regression for more features than cases, with its strength chosen from the data."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_STRENGTHS = np.geomspace(0.05, 200, 30)
_TRIAL_CASES = 600  # the best strength is noise over signal, which more cases do not change
_LEVEL = 10.0  # the prior variance of the intercept: wide, against features of variance 1


def ridge(gram: Floats, targets: Floats, noise: Floats) -> tuple[Floats, float]:
    """A weight for each case, and the intercept: `gram @ weights + intercept` predicts.

    `gram` holds the products of the cases' centred features, and is 1 on average along its
    diagonal. `noise` is each target's variance relative to the others'.
    """
    mean = float(np.average(targets, weights=1 / noise))
    trial = np.random.default_rng(0).permutation(len(targets))[:_TRIAL_CASES]
    strength = _likeliest(gram[np.ix_(trial, trial)] + _LEVEL, targets[trial] - mean, noise[trial])
    system = gram + _LEVEL
    system[np.diag_indices_from(system)] += strength * noise
    weights = np.asarray(np.linalg.solve(system, targets - mean), dtype=np.float64)
    return weights, mean + _LEVEL * float(weights.sum())


def _likeliest(gram: Floats, targets: Floats, noise: Floats) -> float:
    """The strength of the greatest marginal likelihood: steadier than cross-validation is on a
    few noisy labels."""
    scale = noise**-0.5
    values, vectors = np.linalg.eigh(gram * np.outer(scale, scale))
    squares = (vectors.T @ (targets * scale)) ** 2
    variances = np.maximum(values, 0) + _STRENGTHS[:, None]
    misfit = len(targets) * np.log((squares / variances).mean(axis=1) + 1e-12)
    return float(_STRENGTHS[(misfit + np.log(variances).sum(axis=1)).argmin()])


def linear(
    values: Floats, targets: Floats, noise: Floats, means: Floats, spreads: Floats
) -> tuple[Floats, float]:
    """The likeliest weights and intercept for a few features, each with a normal prior."""
    centre = np.average(values, axis=0, weights=1 / noise)
    usual = float(np.average(targets, weights=1 / noise))
    rows, wanted = (values - centre) / np.sqrt(noise)[:, None], (targets - usual) / np.sqrt(noise)
    weights = means
    for _ in range(3):  # the weights and the size of the noise each follow from the other
        variance = ((wanted - rows @ weights) ** 2).mean() + 1e-4
        system = rows.T @ rows / variance + np.diag(spreads**-2)
        weights = np.linalg.solve(system, rows.T @ wanted / variance + means / spreads**2).astype(
            float
        )
    return weights, usual - float(centre @ weights)
