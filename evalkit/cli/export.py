"""`evalkit export`."""

from itertools import islice
from typing import Annotated, Literal

import typer

from evalkit.cli import flags
from evalkit.cli.guard import Status, say

To = Annotated[
    Literal["langfuse", "phoenix", "otlp"], typer.Option(help="The tool that has the traces.")
]
Url = Annotated[
    str, typer.Option("--url", metavar="URL", help="Its address, such as http://localhost:6006.")
]
Again = Annotated[bool, typer.Option("--again", help="Also send what was sent before.")]

_SHOWN = 5


def export(folder: flags.RunFolder, to: To, url: Url, again: Again = False) -> None:
    """Put a run's scores, verdicts and reasons on the traces that it was read from."""
    from evalkit.exporting import sending

    done = sending.export(folder, to, url, again=again)
    say(f"Transcripts sent to {url}: {done.sent:,}, with {done.scores:,} scores.")
    if done.unchanged:
        say(f"Sent before and unchanged: {done.unchanged:,}.")
    if done.untraced:
        say(f"Left out, since they name no trace: {done.untraced:,}.")
    if done.failed:
        say(f"Failed: {len(done.failed):,}. The same command sends what is missing.", err=True)
        for id, cause in islice(done.failed.items(), _SHOWN):
            say(f"  {id}: {cause}", err=True)
        raise typer.Exit(Status.INCOMPLETE if done.sent or done.unchanged else Status.NOTHING_DONE)
