"""Fit the shipped weights to the corpus: `python -m evalkit.learning.builtin_weights CORPUS`."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from evalkit.judges.builtin.acts import ACTS, WEIGHTS, WIDTH, Weights, features
from evalkit.judges.encoder import Vectors, load_encoder
from evalkit.judges.passages import Speaker
from evalkit.learning.corpus import Sample, read_corpus

Embed = Callable[[Sequence[str]], Vectors]

_FREEDOM = 10  # the inverse penalty of the acts' weights
_TONE_PENALTY = 6
_DIALOGUE_WEIGHT = 0.15  # a dialogue's `empathy` is about more than its tone


def fit(samples: Sequence[Sample], embed: Embed) -> Weights:
    return {role: _acts(samples, role, embed) for role in ACTS} | {"tone": _tone(samples, embed)}


def _acts(samples: Sequence[Sample], role: Speaker, embed: Embed) -> Vectors:
    rows = dict.fromkeys(
        (passage.text, ACTS[role].index(act))
        for sample in samples
        for passage, acts in sample.tags.items()
        if passage.role == role
        for act in acts
    )
    texts, acts = zip(*rows, strict=True)
    model = LogisticRegression(C=_FREEDOM, fit_intercept=False, max_iter=500)
    return np.array(model.fit(_matrix(texts, embed), acts).coef_.T, np.float32, order="C")


def _tone(samples: Sequence[Sample], embed: Embed) -> Vectors:
    """A sample's `empathy` is taken as the mean tone of the agent's sentences."""
    scored = [sample for sample in samples if sample.empathy]
    said = [[p.text for p in sample.said if p.role == "agent"] for sample in scored]
    means = sparse.block_diag([np.full((1, len(texts)), 1 / (len(texts) or 1)) for texts in said])
    rows = means @ _matrix([text for texts in said for text in texts], embed)
    weights = [_DIALOGUE_WEIGHT if sample.tags else 1 for sample in scored]
    model = Ridge(_TONE_PENALTY).fit(rows, [sample.empathy for sample in scored], weights)
    return np.append(model.coef_[:-1], model.coef_[-1] + model.intercept_).astype(np.float32)


def _matrix(texts: Sequence[str], embed: Embed) -> Any:
    columns, values = zip(*map(features, texts, embed(texts)), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    return sparse.csr_matrix(
        (np.concatenate(values), np.concatenate(columns), starts), (len(texts), WIDTH)
    )


if __name__ == "__main__":
    fitted = fit(read_corpus(Path(sys.argv[1])), load_encoder().embed)
    save_file({name: rows.astype(np.float16) for name, rows in fitted.items()}, WEIGHTS)
