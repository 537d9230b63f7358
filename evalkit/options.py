"""How to reach a model, how to judge and how to run a batch.

An option is declared here and nowhere else. Its field is a keyword in Python, and its `Flag`
makes it a flag of the commands and puts it into the fingerprints that it belongs in.
"""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    TypeAdapter,
    ValidationError,
)

from evalkit.support.errors import SetupError
from evalkit.words import Language

Shapes = Literal["model", "scores", "report"]
"""What an option changes: an LLM's raw scores, any judge's, or only the report made of them."""


@dataclass(frozen=True)
class Flag:
    """How an option is shown on the command line, and what it changes."""

    metavar: str | None
    help: str
    shapes: Shapes | None = None
    name: str | None = None
    """Where the flag is not named after the field."""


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


def _price(value: object) -> object:
    if isinstance(value, str) and len(value := value.split(",")) != 2:
        raise ValueError("give US dollars for a million input and output tokens, as in 0.15,0.6")
    return value


def _budget(value: object) -> object:
    """US dollars, or an `Allowance` that several runs draw on."""
    if value is None or hasattr(value, "reserve"):
        return value
    return TypeAdapter(Annotated[NonNegativeFloat, Field(allow_inf_nan=False)]).validate_python(
        value
    )


# No shell expands the `~` in a keyword, or in `--flag=~/file`.
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Price = Annotated[tuple[NonNegativeFloat, NonNegativeFloat], BeforeValidator(_price)]
LANGUAGE = Flag("en|de|zh", "Of the report's words and the judge's reasoning.", "model")
PROMPTS = Flag("DIR", "Files that replace the built-in prompts.")
ENCODER = Flag("DIR", "The local judge's model, in place of a download.")


class Declared(BaseModel):
    """A set of options."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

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

    @classmethod
    def within(cls, others: "Declared") -> Self:
        """The part of a larger set of options that belongs to this one."""
        return cls(**{name: getattr(others, name) for name in cls.model_fields})

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        fields = cls.model_fields.items()
        return {name: f for name, field in fields for f in field.metadata if isinstance(f, Flag)}

    def shaping(self, *kinds: Shapes) -> dict[str, Any]:
        """The options of these kinds that are not at their default: a new one changes no hash."""
        names = {name for name, flag in self.flags().items() if flag.shapes in kinds}
        return self.model_dump(include=names, exclude_defaults=True)


class Connection(Declared):
    """How models are called."""

    api_base: Annotated[
        str | None, Flag("URL", "The model's server, such as http://localhost:8000/v1.")
    ] = None
    timeout: Annotated[float, Field(gt=0), Flag("SECONDS", "For one call.")] = 120
    concurrency: Annotated[int, Field(ge=1), Flag("N", "Calls at once.")] = 8
    rpm: Annotated[float | None, Field(gt=0), Flag("N", "The most requests a minute.")] = None
    tpm: Annotated[float | None, Field(gt=0), Flag("N", "The most tokens a minute.")] = None
    price: Annotated[
        Price | None, Flag("IN,OUT", "US dollars for a million input and output tokens: 0.15,0.6.")
    ] = None
    reasoning: Annotated[
        Literal["none", "minimal", "low", "medium", "high", "xhigh", "max", "default"] | None,
        Flag(
            "EFFORT",
            "How hard a reasoning model thinks: none, minimal, low (unless given), medium, high, "
            "xhigh, max, or the provider's default.",
            "model",
        ),
    ] = None


class Asking(Connection):
    """How a language model is asked to judge."""

    language: Annotated[Language, LANGUAGE] = "en"
    self_check: Annotated[
        bool, Flag(None, "Ask in a second call whether the quotes support the score.", "scores")
    ] = False
    per_dimension: Annotated[
        bool, Flag(None, "A call for each dimension, not one for all.", "scores")
    ] = False
    order: Annotated[
        Literal["score-first", "reasoning-first"] | None,
        Flag(
            "score-first|reasoning-first",
            "What the judge writes first (default: reasoning; with --logprobs, the score).",
        ),
    ] = None
    logprobs: Annotated[
        bool, Flag(None, "Take the expectation over the score token's probabilities.", "model")
    ] = False
    temperature: Annotated[float, Field(ge=0, le=2), Flag("T", "The judge's.", "model")] = 0.3
    context_window: Annotated[
        int | None, Field(ge=256), Flag("TOKENS", "Judge longer transcripts in parts.", "model")
    ] = None
    prompts: Annotated[UserPath | None, PROMPTS] = None


class Options(Asking):
    """How transcripts are judged. Of a file or a judge, its content goes into the fingerprints."""

    redact: Annotated[
        bool, Flag(None, "Mask personal data before it reaches a judge or the folder.", "report")
    ] = False
    calibration: Annotated[
        Any, AfterValidator(_calibration), Flag("FILE", "Apply a file from `evalkit calibrate`.")
    ] = None
    fallback: Annotated[
        Any,
        AfterValidator(_stand_in),
        Flag("local", "The stand-in for when the budget is spent or the model is unreachable."),
    ] = None
    samples: Annotated[
        int, Field(ge=1), Flag("N", "Ask each judge N times, and merge.", "scores")
    ] = 1
    escalate_to: Annotated[
        str | None, Flag("MODEL", "Ask this judge where the first is not sure.", "report")
    ] = None
    escalate_below: Annotated[
        float | None,
        Field(ge=0, le=1),
        Flag("CONFIDENCE", "Escalate under this (default: the review threshold).", "report"),
    ] = None
    encoder: Annotated[UserPath | None, ENCODER] = None

    @property
    def score_first(self) -> bool:
        """Whether the score precedes the reasoning, after which its token would hold no doubt."""
        return self.logprobs if self.order is None else self.order == "score-first"


class Spending(Connection):
    """What model calls may cost, and where their replies are shared."""

    cache: Annotated[UserPath | None, Flag("FILE", "A file of model replies that runs share.")] = (
        None
    )
    budget: Annotated[
        Any, AfterValidator(_budget), Flag("USD", "The most that this command spends.")
    ] = None
    daily_budget: Annotated[
        NonNegativeFloat | None,
        Flag("USD", "The most that all commands with this flag spend in a day (UTC)."),
    ] = None


class InspectorOptions(Spending, Options):
    """All options of `QualityInspector`."""

    deadline: Annotated[float | None, Field(gt=0)] = None
    """The seconds within which `inspect` returns."""


class ImproveOptions(Spending, Asking):
    """All options of `improve`."""


class ExplainOptions(Spending):
    """All options of `explain`."""

    encoder: Annotated[UserPath | None, ENCODER] = None


class Gates(Declared):
    """The conditions that a run must meet."""

    fail_under: Annotated[
        float | None,
        Field(ge=0, le=1),
        Flag("RATE", "Exit 1 if the pass rate is under this (0 to 1)."),
    ] = None
    fail_on: Annotated[
        Literal["critical"] | None,
        Flag("critical", "Exit 1 if a critical rule or dimension failed."),
    ] = None
    max_errors: Annotated[
        int | None, Field(ge=0), Flag("N", "Exit 1 if more records were not read or not judged.")
    ] = None


class Exports(Declared):
    """Further files to write."""

    junit: Annotated[UserPath | None, Flag("FILE", "Also write JUnit XML.")] = None
    markdown: Annotated[
        UserPath | None, Flag("FILE", "Also write a summary for a pull request.")
    ] = None


class RunOptions(Exports, Gates, Spending, Options):
    """All options of `score`."""

    append: Annotated[
        bool, Flag(None, "Add the input to the run. A ticket that comes again is updated.")
    ] = False
    sample: Annotated[
        int | None, Field(ge=1), Flag("N", "Score a random N of the input. A larger N extends it.")
    ] = None
    seed: Annotated[int, Flag("N", "Another number draws another --sample.")] = 0
    batch: Annotated[
        bool, Flag(None, "Use the provider's batch API: half the price, within a day.")
    ] = False
    plugins: Annotated[
        tuple[UserPath, ...],
        Flag("FILE", "A Python file of rules, which is run. Repeatable.", name="plugin"),
    ] = ()
    workers: Annotated[
        int | None, Field(ge=1), Flag("N", "Start N Dask workers on this machine.")
    ] = None
    scheduler: Annotated[str | None, Flag("ADDRESS", "Join a Dask cluster.")] = None


class Outputs(Exports, Spending):
    """What `compare` and `experiment` share."""

    language: Annotated[Language | None, LANGUAGE] = None
    fail_on_regression: Annotated[
        bool, Flag(None, "Exit 1 if any measure is significantly worse.")
    ] = False


PairBy = Literal["task", "question"]


class CompareOptions(Outputs):
    """All options of `compare`."""

    pair_by: Annotated[
        PairBy, Flag("task|question", "What makes a pair: the task, or the customer's first words.")
    ] = "task"
    unpaired: Annotated[
        bool, Flag(None, "Compare different conversations, such as two months.")
    ] = False
    pairwise: Annotated[bool, Flag(None, "Also let a judge pick the better of each pair.")] = False
    judge: str | None = None
    prompts: Annotated[UserPath | None, PROMPTS] = None


class ExperimentOptions(Outputs):
    """The flags of `evalkit experiment`. They outrank the file."""

    model: Annotated[str | None, Flag("MODEL", "In place of the file's `model`.")] = None
    judge: Annotated[tuple[str, ...], Flag("JUDGE", "In place of the file's `judge`.")] = ()
