"""`run.db`: a run's scorings and results, and the lock on its folder.

Each time a folder is scored into is a *scoring*. Its `members` list its input in order and point
at `results`, which are keyed by the transcript and all that shaped its report, so scorings share
them. Reports show the latest scoring that is `shown`: one that fails early hides nothing.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from evalkit.evaluation.setup import Setup
from evalkit.llm.usage import Usage
from evalkit.options import Gates
from evalkit.store import formats
from evalkit.store.database import Database
from evalkit.support.errors import SetupError

FILE = "run.db"
SHOWN = "(SELECT max(number) FROM scorings WHERE shown)"
"""In SQL, the number of the scoring that reports show."""
_BY_ID = "INDEXED BY members_by_id"  # Left to itself, SQLite reads a whole scoring for each id.

PAGE = 200
"""How many results are read at once."""

Key = tuple[str, bool]
"""A result's key, and whether it is settled."""


class Scoring(BaseModel):
    """How one scoring went: what a summary cannot tell from the reports."""

    time: datetime
    gates: Gates = Gates()
    partial: bool = True
    stopped: str | None = None
    sampled_from: int | None = None
    text_ids: bool = False
    """Python objects gave the ids as text, even if they look like numbers."""
    reused: int = 0
    unread: int = 0
    unread_records: list[str] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)


class Result(NamedTuple):
    """A row of `results`, with transcript and report as JSON."""

    key: str
    id: str
    settled: bool
    replies: int
    transcript: str
    report: str


class RunStore(Database):
    """The store in a run's folder."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        if not create and not (folder / FILE).is_file():
            cause = f"it has no {FILE}" if folder.is_dir() else "there is no such folder"
            raise SetupError(f"{folder} is not a run: {cause}. `evalkit score` makes one")
        super().__init__(folder / FILE, formats.RUN)

    @property
    def shown(self) -> int | None:
        """The number of the scoring that reports show."""
        number: int | None = self.read(f"SELECT {SHOWN}")[0][0]
        return number

    def scorings(self) -> dict[int, tuple[Setup, Scoring]]:
        rows = self.read("SELECT number, setup, state FROM scorings ORDER BY number")
        return {n: (_setup(setup), Scoring.model_validate_json(state)) for n, setup, state in rows}

    def setup(self) -> Setup:
        for (stored,) in self.read(f"SELECT setup FROM scorings WHERE number = {SHOWN}"):
            return _setup(stored)
        raise SetupError(f"{self.path.parent} holds no results yet: run `evalkit score` again")

    def count(self, scoring: int | None = None) -> int:
        query = f"SELECT count(*) FROM members WHERE scoring = ifnull(?, {SHOWN})"
        return int(self.read(query, scoring)[0][0])

    def keys(self) -> list[Key]:
        """Those of the shown results, in input order."""
        return self.read(
            "SELECT key, settled FROM members JOIN results USING (key) "
            f"WHERE scoring = {SHOWN} ORDER BY position"
        )

    def rows(self, keys: Sequence[Key], transcripts: bool) -> Iterator[tuple[Any, ...]]:
        """The reports of these `keys` as JSON, and their transcripts if wanted.

        They are read in pages, so that an abandoned iterator holds no snapshot of erased text.
        """
        for start in range(0, len(keys), PAGE):
            page = keys[start : start + PAGE]
            found = self.read(
                f"SELECT key, settled, report{', transcript' * transcripts} FROM results "
                f"WHERE key IN ({', '.join('?' * len(page))})",
                *(key for key, _ in page),
            )
            rows = {row[:2]: row[2:] for row in found}
            if len(rows.keys() & page) < len(set(page)):
                raise SetupError(
                    f"{self.path.parent} was scored again, or lost a transcript, "
                    "while it was being read. Read it again"
                )
            yield from map(rows.__getitem__, page)

    def transcripts_of(self, ids: Iterable[str]) -> list[str]:
        """Every stored version of these transcripts, as JSON."""
        query = "SELECT transcript FROM results WHERE id IN (SELECT value FROM json_each(?))"
        return [transcript for (transcript,) in self.read(query, json.dumps(list(ids)))]

    def row(self, id: str) -> tuple[str, str] | None:
        """One report with its transcript, as JSON."""
        rows = self.read(
            f"SELECT report, transcript FROM members {_BY_ID} JOIN results USING (key) "
            f"WHERE members.id = ? AND scoring = {SHOWN}",
            id,
        )
        return next(iter(rows), None)

    def key_of(self, id: str) -> str | None:
        rows = self.read(f"SELECT key FROM members {_BY_ID} WHERE id = ? AND scoring = {SHOWN}", id)
        return rows[0][0] if rows else None

    def replies_behind(self, key: str) -> int | None:
        """How many model replies a kept result rests on, or None if there is none to keep."""
        rows = self.read("SELECT replies FROM results WHERE key = ? AND settled", key)
        return rows[0][0] if rows else None

    def begin(self, setup: Setup, state: Scoring) -> int:
        """Start a scoring, and give its number."""
        with self.writing() as sql:
            row = setup.model_dump_json(), state.model_dump_json()
            added = sql.execute("INSERT INTO scorings (shown, setup, state) VALUES (0, ?, ?)", row)
            return added.lastrowid or 0

    def carry_over(self, scoring: int) -> dict[str, int]:
        """Give a scoring the members of the shown one. Gives each id's position."""
        with self.writing() as sql:
            sql.execute(
                "INSERT INTO members SELECT ?, position, id, key FROM members "
                f"WHERE scoring = {SHOWN}",
                (scoring,),
            )
        return dict(self.read("SELECT id, position FROM members WHERE scoring = ?", scoring))

    def save(
        self,
        scoring: int,
        state: Scoring,
        members: Iterable[tuple[int, str, str]],
        results: Sequence[Result],
        shown: bool,
    ) -> None:
        """Add to a scoring. A member is a position, an id and a result's key."""
        with self.writing() as sql:
            sql.executemany("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", results)
            sql.executemany("DELETE FROM signs WHERE result = ?", [row[:1] for row in results])
            sql.executemany(f"REPLACE INTO members VALUES ({scoring}, ?, ?, ?)", members)
            sql.execute(
                "UPDATE scorings SET shown = ?, state = ? WHERE number = ?",
                (shown, state.model_dump_json(), scoring),
            )

    def replaced(self, old: int, new: int) -> tuple[int, int, int]:
        """Of the results of scoring `old`, how many `new` lacks, has for another transcript of
        the same id, and has judged in another way."""
        [(gone, changed, all)] = self.read(
            "SELECT total(n.id IS NULL), total(a.transcript != b.transcript), count(*) "
            f"FROM members o LEFT JOIN members n {_BY_ID} ON n.id = o.id AND n.scoring = ? "
            "JOIN results a ON a.key = o.key LEFT JOIN results b ON b.key = n.key "
            "WHERE o.scoring = ? AND n.key IS NOT o.key",
            new,
            old,
        )
        return int(gone), int(changed), int(all - gone - changed)

    def prune(self, scoring: int) -> None:
        """Drop the results of other scorings. Paid replies, labels and overrules stay."""
        with self.writing() as sql:
            if sql.execute("DELETE FROM members WHERE scoring != ?", (scoring,)).rowcount:
                sql.execute("DELETE FROM results WHERE key NOT IN (SELECT key FROM members)")
                sql.execute("DELETE FROM signs WHERE result NOT IN (SELECT key FROM results)")

    def ids(self) -> set[str]:
        """Every id under which anything is stored."""
        query = " UNION ".join(f"SELECT id FROM {table}" for table in self._tables_by_id())
        return {id for (id,) in self.read(query) if id is not None}

    def erase(self, ids: Sequence[str]) -> None:
        with self.writing() as sql:
            for table in self._tables_by_id():
                sql.executemany(f"DELETE FROM {table} WHERE id = ?", [(id,) for id in ids])

    def cut_unread(self, ids: Collection[str] = (), before: int | None = None) -> bool:
        """Cut the notes on unread records down to their places, since a cause may quote its
        record, and say whether any was cut. A place that names one of `ids` goes too."""
        cut = False
        for number, (_, state) in self.scorings().items():
            places = [note.partition(": ")[0] for note in state.unread_records]
            places = ["…" if set(ids) & set(place.split()) else place for place in places]
            if places != state.unread_records and number < (before or number + 1):
                cut, state.unread_records = True, places
                query = "UPDATE scorings SET state = ? WHERE number = ?"
                self.read(query, state.model_dump_json(), number)
        return cut

    def _tables_by_id(self) -> list[str]:
        query = (
            "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.name = 'id'"
        )
        return [name for (name,) in self.read(query)]

    def note_copy(self, kind: str, path: Path, content: str | None = None) -> None:
        """List a file that holds the run's words, with a hash of what was written to it."""
        row = str(path.resolve()), kind, content, str(self.path.parent.resolve())
        with self.writing() as sql:
            sql.execute("REPLACE INTO copies VALUES (?, ?, ?, ?)", row)

    def copies(self) -> list[tuple[str, Path, str | None]]:
        """The files that were noted, but for an original's. A cache is shared by its nature."""
        theirs = set(map(str, self.originals()))
        return [
            (kind, Path(path), content)
            for path, kind, content, owner in self.read("SELECT * FROM copies")
            if kind == "cache" or owner not in theirs
        ]

    def originals(self) -> list[Path]:
        """The folders in which this store noted files, and that still hold another run."""
        rows = self.read("SELECT DISTINCT owner FROM copies WHERE owner NOT NULL")
        stores = (Path(owner, FILE) for (owner,) in rows)
        return [each.parent for each in stores if each.is_file() and not each.samefile(self.path)]


@lru_cache(maxsize=8)
def _setup(stored: str) -> Setup:
    return Setup.model_validate_json(stored)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Have `folder` to oneself, making it if need be. The lock ends with its process."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise SetupError(
            f"{folder} is in use by another evalkit process. Wait for it, or choose another folder"
        ) from None
    except FileExistsError:
        raise SetupError(f"{folder} is a file; a run needs a folder") from None
    except OSError as error:
        raise SetupError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
