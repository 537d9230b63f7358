"""A group, and what one transcript offers to be sorted by."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalkit.grouping.clusters import Vectors, unit
from evalkit.report import Evidence

Kind = Literal["topic", "cause"]


@dataclass
class Group:
    """A topic or a cause. It outlives a scoring, so that it keeps its name as the run grows."""

    key: str
    kind: Kind
    check: str = ""
    """For a cause that was found by clustering: the dimensions among whose failures it was."""
    centre: bytes | None = None
    name: str = ""
    """Empty where the key says what it is called, or the transcript `source` was erased.

    A cluster without a reasoning has the key of a way, a tab and a quote, so that the way can be
    named in any language.
    """
    source: str | None = None
    """The transcript whose words, or the reasoning on which, the name quotes."""
    fix: str | None = None
    named_by: str | None = None
    new: bool = False


@dataclass(slots=True)
class Sign:
    """What a transcript's customer wanted, or what went wrong in it."""

    result: str
    """The key of the stored result."""
    id: str
    kind: Kind
    check: str = ""
    """The rule or dimension that is to blame, as `rule:NAME` or `dimension:NAME`."""
    way: str = ""
    """The key of the cause that it falls under if it joins no cluster."""
    sure: float = 0
    """How surely `way` is the cause. At 0, it is only a last resort."""
    vector: bytes | None = None
    turn: int | None = None
    start: int | None = None
    quote: str = ""
    reasoning: str = ""
    group_key: str | None = None
    fit: float | None = None
    """How typical it is of its group. None until it has been sorted."""

    @property
    def evidence(self) -> Evidence | None:
        if self.turn is None or self.start is None:
            return None
        end = self.start + len(self.quote)
        return Evidence(turn=self.turn, start=self.start, end=end, quote=self.quote)


def packed(vector: Vectors) -> bytes:
    """A vector's direction, in a byte a number."""
    return np.round(127 * vector / max(np.abs(vector).max(), 1e-9)).astype(np.int8).tobytes()


def unpacked(rows: list[bytes | None], width: int) -> Vectors:
    numbers = np.frombuffer(b"".join(row or bytes(width) for row in rows), np.int8)
    return unit(numbers.reshape(len(rows), width).astype(np.float32))
