"""`evalkit read`: the transcripts as understood."""

import re
import sys

import typer

from evalkit.cli.guard import Status, say
from evalkit.cli.input_options import Agent, Inputs, Map, Metadata
from evalkit.support.errors import InputError

# JSON allows these in a string, but terminals obey them and some programs end a line at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def read(inputs: Inputs, map: Map = None, metadata: Metadata = None, agent: Agent = None) -> None:
    """Print the transcripts as understood, as JSON Lines, and on a terminal an account of them."""
    from evalkit.readers.account import Account
    from evalkit.readers.read import read as read_inputs

    account, unread = Account(), False

    def report(error: InputError) -> None:
        nonlocal unread
        unread = True
        say(f"error: {error}", err=True)

    for transcript in read_inputs(
        *inputs, map=map, metadata=metadata, agent=agent, on_error=report, account=account
    ):
        line = transcript.model_dump_json(exclude_none=True)
        sys.stdout.buffer.write(f"{_UNSAFE.sub(_escape, line)}\n".encode())
    sys.stdout.buffer.flush()
    if not account.transcripts:
        say("error: no transcript could be read", err=True)
        raise typer.Exit(Status.NOTHING_DONE)
    if sys.stderr.isatty() or sys.stdout.isatty():
        say(f"\n{account}", err=True)
    if unread:
        raise typer.Exit(Status.INCOMPLETE)


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
