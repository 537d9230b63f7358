"""JSON records that are each one turn, or one question with its answer."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evalkit.readers import structure
from evalkit.readers.base import Item, Json, Record
from evalkit.readers.blocks import blocks_key
from evalkit.readers.envelopes import words_of
from evalkit.readers.exchanges import asked
from evalkit.readers.formats.answers import answer_keys, is_plain_answer
from evalkit.readers.formats.conversations import chat_key
from evalkit.readers.formats.row_layout import (
    Layout,
    advice,
    are_exchanges,
    are_halves,
    layout_of,
    sides_of,
)
from evalkit.readers.formats.turn_rows import TurnRows
from evalkit.readers.kinds import coded_role, medium
from evalkit.readers.message_shapes import SAYS_SOMETHING, is_message, unwrapped
from evalkit.readers.shapes import dig, first, objects
from evalkit.readers.source import Origin
from evalkit.text.plain import plain

SAMPLE = 50
_SHAPES_KEPT = 500


class RecordRows:
    """One file's. What a record's keys mean is told from a sample of its neighbours."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self._sample: list[Json] = []
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._joined: dict[tuple[str, str], bool] = {}
        self._taken = False

    @cached_property
    def _rows(self) -> TurnRows:
        self._taken = True
        return TurnRows(self.origin, table=False)

    def look_at(self, values: list[Any]) -> None:
        """Take the first of `values` as the sample."""
        self._sample, self._layouts = [_lifted(value) for value in objects(values[:SAMPLE])], {}

    def states_a_role(self, value: Json) -> bool:
        return is_message(value) and bool(self._layout(value).roles)

    def takes(self, record: Record) -> bool:
        """Keep `record` if it is a turn."""
        layout = self._layout(value := _lifted(record.value))
        if is_message(value) or (layout.is_turn and dig(value, layout.fields["text"]) is not None):
            self._rows.add(record.place, plain(value), layout)
            return True
        return False

    def takes_exchange(self, record: Record) -> bool:
        """Keep `record` if it is a question and its answer, among others with its session's id."""
        value, hints = record.value, self.origin.hints
        if len(self._sample) < 2:
            return False
        questions, answers = answer_keys(tuple(value), hints)
        if not (questions and answers):
            return False
        sides = (questions[0], answers[0])
        if isinstance(value.get(sides[0]), dict) and is_plain_answer(value, hints):
            value = value | dict(zip(sides, words_of(*map(value.get, sides)), strict=True))
        texts = (value.get(key) or "" for key in sides)
        if not all(isinstance(text, str) and not text.startswith(("[", "{")) for text in texts):
            return False
        if any(map(objects, value.values())) and (
            chat_key(value, hints) or any(map(asked, filter(objects, value.values())))
        ):
            return False  # it has its own history
        layout = self._layout(value)
        if sides not in self._joined:
            ids = [str(row[layout.id]) for row in self._sample if layout.id in row]
            repeats = len(set(ids)) < len(ids) or are_halves(self._sample, sides)
            self._joined[sides] = repeats and are_exchanges(layout, self._sample, sides, hints)
        if self._joined[sides]:
            self._rows.add_exchange(record.place, plain(value), layout, sides)
        return self._joined[sides]

    def finds_sides(self) -> bool:
        """Whether two keys prove to hold a question and its answer. They are then mapped."""
        origin = self.origin
        if "question" in origin.hints.columns or not (
            found := sides_of(self._sample, origin.hints)
        ):
            return False
        origin.account.found |= found
        origin.hints, self._layouts = origin.naming(found).hints, {}
        return True

    def takes_event(self, record: Record) -> bool:
        """A log of messages has files and other events between them, which state their type."""
        value = record.value
        shown = self._taken and medium(value)
        if shown and self.takes(record._replace(value=value | {"text": shown})):
            return True
        kind = first(value, "type", "msgtype", "event")
        if not isinstance(kind, str) or not (
            self._taken or any(is_message(row) or self._layout(row).is_turn for row in self._sample)
        ):
            return False
        self.origin.account.left_out[f"an event of the type {kind[:40]!r}"] += 1
        return True

    def advice(self) -> list[dict[str, str]]:
        return advice([structure.flat(row) for row in self._sample], self.origin.hints)

    def transcripts(self) -> Iterator[Item]:
        return self._rows.transcripts() if self._taken else iter(())

    def _layout(self, value: Json) -> Layout:
        if (layout := self._layouts.get(shape := tuple(value))) is None:
            sample = self._sample if value in self._sample else [*self._sample, value]
            layout = layout_of(sample, self.origin.hints, value)
            if len(self._layouts) < _SHAPES_KEPT:
                self._layouts[shape] = layout
        return layout


def _lifted(value: Json) -> Json:
    """A log's line with the message that is its `payload` lifted out, or its role decoded."""
    if "role" not in value and (role := coded_role(value)):
        return value | {"role": role}
    if SAYS_SOMETHING.isdisjoint(value) and (key := blocks_key([value])) and is_message(value):
        return {name: item for name, item in unwrapped(value).items() if name not in (key, "Role")}
    inner = value.get("payload")
    if not isinstance(inner, dict) or not is_message(inner):
        return value
    return {key: item for key, item in value.items() if key != "payload"} | inner
