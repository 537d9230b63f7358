"""The flags that say which labels to read. They mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

Labels = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="People's scores, in CSV or xlsx: the columns id, dimension, score and optionally "
        "rater and origin; or id and a column a dimension.",
    ),
]
LabelAs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=DIMENSION",
        help="What a name in the labels stands for: a dimension (accomplishment=solution), or "
        "one of the columns (Prüfling=id). Repeatable.",
    ),
]


def renames(label_as: list[str] | None) -> dict[str, str]:
    """The values of --label-as, as a mapping."""
    pairs = [text.rpartition("=") for text in label_as or []]
    for name, sign, meaning in pairs:
        if not name.strip() or not meaning.strip():
            raise typer.BadParameter(
                f"write NAME=DIMENSION, as in Ton=empathy, not {name + sign + meaning!r}",
                param_hint="--label-as",
            )
    return {name.strip(): meaning.strip() for name, _, meaning in pairs}
