"""`evalkit explain`."""

from typing import Annotated

import typer

from evalkit.cli import flags
from evalkit.cli.guard import say

Judge = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="Names each group and suggests a fix: one call a group."),
]


def explain(context: typer.Context, folder: flags.RunFolder, judge: Judge = None) -> None:
    """Group failures by what went wrong, and all transcripts by what the customer wanted."""
    from evalkit.cli.terminal import describe_groups, describe_usage
    from evalkit.runs import explaining

    run = explaining.explain(folder, judge, **flags.given(context))
    say(describe_groups(run))
    if judge:
        say(f"Model, for this run so far: {describe_usage(run.summary.usage_total)}")
