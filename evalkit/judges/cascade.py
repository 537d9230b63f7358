"""Which transcripts a trained judge sends on to its model."""

from pydantic import BaseModel, Field

from evalkit.stats.intervals import Rate

SPOT_CHECKS = 0.02
"""The share of the confident transcripts that is sent all the same, to show drift."""


class CascadePlan(BaseModel):
    """The threshold that training chose, and what it led one to expect."""

    below: float
    """A transcript is sent if the confidence on any learnt dimension is under this."""
    unsure: Rate = Field(default_factory=Rate)
    """The transcripts of which that was true."""
    confirmed: dict[str, Rate] = Field(default_factory=dict)
    """For each dimension, the other transcripts on which asking the model changed no verdict."""


def is_spot_check(mark: str) -> bool:
    """By a hash of the text, so that a transcript is treated alike in every run."""
    return int(mark, 16) < SPOT_CHECKS * (1 << 4 * len(mark))
