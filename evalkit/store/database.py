"""SQLite files that are migrated to today's format, and whose failures are explained."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Self
from urllib.parse import quote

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
class Format:
    """One kind of file. Its header holds `mark`, and how many of the `steps` it has had."""

    name: str
    mark: int
    steps: Sequence[Callable[[sqlite3.Connection], None]]


class Database:
    """One connection, for any thread. A missing file is made."""

    def __init__(self, path: Path, format: Format) -> None:
        self.path = path
        self._lock = threading.RLock()
        # Even reading makes files beside the database, unless it is declared to be frozen.
        self._read_only = self._frozen = path.exists() and not os.access(path.parent, os.W_OK)
        path.parent.mkdir(parents=True, exist_ok=True)
        address = uri(path.absolute()) + ("?immutable=1" if self._frozen else "")
        with self._explained():
            self._connection = sqlite3.connect(
                address, uri=True, timeout=30, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare(format)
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

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A block whose queries all see the same state, whatever others write meanwhile."""
        if self._connection.in_transaction:
            yield
            return
        self.read("BEGIN")
        try:
            yield
        finally:
            with self._explained():
                self._connection.rollback()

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

    def _prepare(self, format: Format) -> None:
        # With a write-ahead log, this survives a killed process and costs no wait for the disk.
        self.read("PRAGMA synchronous = NORMAL")
        self.read("PRAGMA secure_delete = ON")
        # SQLite reads the missing end of a last page as zeros.
        if self.path.stat().st_size % self.read("PRAGMA page_size")[0][0]:
            raise SetupError(f"{self.path}: {_CAUSES[sqlite3.SQLITE_CORRUPT]}")
        while (version := self._version(format)) < len(format.steps):
            if self._frozen:  # it cannot be brought up to date in its place, so a copy is
                self._read_from_copy()
            elif not version:
                self.read("PRAGMA journal_mode = WAL")
            with self.writing() as sql:
                if self._version(format) == version:  # else another process was quicker
                    format.steps[version](sql)
                    sql.execute(f"PRAGMA application_id = {format.mark}")
                    sql.execute(f"PRAGMA user_version = {version + 1}")
        if self._read_only:
            self.read("PRAGMA query_only = ON")

    def _version(self, format: Format) -> int:
        [(mark, version, tables)] = self.read(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        )
        if (mark or tables) and mark != format.mark:
            raise SetupError(f"{self.path}: this is not an evalkit {format.name}")
        if version > len(format.steps):
            raise SetupError(
                f"{self.path}: a newer evalkit wrote this {format.name} (format {version}; "
                f"this version reads up to {len(format.steps)}). Upgrade evalkit"
            )
        return int(version)

    def _read_from_copy(self) -> None:
        copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        with self._explained():
            self._connection.backup(copy)
        self._connection.close()
        self._connection, self._frozen = copy, False

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))
            raise SetupError(f"{self.path}: {cause}") from None


def uri(path: PurePath) -> str:
    """An absolute path for SQLite. `as_uri` would make a host of a UNC path's server."""
    rooted = "/" + path.as_posix().removeprefix("/")
    return "file://" + quote(os.fsencode(rooted), safe="/:")


def is_database(path: Path) -> bool:
    """Whether `path` is an SQLite file, such as a run's store or a cache."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER
