"""Clusters of unit vectors. The same vectors always give the same clusters."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.intp]

_ROUNDS = 25
_CANDIDATES = 12


def unit(vectors: Vectors) -> Vectors:
    """Each vector at length 1. One of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def without(vector: Vectors, direction: Vectors) -> Vectors:
    """What is left of `vector` once all that points in `direction` is taken out."""
    return unit(vector - (vector @ direction) * direction)


def some(count: int, most: int) -> Indices:
    """At most `most` of `count` indices, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def nearest(vectors: Vectors, centres: Vectors) -> tuple[Indices, Vectors]:
    """For each vector, the nearest centre and the cosine to it; -1 for both if there is none."""
    if not len(centres):
        return np.full(len(vectors), -1), np.full(len(vectors), -1, np.float32)
    cosines = vectors @ centres.T
    return cosines.argmax(axis=1), cosines.max(axis=1)


def k_means(vectors: Vectors, count: int) -> Vectors:
    """Up to `count` centres that fit `vectors` best."""
    random, added = np.random.default_rng(0), vectors[:0]
    best = np.zeros(len(vectors), np.float32)
    for _ in range(count):
        room = np.maximum(1 - best.astype(np.float64), 0) ** 2
        if room.max() < 1e-4:
            break
        tried = vectors[random.choice(len(vectors), _CANDIDATES, p=room / room.sum())]
        fits = np.maximum(tried @ vectors.T, best)
        chosen = fits.sum(axis=1).argmax()
        best, added = fits[chosen], np.vstack([added, tried[chosen]])
    for _ in range(_ROUNDS):
        homes = nearest(vectors, added)[0]
        added = unit((homes == np.arange(len(added))[:, None]).astype(np.float32) @ vectors)
    return added[added.any(axis=1)]


def tight_clusters(vectors: Vectors, cosine: float) -> list[Indices]:
    """Clusters whose members are on average this alike, the largest first."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(vectors) < 2:
        return [np.arange(1)] * len(vectors)
    distances = np.maximum(1 - (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)], 0)
    homes = fcluster(linkage(distances, "average"), 1 - cosine, "distance")
    return sorted((np.flatnonzero(homes == home) for home in set(homes)), key=len, reverse=True)
