"""In a table with a row a turn: which column holds what."""

from collections.abc import Sequence
from typing import NamedTuple

from evalkit.readers.base import Json
from evalkit.readers.columns import (
    GROUPS,
    ROW_NUMBERS,
    candidates,
    column,
    column_key,
    names_a_conversation,
)
from evalkit.readers.hints import Hints, name_key
from evalkit.readers.row_marks import FLAGS
from evalkit.readers.speakers import role_of

OF_TOOLS = ("tool", "call_id", "arguments", "is_error")
_MAYBE_ROLES = ("type", "typ", "direction", "richtung", "source", "side", "name", "类型", "方向")
_MAYBE_SPEAKERS = ("user", "username", "nickname", "createdby", "benutzer", "erstelltvon", "昵称")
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

    @property
    def is_turn(self) -> bool:
        sides = any("agent" in FLAGS[name_key(flag)] for flag in self.flags)
        return "text" in self.fields and bool(self.roles or sides or "speaker" in self.fields)


def layout_of(sample: Sequence[Json], hints: Hints) -> Layout:
    """From the first rows, since a column such as `type` is told by its values."""
    names = tuple(sample[0])
    wanted = ("text", "speaker", "time", "offset", "order", *OF_TOOLS)
    fields = {f: name for f in wanted if (name := column(f, names, hints))}
    roles = candidates("role", names, hints)
    for name in names:
        values = [value for row in sample if isinstance(value := row.get(name), str) and value]
        if name_key(name) in _MAYBE_ROLES and "role" not in hints.columns:
            if 2 * sum(bool(role_of(value, hints)) for value in values) > len(values):
                roles += (name,)
            elif name_key(name) == "name" and (len(sample) > 1 or "role" not in names):
                fields.setdefault("speaker", name)
    if not roles and (who := next((n for n in names if name_key(n) in _MAYBE_SPEAKERS), None)):
        fields.setdefault("speaker", who)
    ids = candidates("id", names, hints)
    # Beside a role and a text, these name the conversation and do not hold it.
    others = (*candidates("chat", names, hints), *candidates("task", names, hints))
    if "text" not in fields and roles and others:
        fields["text"], *rest = others
        others = tuple(rest)
    call = fields.get("call_id")
    if call and column_key(call) == "callid" and not {"tool", "arguments"} & fields.keys():
        others += () if {"type", "output"} & set(names) else (fields.pop("call_id"),)
    ranked = [*filter(names_a_conversation, ids), *others]
    ranked += [name for name in names if column_key(name) in GROUPS] + list(ids)
    ranked += [name for name in names if column_key(name) in ROW_NUMBERS]
    days = [name for name in candidates("time", names, hints) if column_key(name) in _DAYS]
    return Layout(
        id=ids[0] if ids and "id" in hints.columns else next(iter(ranked), None),
        roles=roles,
        flags=tuple(name for name in names if name_key(name) in FLAGS),
        day=next((name for name in days if name != fields.get("time")), None),
        fields=fields,
    )
