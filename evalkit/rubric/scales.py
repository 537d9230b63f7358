"""The kinds of answer that a dimension can take. What differs between them stands here."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar


@dataclass(frozen=True)
class Range:
    """A score from `low` to `high`, which may lie between the whole ones."""

    low: int
    high: int

    words: ClassVar[tuple[str, ...]] = ()
    """Where the answers have names, the key of each in `evalkit.words`, from `low` up."""
    wanted: ClassVar[str] = "one number"
    """What to write in a table of labels."""
    line: ClassVar[float] = 0.625
    """The share of the scale from which an answer passes by default: 3.5 on 1-5."""

    def at(self, position: float) -> float:
        """The score at `position`, from 0 at the bottom to 1 at the top."""
        return self.low + min(max(position, 0), 1) * (self.high - self.low)

    def answer(self, score: float, passed: bool) -> float:
        """What a judge answers whose estimate is `score`."""
        return round(score, 2)

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of a model's answer."""
        return {"type": "integer", "enum": list(range(self.low, self.high + 1))}

    def checked(self, score: float | bool) -> float:
        """A model's answer as a score. Raises `ValueError` with what it should have been."""
        if isinstance(score, bool) or not self.low <= score <= self.high:
            raise ValueError(f"a number from {self.low} to {self.high}")
        return score

    def keys(self) -> list[list[str]] | None:
        """For a form, each whole score's keys on the keyboard. None if there are too many."""
        scores = range(self.low, self.high + 1)
        if self.low >= 0 and self.high <= 10:
            return [["x" if score == 10 else str(score)] for score in scores]
        return [[str(n + 1)] for n in range(len(scores))] if len(scores) < 10 else None


class YesNo(Range):
    """No is 0, and yes is 1."""

    words = ("chart.no", "chart.yes")
    wanted = "yes or no"
    line = 0.5

    def answer(self, score: float, passed: bool) -> float:
        return float(passed)

    def checked(self, score: float | bool) -> float:
        if score not in (0, 1):
            raise ValueError("0 or 1")
        return float(score)

    def keys(self) -> list[list[str]]:
        return [["n", "0"], ["y", "1"]]


@lru_cache(maxsize=256)
def scale_of(spelled: str) -> Range:
    """The kind of answer that a dimension's `scale` names."""
    return YesNo(0, 1) if spelled == "yes-no" else Range(*map(int, spelled.rsplit("-", 1)))
