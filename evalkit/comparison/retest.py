"""Cases from a run that were answered anew: the recorded answer beside each variant's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evalkit.comparison.compared_run import ComparedRun
from evalkit.comparison.model import Retested
from evalkit.report import Report, Verdict
from evalkit.transcript import Turn

MOST_CASES = 100


@dataclass(frozen=True)
class Recorded:
    """A conversation of a scored run, parted where the variants take over."""

    before: Sequence[Turn]
    """Without system prompts, as in the variants' transcripts."""
    answer: Sequence[Turn]
    failed: bool
    cause: str | None = None


class NewAnswer(NamedTuple):
    """What a variant did in the recorded answer's place."""

    variant: str
    turns: Sequence[Turn]
    report: Report | None
    """None where its conversation could not be had."""

    @property
    def verdict(self) -> Verdict:
        return self.report.settled.verdict if self.report else "error"


class Row(NamedTuple):
    """One case on the page."""

    id: str
    recorded: Recorded
    answers: list[NewAnswer]

    @property
    def earlier(self) -> Sequence[Turn]:
        """The turns before the customer's last message."""
        before = self.recorded.before
        return before[: max((n for n, t in enumerate(before) if t.role == "customer"), default=0)]

    @property
    def asked(self) -> Sequence[Turn]:
        return self.recorded.before[len(self.earlier) :]


def tally(recorded: Mapping[str, Recorded], sides: Sequence[ComparedRun]) -> list[Retested]:
    """How each variant did on the former failures and passes. `recorded` has each trial's id."""
    found = []
    for side in sides if recorded else ():
        counts = Retested(name=side.name)
        for trial in (each for trials in side.tasks.values() for each in trials):
            if (case := recorded.get(trial.id)) and case.failed:
                counts.failures += 1
                counts.mended += trial.verdict == "pass"
                counts.still_failing += trial.verdict == "fail"
            elif case:
                counts.passes += 1
                counts.broken += trial.verdict == "fail"
        found.append(counts)
    return found


def rows(recorded: Mapping[str, Recorded], sides: Sequence[ComparedRun]) -> list[Row]:
    """The first cases: passes that broke, then failures that stayed, then the rest."""
    failing = {
        trial.id
        for side in sides[1:]
        for trials in side.tasks.values()
        for trial in trials
        if trial.verdict == "fail"
    }
    order = [(True, False), (True, True), (False, True), (False, False)]
    ids = sorted(recorded, key=lambda id: order.index((id in failing, recorded[id].failed)))

    def answer(side: ComparedRun, id: str) -> NewAnswer:
        if (record := side.run.get(id)) is None:
            return NewAnswer(side.name, [], None)
        return NewAnswer(side.name, record[0].turns[len(recorded[id].before) :], record[1])

    return [Row(id, recorded[id], [answer(side, id) for side in sides]) for id in ids[:MOST_CASES]]
