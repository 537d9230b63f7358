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
    """One rater's score for one dimension of one transcript, on that dimension's scale."""

    id: str
    dimension: str
    score: float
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
    return bool(dimension and not label.stale and dimension.low <= label.score <= dimension.high)


def comparable(result: DimensionResult) -> bool:
    """Whether a label beside it says how good the judge is on a transcript that it never saw."""
    return result.raw_score is not None and not result.fallback and not result.trained_on
