"""What a transcript was scored under. A run stores this, and its reports name it."""

from typing import Literal

from pydantic import BaseModel, Field

from evalkit.options import Language
from evalkit.rubric.model import Rubric


class JudgeInfo(BaseModel):
    """What reports say about a judge."""

    name: str
    kind: Literal["llm", "screening", "trained", "custom"] = "custom"
    part: Literal["judge", "escalation", "fallback"] = "judge"
    fingerprint: str | None = None
    """A hash of all that shapes its scores beyond the rubric: model, prompt, weights.
    Without one, a rerun asks the judge again."""
    unchecked: list[str] = Field(default_factory=list)
    """The dimensions on which a screening judge was never checked against people."""


class Setup(BaseModel):
    """The rubric and the judges."""

    rubric: Rubric
    judges: list[JudgeInfo] = Field(default_factory=list)
    samples: int = 1
    language: Language = "en"
    redacted: bool = False
    calibration: str | None = None
    """The name of the calibration file that was applied."""
    fingerprints: dict[str, str] = Field(default_factory=dict)
    """For each dimension, a hash of all that shaped its raw scores. A calibration must match."""
    fingerprint: str | None = None
    """A hash of all that shapes a report. None where Python code has a say, which may change."""

    @property
    def judge(self) -> str:
        """The judges in a few words, such as `local → openai/gpt-4o`."""
        first = " + ".join(info.name for info in self.judges if info.part == "judge")
        second = [info.name for info in self.judges if info.part == "escalation"]
        return " → ".join([first or "none", *second])
