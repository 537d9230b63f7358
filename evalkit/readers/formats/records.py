"""JSON records in any known format. Each is recognised by itself, so a file may mix them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from evalkit.readers.base import (
    MALFORMED,
    Format,
    Item,
    Json,
    Record,
    Unrecognised,
    attempt,
    broken,
    doubted,
)
from evalkit.readers.columns import named
from evalkit.readers.formats import contact_lens, conversations, intercom, speech, tau, wrappers
from evalkit.readers.formats.message_lists import (
    advice,
    chat_text_key,
    is_message_list,
    message_list_key,
)
from evalkit.readers.formats.pieces import MISSING_PAGES, Paging, Piece, Pieces, more_pages
from evalkit.readers.formats.record_rows import SAMPLE, RecordRows
from evalkit.readers.formats.rounds import holds_rounds
from evalkit.readers.formats.zendesk import Zendesk, is_zendesk
from evalkit.readers.message_shapes import is_message
from evalkit.readers.parsing.json_values import is_json, json_values
from evalkit.readers.parsing.web_tables import is_web_table
from evalkit.readers.parsing.xml_values import is_xml, xml_value
from evalkit.readers.shapes import dig, objects
from evalkit.readers.source import Origin, Source
from evalkit.readers.surroundings import id_text
from evalkit.readers.traces.sessions import Traces
from evalkit.readers.traces.spans import spans_in
from evalkit.support.errors import InputError
from evalkit.text.plain import as_text
from evalkit.transcript import Transcript, Turn

_FORMATS: list[tuple[str, Callable[[Json], bool], Callable[[Record], Iterable[Item | Piece]]]] = [
    (Format.TAU, tau.is_tau, tau.read_tau),
    (Format.INTERCOM, intercom.is_intercom, intercom.read_intercom),
    (Format.CONNECT, contact_lens.is_contact_lens, contact_lens.read_contact_lens),
    (Format.SPEECH, speech.is_whisper, speech.read_whisper),
]


class RecordReader:
    """Reads JSON files and Python's dicts. `rest` gives what had to wait for the last input."""

    def __init__(self) -> None:
        self._traces, self._zendesk, self._pieces = Traces(), Zendesk(), Pieces()
        self._rows, self._paging = RecordRows(Origin("")), Paging()
        self._lists: dict[bool, Record] = {}
        """A page of records after which more follow, and one after which none do."""

    def recognises(self, source: Source) -> bool:
        return is_json(source) or (is_xml(source) and not is_web_table(source))

    def read(self, source: Source) -> Iterator[Item]:
        if is_xml(source):
            return self.convert([Record(source.name, xml_value(source), source)], source)
        return self.convert(json_values(source), source)

    def convert(self, records: Iterable[Record | InputError], origin: Origin) -> Iterator[Item]:
        """Raises one `Unrecognised`, not one a record, if nothing in it is a conversation."""
        self._rows, self._paging = RecordRows(origin), Paging()
        strangers: list[Unrecognised] = []
        known = False
        for record in self._sampled(iter(records)):
            items = [record] if isinstance(record, InputError) else self._guarded(record)
            stranger = False
            for item in items:
                if isinstance(item, Unrecognised):
                    stranger = True
                    strangers.append(item)
                else:
                    known = True
                    yield from _drained(strangers)
                    yield item
            known |= not stranger
            if known and strangers:
                yield from _drained(strangers)
        if known:
            for item in self._rows.transcripts():
                if isinstance(item, Transcript) and self._paging.is_cut(item.id):
                    self._lists.pop(True, None)
                    yield doubted(item, origin.name, MISSING_PAGES)
                else:
                    yield item
        elif not strangers:
            raise Unrecognised(origin.name, "holds no records")
        else:
            more = f" (nor are the {len(strangers) - 1} after it)" if len(strangers) > 1 else ""
            cause = strangers[0].cause.replace(";", f"{more};", 1)
            raise Unrecognised(strangers[0].place, cause, strangers[0].advice + self._rows.advice())

    def rest(self) -> Iterator[tuple[Item, Origin]]:
        for gatherer in (self._pieces, self._traces, self._zendesk):
            yield from gatherer.transcripts()
        if (page := self._lists.get(True)) and False not in self._lists:
            page.origin.warn("pages", "it says that more pages follow, which were not read")

    def _sampled(self, records: Iterator[Record | InputError]) -> Iterator[Record | InputError]:
        """Records that may be single turns are understood from the first ones together."""
        for record in records:
            if isinstance(record, Record) and _may_be_a_row(record):
                start = [record]
                try:
                    start += islice(records, SAMPLE)  # type: ignore[arg-type]
                finally:
                    self._rows.look_at([each.value for each in start if isinstance(each, Record)])
                    yield from start
                break
            yield record
            if isinstance(record, Record):
                break
        yield from records

    def _guarded(self, record: Record) -> Iterator[Item]:
        try:
            for item in self._items(record):
                if isinstance(item, Piece):
                    self._pieces.add(item, record)
                else:
                    yield item
        except MALFORMED as error:
            yield broken(record.place, error)

    def _items(self, record: Record) -> Iterator[Item | Piece]:
        _, value, origin = record
        if isinstance(value, Transcript):
            origin.format = Format.OWN
            yield value
        elif isinstance(value, list):
            yield from self._list(record)
        elif not isinstance(value, dict):
            yield _stranger(record)
        elif conversations.is_own(value) and not origin.hints.columns:
            yield conversations.own_transcript(value, origin)
        elif known := next((each for each in _FORMATS if each[1](value)), None):
            origin.format, _, read = known
            yield from read(record)
        elif not (self._traces.takes(record) or self._zendesk.takes(record)):
            yield from self._general(record)

    def _list(self, record: Record) -> Iterator[Item]:
        place, value, origin = record
        several = wrappers.of_several_chats(value, origin.hints) or self._holds_several(value)
        if not several and (any(map(is_message, value)) or is_message_list(value, origin.hints)):
            yield attempt(
                place, conversations.to_transcript, {"messages": value}, origin, "messages"
            )
        elif any(isinstance(item, dict | list) for item in value):
            self._rows.look_at(value)
            for index, item in enumerate(value):
                yield from self._guarded(Record(f"{place}[{index}]", item, origin))
        else:
            yield _stranger(record)

    def _general(self, record: Record) -> Iterator[Item | Piece]:
        place, value, origin = record
        hints = origin.hints
        if (rows := wrappers.rows_of(value, hints)) is not None:
            self._rows.look_at(rows)
            for index, row in enumerate(rows):
                yield from self._guarded(Record(f"{place}[{index}]", row, origin))
        elif self._rows.takes_exchange(record):
            return
        elif not self._rows.states_a_role(value) and conversations.is_conversation(value, hints):
            _warn_of_missing_keys(record)
            yield from conversations.read_conversation(value, origin)
        elif chats := wrappers.by_their_ids(value, self._holds):
            for name, chat in chats.items():
                yield from self._guarded(Record(f"{place}, {name}", chat, origin))
        elif (key := message_list_key(value, hints)) and (
            holds_rounds(value, key, hints) or not self._holds_several(value[key])
        ):
            origin.account.found["chat"] = key
            yield from conversations.read_conversation(value, origin, key)
        elif not self._rows.takes(record):
            yield from self._unwrapped(record)

    def _unwrapped(self, record: Record) -> Iterator[Item | Piece]:
        """Conversations that an API or a tool has put under some key."""
        place, value, origin = record
        if conversations.is_conversation(run := wrappers.flattened(value), origin.hints):
            yield from conversations.read_conversation(run, origin)
        elif keys := wrappers.wrapping_keys(value, self._holds):
            for key in keys:
                inner = wrappers.opened(value, key)
                self._note_page(record, objects(inner))
                yield from self._guarded(Record(f"{place}, {key}", inner, origin))
        elif chat := chat_text_key(value, origin.hints):
            origin.account.found["chat"] = chat
            yield from conversations.read_conversation(value, origin, chat)
        elif self._rows.finds_sides():
            yield from self._general(record)
        elif wrappers.is_empty_page(value):
            self._note_page(record, [])
        elif not self._rows.takes_event(record):
            yield _stranger(record)

    def _note_page(self, page: Record, rows: list[Json]) -> None:
        if (more := more_pages(page.value)) is None:
            return
        self._lists[more] = page._replace(value=None)
        key = wrappers.conversation_key(rows[:300], page.origin.hints) or ""
        names = {id_text(dig(row, key)) or page.origin.stem for row in rows} or {""}
        for name in names:
            self._paging.add(name, more, shared=len(names) > 1)

    def _holds_several(self, items: Any) -> bool:
        """Conversations and spans have authors and texts too, but are no messages."""
        hints = self._rows.origin.hints
        return any(
            self._holds(item) and (not is_message(item) or message_list_key(item, hints))
            for item in objects(items)[:1]
        )

    def _holds(self, value: Any) -> bool:
        """Whether `value` is a conversation, or the record of a known tool."""
        hints = self._rows.origin.hints
        if not isinstance(value, dict):
            return isinstance(value, list) and is_message_list(value, hints)
        return bool(
            any(matches(value) for _, matches, _ in _FORMATS)
            or spans_in(value) is not None
            or is_zendesk(value, hints)
            or conversations.is_conversation(wrappers.flattened(value), hints)
            or message_list_key(value, hints)
            or chat_text_key(value, hints)
        )


def _may_be_a_row(record: Record) -> bool:
    value = record.value
    return isinstance(value, dict) and not any(
        isinstance(value.get(key), list) for key in ("turns", "messages", "resourceSpans", "traj")
    )


def _warn_of_missing_keys(record: Record) -> None:
    place, value, origin = record
    for field, key in origin.hints.columns.items():
        of_a_turn = field in Turn.model_fields or field == "order"
        if not of_a_turn and not named(key, tuple(value)) and dig(value, key) is None:
            origin.warn(key, f"--map {field}={key}: the record at {place} has no such key")


def _drained(strangers: list[Unrecognised]) -> Iterator[InputError]:
    """Among conversations, a record that is none is a broken one."""
    yield from (InputError(stranger.place, stranger.cause) for stranger in strangers)
    strangers.clear()


def _stranger(record: Record) -> Unrecognised:
    place, value, origin = record
    if not isinstance(value, dict):
        cause = f"{as_text(value) or 'null':.40} is not a conversation; use objects"
        return Unrecognised(place, cause)
    keys = ", ".join(repr(key[:40]) for key in list(value)[:12]) or "none"
    return Unrecognised(
        place,
        f"a record with the keys {keys} is not a conversation; "
        "it needs 'turns' or 'messages', or its keys named with --map",
        [advice(value, origin.hints)],
    )
