"""`evalkit forget`."""

from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import flags as flags
from evalkit.cli.guard import say

Ids = Annotated[list[str], typer.Option("--id", metavar="ID...", help="The transcripts' ids.")]
# An option takes one word, so the rest of `--id a b c` arrives as arguments.
MoreIds = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="ID")]
Caches = Annotated[
    list[Path] | None,
    typer.Option("--cache", metavar="FILE", help="A cache that has moved since the run used it."),
]


def forget(folder: flags.RunFolder, ids: Ids, more: MoreIds = None, caches: Caches = None) -> None:
    """Erase transcripts from a run, for a deletion request."""
    from evalkit.runs.run import Run

    everyone = list(dict.fromkeys([*ids, *(more or [])]))
    remains = Run(folder).forget(everyone, caches or [])
    say(f"Erased {', '.join(everyone)} from {folder}.")
    for path in remains:
        say(f"Their words are still in {path}, which is not this run's to change.")
    say("Your input files, other runs and trained judges were not touched.")
