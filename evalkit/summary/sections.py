"""A section's subtotals over a run."""

from pydantic import BaseModel

from evalkit.report import SectionResult


class SectionTotals(BaseModel):
    """One section, over the transcripts in which it has a score."""

    name: str
    scored: int = 0
    mean: float | None = None
    """Of its scores, from 0 to 100."""
    points: float = 0
    possible: float = 0
    """With `points`, the sum over those transcripts."""

    def add(self, result: SectionResult) -> None:
        if result.score is not None:
            self.scored += 1
            mean = self.mean or 0.0
            self.mean = mean + (result.score - mean) / self.scored
            self.points = round(self.points + result.points, 4)
            self.possible = round(self.possible + result.possible, 4)
