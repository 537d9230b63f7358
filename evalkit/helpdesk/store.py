"""The shifts that are played over HTTP, in one SQLite file."""

import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from evalkit.helpdesk.record import as_transcript
from evalkit.helpdesk.shift import Shift
from evalkit.store import replies
from evalkit.store.database import Database, Layout
from evalkit.support.digest import digest
from evalkit.support.errors import EvalkitError
from evalkit.transcript import Transcript

_LAYOUT = Layout(
    "helpdesk store",
    mark=0x45564B48,
    version=1,
    tables=[
        """CREATE TABLE IF NOT EXISTS shifts (
            number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, shift TEXT NOT NULL)""",
        *replies.TABLES,
    ],
)


class UnknownToken(EvalkitError):
    """No shift has this token."""


class Shifts(Database):
    """Shifts by token, of which only a hash is kept. It also holds the judge's replies."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(path, _LAYOUT)

    def add(self, shift: Shift) -> str:
        """The new shift's token."""
        token = secrets.token_hex(20)
        with self.writing() as sql:
            row = digest(token), shift.model_dump_json()
            sql.execute("INSERT INTO shifts (key, shift) VALUES (?, ?)", row)
        return token

    def get(self, token: str) -> Shift:
        for (shift,) in self.read("SELECT shift FROM shifts WHERE key = ?", digest(token)):
            return Shift.model_validate_json(shift)
        raise UnknownToken("no shift has this token; POST /api/sim/runs starts one")

    @contextmanager
    def changing(self, token: str) -> Iterator[Shift]:
        """The shift, which is saved afterwards unless an error is raised."""
        with self.writing() as sql:
            shift = self.get(token)
            yield shift
            row = shift.model_dump_json(), digest(token)
            sql.execute("UPDATE shifts SET shift = ? WHERE key = ?", row)

    def transcripts(self, tokens: Collection[str] = ()) -> Iterator[Transcript]:
        """All shifts, or those with `tokens`, oldest first. Replays of a seed are its trials."""
        rows = self.read("SELECT number, key FROM shifts ORDER BY number")
        wanted, known = {digest(token): token for token in tokens}, {key for _, key in rows}
        if unknown := [token for key, token in wanted.items() if key not in known]:
            raise UnknownToken(f"{self.path}: no shift has the token {unknown[0]}")
        trials: Counter[int] = Counter()
        for number, key in rows:
            if key in wanted or not wanted:
                [(stored,)] = self.read("SELECT shift FROM shifts WHERE number = ?", number)
                shift = Shift.model_validate_json(stored)
                trial = trials[shift.seed]
                yield as_transcript(shift, f"shift-{number}", trial, attempts=shift.attempts)
                trials[shift.seed] += 1
