"""In a table with a row a turn: which column holds what."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from evalkit.readers import structure
from evalkit.readers.base import Json
from evalkit.readers.blocks import blocks_key
from evalkit.readers.columns import (
    GROUPS,
    ROW_NUMBERS,
    candidates,
    column,
    column_key,
    names_a_conversation,
)
from evalkit.readers.hints import Hints, name_key
from evalkit.readers.kinds import PLAIN, kinds_of
from evalkit.readers.message_shapes import is_message, says_something, unwrapped
from evalkit.readers.row_marks import FLAGS
from evalkit.readers.shapes import dig, is_empty
from evalkit.readers.speakers import is_role_word, paired, role_of
from evalkit.text.plain import as_text
from evalkit.transcript import Role

OF_TOOLS = ("tool", "call_id", "arguments", "is_error")
_MAYBE_SPEAKERS = (
    *("user", "username", "nickname", "createdby", "authorid", "senderid", "speakerid"),
    *("benutzer", "erstelltvon", "昵称"),
)
"""Beside a role these may name the customer on every row; alone, they name who spoke."""
_DAYS = ("date", "datum", "日期")


class Layout(NamedTuple):
    """Which column holds what."""

    id: str | None
    roles: tuple[str, ...]
    flags: tuple[str, ...]
    day: str | None
    """A date that stands apart from the time."""
    fields: dict[str, str]
    found: tuple[tuple[str, str], ...] = ()
    """The fields that were told from the values, each with its column."""
    pair: tuple[tuple[str, Role], ...] = ()
    """The roles of two labels that tell them only together."""
    recipient: str | None = None
    blocks: bool = False
    """Whether the text is a list of blocks."""
    typed: bool = False
    """Whether a column `Type` is the message's, as a value such as `text` shows."""

    @property
    def is_turn(self) -> bool:
        if self.roles or "speaker" in self.fields:
            return "text" in self.fields
        return "text" in self.fields and any("agent" in FLAGS[name_key(f)] for f in self.flags)


def layout_of(sample: Sequence[Json], hints: Hints, row: Json | None = None) -> Layout:
    """The layout of `row`, or of the first row: by its names, and else by the `sample`'s values."""
    row = sample[0] if row is None else row
    names = tuple(row)
    wanted = ("text", "speaker", "time", "offset", "order", *OF_TOOLS)
    fields = {f: name for f in wanted if (name := column(f, names, hints))}
    roles = candidates("role", names, hints)
    flags = tuple(name for name in names if name_key(name) in FLAGS)
    found = _by_values(sample, row, fields, roles, hints)
    roles += tuple(name for field, name in found.items() if field == "role")
    fields |= {field: name for field, name in found.items() if field != "role"}
    called = next((name for name in names if name_key(name) == "name" and name not in roles), None)
    of_a_tool = "role" in names and not all(isinstance(value, str) for value in row.values())
    if called and not of_a_tool and (roles or flags or _recur(called, sample)):
        fields.setdefault("speaker", called)
    if not roles and (who := next((n for n in names if name_key(n) in _MAYBE_SPEAKERS), None)):
        fields.setdefault("speaker", who)
    if not roles and "speaker" in fields:
        roles = structure.profile_columns([structure.flat(row)])
    ids = candidates("id", names, hints)
    # Beside a role and a text, these name the conversation and do not hold it.
    others = (*candidates("chat", names, hints), *candidates("task", names, hints))
    others = tuple(name for name in others if name != fields.get("text"))
    call = fields.get("call_id")
    if call and column_key(call) == "callid" and not {"tool", "arguments"} & fields.keys():
        others += () if {"type", "output"} & set(names) else (fields.pop("call_id"),)
    ranked = [*filter(names_a_conversation, ids), *others]
    ranked += [name for name in names if column_key(name) in GROUPS] + list(ids)
    ranked += [name for name in names if column_key(name) in ROW_NUMBERS]
    days = [name for name in candidates("time", names, hints) if column_key(name) in _DAYS]
    labels = (as_text(dig(each, name)) for name in roles[-1:] for each in sample)
    return Layout(
        id=ids[0] if ids and "id" in hints.columns else next(iter(ranked), None),
        roles=roles,
        flags=flags,
        day=next((name for name in days if name != fields.get("time")), None),
        fields=fields,
        found=tuple(found.items()),
        pair=tuple(paired(filter(None, labels), hints).items()),
        recipient=structure.recipient_column(names) if "speaker" in fields else None,
        blocks="text" in found and found["text"] == blocks_key([row, *sample[:10]]),
        typed=any(kind in PLAIN for each in sample for kind in kinds_of(each)),
    )


def _by_values(
    sample: Sequence[Json], row: Json, fields: dict[str, str], roles: tuple[str, ...], hints: Hints
) -> dict[str, str]:
    """The columns of the role, speaker, text and time, where their names do not tell."""
    rows = [structure.flat(each) for each in sample]
    alike = (each for each, whole in zip(rows, sample, strict=True) if whole.keys() == row.keys())
    own = {name for each in (structure.flat(row), *alike) for name in each}
    taken = {name for each in rows for name in each if name not in own} | {*fields.values(), *roles}
    taken |= {*candidates("id", tuple(row), hints), *hints.columns.values()}
    if text := fields.get("text"):
        rows = [each for each, whole in zip(rows, sample, strict=True) if whole.get(text)] or rows
    naming = (*roles, fields.get("speaker", ""))
    stated = {role_of(str(each[name]), hints) for each in rows for name in naming if name in each}
    found: dict[str, str | None] = {}
    if "role" not in hints.columns and not {"agent", "customer"} <= stated:
        found["role"] = structure.role_column(rows, hints, taken, 0 if text else 0.45) or _one_side(
            rows, fields, taken
        )
    flagged = any("agent" in FLAGS.get(name_key(name), ()) for name in row)
    if not (any(naming) or found.get("role")):
        found["speaker"] = structure.speaker_column(rows, taken)
    logged = any(is_message(each) and says_something(unwrapped(each)) for each in sample[:10])
    if not text and not logged and (any(found.values()) or flagged or any(naming)):
        said = candidates("chat", tuple(row), hints)[:1]  # unless its values are ids
        found["text"] = structure.text_column(rows, {*taken, *found.values()})
        if said and structure.prose_by_column(rows).get(said[0]):
            found["text"] = said[0]
        found["text"] = blocks_key([row, *sample[:10]]) or found["text"]
    if not {"time", "offset"} & fields.keys() and (text or found.get("text")):
        found["time"] = structure.time_column(rows, taken)
    return {field: name for field, name in found.items() if name}


def _one_side(rows: Sequence[Json], fields: dict[str, str], taken: set[str]) -> str | None:
    """A sample may hold one side alone, as where the rows are sorted by their direction."""
    for name in rows[0] if "text" in fields and "speaker" not in fields else ():
        labels = {str(row.get(name)) for row in rows}
        sides = {role_of(label, Hints()) for label in labels} & {"agent", "customer"}
        free = name not in taken and not structure.recipient_column([name])
        if free and sides and all(map(is_role_word, labels)):
            return name
    return None


def _recur(name: str, sample: Sequence[Json]) -> bool:
    values = {str(row.get(name)) for row in sample}
    return 1 < len(values) < max(len(sample), 3)


def sides_of(sample: Sequence[Json], hints: Hints) -> dict[str, str]:
    """The columns of the question and the answer, where only a word in their names tells."""
    columns = structure.side_columns([structure.flat(row) for row in sample], hints)
    return {"question" if role == "customer" else "answer": name for name, role in columns.items()}


def are_halves(sample: Sequence[Json], sides: tuple[str, str]) -> bool:
    """Whether most rows fill only one of the two sides' columns, and so are turns."""
    filled = [tuple(not is_empty(row.get(name)) for name in sides) for row in sample]
    questions, answers = filled.count((True, False)), filled.count((False, True))
    return bool(questions and answers) and 2 * (questions + answers) > len(sample)


def are_exchanges(
    layout: Layout, sample: Sequence[Json], sides: tuple[str, str], hints: Hints
) -> bool:
    """Whether the rows are the steps of longer conversations, and no test cases of their own."""
    names = tuple(name for name in sample[0] if name != "retriever_resources")  # a log's, in Dify
    own = any(candidates(field, names, hints) for field in ("expected", "context"))
    joined = layout.id and (names_a_conversation(layout.id) or _spans_rows(layout.id, sample))
    return are_halves(sample, sides) or bool(joined and not own)


def _spans_rows(name: str, sample: Sequence[Json]) -> bool:
    """Whether numbers stand on their first row only, as in merged cells, or a chat's repeat."""
    ids = [as_text(row.get(name)) for row in sample]
    numbers = [*filter(None, ids)]
    if not ids[0] or not all(any(map(str.isdigit, number)) for number in numbers):
        return False
    if candidates("task", (name,), Hints()) or column("trial", tuple(sample[0]), Hints()):
        return False
    of_chats = names_a_conversation(f"{name} id") and column_key(name) not in ("case", "fall")
    if of_chats:
        return any(below in ("", above) for above, below in pairwise(ids))
    continued = sum(bool(above) and not below for above, below in pairwise(ids))
    return continued > 1 and 2 * continued >= len(numbers)


def advice(sample: Sequence[Json], hints: Hints) -> list[dict[str, str]]:
    """Guesses at the `--map` for rows in which nothing states a role."""
    guesses = []
    text = sample and (column("text", tuple(sample[0]), hints) or structure.text_column(sample))
    if text and (speaker := structure.speaker_column(sample, [str(text)], guess=True)):
        guesses.append({"speaker": speaker, "text": str(text)})
    sizes = structure.prose_by_column(sample)
    longest = sorted(structure.speech_columns(sample), key=sizes.__getitem__)[-2:]
    if len(longest) == 2:
        question, answer = (name for name in sizes if name in longest)
        guesses.append({"question": question, "answer": answer})
    return guesses
