"""A row a turn: the rows of a table, or JSON records, gathered into conversations."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from evalkit.readers.base import MALFORMED, Format, Item, Json, attempt, broken
from evalkit.readers.columns import candidates, column
from evalkit.readers.formats.answers import calls_in
from evalkit.readers.formats.row_groups import Row, RowGroups
from evalkit.readers.formats.row_layout import OF_TOOLS, Layout
from evalkit.readers.formats.row_order import in_order
from evalkit.readers.hints import Hints, name_key
from evalkit.readers.kinds import is_data, kinds_of, medium, role_by_kind, silent_event
from evalkit.readers.message_shapes import MESSAGE_KEYS
from evalkit.readers.messages import finished, message_turns
from evalkit.readers.parsing.markup import cell_text
from evalkit.readers.parsing.times import (
    clock,
    day_comes_first,
    in_seconds,
    is_recording,
    timestamp,
    when,
)
from evalkit.readers.quoted_mail import as_stripped
from evalkit.readers.row_marks import FLAGS, flagged_roles, is_note, truth
from evalkit.readers.shapes import dig, filled, first, is_empty
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_role_word, named_in, role_of
from evalkit.readers.structure import side_of
from evalkit.readers.surroundings import document_text, id_text, surroundings
from evalkit.support.errors import InputError
from evalkit.text.agent_keys import agent_keys
from evalkit.text.plain import as_text, decoded
from evalkit.transcript import SPOKEN, Transcript, Turn

_MESSAGE_ID = re.compile(r"(?i)(message|msg|comment|event|nachrichten|消息)?[ _-]?(uu)?id")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


class TurnRows:
    """One file's rows. Those of one conversation need not stand together."""

    def __init__(self, origin: Origin, *, table: bool = True) -> None:
        self._origin = origin
        self._table = table
        self._groups = RowGroups(origin, table=table)
        self._format = Format.ROWS
        self._day_first: bool | None = None
        self._numbers = count()

    def add(self, place: str, row: Json, layout: Layout, fault: str = "") -> None:
        message = self._message(row, layout)
        table = self._table and not layout.typed
        kind = None
        if layout.is_turn and not fault and (kinds := kinds_of(row, table=table)):
            if event := silent_event(row, text := message.get("text"), table=table):
                self._origin.account.left_out[event] += 1
                return
            role = role_by_kind(row, message["role"], table=table)
            data = role in SPOKEN and is_data(row, text, table=table)
            kind = " ".join(kinds), "system" if data else role
        used = {layout.id, layout.day, *layout.roles, *layout.fields.values(), *message}
        rest = {key: value for key, value in row.items() if key not in used}
        if self._day_first is None:
            self._day_first = day_comes_first([message.get("time")])
        if layout.found:
            self._origin.account.found.update(layout.found)
        name = dig(row, layout.id) if layout.id else None
        to = as_text(row.get(layout.recipient)) if layout.recipient else ""
        customer = to and self._customer(message, to)
        number = next(self._numbers)
        self._groups.add(
            Row(place, message, rest, (layout.id, name), fault, customer, number, kind)
        )

    def _customer(self, message: Json, recipient: str) -> str:
        """Who of the two is the customer, in a message from one person to another."""
        role = message.get("role")
        if role == "customer" or role_of(recipient, self._origin.hints) == "agent":
            return as_text(message.get("speaker"))
        return recipient if role == "agent" and not is_role_word(recipient) else ""

    def add_exchange(
        self, place: str, row: Json, layout: Layout, sides: tuple[str, str], fault: str = ""
    ) -> None:
        """A row that has the customer's words in one column and the agent's in another."""
        self._format = Format.EXCHANGES
        said = {r: row.get(name) for r, name in zip(("customer", "agent"), sides, strict=True)}
        called, calls = calls_in(row)
        rest = {name: value for name, value in row.items() if name not in (*sides, called)}
        order, time = layout.fields.get("order"), layout.fields.get("time")
        fields = {"order": order or "order", "text": "text"}
        if time and any(map(is_empty, said.values())):
            fields["time"] = time
        if time and not order:  # one time for both turns orders the rows, but gives no wait
            rest["order"] = timestamp(row.get(time), self._origin.hints.day_first)
        for role, text in said.items():
            made = filled(tools_called=calls) if role == "agent" else {}
            if fault or made or not is_empty(text):
                turn = Layout(layout.id, ("role",), (), layout.day, fields)
                self.add(place, rest | made | {"role": role, "text": text}, turn, fault)

    def transcripts(self) -> Iterator[Item]:
        self._origin.format = self._format
        for name, rows in self._groups:
            _apply_kinds(rows)
            events = not name and all(row.message.get("role") == "system" for row in rows)
            if events and self._groups.threaded:
                self._origin.account.left_out["an event outside the threads"] += len(rows)
                continue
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
        if layout.blocks:
            message["text"] = decoded(message["text"])
        typed = self._table or layout.fields.get("text") == "body"  # a model's HTML is its answer
        if typed and isinstance(text := message.get("text"), str):
            message["text"] = cell_text(text) or medium(row)
        if len(row) > 3 and isinstance(text := message.get("text"), str):
            message["text"] = as_stripped(row, text)
        if "is_error" in message and (failed := truth(message["is_error"])) is not None:
            message["is_error"] = failed
        labels = [as_text(dig(row, name)).strip() for name in layout.roles]
        labels += (flagged := flagged_roles(row, layout.flags))
        if "system" in flagged:
            labels.insert(0, "system")
        if "note" in flagged or is_note(row, layout.fields.get("text"), self._origin.hints):
            labels.insert(0, "note")
        if layout.is_turn or any(labels):
            hints = self._origin.hints
            if isinstance(speaker := message.get("speaker"), dict):
                speaker = message["speaker"] = as_text(first(speaker, "name", "id")) or None
            labels.append(as_text(speaker).strip())
            pair = dict(layout.pair)
            stated = (
                (label, pair.get(label) or side_of(label, hints)) for label in labels if label
            )
            known, role = next((each for each in stated if each[1]), (None, None))
            message["role"] = role or named_in(row, hints).get(labels[-1], "unknown")
            if isinstance(speaker, bool):
                message["speaker"] = as_text(speaker)
            elif is_empty(speaker):
                # A column such as `user_type` may hold anything where another gives the role.
                names = [known] if known and known != "note" else labels
                message["speaker"] = next((n for n in names if n and not is_role_word(n)), None)
        # A table cannot leave a cell out, so the columns of tools stand empty in a spoken turn.
        return {
            key: value
            for key, value in message.items()
            if value is not None and (value != "" or key not in OF_TOOLS)
        }

    def _transcript(self, name: str, rows: list[Row]) -> Item:
        timed = []
        rows = self._once(rows)
        if "offset" in rows[0].message:
            _offsets_in_seconds(rows)
        _name_agents(rows)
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
        return attempt(rows[0].place, self._assemble, name, in_order(timed), rows)

    def _once(self, rows: list[Row]) -> list[Row]:
        """Exports that overlap repeat a message, which its own id shows."""
        ids = [key for key in rows[0].rest if _MESSAGE_ID.fullmatch(key)]
        if not ids:
            return rows
        kept = {as_text([row.message, row.rest]): row for row in rows}
        if len(kept) == len(rows) or not all(row.rest.get(ids[0]) for row in rows):
            return rows
        self._origin.account.left_out["a message that was logged twice"] += len(rows) - len(kept)
        return list(kept.values())

    def _assemble(self, name: str, turns: list[Turn], rows: list[Row]) -> Transcript:
        seen: dict[str, dict[str, Any]] = {}
        for row in rows:
            for key, value in row.rest.items():
                if not is_empty(value):
                    seen.setdefault(key, {})[as_text(value)] = value
        rest = {k: [*v.values()] if len(v) > 1 else next(iter(v.values())) for k, v in seen.items()}
        for key in candidates("context", tuple(seen), self._origin.hints)[:1]:
            if all(isinstance(found, list) for found in seen[key].values()):  # of each answer
                documents = (document_text(d) for found in seen.pop(key).values() for d in found)
                del rest[key]
                rest["context"], seen["context"] = list(dict.fromkeys(documents)), {}
        if not self._table:  # a log keeps much about each message that says nothing of the whole
            rest = {key: value for key, value in rest.items() if _is_general(key, seen[key])}
        ids = candidates("id", tuple(rest), Hints())
        fields = surroundings(rest, ids, self._origin.hints, answers=False)
        fields["id"] = name
        fields["metadata"] |= {key: rest[key] for key in ids if len(seen[key]) == 1}
        if not turns:
            raise ValueError("it has no text")
        return Transcript(turns=finished(turns, self._origin), **fields)


def _apply_kinds(rows: list[Row]) -> None:
    """Give each row the role that its type means.

    A type such as `Suggestion` that all rows of both sides share is the ticket's, and means none.
    """
    both = {"agent", "customer"} <= {row.message.get("role") for row in rows}
    if not both or len({row.kind and row.kind[0] for row in rows}) > 1:
        for row in rows:
            if row.kind:
                row.message["role"] = row.kind[1]


def _name_agents(rows: list[Row]) -> None:
    """Where a column names several agents in one conversation, each wrote the turns beside it."""
    for key in agent_keys(dict.fromkeys(key for row in rows for key in row.rest)):
        names = [id_text(row.rest.get(key)).strip() for row in rows]
        if len(set(filter(None, names))) < 2:
            continue
        agent = next(filter(None, names))
        for row, name in zip(rows, names, strict=True):
            agent = name or agent
            if row.message.get("role") in ("agent", "tool_call", "note"):
                row.message["speaker"] = row.message.get("speaker") or agent
        return


def _offsets_in_seconds(rows: list[Row]) -> None:
    spoken = [
        {"start": row.message.get("offset"), "end": first(row.rest, "end", "end_time")}
        | {"text": row.message.get("text")}
        for row in rows
    ]
    for row, each in zip(rows, in_seconds(spoken), strict=True):
        row.message["offset"] = each["start"]


def _by_trial(rows: list[Row], hints: Hints) -> dict[str, list[Row]]:
    """The trials of one task share its id. A row without a number continues the one above."""
    name = column("trial", tuple(rows[0].rest), hints)
    if name is None:
        return {"": rows}
    numbers = [id_text(dig(row.rest, name)) for row in rows]
    trial = next(filter(str.isdecimal, numbers), "")
    trials: dict[str, list[Row]] = {}
    for number, row in zip(numbers, rows, strict=True):
        trial = number if number.isdecimal() else trial
        trials.setdefault(trial, []).append(row)
    return trials


def _is_general(key: str, values: dict[str, Any]) -> bool:
    nested = any(isinstance(value, dict) for value in values.values())
    return key in Transcript.model_fields or (len(values) == 1 and not nested)


def _is_structure(key: str, value: Any, layout: Layout) -> bool:
    """Whether a key is left for the normaliser: a model's message has more than a table's row."""
    if value is True and name_key(key) in FLAGS:
        return True
    if not layout.is_turn:
        return key in MESSAGE_KEYS or key in ("name", "data", "lc", "id", "kwargs", "summary")
    return (key in MESSAGE_KEYS and isinstance(value, list | dict)) or key in (
        ("tool_calls", "refusal")
        if "speaker" in layout.fields
        else ("tool_calls", "refusal", "name")
    )
