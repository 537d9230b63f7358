"""`evalkit review`."""

import getpass
from typing import Annotated

import typer

from evalkit.cli import flags as flags
from evalkit.cli.guard import say

Reviewer = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The name on your labels. By default, your login name."),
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
    from evalkit.review.session import ReviewSession
    from evalkit.runs.run import Run

    session = ReviewSession(Run(folder), _name(reviewer), audit)

    def announce(link: str) -> None:
        say(f"Reviewing as {session.reviewer}. Open this link, and stop with Ctrl-C:", err=True)
        say(link)

    serve(session, port, language, announce)
    if session.changed:
        say(f"Brought up to date: {session.run.write_reports()}", err=True)


def _name(reviewer: str | None) -> str:
    try:
        name = (getpass.getuser() if reviewer is None else reviewer).strip()
    except (KeyError, OSError):  # A container's user may have no name.
        name = ""
    if not name:
        raise typer.BadParameter("give the name to save labels under", param_hint="--reviewer")
    return name
