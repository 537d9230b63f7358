"""Finding the list of messages in a JSON record."""

from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from evalkit.readers import structure
from evalkit.readers.base import Json
from evalkit.readers.columns import column
from evalkit.readers.formats.chats import is_chat
from evalkit.readers.formats.message_keys import (
    Keys,
    keys_of,
    note_found,
    renamed,
    sender,
    text_key,
    with_notices,
    with_roles,
)
from evalkit.readers.formats.rounds import are_rounds, holds_rounds, messages_of
from evalkit.readers.hints import Hints
from evalkit.readers.message_shapes import (
    CALL_KEYS,
    is_message,
    says_something,
    unwrapped,
)
from evalkit.readers.messages import is_usual
from evalkit.readers.parsing.times import in_seconds
from evalkit.readers.shapes import dig, filled, first, listed, objects
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_role_word, looks_like_name, named_in, paired
from evalkit.readers.surroundings import structured
from evalkit.text.plain import as_text

_SAMPLE = 50


def message_list_key(record: Json, hints: Hints) -> str | None:
    """The key whose value is a list of messages. Of several of like size, it is the first."""
    if people := named_in(record, hints):
        hints = replace(hints, roles=people | hints.roles)
    sizes = {
        key: len(as_text(items[:_SAMPLE])) * max(len(items) / _SAMPLE, 1)
        for key, value in record.items()
        if isinstance(value, list | dict)
        and key not in CALL_KEYS
        and not (key == "parts" and "role" in unwrapped(record))  # those of one message
        and (
            is_message_list(items := items_of(value, record), hints)
            or holds_rounds(record, key, hints)
        )
    }
    return next((key for key, size in sizes.items() if 5 * size > max(sizes.values())), None)


def chat_text_key(record: Json, hints: Hints) -> str | None:
    """The first key whose text is a plain chat, or a list of messages written as JSON."""
    for key, text in record.items():
        if isinstance(text, str) and sum(map(text.count, (":", "：", "<|"))) > 1:
            items = structured(text)
            if is_message_list(items, hints) if isinstance(items, list) else is_chat(text, hints):
                return key
    return None


def is_message_list(items: list[Any], hints: Hints) -> bool:
    """Whether a role is stated in `items`, or a few named speakers take turns."""
    items = items[:_SAMPLE]
    if items and all(isinstance(item, str) for item in items):
        return all(" " in item or "：" in item for item in items) and is_chat(
            "\n".join(items), hints
        )
    if not (rows := objects(_labelled(items))):
        return False
    if are_rounds(rows, hints):
        return True
    keys = keys_of(rows, hints)
    rows = [
        row for row in rows if says_something(unwrapped(row)) or dig(row, keys.get("content", ""))
    ]
    if (10 if "role" in keys else 4) * len(rows) < len(items) or not rows:
        return False
    senders = {sender(row, hints) for row in rows} - {None}
    if keys.keys() & {"role", "speaker"} or any(
        role in ("agent", "customer") for role, _ in filter(None, senders)
    ):
        return len(rows) > 1 or "content" not in keys
    return len(senders) > 1 and (
        len(senders) <= 0.7 * len(rows) or (len(rows) < 4 and all(map(is_message, rows)))
    )


def items_of(value: Any, record: Json) -> list[Any]:
    """A list's items. An object may hold the messages by their ids, as a tree of edits."""
    if not isinstance(value, dict):
        return listed(value)
    if isinstance(inner := first(value, "messages", "turns", "comments"), list):
        return inner
    if len(value) > 1 and all(isinstance(cells, list) for cells in value.values()):
        rows = [dict(zip(value, row, strict=False)) for row in zip(*value.values(), strict=False)]
        return rows if len(set(map(len, value.values()))) == 1 else []  # a list for each field
    if len(value) < 2 or not all(isinstance(node, dict) for node in value.values()):
        return []
    if not any(isinstance(node.get("parent"), str) for node in value.values()):
        numbered = all(key[:1] == "-" or any(map(str.isdigit, key)) for key in value)
        return list(value.values()) if numbered and all(map(is_message, value.values())) else []
    branch: Json = {}
    at = record.get("current_node") or next(reversed(value))
    while isinstance(at, str) and at in value and at not in branch:
        branch[at], at = value[at], value[at].get("parent")
    return [node for node in reversed(branch.values()) if is_message(node)]


def as_messages(items: list[Any], record: Json, origin: Origin) -> list[Any]:
    """The `items` of `record` as messages that `to_turns` takes, whatever their keys are called."""
    if not items or is_usual(items[0]):
        return items
    items = _labelled(items)
    rows = objects(items)
    if rows and are_rounds(rows, origin.hints, cases=True):
        return messages_of(rows, origin.hints)
    if len(rows) < len(items):
        return [message for item in items for message in _pair(item)]
    rows = _oldest_first([each for row in rows for each in _with_replies(row)], origin.hints)
    shape, given = tuple(rows[0]), origin.hints
    if people := named_in(record, origin.hints):
        origin = origin.knowing(people)
    if (keys := origin.keys_by_shape.get(shape)) is None:
        keys = keys_of(rows[:_SAMPLE], origin.hints, guess=True)
        if len(rows) > 1:
            origin.keys_by_shape[shape] = keys
            note_found(keys, rows[:_SAMPLE], origin)
    if "role" in keys:
        origin.pair |= paired((as_text(dig(row, keys["role"])) for row in rows), origin.hints)
    spoken = keys.get("content") or text_key(rows[:_SAMPLE])
    messages = [m for row in in_seconds(rows) if (m := renamed(row, keys, spoken, origin))]
    if len(messages) > 3 and not any(sender(m, origin.hints) or "role" in m for m in messages):
        return [m | {"speaker": "AB"[index % 2]} for index, m in enumerate(messages)]
    return with_notices(with_roles(messages, people, given), origin.hints)


def _with_replies(row: Json) -> list[Json]:
    replies = objects(row.get("replies") or row.get("children"))
    return [row, *(each for reply in replies for each in _with_replies(reply))]


def _oldest_first(rows: list[Json], hints: Hints) -> list[Json]:
    """Where the messages are numbered, and the numbers fall."""
    key = column("order", tuple(rows[0]), hints) or "index"
    numbers: list[Any] = [row.get(key) for row in rows]
    falling = all(type(n) is int for n in numbers) and all(a > b for a, b in pairwise(numbers))
    return rows[::-1] if falling else rows


def with_speakers(lines: list[str], record: Json) -> list[Json]:
    """Bare texts, with the speakers from a list beside them. Without one, A and B take turns."""
    names = ["AB"[index % 2] for index in range(len(lines))]
    for value in record.values():
        if isinstance(value, list) and len(value) == len(lines) and value != lines:
            rows = [{"speaker": each} for each in value]
            if structure.speaker_column(rows):
                names = value
                break
    return [{"speaker": name, "text": line} for name, line in zip(names, lines, strict=True)]


def advice(record: Json, hints: Hints, depth: int = 3) -> Keys:
    """A guess at the `--map` that reads `record`, where nothing in it states a role."""
    for key, value in islice(record.items(), _SAMPLE):
        if len(rows := objects(value)[:_SAMPLE]) > 1:
            keys = keys_of(rows, hints, guess=True)
            found = filled(speaker=keys.get("speaker"), text=keys.get("content"))
            if "speaker" in found or (len(rows) > 3 and (found or says_something(rows[0]))):
                return {"chat": key, **found}
        for inner in objects(listed(value)[:1]) if depth else ():
            if found := advice(inner, hints, depth - 1):
                return found
    return {}


def _labelled(items: list[Any]) -> list[Any]:
    """Lists of a speaker and a text as objects. Pairs of a question and an answer stay pairs."""
    if not items or not all(isinstance(item, list | tuple) and len(item) > 1 for item in items):
        return items
    if any(len(item) > 2 for item in items):
        return [{str(n): cell for n, cell in enumerate(item, 1)} for item in items]
    labels = [as_text(item[0]) for item in items]
    stated = sum(map(is_role_word, labels))
    few = all(map(looks_like_name, labels)) and 1 < len(set(labels)) <= len(labels) / 2
    if 2 * stated >= len(labels) or few:
        return [
            {"speaker": label, "content": item[1]}
            for label, item in zip(labels, items, strict=True)
        ]
    return items


def _pair(item: Any) -> list[Any]:
    """Alpaca and Gradio keep a history as pairs of a question and its answer."""
    if isinstance(item, list | tuple) and len(item) == 2 and not is_role_word(str(item[0])):
        return [pair for pair in zip(("user", "assistant"), item, strict=True) if pair[1]]
    return [item]
