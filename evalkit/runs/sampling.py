"""`score --sample`: a seeded random sample of the input, and how large one must be."""

import heapq
from collections.abc import Iterable

from evalkit.stats.intervals import wilson
from evalkit.support.digest import digest
from evalkit.transcript import Transcript


def draw(transcripts: Iterable[Transcript], size: int, seed: int) -> tuple[list[Transcript], int]:
    """`size` of the transcripts in their order, and how many there were.

    Each has a lot that depends only on its id and the seed, and the lowest lots are drawn. So a
    larger sample holds a smaller one, and two variants of the same cases share their sample.
    """
    total = 0

    def lots() -> Iterable[tuple[str, int, Transcript]]:
        nonlocal total
        for total, transcript in enumerate(transcripts, 1):
            yield digest("sample", seed, transcript.id), total, transcript

    drawn = heapq.nsmallest(size, lots())
    return [transcript for _, _, transcript in sorted(drawn, key=lambda lot: lot[1])], total


def size_for(margin: float) -> int:
    """The smallest sample whose 95% interval is within `margin` of the pass rate, at any rate."""
    size = 1
    while wilson(0.5, size)[1] - 0.5 > margin:
        size += 1
    return size
