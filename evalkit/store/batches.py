"""The batches that a run has submitted, and their results until a pass has used them."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from evalkit.llm.batch.submission import Submission
from evalkit.store.database import Database
from evalkit.support.digest import digest
from evalkit.transcript import Transcript


class Item(NamedTuple):
    """One request in a batch."""

    custom_id: str
    key: str
    """That of the reply which is wanted. Requests that ask again have the same."""
    id: str
    """The transcript's."""
    sent: str


def mark(transcript: Transcript) -> str:
    """A hash by which a folder without results knows the input that it waits for."""
    return digest([(turn.role, turn.text) for turn in transcript.turns])


class Batches:
    """The part of a run's store that `--batch` uses."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.folder = database.path.parent

    def submissions(self) -> list[Submission]:
        rows = self._database.read("SELECT submission FROM batches ORDER BY rowid")
        return [Submission.model_validate_json(stored) for (stored,) in rows]

    def save(self, submission: Submission, items: Iterable[Item] = ()) -> None:
        with self._database.writing() as sql:
            row = submission.name, submission.model_dump_json()
            sql.execute("REPLACE INTO batches VALUES (?, ?)", row)
            sql.executemany(
                "INSERT INTO batch_items (batch, custom_id, key, id, sent) VALUES (?, ?, ?, ?, ?)",
                ((submission.name, *item) for item in items),
            )

    def sent(self, custom_id: str) -> str | None:
        """What is kept of a request. None once its transcript has been erased."""
        rows = self._database.read("SELECT sent FROM batch_items WHERE custom_id = ?", custom_id)
        return rows[0][0] if rows else None

    def answer(self, outcomes: Mapping[str, str | None]) -> None:
        """Store outcomes by `custom_id`. For None, the request counts as never made."""
        with self._database.writing() as sql:
            for custom_id, outcome in outcomes.items():
                if outcome is None:
                    sql.execute("DELETE FROM batch_items WHERE custom_id = ?", (custom_id,))
                else:
                    query = "UPDATE batch_items SET outcome = ? WHERE custom_id = ?"
                    sql.execute(query, (outcome, custom_id))

    def unanswered(self, submission: Submission) -> list[str]:
        query = "SELECT custom_id FROM batch_items WHERE batch = ? AND outcome IS NULL"
        return [custom_id for (custom_id,) in self._database.read(query, submission.name)]

    def remove(self, submission: Submission) -> None:
        with self._database.writing() as sql:
            sql.execute("DELETE FROM batches WHERE name = ?", (submission.name,))

    def history(self, key: str) -> list[tuple[str, str | None]]:
        """Each try for a reply, oldest first: its batch's name, and its outcome if it has one."""
        query = "SELECT batch, outcome FROM batch_items WHERE key = ? ORDER BY rowid"
        return self._database.read(query, key)

    def keys(self) -> set[str]:
        """The keys of the replies that have been asked for."""
        return {key for (key,) in self._database.read("SELECT key FROM batch_items")}

    def in_use(self) -> bool:
        query = "SELECT 1 FROM batches UNION ALL SELECT 1 FROM batch_items LIMIT 1"
        return bool(self._database.read(query))

    def drop_used(self, failed: Collection[str]) -> None:
        """Delete the outcomes that became stored replies, and those of the keys that `failed`."""
        delete = "DELETE FROM batch_items WHERE outcome IS NOT NULL AND key"
        with self._database.writing() as sql:
            sql.execute(f"{delete} IN (SELECT key FROM replies)")
            sql.executemany(f"{delete} = ?", [(key,) for key in failed])

    def drop_items(self) -> None:
        """Delete all outcomes, and take in no more from the batches under way."""
        with self._database.writing() as sql:
            sql.execute("DELETE FROM batch_items")

    def holding(self, ids: Collection[str]) -> list[Submission]:
        """The batches in which a provider still has one of these transcripts."""
        query = "SELECT DISTINCT batch, id FROM batch_items"
        names = {name for name, id in self._database.read(query) if id in ids}
        return [each for each in self.submissions() if each.name in names]

    def awaited(self) -> dict[str, str]:
        """The transcripts that wait for a batch: the `mark` of each, by id."""
        return dict(self._database.read("SELECT id, hash FROM awaited"))

    def await_only(self, hashes: Mapping[str, str]) -> None:
        with self._database.writing() as sql:
            sql.execute("DELETE FROM awaited")
            sql.executemany("INSERT INTO awaited VALUES (?, ?)", hashes.items())
