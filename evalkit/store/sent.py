"""Which of a run's scores a server has been sent."""

import json
from collections.abc import Mapping, Sequence

from evalkit.store.runs import RunStore


class Sent:
    """The hashes of the scores that one account at `url` has taken."""

    def __init__(self, store: RunStore, url: str, account: str) -> None:
        self._store, self._server = store, (url, account)

    def of(self, id: str) -> dict[str, str]:
        query = "SELECT name, hash FROM sent WHERE id = ? AND url = ? AND account = ?"
        return dict(self._store.read(query, id, *self._server))

    def note(self, id: str, hashes: Mapping[str, str]) -> None:
        rows = [(id, *self._server, name, hash) for name, hash in hashes.items()]
        with self._store.writing() as sql:
            sql.executemany("INSERT OR REPLACE INTO sent VALUES (?, ?, ?, ?, ?)", rows)


def servers_with(store: RunStore, ids: Sequence[str]) -> list[str]:
    """The addresses to which scores of these transcripts went."""
    query = "SELECT DISTINCT url FROM sent WHERE id IN (SELECT value FROM json_each(?))"
    return [url for (url,) in store.read(query, json.dumps(list(ids)))]
