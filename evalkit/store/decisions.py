"""What people add to a run: labels and overrules. Each remembers the text that it was given on."""

from collections.abc import Iterable

from evalkit.labels.label import Label
from evalkit.report import Overrule
from evalkit.store.runs import RunStore
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript


def labels(store: RunStore) -> list[Label]:
    """The labels of the transcripts that the run shows, oldest first."""
    rows = store.read("SELECT id, said, label FROM labels ORDER BY rowid")
    texts = _texts(store, (id for id, _, _ in rows))
    return [
        Label.model_validate_json(label).model_copy(update={"stale": said != texts[id]})
        for id, said, label in rows
        if id in texts
    ]


def add_labels(store: RunStore, new: list[Label]) -> None:
    texts = _required_texts(store, [label.id for label in new])
    rows = [
        (label.id, label.dimension, label.rater, texts[label.id], label.model_dump_json())
        for label in new
    ]
    with store.writing() as sql:
        sql.executemany("INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?, ?)", rows)


def remove_label(store: RunStore, id: str, dimension: str, rater: str) -> None:
    store.read(
        "DELETE FROM labels WHERE id = ? AND dimension = ? AND rater = ?", id, dimension, rater
    )


def overrules(store: RunStore, id: str | None = None) -> list[Overrule]:
    """The overrules in force, of one transcript or of all: those whose text has not changed."""
    rows = store.read(
        "SELECT id, said, overrule FROM overrules WHERE ifnull(?, id) = id ORDER BY rowid", id
    )
    texts = _texts(store, (id for id, _, _ in rows))
    return [Overrule.model_validate_json(row) for id, said, row in rows if texts.get(id) == said]


def add_overrule(store: RunStore, new: Overrule) -> None:
    said = _required_texts(store, [new.id])[new.id]
    with store.writing() as sql:
        sql.execute(
            "INSERT OR REPLACE INTO overrules VALUES (?, ?, ?, ?, ?)",
            (new.id, new.kind, new.name, said, new.model_dump_json()),
        )


def remove_overrule(store: RunStore, id: str, kind: str, name: str) -> None:
    store.read("DELETE FROM overrules WHERE id = ? AND kind = ? AND name = ?", id, kind, name)


def _texts(store: RunStore, ids: Iterable[str]) -> dict[str, str]:
    rows = ((id, store.row(id)) for id in set(ids))
    return {id: Transcript.model_validate_json(row[1]).text_digest() for id, row in rows if row}


def _required_texts(store: RunStore, ids: list[str]) -> dict[str, str]:
    texts = _texts(store, ids)
    for id in ids:
        if id not in texts:
            raise SetupError(f"{store.path.parent} has no transcript with the id {id!r}")
    return texts
