"""`evalkit read`: the transcripts as understood."""

import re
import sys
from collections import Counter

import typer

from evalkit.cli.guard import Status, say
from evalkit.cli.input_options import Agent, Inputs, Map, Metadata
from evalkit.support.errors import InputError

# JSON allows these in a string, but terminals obey them and some programs end a line at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def read(inputs: Inputs, map: Map = None, metadata: Metadata = None, agent: Agent = None) -> None:
    """Print the transcripts as understood, as JSON Lines."""
    from evalkit.readers.read import read as read_inputs

    counts: Counter[str] = Counter()

    def report(error: InputError) -> None:
        counts["unread"] += 1
        say(f"error: {error}", err=True)

    for transcript in read_inputs(
        *inputs, map=map, metadata=metadata, agent=agent, on_error=report
    ):
        counts["read"] += 1
        line = transcript.model_dump_json(exclude_none=True)
        sys.stdout.buffer.write(f"{_UNSAFE.sub(_escape, line)}\n".encode())
    sys.stdout.buffer.flush()
    if not counts["read"]:
        say("error: no transcript could be read", err=True)
        raise typer.Exit(Status.NOTHING_DONE)
    if counts["unread"]:
        raise typer.Exit(Status.INCOMPLETE)


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
