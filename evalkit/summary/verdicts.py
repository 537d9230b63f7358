"""Counting verdicts in little memory."""

from array import array
from collections import Counter
from itertools import groupby
from typing import get_args

from evalkit.report import Verdict

_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Verdicts:
    """Verdicts by task, in eight bytes a transcript: the task's hash, and two bits of verdict."""

    def __init__(self) -> None:
        self.counts = dict.fromkeys(_VERDICTS, 0)
        self._codes = array("q")

    def add(self, task: str, verdict: Verdict) -> None:
        self.counts[verdict] += 1
        self._codes.append(hash(task) & ~3 | _VERDICTS.index(verdict))

    def update(self, other: "Verdicts") -> None:
        for verdict, count in other.counts.items():
            self.counts[verdict] += count
        self._codes.extend(other._codes)

    def clusters(self, errors: Verdict = "error") -> Counter[tuple[int, int]]:
        """How many tasks had each (passes, trials), with errors counted as `errors`."""
        meaning = [errors if verdict == "error" else verdict for verdict in _VERDICTS]
        clusters: Counter[tuple[int, int]] = Counter()
        for _, codes in groupby(sorted(self._codes), key=lambda code: code >> 2):
            verdicts = [meaning[code & 3] for code in codes]
            passes = verdicts.count("pass")
            clusters[passes, passes + verdicts.count("fail")] += 1
        return clusters
