"""`evalkit compare`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from evalkit.cli import flags as flags

FailOnRegression = Annotated[
    bool, Option("--fail-on-regression", help="Exit 1 if any measure is significantly worse.")
]


def one_judge(judges: list[str] | None) -> str | None:
    """Repeating `--judge` asks for a panel, so all but the last must not be dropped in silence."""
    if judges and len(judges) > 1:
        raise typer.BadParameter("this command takes one judge, not a panel", param_hint="--judge")
    return judges[0] if judges else None


def compare(
    context: typer.Context,
    runs: Annotated[
        list[Path], Argument(metavar="RUN RUN...", help="Runs' folders. The first is the baseline.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write (default: reports/comparison).")
    ] = None,
    language: flags.Language = None,
    pair_by: Annotated[
        Literal["task", "question"] | None,
        Option(help="What makes a pair: the task (the default), or the customer's first message."),
    ] = None,
    unpaired: Annotated[
        bool, Option("--unpaired", help="Compare different conversations, such as two months.")
    ] = False,
    pairwise: Annotated[
        bool, Option("--pairwise", help="Also let a judge pick the better of each pair.")
    ] = False,
    judge: Annotated[
        list[str] | None,
        Option(metavar="MODEL", help="The model for --pairwise (default: the baseline's judge)."),
    ] = None,
    fail_on_regression: FailOnRegression = False,
    junit: flags.JUnit = None,
    markdown: flags.Markdown = None,
    api_base: flags.ApiBase = None,
    concurrency: flags.Concurrency = None,
    timeout: flags.Timeout = None,
    rpm: flags.Rpm = None,
    tpm: flags.Tpm = None,
    budget: flags.Budget = None,
    daily_budget: flags.DailyBudget = None,
    price: flags.Price = None,
    cache: flags.Cache = None,
    prompts: flags.Prompts = None,
) -> None:
    """Test whether runs are better or worse than the first, and show where."""
    from evalkit.cli import comparison_terminal as terminal
    from evalkit.comparison import comparing
    from evalkit.comparison.options import CompareOptions

    given = flags.given(context, CompareOptions.model_fields) | {"judge": one_judge(judge)}
    found = comparing.compare(*runs, out=out, **given)
    terminal.show_comparisons(found, out or comparing.DEFAULT_FOLDER)
    raise typer.Exit(terminal.status(found))
