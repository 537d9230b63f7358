"""What must be remembered while reading, kept in a temporary database so that memory stays flat."""

import pickle
import sqlite3
import weakref
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from evalkit.support.errors import SetupError
from evalkit.text.plain import plain_text


class _Scratch:
    def __init__(self, schema: str) -> None:
        # With no name, SQLite spills to a private file that the system removes on any exit.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(f"PRAGMA journal_mode = OFF; {schema}")
        weakref.finalize(self, self._db.close)

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise SetupError(f"the temporary folder cannot be written to: {error}") from None


class Tally(_Scratch):
    """Counts how often each name was seen."""

    def __init__(self) -> None:
        super().__init__("CREATE TABLE seen (name TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID")

    def add(self, name: str) -> int:
        """1 the first time, then 2, and so on."""
        if self._run("INSERT OR IGNORE INTO seen VALUES (?, 1)", name).rowcount:
            return 1
        self._run("UPDATE seen SET n = n + 1 WHERE name = ?", name)
        return int(self._run("SELECT n FROM seen WHERE name = ?", name).fetchone()[0])


class Groups(_Scratch):
    """Values by key, given back in the order in which the keys first came."""

    def __init__(self) -> None:
        super().__init__(
            "CREATE TABLE keys (n INTEGER PRIMARY KEY, key TEXT UNIQUE);"
            "CREATE TABLE items (n INTEGER, value BLOB); CREATE INDEX by_key ON items (n)"
        )
        self._last: tuple[str | None, int] = (None, 0)
        self.repeats = False
        """Whether any key has more than one value."""

    def add(self, key: str, value: object) -> None:
        if key == self._last[0]:  # the rows of a conversation mostly stand together
            self.repeats = True
        else:
            name = plain_text(key)
            self.repeats |= not self._run(
                "INSERT OR IGNORE INTO keys (key) VALUES (?)", name
            ).rowcount
            self._last = key, self._run("SELECT n FROM keys WHERE key = ?", name).fetchone()[0]
        self._run("INSERT INTO items VALUES (?, ?)", self._last[1], pickle.dumps(value))

    def get(self, key: str) -> list[Any]:
        query = "SELECT value FROM keys JOIN items USING (n) WHERE key = ? ORDER BY items.rowid"
        return [pickle.loads(value) for (value,) in self._run(query, plain_text(key))]

    def __iter__(self) -> Iterator[tuple[str, list[Any]]]:
        rows = self._run("SELECT key, value FROM items JOIN keys USING (n) ORDER BY n, items.rowid")
        for key, group in groupby(rows, lambda row: row[0]):
            yield key, [pickle.loads(value) for _, value in group]
