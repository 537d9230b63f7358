"""Find the turns that bear on a question, by the words they share with it."""

import heapq
import math
from collections import Counter
from collections.abc import Collection

from evalkit.preprocess.terms import terms
from evalkit.transcript import Transcript


def retrieve(transcript: Transcript, query: str, exclude: Collection[int], limit: int) -> list[int]:
    """Up to `limit` turns outside `exclude` that share words with `query`, the best first.

    The ranking is BM25 with each term counted once a turn.
    """
    wanted, excluded = terms(query), set(exclude)
    turns = [terms(turn.text) for turn in transcript.turns]
    shared = [found & wanted for found in turns]
    frequency = Counter(term for found in shared for term in found)
    if not frequency:
        return []
    rarity = {
        term: math.log(1 + (len(turns) - count + 0.5) / (count + 0.5))
        for term, count in frequency.items()
    }
    usual_length = sum(map(len, turns)) / len(turns)

    def relevance(index: int) -> float:
        length = len(turns[index]) / usual_length
        # fsum: a set's order differs between processes, and must not change the ranking.
        return math.fsum(rarity[term] for term in shared[index]) / (1.3 + 0.9 * length)

    candidates = (index for index, found in enumerate(shared) if found and index not in excluded)
    return heapq.nlargest(limit, candidates, key=relevance)
