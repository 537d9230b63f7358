"""Stored model replies, so that paid work is never bought twice."""

import weakref
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from evalkit.store import formats
from evalkit.store.database import Database


def open_cache(path: Path) -> Database:
    """A file of replies that several runs share."""
    return Database(path, formats.CACHE)


class Replies:
    """The `ReplyCache` on a run's store and, behind it, a shared cache. Both get each reply."""

    def __init__(self, *databases: Database) -> None:
        self._databases = list(databases)
        self._earlier: list[Database] = []
        self.keys: set[str] = set()
        """Of the replies that were stored or found."""
        self.used: Counter[str] = Counter()
        """For each transcript, the replies that were stored or found."""
        self.bought = 0

    def attach(self, database: Database) -> None:
        self._databases.append(database)

    def consult(self, database: Database) -> None:
        """Also take replies from `database`, which gets none."""
        self._earlier.append(database)

    def get(self, key: str, subjects: Sequence[str] = ()) -> str | None:
        reply = self.peek(key)
        if reply is not None:
            # The same words may have come under another id, which `erase` must then know too.
            self._save(key, reply, subjects)
        return reply

    def peek(self, key: str) -> str | None:
        """The stored reply, without noting who asked."""
        for database in (*self._databases, *self._earlier):
            for (reply,) in database.read("SELECT reply FROM replies WHERE key = ?", key):
                return str(reply)
        return None

    def put(self, key: str, reply: str, subjects: Sequence[str] = ()) -> None:
        self._save(key, reply, subjects)
        self.bought += 1

    def about(self, ids: Collection[str]) -> dict[str, str]:
        """The replies to prompts that held these transcripts, by key."""
        query = "SELECT key, reply FROM subjects JOIN replies USING (key) WHERE id = ?"
        return {
            key: reply
            for database in reversed((*self._databases, *self._earlier))
            for id in ids
            for key, reply in database.read(query, id)
        }

    def subjects(self) -> set[str]:
        """The ids of the transcripts that the stored replies are about."""
        query = "SELECT DISTINCT id FROM subjects"
        return {id for database in self._databases for (id,) in database.read(query)}

    def erase(self, ids: Collection[str]) -> None:
        """Delete the replies to prompts that held these transcripts."""
        rows = [(id,) for id in ids]
        for database in self._databases:
            with database.writing() as sql:
                sql.executemany(
                    "DELETE FROM replies WHERE key IN (SELECT key FROM subjects WHERE id = ?)", rows
                )
                sql.execute("DELETE FROM subjects WHERE key NOT IN (SELECT key FROM replies)")

    def keep_only(self, keys: Collection[str]) -> None:
        """Delete all other replies."""
        for database in self._databases:
            others = [row for row in database.read("SELECT key FROM replies") if row[0] not in keys]
            with database.writing() as sql:
                sql.executemany("DELETE FROM replies WHERE key = ?", others)
                sql.execute("DELETE FROM subjects WHERE key NOT IN (SELECT key FROM replies)")

    def _tally(self, key: str, subjects: Sequence[str]) -> None:
        self.keys.add(key)
        self.used.update(subjects)

    def _save(self, key: str, reply: str, subjects: Sequence[str]) -> None:
        self._tally(key, subjects)
        for database in self._databases:
            with database.writing() as sql:
                sql.execute(
                    "INSERT INTO replies VALUES (?, ?) ON CONFLICT (key) "
                    "DO UPDATE SET reply = excluded.reply WHERE reply != excluded.reply",
                    (key, reply),
                )
                sql.executemany(
                    "INSERT OR IGNORE INTO subjects VALUES (?, ?)", [(id, key) for id in subjects]
                )


class LastingReplies(Replies):
    """A cache for a program that does not end. It keeps no tally, which would only grow."""

    def __init__(self, path: Path) -> None:
        super().__init__(database := open_cache(path))
        weakref.finalize(self, database.close)

    def _tally(self, key: str, subjects: Sequence[str]) -> None:
        pass
