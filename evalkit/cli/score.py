"""`evalkit score`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from evalkit.cli import flags as flags
from evalkit.cli import input_options as source
from evalkit.cli.guard import Status, say

Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="The run's folder (default: reports/<name of the first input>)."),
]
Rubric = Annotated[
    str, Option(metavar="NAME|FILE", help="support, rag, tau-airline, helpdesk, or a rubric file.")
]
Judges = Annotated[
    list[str] | None,
    Option(
        "--judge",
        metavar="JUDGE",
        help="local (the default), none, a trained judge's file, or a litellm model such as "
        "openai/gpt-6-luna. Repeat it for a panel.",
    ),
]


def score(
    context: typer.Context,
    inputs: source.Inputs,
    rubric: Rubric = "support",
    judge: Judges = None,
    out: Out = None,
    map: source.Map = None,
    metadata: source.Metadata = None,
    agent: source.Agent = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Score transcripts and write the reports. The same command again resumes."""
    from evalkit.cli import terminal
    from evalkit.runs.dry_run import estimate
    from evalkit.runs.plan import Plan
    from evalkit.runs.scoring import carry_out

    keywords = flags.given(context)
    keywords |= {"map": map, "metadata": metadata, "agent": agent}
    plan = Plan.of(inputs, rubric, judge or "local", out, (), keywords)
    if dry_run:
        found = estimate(plan)
        say(terminal.describe_estimate(found, plan.options))
        raise typer.Exit(Status.INCOMPLETE if found.unread else Status.DONE)
    run = carry_out(plan)
    say(terminal.describe_run(run))
    raise typer.Exit(terminal.status(run.summary))
