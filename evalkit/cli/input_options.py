"""The arguments and flags that say what to read. They mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="Files, folders or globs of transcripts in any known format; - for stdin.",
        show_default=False,
    ),
]
Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="FIELD=NAME",
        help="Name a column (text=Nachricht, text=4) or a speaker (customer=Gast). Repeatable.",
    ),
]
Metadata = Annotated[
    Path | None,
    typer.Option(
        "--metadata",
        metavar="FILE",
        help="A table whose columns are added to the metadata, joined by id.",
    ),
]
Agent = Annotated[
    list[str] | None,
    typer.Option(
        "--agent",
        metavar="NAME",
        help="A speaker who is the agent; the others are then customers. Repeatable; takes *.",
    ),
]
