"""A person's score. Labels stand beside the judge's scores and never replace them."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from evalkit.report import DimensionResult
from evalkit.rubric.model import Dimension

Origin = Literal["random", "queue", "unknown"]

Answer = float | str
"""A score, or the name of a choice."""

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
    blind: bool = False
    """The review page withheld the judge's result when this was given."""
    note: str = ""
    time: datetime | None = None
    stale: bool = False
    """The transcript's text, or the dimension's scale, has changed since this was given."""

    @property
    def answer(self) -> Answer:
        """The choice, or else the score."""
        return self.choice if self.choice is not None else self.score or 0.0

    @model_validator(mode="before")
    @classmethod
    def _take_choice_from_score(cls, given: Any) -> Any:
        """As in a table, `score` may hold a choice's name."""
        if not isinstance(given, dict) or given.get("choice") is not None:
            return given
        if (score := given.get("score")) is None:
            raise ValueError("a label needs a score or a choice")
        named = isinstance(score, str) and not re.fullmatch(r"\s*[-+]?\d+(\.\d*)?\s*", score)
        return given | {"score": None, "choice": score} if named else given


def answer_fields(answer: Answer, dimension: Dimension | None) -> dict[str, Answer | None]:
    """The `score` and `choice` of a label or an overrule that gives `answer`."""
    if isinstance(answer, str):
        return {"score": dimension.kind.share(answer) if dimension else None, "choice": answer}
    return {"score": answer}


def usable(label: Label, dimensions: Mapping[str, Dimension]) -> bool:
    """Whether it was given to today's text, and lies on the scale of one of `dimensions`."""
    dimension = dimensions.get(label.dimension)
    return bool(dimension and not label.stale and dimension.takes(label.score, label.choice))


def comparable(result: DimensionResult) -> bool:
    """Whether a label beside it says how good the judge is on a transcript that it never saw."""
    judged = result.raw_score is not None or result.raw_choice is not None
    return judged and not result.fallback and not result.trained_on
