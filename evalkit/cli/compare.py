"""`evalkit compare`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from evalkit.cli import flags as flags


def compare(
    context: typer.Context,
    runs: Annotated[
        list[Path], Argument(metavar="RUN RUN...", help="Runs' folders. The first is the baseline.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write (default: reports/comparison).")
    ] = None,
    judge: Annotated[
        list[str] | None,
        Option(metavar="MODEL", help="The model for --pairwise (default: the baseline's judge)."),
    ] = None,
) -> None:
    """Test whether runs are better or worse than the first, and show where."""
    from evalkit.cli import comparison_terminal as terminal
    from evalkit.comparison import comparing

    given = flags.given(context) | {"judge": flags.one_judge(judge)}
    found = comparing.compare(*runs, out=out, **given)
    terminal.show_comparisons(found, out or comparing.DEFAULT_FOLDER)
    raise typer.Exit(terminal.status(found))
