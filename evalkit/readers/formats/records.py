"""JSON records in any known format. Each is recognised by itself, so a file may mix them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from evalkit.readers.base import MALFORMED, Item, Json, Record, Unrecognised, attempt, broken
from evalkit.readers.columns import named
from evalkit.readers.formats import contact_lens, conversations, intercom, speech, tau
from evalkit.readers.formats.row_layout import layout_of
from evalkit.readers.formats.turn_rows import TurnRows
from evalkit.readers.formats.wrappers import flattened, rows_of, wrapping_keys
from evalkit.readers.formats.zendesk import Zendesk
from evalkit.readers.messages import is_message
from evalkit.readers.parsing.json_values import is_json, json_values
from evalkit.readers.shapes import dig, first, objects
from evalkit.readers.source import Origin, Source
from evalkit.readers.traces.sessions import Traces
from evalkit.support.errors import InputError
from evalkit.text.plain import as_text, plain
from evalkit.transcript import Transcript, Turn

_FORMATS: list[tuple[Callable[[Json], bool], Callable[[Record], Iterable[Item]]]] = [
    (tau.is_tau, tau.read_tau),
    (intercom.is_intercom, intercom.read_intercom),
    (contact_lens.is_contact_lens, contact_lens.read_contact_lens),
    (speech.is_whisper, speech.read_whisper),
]


class Gatherer(Protocol):
    """A format whose conversations are spread over records, and over files."""

    def takes(self, record: Record) -> bool:
        """Keep `record` if it is of this format."""
        ...

    def transcripts(self) -> Iterable[Item]: ...


class RecordReader:
    """Reads JSON files and Python's dicts. `rest` gives what had to wait for the last input."""

    def __init__(self) -> None:
        self._gatherers: list[Gatherer] = [Traces(), Zendesk()]
        self._rows: TurnRows | None = None

    def recognises(self, source: Source) -> bool:
        return is_json(source)

    def read(self, source: Source) -> Iterator[Item]:
        return self.convert(json_values(source), source)

    def convert(self, records: Iterable[Record | InputError], origin: Origin) -> Iterator[Item]:
        """Raises one `Unrecognised`, not one a record, if nothing in it is a conversation."""
        self._rows = None
        strangers: list[InputError] = []
        known = False
        for record in records:
            items = [record] if isinstance(record, InputError) else self._guarded(record)
            stranger = False
            for item in items:
                if isinstance(item, Unrecognised):
                    stranger = True
                    strangers.append(InputError(item.place, item.cause))
                else:
                    known = True
                    yield from _drained(strangers)
                    yield item
            known |= not stranger
            if known:
                yield from _drained(strangers)
        if self._rows:
            yield from self._rows.transcripts()
        elif not known:
            place, cause = strangers[0].args if strangers else (origin.name, "holds no records")
            more = f" (nor are the {len(strangers) - 1} after it)" if len(strangers) > 1 else ""
            raise Unrecognised(place, cause.replace(";", f"{more};", 1))

    def rest(self) -> Iterator[Item]:
        for gatherer in self._gatherers:
            yield from gatherer.transcripts()

    def _guarded(self, record: Record) -> Iterator[Item]:
        try:
            yield from self._items(record)
        except MALFORMED as error:
            yield broken(record.place, error)

    def _items(self, record: Record) -> Iterator[Item]:
        place, value, origin = record
        if isinstance(value, Transcript):
            yield value
        elif isinstance(value, list) and any(map(is_message, value)):
            yield attempt(place, conversations.to_transcript, {"messages": value}, origin)
        elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
            for index, item in enumerate(value):
                yield from self._guarded(Record(f"{place}[{index}]", item, origin))
        elif not isinstance(value, dict):
            yield _stranger(place, value)
        elif conversations.is_own(value) and not origin.hints.columns:
            yield conversations.own_transcript(value, origin)
        elif read := next((read for matches, read in _FORMATS if matches(value)), None):
            yield from read(record)
        elif not any(gatherer.takes(record) for gatherer in self._gatherers):
            yield from self._general(record)

    def _general(self, record: Record) -> Iterator[Item]:
        place, value, origin = record
        if (rows := rows_of(value, origin.hints)) is not None:
            for index, row in enumerate(rows):
                yield from self._guarded(Record(f"{place}[{index}]", row, origin))
        elif not is_message(value) and conversations.is_conversation(value, origin.hints):
            _warn_of_missing_keys(record)
            yield conversations.to_transcript(value, origin)
        elif (layout := layout_of([value], origin.hints)).is_turn or is_message(value):
            if not layout.roles and conversations.is_conversation(value, origin.hints):
                yield conversations.to_transcript(value, origin)
            else:
                self._rows = self._rows or TurnRows(origin, table=False)
                self._rows.add(place, plain(value), layout)
        else:
            yield from self._unwrapped(record)

    def _unwrapped(self, record: Record) -> Iterator[Item]:
        place, value, origin = record
        keys = wrapping_keys(value)
        if keys and "id" in value and any(map(is_message, objects(value[keys[0]]))):
            yield conversations.to_transcript(value, origin, keys[0])
        elif keys:
            for key in filter(value.get, keys):  # an API's last page may be empty
                yield from self._guarded(Record(f"{place}, {key}", value[key], origin))
        elif conversations.is_conversation(run := flattened(value), origin.hints):
            yield conversations.to_transcript(run, origin)
        elif value and all(map(_is_chat, value.values())):  # by their ids
            for name, chat in value.items():
                fields = chat if isinstance(chat, dict) else {"messages": chat}
                yield from self._guarded(Record(f"{place}, {name}", {"id": name} | fields, origin))
        elif not _is_session_event(value):
            yield _stranger(place, value)


def _is_chat(value: Any) -> bool:
    messages = first(value, "turns", "messages") if isinstance(value, dict) else value
    return any(map(is_message, objects(messages)))


def _warn_of_missing_keys(record: Record) -> None:
    place, value, origin = record
    for field, key in origin.hints.columns.items():
        of_a_turn = field in Turn.model_fields or field == "order"
        if not of_a_turn and not named(key, tuple(value)) and dig(value, key) is None:
            origin.warn(key, f"--map {field}={key}: the record at {place} has no such key")


def _is_session_event(value: Json) -> bool:
    """A coding agent's session log has summaries and snapshots between its messages."""
    return "type" in value and bool(value.keys() & {"leafUuid", "sessionId", "snapshot"})


def _drained(errors: list[InputError]) -> Iterator[InputError]:
    yield from errors
    errors.clear()


def _stranger(place: str, value: Any) -> Unrecognised:
    if not isinstance(value, dict):
        return Unrecognised(
            place, f"{as_text(value) or 'null':.40} is not a conversation; use objects"
        )
    keys = ", ".join(repr(key[:40]) for key in list(value)[:12]) or "none"
    return Unrecognised(
        place,
        f"a record with the keys {keys} is not a conversation; "
        "it needs 'turns' or 'messages', or its keys named with --map",
    )
