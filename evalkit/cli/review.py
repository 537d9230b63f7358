"""`evalkit review`."""

from typing import Annotated

import typer

from evalkit.cli import flags as flags
from evalkit.cli.guard import say

Reviewer = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The name on your labels. By default the page asks."),
]
Audit = Annotated[
    int | None,
    typer.Option(
        min=0,
        metavar="N",
        help="The size of the random sample. By default a fifth of the run, from 10 to 200.",
    ),
]
Port = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1; 0 takes a free one.")
]


def review(
    folder: flags.RunFolder,
    reviewer: Reviewer = None,
    audit: Audit = None,
    port: Port = 0,
    language: flags.Language = None,
) -> None:
    """Label doubtful cases and a random sample, and settle disputes, in a local page."""
    from evalkit.review.server import serve
    from evalkit.runs.run import Run

    name = (reviewer or "").strip()

    def announce(link: str) -> None:
        who = f"Reviewing as {name}. " if name else ""
        say(f"{who}Open this link, and stop with Ctrl-C:", err=True)
        say(link)

    serve(Run(folder), announce, name, audit, port, language)
