"""`evalkit experiment`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from evalkit.cli import flags as flags
from evalkit.cli.guard import Status


def experiment(
    context: typer.Context,
    file: Annotated[
        Path, Argument(metavar="FILE", help="The variants and cases, in YAML or JSON.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write (default: reports/<its name>).")
    ] = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Run variants of an agent or a judge on the same cases, and compare them. It resumes."""
    from evalkit.cli import comparison_terminal as terminal
    from evalkit.experiments.agents import compare_agents
    from evalkit.experiments.dry_run import ceiling
    from evalkit.experiments.judges import rank_judges
    from evalkit.experiments.settings import Settings

    given = flags.given(context)
    settings, status = Settings(file.expanduser(), out, given), Status.DONE
    if dry_run:
        most = ceiling(settings)
        terminal.show_ceiling(most, settings)
        complete = not most.unread
    elif settings.experiment.ranks_judges:
        ranking, complete = rank_judges(settings)
        terminal.show_ranking(ranking, settings.folder)
    else:
        found, complete = compare_agents(settings)
        terminal.show_comparisons(found, settings.folder)
        status = terminal.status(found)
    raise typer.Exit(status or (Status.DONE if complete else Status.INCOMPLETE))
