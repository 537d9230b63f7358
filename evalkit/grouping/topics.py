"""Sort transcripts into topics. Earlier topics stay where they are, and new ones join them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from evalkit.grouping.clusters import Vectors, k_means, nearest, some, tight_clusters, unit
from evalkit.grouping.model import Group, Sign, packed, unpacked
from evalkit.judges.encoder import SIZE
from evalkit.support.digest import digest
from evalkit.text.languages import language_of
from evalkit.text.plain import shortened
from evalkit.words import Language

_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 30)
_MOST = 40  # The room above the last count is for matters that come up later.
_SAMPLE = 6000
_BELONGS = 0.35  # a cosine to the centre, as are the next three
_NOVEL = 0.55
_COVERED = 0.75
_SAME = 0.92
_PARTICULAR = re.compile(r"\d|@|://|\[|[a-z] [A-Z][a-z]+ [A-Z][a-z]")


def sort_topics(groups: Sequence[Group], signs: Sequence[Sign], language: Language) -> list[Group]:
    """The topics of `signs`, each of which gets its group and its fit."""
    for sign in signs:
        sign.fit = 0 if sign.vector is None else sign.fit
    signs = [sign for sign in signs if sign.vector]
    if not signs:
        return []
    vectors = unpacked([sign.vector for sign in signs], SIZE)
    fresh = np.array([sign.fit is None for sign in signs], bool)
    kept = _still_met(groups, signs, vectors)
    centres = unpacked([group.centre for group in kept], SIZE)
    if fresh.any() or not kept:
        # The run gets as many topics as it would if it were new, so the same input adds none.
        anew = _with(centres[:0], _centres(vectors[some(len(vectors), _SAMPLE)]))
        near = nearest(anew, centres)[1]
        farthest = np.argsort(near, kind="stable")[: max(len(anew) - len(centres), 0)]
        centres = np.vstack([centres, anew[farthest[near[farthest] < _COVERED]]])
        centres = _with(centres, _novel(vectors[fresh], centres))[:_MOST]
    homes, fits = nearest(vectors, centres)
    sizes = np.bincount(homes[fits >= _BELONGS], minlength=len(centres))
    new = [centres[at] for at in range(len(kept), len(centres)) if sizes[at] >= min(2, len(signs))]
    found = [*kept, *map(_topic, new)]
    homes, fits = nearest(vectors, unpacked([group.centre for group in found], SIZE))
    for sign, home, fit in zip(signs, homes.tolist(), fits.tolist(), strict=True):
        sign.group_key, sign.fit = found[home].key if fit >= _BELONGS else None, round(fit, 2)
    for group in (group for group in found if not group.name):
        if members := [sign for sign in signs if sign.group_key == group.key]:
            taken = {each.name for each in found}
            best = max(members, key=lambda s: (_name(s) not in taken, _aptness(s, language)))
            group.name, group.source = _name(best), best.id
    return found


def _still_met(groups: Sequence[Group], signs: Sequence[Sign], vectors: Vectors) -> list[Group]:
    """Those that have a member, or that would get some. The others were of an earlier input."""
    homes, fits = nearest(vectors, unpacked([group.centre for group in groups], SIZE))
    near, members = Counter(homes[fits >= _NOVEL].tolist()), {sign.group_key for sign in signs}
    return [g for index, g in enumerate(groups) if g.key in members or near[index] >= 2]


def _centres(vectors: Vectors) -> Vectors:
    """As many centres as the run's size allows, unless fewer set it apart much better."""
    distinct = len(np.unique(vectors, axis=0))
    most = max(distinct // 8, min(distinct // 3, 10), 1)
    tried = [k_means(vectors, count) for count in _COUNTS if count <= most]
    scores = [_silhouette(vectors, each) for each in tried]
    good = [each for each, score in zip(tried, scores, strict=True) if score >= max(scores) - 0.08]
    return good[-1]


def _silhouette(vectors: Vectors, centres: Vectors) -> float:
    """How much nearer the vectors are to their own centre than to the next, from 0 to 1."""
    if len(centres) < 2:
        return 0
    second, first = (1 - np.sort(vectors @ centres.T, axis=1)[:, -2:]).T
    return float(np.mean(1 - np.maximum(first, 0) / np.maximum(second, 1e-3)))


def _novel(fresh: Vectors, centres: Vectors) -> Vectors:
    """The centres of matters that several new transcripts share and no topic covers."""
    strays = fresh[nearest(fresh, centres)[1] < _NOVEL]
    strays = strays[some(len(strays), 2000)]
    least = max(4, min(len(fresh), 2000) // 100)
    clusters = [each for each in tight_clusters(strays, _NOVEL) if len(each) >= least]
    return unit(np.array([strays[each].sum(axis=0) for each in clusters]).reshape(-1, SIZE))


def _with(centres: Vectors, others: Vectors) -> Vectors:
    for centre in others:
        if nearest(centre[None], centres)[1][0] < _SAME:
            centres = np.vstack([centres, centre])
    return centres


def _topic(centre: Vectors) -> Group:
    stored = packed(centre)
    return Group(f"topic:{digest(stored.hex())[:8]}", "topic", centre=stored)


def _name(sign: Sign) -> str:
    return shortened(" ".join(sign.quote.split()), 80)


def _aptness(sign: Sign, language: Language) -> float:
    """How well it would name the topic: typical, short, general, in the run's language."""
    length = len(sign.quote.encode(errors="replace"))
    faults = 0.15 * bool(_PARTICULAR.search(sign.quote)) + max(length - 45, 18 - length, 0) / 400
    typical = (sign.fit or 0) - faults
    return typical + 0.15 * (typical > 0.4 and language_of(sign.quote) == language)
