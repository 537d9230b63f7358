"""`evalkit init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli.guard import say
from evalkit.support.errors import SetupError
from evalkit.support.shipped import STARTER


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put them.")] = Path(),
) -> None:
    """Write a starter rubric and transcripts. No file is overwritten."""
    if folder.exists() and not folder.is_dir():
        raise SetupError(f"{folder} is a file; name a folder")
    folder.mkdir(parents=True, exist_ok=True)
    for source in sorted(STARTER.iterdir()):
        target = folder / source.name
        try:
            with target.open("xb") as file:
                file.write(source.read_bytes())
        except FileExistsError:
            say(f"Kept  {target}: it is there already")
        else:
            say(f"Wrote {target}")
    transcripts, rubric = (str(folder / name) for name in ("transcripts.jsonl", "rubric.yaml"))
    say(f"\nNext: {shlex.join(['evalkit', 'score', transcripts, '--rubric', rubric])}")
