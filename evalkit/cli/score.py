"""`evalkit score`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from evalkit.cli import flags as flags
from evalkit.cli import input_options as source
from evalkit.cli.guard import Status, say

Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="The run's folder (default: reports/<name of the first input>)."),
]
FailUnder = Annotated[
    float | None, Option(metavar="RATE", help="Exit 1 if the pass rate is under this (0 to 1).")
]
FailOn = Annotated[
    Literal["critical"] | None, Option(help="Exit 1 if a critical rule or dimension failed.")
]
MaxErrors = Annotated[
    int | None, Option(metavar="N", help="Exit 1 if more records were not read or not judged.")
]
Workers = Annotated[int | None, Option(metavar="N", help="Start N Dask workers on this machine.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Join a Dask cluster.")]


def score(
    context: typer.Context,
    inputs: source.Inputs,
    rubric: flags.Rubric = "support",
    judge: flags.Judges = None,
    out: Out = None,
    language: flags.Language = None,
    plugins: flags.Plugins = None,
    map: source.Map = None,
    metadata: source.Metadata = None,
    agent: source.Agent = None,
    redact: flags.Redact = None,
    fail_under: FailUnder = None,
    fail_on: FailOn = None,
    max_errors: MaxErrors = None,
    junit: flags.JUnit = None,
    markdown: flags.Markdown = None,
    api_base: flags.ApiBase = None,
    concurrency: flags.Concurrency = None,
    timeout: flags.Timeout = None,
    rpm: flags.Rpm = None,
    tpm: flags.Tpm = None,
    dry_run: flags.DryRun = False,
    budget: flags.Budget = None,
    daily_budget: flags.DailyBudget = None,
    price: flags.Price = None,
    fallback: flags.Fallback = None,
    cache: flags.Cache = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    calibration: flags.Calibration = None,
    samples: flags.Samples = None,
    escalate_to: flags.EscalateTo = None,
    escalate_below: flags.EscalateBelow = None,
    self_check: flags.SelfCheck = None,
    per_dimension: flags.PerDimension = None,
    order: flags.Order = None,
    logprobs: flags.Logprobs = None,
    temperature: flags.Temperature = None,
    context_window: flags.ContextWindow = None,
    prompts: flags.Prompts = None,
    encoder: flags.Encoder = None,
) -> None:
    """Score transcripts and write the reports. The same command again resumes."""
    from evalkit.cli import terminal
    from evalkit.runs.dry_run import estimate
    from evalkit.runs.options import RunOptions
    from evalkit.runs.plan import Plan
    from evalkit.runs.scoring import carry_out

    keywords = flags.given(context, RunOptions.model_fields)
    keywords |= {"map": map, "metadata": metadata, "agent": agent}
    plan = Plan.of(inputs, rubric, judge or "local", out, (), keywords)
    if dry_run:
        found = estimate(plan)
        say(terminal.describe_estimate(found, plan.options))
        raise typer.Exit(Status.INCOMPLETE if found.unread else Status.DONE)
    run = carry_out(plan)
    say(terminal.describe_run(run))
    raise typer.Exit(terminal.status(run.summary))
