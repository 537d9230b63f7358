"""The kinds of answer that a dimension can take. What differs between them stands here."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from evalkit.text.folding import fold


@dataclass(frozen=True)
class Range:
    """A score from `low` to `high`, which may lie between the whole ones."""

    low: int
    high: int
    names: tuple[str, ...] = ()
    """The choices, where the answer is one of several."""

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

    @property
    def usual_mark(self) -> float:
        """The score that passes, unless the rubric says otherwise."""
        return self.at(self.line)

    def cap(self, mark: float) -> float:
        """The middle of the scale or, if that reaches `mark`, the best whole score under it."""
        middle = self.at(0.5)
        return middle if middle < mark else max(math.ceil(mark) - 1, self.low)

    def share(self, choice: str) -> float | None:
        """The score that `choice` gives, if it gives one."""
        return None

    def choice_at(self, score: float) -> str | None:
        """The best choice that gives at most `score`, where choices give scores."""
        return None

    def meant(self, answer: object) -> str | None:
        """The choice with this name, in any case, width and spacing; or the one with this share."""
        if not self.names or answer in self.names:
            return str(answer) if self.names else None
        text = f"{answer:g}" if isinstance(answer, float) else str(answer)
        found = [name for name in self.names if spelling(name) == spelling(text)]
        if not found and type(answer) in (int, float):
            found = [name for name in self.names if self.share(name) == answer]
        return found[0] if len(found) == 1 else None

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

    def cap(self, mark: float) -> float:
        return 0

    def checked(self, score: float | bool) -> float:
        if score not in (0, 1):
            raise ValueError("0 or 1")
        return float(score)

    def keys(self) -> list[list[str]]:
        return [["n", "0"], ["y", "1"]]


class Category(Range):
    """One of several names, of which none is better than another."""

    def checked(self, score: float | bool) -> float:
        raise ValueError(f"one of {', '.join(self.names)}")

    def keys(self) -> list[list[str]] | None:
        return [[str(n + 1)] for n in range(len(self.names))] if len(self.names) < 10 else None


@dataclass(frozen=True)
class Choice(Category):
    """One of several names, each with its share of the points. That share is the score."""

    shares: tuple[float, ...] = ()

    @property
    def usual_mark(self) -> float:
        return min(self.line, max(self.shares))  # the best choice always passes

    def cap(self, mark: float) -> float:
        failing = [share for share in self.shares if share <= 0.5 and share < mark]
        return max(failing, default=min(self.shares))

    def share(self, choice: str) -> float:
        return self.shares[self.names.index(choice)]

    def choice_at(self, score: float) -> str:
        reached = [share for share in self.shares if share <= score]
        return self.names[self.shares.index(max(reached, default=min(self.shares)))]


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """What two ways of typing the same choice have in common."""
    return " ".join(fold(name.replace("_", " ")).text.split())


@lru_cache(maxsize=256)
def scale_of(spelled: str) -> Range:
    """The range, or yes-no, that a dimension's `scale` names."""
    if spelled == "yes-no":
        return YesNo(0, 1)
    low, high = spelled.rsplit("-", 1)
    return Range(int(low), int(high))
