"""Which transcripts a reviewer is given: a random audit sample, and the doubtful cases."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

from evalkit.report import Report
from evalkit.support.digest import digest


@dataclass(frozen=True)
class Draw:
    """Two lists of ids, each in the order in which it is served."""

    audit: list[str]
    queue: list[str]


def draw(reports: Iterable[Report], reviewer: str, audit: int | None = None) -> Draw:
    """A sample of `audit` transcripts (by default a fifth, from 10 to 200), and the queue.

    The sample follows a hash of the id and the reviewer, which knows nothing of any result. So it
    is uniform over all transcripts, as is each beginning of it, and the same after a restart.
    A doubtful case that it hits leaves the queue, where its score would be seen.
    """
    ids, doubtful = [], []
    for report in reports:
        ids.append(report.id)
        if report.settled.needs_review:
            doubtful.append((_confidence(report), report.id))
    size = min(200, max(10, len(ids) // 5)) if audit is None else audit
    sample = heapq.nsmallest(size, ids, key=lambda id: digest("audit", reviewer, id))
    drawn = set(sample)
    doubtful.sort(key=lambda each: each[0])
    return Draw(sample, [id for _, id in doubtful if id not in drawn])


def _confidence(report: Report) -> float:
    doubted = [result.confidence or 0 for result in report.dimensions if result.doubts]
    return min(doubted, default=0)
