"""Sort failures into causes.

A failure that a rule, a clause or a telling act of the agent's explains falls under that. The rest
are clustered by the judge's reasoning and the quote, and what joins no cluster keeps its last
resort.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from evalkit.grouping.blame import Blamer
from evalkit.grouping.clusters import Indices, Vectors, nearest, some, tight_clusters, unit
from evalkit.grouping.model import Group, Sign, packed, unpacked
from evalkit.judges.encoder import SIZE
from evalkit.support.digest import digest
from evalkit.text.plain import shortened
from evalkit.text.sentences import sentences

K = TypeVar("K")

_WIDTH = 2 * SIZE
_ALIKE = {True: 0.3, False: 0.6}
"""The mean cosine within a cluster, with a written reasoning and with only a quote to go by."""
_TIGHT = 0.62
_SPREAD = 0.2  # of the cosines to a centre, from its closest members to its last
_EASE = 0.8  # To join a cluster takes less than to be kept from founding another.
_SAY_ENOUGH = ("way:apologises", "way:transfers")  # A quote would add nothing to their names.
_MOST_CLUSTERS = 12
_SAMPLE = 2000


def sort_causes(groups: Sequence[Group], signs: Sequence[Sign], blamer: Blamer) -> list[Group]:
    """The causes of `signs`, each of which gets its group and its fit."""
    found = {group.key: group for group in groups}
    for sign in signs:
        sign.group_key = sign.way
    for (scope, written), family in _split(signs, lambda sign: _family(sign, blamer)).items():
        _cluster(found, family, scope, written)
    members = _split(signs, lambda sign: sign.group_key or "")
    for key, own in members.items():
        vectors = unpacked([sign.vector for sign in own], _WIDTH)
        for sign, fit in zip(own, vectors @ unit(vectors.sum(axis=0)), strict=True):
            sign.fit = round(float(fit) + sign.sure, 2)
        found.setdefault(key, Group(key, "cause"))
    used = [found[key] for key in members]
    taken = {group.name for group in used}
    for group in filter(_unnamed, used):
        best = max(members[group.key], key=lambda sign: (sign.fit or 0) - len(sign.reasoning) / 800)
        group.name, group.source = _name(best, taken), best.id
        taken.add(group.name)
    return used


def _family(sign: Sign, blamer: Blamer) -> tuple[str, bool]:
    """Failures are only compared with their like. The built-in dimensions share their faults."""
    dimension = blamer.dimensions.get(sign.check.removeprefix("dimension:"))
    return "builtin" if dimension and dimension.builtin else sign.check, bool(sign.reasoning)


def _cluster(found: dict[str, Group], signs: Sequence[Sign], scope: str, written: bool) -> None:
    vague = [sign for sign in signs if sign.vector and not sign.sure]
    vague = [sign for sign in vague if written or sign.way not in _SAY_ENOUGH]
    if not vague:
        return
    vectors, alike = unpacked([sign.vector for sign in vague], _WIDTH), _ALIKE[written]
    known = {g.key: unpacked([g.centre], _WIDTH)[0] for g in found.values() if g.check == scope}
    room = _MOST_CLUSTERS - len(known)
    if written:
        known |= _recognised(vectors, signs, alike)
    strays = vectors[_homes(vectors, signs, known, alike) < 0]
    strays = strays[some(len(strays), _SAMPLE)]
    least = max(3, min(len(vague), _SAMPLE) // 50)
    clusters = _clusters(strays, alike, least)
    # One cluster of nearly all of a question's failures says no more than the question.
    if scope != "builtin" and not known and clusters and len(clusters[0]) > 0.85 * len(strays):
        return
    for cluster in clusters[:room]:
        centre = packed(_centre(strays[cluster]))
        key = f"cluster:{digest(scope, centre.hex())[:8]}"
        found[key], known[key] = Group(key, "cause", scope, centre), unpacked([centre], _WIDTH)[0]
    keys = list(known)
    for sign, home in zip(vague, _homes(vectors, signs, known, alike, _EASE), strict=True):
        sign.group_key = keys[home] if home >= 0 else sign.way


def _recognised(vague: Vectors, family: Sequence[Sign], alike: float) -> dict[str, Vectors]:
    """The centres of the ways that were recognised, for failures with a like reasoning to join.

    A way that was seen in only a few of those that would join it was probably seen wrongly.
    """
    ways = _split([sign for sign in family if sign.vector and sign.sure], lambda sign: sign.way)
    centres = {
        key: _centre(unpacked([sign.vector for sign in own], _WIDTH)) for key, own in ways.items()
    }
    joining = Counter(_homes(vague, family, centres, alike, _EASE).tolist())
    return {key: centres[key] for n, key in enumerate(ways) if 3 * len(ways[key]) >= joining[n]}


def _homes(
    vectors: Vectors,
    family: Sequence[Sign],
    known: dict[str, Vectors],
    alike: float,
    ease: float = 1,
) -> Indices:
    """For each vector, the centre that it belongs to, or -1. A tight cluster asks for more."""
    centres = np.array([*known.values()])
    sample = unpacked([family[at].vector for at in some(len(family), _SAMPLE)], _WIDTH)
    homes, fits = nearest(sample, centres)
    closest = [
        np.quantile(own, 0.9) if len(own := fits[homes == n]) else 0 for n in range(len(known))
    ]
    # A member lies nearer to its cluster's centre than to the other members.
    bars = np.maximum(np.array([*closest, 0]) - _SPREAD, alike**0.5)
    homes, fits = nearest(vectors, centres)
    return np.where(fits >= ease * bars[homes], homes, -1)


def _clusters(vectors: Vectors, alike: float, least: int) -> list[Indices]:
    """The largest first. One that is made of several much tighter ones gives way to those."""
    found = []
    for whole in (each for each in tight_clusters(vectors, alike) if len(each) >= least):
        parts = [
            whole[each] for each in tight_clusters(vectors[whole], _TIGHT) if len(each) >= least
        ]
        found += parts if len(parts) > 1 and sum(map(len, parts)) >= 0.8 * len(whole) else [whole]
    return sorted(found, key=len, reverse=True)


def _centre(vectors: Vectors) -> Vectors:
    return unit(vectors.sum(axis=0))


def _unnamed(group: Group) -> bool:
    return bool(group.centre) and not group.name


def _name(typical: Sign, taken: set[str]) -> str:
    """The judge's reason for a typical failure, or else what was said in it."""
    reason = next((typical.reasoning[a:b] for a, b in sentences(typical.reasoning)), "")
    name = shortened(" ".join(reason.split()).rstrip(".。"), 130)
    if len(name.encode(errors="replace")) >= 20 and name not in taken:
        return name
    quote = shortened(" ".join(typical.quote.split()), 70)
    return f"{typical.way}\t{quote}"


def _split(signs: Sequence[Sign], by: Callable[[Sign], K]) -> dict[K, list[Sign]]:
    parts = defaultdict(list)
    for sign in signs:
        parts[by(sign)].append(sign)
    return parts
