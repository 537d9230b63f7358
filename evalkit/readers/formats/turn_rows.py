"""A row a turn: the rows of a table, or JSON records, gathered into conversations."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from evalkit.readers.base import MALFORMED, Item, Json, attempt, broken
from evalkit.readers.columns import (
    ROW_NUMBERS,
    candidates,
    column,
    column_key,
)
from evalkit.readers.formats.row_layout import OF_TOOLS, Layout
from evalkit.readers.hints import Hints
from evalkit.readers.messages import MESSAGE_KEYS, finished, message_turns
from evalkit.readers.parsing.markup import html_text, is_html
from evalkit.readers.parsing.times import clock, day_comes_first, is_recording, when
from evalkit.readers.row_marks import flagged_roles, is_note, medium, truth
from evalkit.readers.scratch import Groups
from evalkit.readers.shapes import dig, is_empty
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_role_word, named_in, role_of
from evalkit.readers.surroundings import id_text, surroundings
from evalkit.support.errors import InputError
from evalkit.text.plain import as_text
from evalkit.transcript import Transcript, Turn

_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


class _Row(NamedTuple):
    place: str
    message: Json
    rest: Json
    fault: str = ""


class TurnRows:
    """One file's rows. Those of one conversation need not stand together."""

    def __init__(self, origin: Origin, *, table: bool = True) -> None:
        self._origin = origin
        self._table = table
        self._all_named = True
        self._groups = Groups()
        self._id = ""
        self._bare_ids = True
        self._sides: set[str | None] = set()
        self._day_first: bool | None = None

    def add(self, place: str, row: Json, layout: Layout, fault: str = "") -> None:
        message = self._message(row, layout)
        used = {layout.id, layout.day, *layout.roles, *layout.fields.values(), *message}
        rest = {key: value for key, value in row.items() if key not in used}
        name = dig(row, layout.id) if layout.id else None
        name = "" if isinstance(name, list | dict) else id_text(name)
        # Merged cells, and people, write the id on a conversation's first row only.
        self._id = name or self._id
        self._all_named &= bool(name) or self._table
        if layout.id:
            self._bare_ids &= column_key(layout.id) in ("id", "uuid", "编号", *ROW_NUMBERS)
        if self._day_first is None:
            self._day_first = day_comes_first([message.get("time")])
        self._sides.add(role_of(as_text(message.get("role")), self._origin.hints))
        self._groups.add(self._id, _Row(place, message, rest, fault))

    def transcripts(self) -> Iterator[Item]:
        groups: Any = self._groups
        numbered = self._bare_ids and "id" not in self._origin.hints.columns
        # A bare `id` that never repeats, or that some messages lack, is the message's own.
        if numbered and not (groups.repeats and self._all_named) and len(self._sides) > 1:
            groups = [("", [row for _, rows in groups for row in rows])]
        for name, rows in groups:
            if not name and self._table:
                fix = "if it holds several, name the column of their ids with --map id=COLUMN"
                self._origin.warn("ids", f"no ids part its rows, so it is one conversation; {fix}")
            if _ROUNDED.fullmatch(name):
                cause = "so conversations may have run together; export the ids as text"
                self._origin.warn("rounded", f"a spreadsheet has rounded the id {name}, {cause}")
            trials = _by_trial(rows, self._origin.hints)
            for trial, own in trials.items():
                item = self._transcript(name or self._origin.stem, own)
                if len(trials) > 1 and isinstance(item, Transcript):
                    item.id = f"{item.id}-{trial}"
                yield item

    def _message(self, row: Json, layout: Layout) -> Json:
        message = {key: value for key, value in row.items() if _is_structure(key, value, layout)}
        message |= {field: dig(row, name) for field, name in layout.fields.items()}
        if clock(message.get("offset"), recording=True) is None:  # `start_time` may hold dates
            start = message.pop("offset", None)
            message["time"] = message.get("time") or start
        if layout.day and clock(message.get("time")) is not None:
            message["time"] = f"{as_text(row.get(layout.day))[:10]} {message['time']}".strip()
        if self._table and isinstance(text := message.get("text"), str):
            message["text"] = html_text(text) if is_html(text) else text or medium(row)
        if (failed := truth(message.get("is_error"))) is not None:
            message["is_error"] = failed
        labels = [as_text(dig(row, name)).strip() for name in layout.roles]
        labels += (flagged := flagged_roles(row, layout.flags))
        if "note" in flagged or is_note(row, layout.fields.get("text"), self._origin.hints):
            labels.insert(0, "note")
        if layout.is_turn or any(labels):
            hints = self._origin.hints
            speaker = message.get("speaker")
            labels.append(as_text(speaker).strip() if not isinstance(speaker, dict) else "")
            known = next((label for label in labels if label and role_of(label, hints)), None)
            message["role"] = (known and role_of(known, hints)) or "unknown"
            if not known:
                message["role"] = named_in(row, hints).get(labels[-1], "unknown")
            if is_empty(speaker):
                message["speaker"] = next((n for n in labels if n and not is_role_word(n)), None)
        # A table cannot leave a cell out, so the columns of tools stand empty in a spoken turn.
        return {
            key: value
            for key, value in message.items()
            if value is not None and (value != "" or key not in OF_TOOLS)
        }

    def _transcript(self, name: str, rows: list[_Row]) -> Item:
        timed = []
        recording = is_recording(row.message.get("time") for row in rows)
        for row in rows:
            if row.fault:
                return InputError(row.place, f"{row.fault}; conversation {name} was left out")
            try:
                time = row.message.pop("time", None)
                stamp = when(time, self._origin, self._day_first, recording=recording)
                turns = list(message_turns(row.message | stamp, self._origin))
            except MALFORMED as error:
                return broken(row.place, error)
            order = row.message.get("order")
            timed.append((order if isinstance(order, float) else clock(order), turns))
        return attempt(rows[0].place, self._assemble, name, _in_order(timed), rows)

    def _assemble(self, name: str, turns: list[Turn], rows: list[_Row]) -> Transcript:
        seen: dict[str, dict[str, Any]] = {}
        for row in rows:
            for key, value in row.rest.items():
                if not is_empty(value):
                    seen.setdefault(key, {})[as_text(value)] = value
        rest = {k: [*v.values()] if len(v) > 1 else next(iter(v.values())) for k, v in seen.items()}
        if not self._table:  # a log keeps much about each message that says nothing of the whole
            rest = {key: value for key, value in rest.items() if _is_general(key, seen[key])}
        ids = candidates("id", tuple(rest), Hints())
        fields = surroundings(rest, ids, self._origin.hints, answers=False)
        fields["id"] = name
        fields["metadata"] |= {key: rest[key] for key in ids if len(seen[key]) == 1}
        if not turns:
            raise ValueError("it has no text")
        return Transcript(turns=finished(turns, self._origin), **fields)


def _by_trial(rows: list[_Row], hints: Hints) -> dict[str, list[_Row]]:
    """The trials of one task share its id. A row without a number continues the one above."""
    name = column("trial", tuple(rows[0].rest), hints)
    if name is None:
        return {"": rows}
    numbers = [id_text(dig(row.rest, name)) for row in rows]
    trial = next(filter(str.isdecimal, numbers), "")
    trials: dict[str, list[_Row]] = {}
    for number, row in zip(numbers, rows, strict=True):
        trial = number if number.isdecimal() else trial
        trials.setdefault(trial, []).append(row)
    return trials


def _is_general(key: str, values: dict[str, Any]) -> bool:
    nested = any(isinstance(value, dict) for value in values.values())
    return key in Transcript.model_fields or (len(values) == 1 and not nested)


def _is_structure(key: str, value: Any, layout: Layout) -> bool:
    """Whether a key is left for the normaliser: a model's message has more than a table's row."""
    if not layout.is_turn:
        return key in MESSAGE_KEYS or key in ("name", "data", "lc", "id", "kwargs", "summary")
    return (key in MESSAGE_KEYS and isinstance(value, list | dict)) or key in (
        ("tool_calls", "refusal")
        if "speaker" in layout.fields
        else ("tool_calls", "refusal", "name")
    )


def _in_order(rows: list[tuple[float | None, list[Turn]]]) -> list[Turn]:
    """By the column that numbers the turns, else by time, else as they stand."""
    rows = [(number, turns) for number, turns in rows if turns]
    keys = [number for number, _ in rows]
    if by_time := None in keys or _starts_again(rows):
        keys = [turns[0].seconds if turns[0].time else None for _, turns in rows]
    known = [key for key in keys if key is not None]
    order = list(range(len(rows)))
    if len(known) == len(rows) and len(set(known)) > 1:
        if by_time and all(earlier >= later for earlier, later in pairwise(known)):
            order.reverse()  # newest first, where equal times are reversed too
        order.sort(key=known.__getitem__)
    return [turn for index in order for turn in rows[index][1]]


def _starts_again(rows: list[tuple[float | None, list[Turn]]]) -> bool:
    """Sorting by numbers that begin anew, as in a reopened ticket, would shuffle the turns."""
    runs = groupby(rows, lambda row: row[0])
    marks = [(number, role) for number, run in runs for role in {turns[0].role for _, turns in run}]
    return len(set(marks)) < len(marks)
