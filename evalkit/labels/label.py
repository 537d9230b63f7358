"""A person's score. Labels stand beside the judge's scores and never replace them."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from evalkit.report import DimensionResult
from evalkit.rubric.model import Dimension

Origin = Literal["random", "queue", "unknown"]

FEWEST = 10
"""Nothing is fitted or estimated from fewer labelled transcripts."""


class Label(BaseModel):
    """One rater's score or choice for one dimension of one transcript."""

    id: str
    dimension: str
    score: float | None = None
    """A category has none. Of a scored choice, it is that choice's share of the points."""
    choice: str | None = None
    rater: str = ""
    origin: Origin = "unknown"
    """Only labels from a random sample support guarantees and corrected rates."""
    note: str = ""
    time: datetime | None = None
    stale: bool = False
    """The transcript's text has changed since this was given."""


def usable(label: Label, dimensions: Mapping[str, Dimension]) -> bool:
    """Whether it was given to today's text, and lies on the scale of one of `dimensions`."""
    dimension = dimensions.get(label.dimension)
    return bool(dimension and not label.stale and dimension.takes(label.score, label.choice))


def comparable(result: DimensionResult) -> bool:
    """Whether a label beside it says how good the judge is on a transcript that it never saw."""
    judged = result.raw_score is not None or result.raw_choice is not None
    return judged and not result.fallback and not result.trained_on
