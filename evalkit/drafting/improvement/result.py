"""What `improve` found, and its text."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.calibration.gain import Gain
from evalkit.drafting.improvement.trial import Trial
from evalkit.llm.usage import Usage
from evalkit.rubric.model import Dimension, Rubric
from evalkit.words import counted


@dataclass
class Change:
    """What was drafted for one dimension, and how it did."""

    before: Dimension
    after: Dimension
    trial: Trial | None = None
    untried: str = ""
    """Why there is no trial."""
    withheld: int = 0
    """Drafted texts that were dropped, since they repeat a transcript."""

    @property
    def kept(self) -> bool:
        return bool(self.trial and self.trial.passed)

    @property
    def gain(self) -> Gain | None:
        return self.trial.gain if self.trial else None

    def lines(self) -> Iterator[str]:
        yield from textwrap.wrap(f"{self.before.name}: {self._outcome()}", 96)
        old, new = _texts(self.before), _texts(self.after)
        for sign, own, others in (("-", old, new), ("+", new, old)):
            for text in (text for text in own if text not in others):
                yield textwrap.fill(
                    text, 96, initial_indent=f"  {sign} ", subsequent_indent=" " * 4
                )
        if self.withheld:
            yield f"  Drafted texts that were dropped, for repeating a transcript: {self.withheld}."
        if self.trial:
            yield "\n" + self.trial.gain.text()
            if missing := self.trial.unanswered:
                yield f"  Left unanswered after, and so agreeing with nobody: {missing:,}."

    def _outcome(self) -> str:
        if self.trial is None:
            return f"unchanged: {self.untried}"
        if self.kept:
            return "changed"
        if self.trial.gain.shown:
            return "unchanged: the draft only gives the reviewers' usual answer more often"
        return "unchanged: the draft's gain is not shown"


@dataclass(repr=False)
class Improvement:
    """A rubric with the changes that raised agreement. Where none did, it is the run's own."""

    rubric: Rubric
    judge: str
    changes: dict[str, Change]
    drafted_from: int
    held_out: int
    usage: Usage = field(default_factory=Usage)
    incomplete: int = 0
    """Labels that could not be read, and calls that gave no valid reply."""
    path: Path | None = None
    """The file that holds `rubric`."""
    earlier: Path | None = None
    """Where the rubric that was in that file is now."""

    @property
    def improved(self) -> bool:
        return any(change.kept for change in self.changes.values())

    def __repr__(self) -> str:
        parts = (
            f"{counted(self.drafted_from, 'transcript')} to draft from, {self.held_out:,} held out"
        )
        blocks = ["\n".join(change.lines()) for change in self.changes.values()]
        return "\n\n".join([f"{self.judge} against the reviewers: {parts}", *blocks])


def _texts(dimension: Dimension) -> list[str]:
    names: dict[int | str, str] = {0: "no", 1: "yes"} if dimension.yes_no else {}
    levels = [f"{names.get(key, key)}: {text}" for key, text in dimension.levels.items()]
    return [*levels, *(f"guidance: {piece}" for piece in dimension.guidance)]
