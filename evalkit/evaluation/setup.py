"""What a transcript was scored under. A run stores this, and its reports name it."""

from pathlib import Path

from pydantic import BaseModel, Field

from evalkit.judges.base import JudgeInfo
from evalkit.llm.address import Address
from evalkit.rubric.model import Rubric
from evalkit.support.errors import SetupError
from evalkit.words import Language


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
    """For each dimension, a hash of all that shaped its raw scores under this rubric."""
    own_fingerprints: dict[str, str] = Field(default_factory=dict)
    """The same, whatever other dimensions the rubric has. A calibration must match one."""
    fingerprint: str | None = None
    """A hash of all that shapes a report. None where Python code has a say, which may change."""

    @property
    def judge(self) -> str:
        """The judges in a few words, such as `local → MODEL`."""
        first = " + ".join(info.name for info in self.judges if info.part == "judge")
        second = [info.name for info in self.judges if info.part in ("escalation", "base")]
        return " → ".join([first or "none", *second])

    def check_server(self, api_base: str | None, run: Path) -> None:
        """Refuse to take over a model of the user's own server under its provider's address."""
        for info in self.judges:
            if info.own_server and not Address(info.name, api_base).custom:
                raise SetupError(
                    f"{run} was judged by {info.name} at a server of your own. Give its "
                    "--api-base again, or name a judge with --judge"
                )

    @property
    def calls_model(self) -> bool:
        return any(judge.kind == "llm" for judge in self.judges)
