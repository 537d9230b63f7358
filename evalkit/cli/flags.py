"""The flags that commands share, so that each means the same everywhere.

A flag that is not given is None, and `given` leaves it out: the defaults live in `Options`.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
Rubric = Annotated[
    str,
    Option(metavar="NAME|FILE", help="support, rag, tau-airline, helpdesk, or a rubric file."),
]
Judges = Annotated[
    list[str] | None,
    Option(
        "--judge",
        metavar="JUDGE",
        help="local (the default), none, a trained judge's file, or a litellm model such as "
        "openai/gpt-4o-mini. Repeat it for a panel.",
    ),
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file of rules, which is run. Repeatable."),
]
Language = Annotated[
    Literal["en", "de", "zh"] | None,
    Option(help="Of the report's words and the judge's reasoning."),
]
Encoder = Annotated[
    Path | None, Option(metavar="DIR", help="The local judge's model, in place of a download.")
]
JUnit = Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")]
Markdown = Annotated[
    Path | None, Option(metavar="FILE", help="Also write a summary for a pull request.")
]

# How models are called
ApiBase = Annotated[
    str | None, Option(metavar="URL", help="The model's server, such as http://localhost:8000/v1.")
]
Concurrency = Annotated[int | None, Option(metavar="N", help="Calls at once (default 8).")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="For one call (default 120).")]
Rpm = Annotated[float | None, Option(metavar="N", help="The most requests a minute.")]
Tpm = Annotated[float | None, Option(metavar="N", help="The most tokens a minute.")]
Price = Annotated[
    str | None,
    Option(metavar="IN,OUT", help="US dollars for a million input and output tokens: 0.15,0.6."),
]
Budget = Annotated[float | None, Option(metavar="USD", help="The most that this command spends.")]
DailyBudget = Annotated[
    float | None,
    Option(metavar="USD", help="The most that all commands with this flag spend in a day (UTC)."),
]
Cache = Annotated[
    Path | None, Option(metavar="FILE", help="A file of model replies that runs share.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Estimate calls, tokens and cost. Send and write nothing.")
]

# How transcripts are judged
Redact = Annotated[
    bool | None,
    Option("--redact", help="Mask personal data before it reaches a judge or the folder."),
]
Calibration = Annotated[
    Path | None, Option(metavar="FILE", help="Apply a file from `evalkit calibrate`.")
]
Fallback = Annotated[
    Literal["local"] | None,
    Option(help="The stand-in for when the budget is spent or the model is unreachable."),
]
Samples = Annotated[int | None, Option(metavar="N", help="Ask each judge N times, and merge.")]
EscalateTo = Annotated[
    str | None, Option(metavar="MODEL", help="Ask this judge where the first is not sure.")
]
EscalateBelow = Annotated[
    float | None,
    Option(metavar="CONFIDENCE", help="Escalate under this (default: the review threshold)."),
]
SelfCheck = Annotated[
    bool | None,
    Option("--self-check", help="Ask in a second call whether the quotes support the score."),
]
PerDimension = Annotated[
    bool | None, Option("--per-dimension", help="A call for each dimension, not one for all.")
]
Order = Annotated[
    Literal["score-first", "reasoning-first"] | None,
    Option(help="What the judge writes first (default: reasoning; with --logprobs, the score)."),
]
Logprobs = Annotated[
    bool | None,
    Option("--logprobs", help="Take the expectation over the score token's probabilities."),
]
Temperature = Annotated[float | None, Option(metavar="T", help="The judge's (default 0.3).")]
ContextWindow = Annotated[
    int | None, Option(metavar="TOKENS", help="Judge longer transcripts in parts.")
]
Prompts = Annotated[
    Path | None, Option(metavar="DIR", help="Files that replace the built-in prompts.")
]


def given(context: typer.Context, names: Iterable[str]) -> dict[str, Any]:
    """The flags among `names` that were given, as keywords for `Options` or `Connection`."""
    values = {name: context.params.get(name) for name in names}
    values = {name: value for name, value in values.items() if value not in (None, (), [])}
    if "price" in values:
        values["price"] = _price(str(values["price"]))
    _check(values)
    return values


def _check(values: dict[str, Any]) -> None:
    """Refuse a wrong value under the name of its flag, not of its Python keyword."""
    from pydantic import ValidationError

    from evalkit.runs.options import RunOptions

    try:
        RunOptions(**{name: values[name] for name in values if name in RunOptions.model_fields})
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].replace("Input", "it")
        flag = f"--{problem['loc'][0]}".replace("_", "-")
        raise typer.BadParameter(f"{cause}, not {problem['input']}", param_hint=flag) from None


def _price(text: str) -> tuple[float, float]:
    try:
        for_input, for_output = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter(
            f"give US dollars for a million input and output tokens, as in 0.15,0.6, not {text!r}",
            param_hint="--price",
        ) from None
    return for_input, for_output
