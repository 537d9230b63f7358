"""The record of people's labels, notes and overrules in `run.db`.

Only `forget` removes a row, and only `--redact` changes one. Each names the text and the scale that
it was given on, and counts whenever the run shows that text under its id, with that scale.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from sqlite3 import Connection

from evalkit.labels.decision import Decision, Kind, Note
from evalkit.labels.label import Label
from evalkit.report import Overrule
from evalkit.store.runs import RunStore
from evalkit.support.errors import EvalkitError
from evalkit.transcript import Transcript

OVERRULES: tuple[Kind, ...] = ("rule", "dimension")

_AT_PLACE = "id = ? AND said = ? AND kind = ? AND name = ?"


class Conflict(EvalkitError):
    """Something was decided in the same place that the person has not seen. Nothing was saved."""

    def __init__(self, person: str) -> None:
        super().__init__(f"{person} has decided on this in the meantime")
        self.person = person


def history(
    store: RunStore, id: str | None = None, person: str | None = None, kinds: Sequence[Kind] = ()
) -> list[Decision]:
    """The record, oldest first: all of it, or that of one id, of one person or of some kinds."""
    record = _read(store, id, person, kinds)
    return _marked(record, texts(store, (each.id for each in record)), _scales(store))


def labels(store: RunStore) -> list[Label]:
    """Each rater's label on each dimension of the transcripts that the run shows, oldest first.

    A stale one is given only where the rater has no label on today's text.
    """
    record = _read(store, kinds=("label", "note"))
    today = texts(store, (each.id for each in record))
    standing = [e for e in _marked(record, today, _scales(store)) if e.stands and e.id in today]
    notes = {(e.id, e.said, e.person): e for e in standing if e.kind == "note"}
    chosen = {
        (each.id, each.name, each.person): each.number
        for each in sorted(standing, key=lambda each: not each.stale)
        if isinstance(each.given, Label)
    }
    numbers = set(chosen.values())
    return [
        _with_note(each.given, each, notes.get((each.id, each.said, each.person)))
        for each in standing
        if each.number in numbers and isinstance(each.given, Label)
    ]


def overrules(store: RunStore, id: str | None = None) -> list[Overrule]:
    """The overrules in force on today's texts, of one transcript or of all."""
    return in_force(each for each in history(store, id, kinds=OVERRULES) if not each.stale)


def in_force(record: Iterable[Decision]) -> list[Overrule]:
    """Of the overrules that stand on one rule or dimension, the one that was saved last."""
    latest = {e.place: e.given for e in record if e.stands and isinstance(e.given, Overrule)}
    return list(latest.values())


def texts(store: RunStore, ids: Iterable[str]) -> dict[str, str]:
    """The digest of the text that the run shows under each id that it has."""
    rows = ((id, store.row(id)) for id in set(ids))
    return {id: Transcript.model_validate_json(row[1]).text_digest() for id, row in rows if row}


def people(store: RunStore) -> list[str]:
    """The names under which anything was decided."""
    rows = store.read("SELECT DISTINCT person FROM decisions WHERE person != '' ORDER BY person")
    return [person for (person,) in rows]


def add(store: RunStore, new: Iterable[Decision], seen: int | None = None) -> None:
    """Add to the record: all of `new`, or none. To repeat the latest decision adds nothing.

    `seen` is the number of the latest entry that the person knew of. Raises `Conflict` where one
    of `new` would displace a later entry.
    """
    now, scales = datetime.now(UTC).replace(microsecond=0), _scales(store)
    with store.writing() as sql:
        for each in new:
            given = each.given.model_dump_json() if each.given else None
            scale = None if each.kind == "rule" else each.scale or scales.get(each.name)
            number, person, *before = _displaced(sql, each)
            if person == each.person and before == [given, given and scale]:
                continue
            if seen is not None and number > seen:
                raise Conflict(person)
            sql.execute(
                "INSERT INTO decisions (id, said, kind, name, person, given, time, scale) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*each.place, each.person, given, (each.time or now).isoformat(), given and scale),
            )


def move(store: RunStore, moved: Iterable[Decision]) -> None:
    """Store entries under their new id and text, with what they now give."""
    rows = [(e.id, e.said, e.given and e.given.model_dump_json(), e.number) for e in moved]
    with store.writing() as sql:
        sql.executemany("UPDATE decisions SET id = ?, said = ?, given = ? WHERE number = ?", rows)


def unreported(store: RunStore) -> int | None:
    """The number of the latest entry that the folder's reports are not known to take in."""
    number: int | None = store.read("SELECT max(number) FROM decisions WHERE NOT reported")[0][0]
    return number


def mark_reported(store: RunStore, number: int) -> None:
    with store.writing() as sql:
        sql.execute("UPDATE decisions SET reported = 1 WHERE number <= ?", (number,))


def _displaced(sql: Connection, new: Decision) -> tuple[int, str, str | None, str | None]:
    """The latest entry in the same place: anyone's for an overrule, else the same person's."""
    anyone = new.kind in OVERRULES and new.given is not None
    rows = sql.execute(
        f"SELECT number, person, given, scale FROM decisions WHERE {_AT_PLACE} "
        "AND (? OR person = ?) ORDER BY number DESC LIMIT 1",
        (*new.place, anyone, new.person),
    )
    return next(rows, (0, new.person, None, None))


def _read(
    store: RunStore, id: str | None = None, person: str | None = None, kinds: Sequence[Kind] = ()
) -> list[Decision]:
    wanted = {k: v for k, v in {"id = ?": id, "person = ?": person}.items() if v is not None}
    conditions = [*wanted, f"kind IN ({', '.join('?' * len(kinds))})" if kinds else "1"]
    rows = store.read(
        "SELECT json_object('number', number, 'id', id, 'said', said, 'kind', kind, 'name', name, "
        "'person', person, 'given', json(given), 'time', time, 'scale', scale) "
        f"FROM decisions WHERE {' AND '.join(conditions)} ORDER BY number",
        *wanted.values(),
        *kinds,
    )
    return [Decision.model_validate_json(row) for (row,) in rows]


def _scales(store: RunStore) -> dict[str, str]:
    return store.setup().rubric.scales if store.shown else {}


def _marked(
    record: list[Decision], today: dict[str, str], scales: dict[str, str]
) -> list[Decision]:
    latest = {(each.place, each.person): each for each in record}
    for each in record:
        each.stands = each.given is not None and latest[each.place, each.person] is each
        each.stale = today.get(each.id) != each.said or not each.fits(scales)
    return record


def _with_note(label: Label, entry: Decision, note: Decision | None) -> Label:
    """A label carries its rater's note on the transcript, unless it came later with its own."""
    update: dict[str, object] = {"stale": entry.stale}
    if note and isinstance(note.given, Note) and (note.number > entry.number or not label.note):
        update["note"] = note.given.text
    return label.model_copy(update=update)
