"""A run's record of what people did: who decided what, when, why, and on which text."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from evalkit.labels.label import Label, Origin
from evalkit.report import Overrule

Kind = Literal["label", "revision", "note", "rule", "dimension"]
"""`rule` and `dimension` are overrules. A `revision` is a second answer, given after the judge's
result was shown. It stands beside the blind label, and counts in no figure."""


class Skip(BaseModel):
    """The answer "Can't say". It takes the place of a label, and counts in no figure."""

    origin: Origin
    blind: bool = False


class Note(BaseModel):
    """What one person wrote about a whole transcript."""

    text: str


class Decision(BaseModel):
    """One entry of the record. An entry is never changed: a later one takes its place."""

    id: str
    said: str
    """The `text_digest` of the transcript that the person saw."""
    kind: Kind
    name: str = ""
    """The rule or dimension."""
    person: str
    given: Overrule | Label | Skip | Note | None
    """None where the person withdrew what they had given."""
    time: datetime | None = None
    scale: str | None = None
    """That of the dimension when the answer was given."""
    number: int = 0
    """Its place in the record."""
    stands: bool = False
    """It is no withdrawal, and its author has decided nothing else in its place since."""
    stale: bool = False
    """The run now shows another text under this id, or none, or has another scale."""

    def fits(self, scales: Mapping[str, str]) -> bool:
        """Whether its answer means the same on today's `scales`. 1 is the worst of 1-5, or yes."""
        return self.scale is None or self.scale == scales.get(self.name, self.scale)

    @property
    def place(self) -> tuple[str, str, Kind, str]:
        """What was decided on. Each person has at most one standing decision there."""
        return self.id, self.said, self.kind, self.name
