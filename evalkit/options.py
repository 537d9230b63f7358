"""How to reach a model and how to judge. Each field is a keyword in Python and a flag."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeFloat, ValidationError

from evalkit.support.errors import SetupError

Language = Literal["en", "de", "zh"]
Price = tuple[NonNegativeFloat, NonNegativeFloat]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
"""No shell expands the `~` in a keyword, or in `--flag=~/file`."""


def _stand_in(value: object) -> object:
    if value not in (None, "local") and not hasattr(value, "judge"):
        raise ValueError("give local or a Judge")
    return value


def _calibration(value: object) -> object:
    if isinstance(value, str | PathLike):
        return Path(value).expanduser()
    if value is not None and getattr(value, "format", None) != "evalkit-calibration":
        raise ValueError("give a calibration file, or what evalkit.calibrate returned")
    return value


class Connection(BaseModel):
    """How models are called. None of this shapes a score."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    api_base: str | None = None
    timeout: float = Field(default=120, gt=0)
    concurrency: int = Field(default=8, ge=1)
    rpm: float | None = Field(default=None, gt=0)
    tpm: float | None = Field(default=None, gt=0)
    price: Price | None = None
    """US dollars for a million input and output tokens, in place of litellm's list."""

    @classmethod
    def of(cls, **values: Any) -> Self:
        """These options, or a `SetupError` that names the wrong one."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            if problem["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise SetupError(f"unknown option {problem['loc'][0]}; known: {known}") from None
            cause = f"{problem['msg']}, not {problem['input']!r}"
            raise SetupError(f"option {problem['loc'][0]}: {cause}") from None


class Options(Connection):
    """How transcripts are judged."""

    language: Language = "en"
    """Of the judge's reasoning and the report's words."""
    redact: bool = False
    calibration: Annotated[Any, AfterValidator(_calibration)] = None
    """The path of a calibration file, or what `calibrate` returned."""
    fallback: Annotated[Any, AfterValidator(_stand_in)] = None
    """`local`, or a `Judge`: it stands in when the budget is spent or the model is unreachable."""
    samples: int = Field(default=1, ge=1)
    escalate_to: str | None = None
    escalate_below: float | None = Field(default=None, ge=0, le=1)
    """The confidence under which a cascade escalates; by default the review threshold."""
    self_check: bool = False
    per_dimension: bool = False
    """A call for each dimension, in place of one for all."""
    order: Literal["score-first", "reasoning-first"] | None = None
    """By default the reasoning comes first; with `logprobs`, the score."""
    logprobs: bool = False
    """Take the score as the expectation over the score token's probabilities."""
    temperature: float = Field(default=0.3, ge=0, le=2)
    context_window: int | None = Field(default=None, ge=256)
    """In tokens. Without it, a transcript is split once the model refuses or cuts it."""
    prompts: UserPath | None = None
    """A folder whose files replace the built-in prompts of the same name."""
    encoder: UserPath | None = None
    """A folder that holds the local judge's model, in place of a download."""

    @property
    def score_first(self) -> bool:
        """After the reasoning, the score token's probabilities hold little doubt to average."""
        return self.logprobs if self.order is None else self.order == "score-first"
