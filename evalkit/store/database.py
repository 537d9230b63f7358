"""SQLite files that carry a format version, and whose failures are explained."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evalkit.support.errors import SetupError

_HEADER = b"SQLite format 3\0"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full; what was saved is safe. Free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; what was saved is safe. "
    "Free some space and try again",
    sqlite3.SQLITE_BUSY: "another program is writing to it; try again when that has finished",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened; check the path, its permissions and the disk",
    sqlite3.SQLITE_NOTADB: "this is not one of evalkit's databases",
    sqlite3.SQLITE_CORRUPT: "the file is damaged; restore it, or move it away to start afresh",
}


@dataclass(frozen=True)
class Layout:
    """One kind of file. `mark` and `version` are stored in its header."""

    name: str
    mark: int
    version: int
    tables: Sequence[str]


class Database:
    """One connection, for any thread. A missing file is made."""

    def __init__(self, path: Path, layout: Layout) -> None:
        self.path = path
        self._lock = threading.RLock()
        # Even reading makes files beside the database, unless it is declared to be frozen.
        frozen = path.exists() and not os.access(path.parent, os.W_OK)
        address = path.absolute().as_uri() + ("?immutable=1" if frozen else "")
        with self._explained():
            self._connection = sqlite3.connect(
                address, uri=True, timeout=30, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare(layout)
        except BaseException:
            self.close()
            raise

    def read(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction: all of it is saved, or none."""
        with self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the file or in its write-ahead log."""
        self.read("VACUUM")
        [(busy, _, _)] = self.read("PRAGMA wal_checkpoint(TRUNCATE)")
        if busy:
            raise SetupError(f"{self.path}: another program is reading it; close that and repeat")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepare(self, layout: Layout) -> None:
        [(mark, version, tables)] = self.read(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        )
        if not mark and not tables:
            self._create(layout)
        elif mark != layout.mark:
            raise SetupError(f"{self.path}: this is not an evalkit {layout.name}")
        elif version > layout.version:
            raise SetupError(
                f"{self.path}: a newer evalkit wrote this {layout.name} (format {version}; "
                f"this version reads up to {layout.version}). Upgrade evalkit"
            )
        # With a write-ahead log, this survives a killed process and costs no wait for the disk.
        self.read("PRAGMA synchronous = NORMAL")
        self.read("PRAGMA secure_delete = ON")

    def _create(self, layout: Layout) -> None:
        self.read("PRAGMA journal_mode = WAL")
        with self.writing() as sql:
            for table in layout.tables:
                sql.execute(table)
            sql.execute(f"PRAGMA application_id = {layout.mark}")
            sql.execute(f"PRAGMA user_version = {layout.version}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))
            raise SetupError(f"{self.path}: {cause}") from None


def is_database(path: Path) -> bool:
    """Whether `path` is an SQLite file, such as a run's store or a cache."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER
