"""Finding the list of messages in a JSON record, and what its items' keys mean."""

from itertools import islice, pairwise
from typing import Any

from evalkit.readers import structure
from evalkit.readers.base import Json
from evalkit.readers.columns import candidates, column
from evalkit.readers.formats.answers import answer_keys, is_plain_answer, single_answer
from evalkit.readers.formats.chats import is_chat
from evalkit.readers.hints import Hints
from evalkit.readers.message_shapes import (
    CALL_KEYS,
    MESSAGE_KEYS,
    is_message,
    says_something,
    unwrapped,
)
from evalkit.readers.messages import is_usual
from evalkit.readers.parsing.markup import html_text, is_html
from evalkit.readers.parsing.times import in_seconds
from evalkit.readers.senders import sender_of
from evalkit.readers.shapes import dig, filled, first, is_empty, listed, objects
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_role_word, looks_like_name, named_in, paired
from evalkit.readers.surroundings import structured
from evalkit.text.plain import as_text

_SAMPLE = 50
Keys = dict[str, str]
"""The key, or dotted path, of each field that a message's own names do not give."""


def message_list_key(record: Json, hints: Hints) -> str | None:
    """The key whose value is a list of messages. Of several of like size, it is the first."""
    sizes = {
        key: len(as_text(items[:_SAMPLE])) * max(len(items) / _SAMPLE, 1)
        for key, value in record.items()
        if isinstance(value, list | dict)
        and key not in CALL_KEYS
        and is_message_list(items := items_of(value, record), hints)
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
    if _is_rounds(rows, hints):
        return True
    keys = _keys_of(rows, hints)
    rows = [
        row for row in rows if says_something(unwrapped(row)) or dig(row, keys.get("content", ""))
    ]
    if 4 * len(rows) < len(items) or not rows:
        return False
    senders = {_sender(row, hints) for row in rows} - {None}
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
    if isinstance(inner := first(value, "messages", "turns"), list):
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
    if rows and _is_rounds(rows, origin.hints, cases=True):
        return [message for row in rows for message in _round(row, rows, origin.hints)]
    if len(rows) < len(items):
        return [message for item in items for message in _pair(item)]
    rows = _oldest_first([each for row in rows for each in _with_replies(row)], origin.hints)
    shape = tuple(rows[0])
    if people := named_in(record, origin.hints):
        origin = origin.knowing(people)
    if (keys := origin.keys_by_shape.get(shape)) is None:
        keys = _keys_of(rows[:_SAMPLE], origin.hints, guess=True)
        if len(rows) > 1:
            origin.keys_by_shape[shape] = keys
            _note(keys, rows[:_SAMPLE], origin)
    if "role" in keys:
        origin.pair |= paired((as_text(dig(row, keys["role"])) for row in rows), origin.hints)
    messages = [message for row in in_seconds(rows) if (message := _renamed(row, keys, origin))]
    if len(messages) > 3 and not any(_sender(m, origin.hints) or "role" in m for m in messages):
        return [m | {"speaker": "AB"[index % 2]} for index, m in enumerate(messages)]
    return messages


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
            keys = _keys_of(rows, hints, guess=True)
            found = filled(speaker=keys.get("speaker"), text=keys.get("content"))
            if "speaker" in found or (len(rows) > 3 and (found or says_something(rows[0]))):
                return {"chat": key, **found}
        for inner in objects(listed(value)[:1]) if depth else ():
            if found := advice(inner, hints, depth - 1):
                return found
    return {}


def _sender(row: Json, hints: Hints) -> tuple[str, str | None] | None:
    try:
        return sender_of(unwrapped(row), hints)
    except ValueError:
        return None


def _keys_of(rows: list[Json], hints: Hints, *, guess: bool = False) -> Keys:
    """With `guess`, a key that merely alternates is taken for the speaker."""
    mapped = hints.columns
    senders = [_sender(row, hints) for row in rows]
    plain = [structure.flat(row) for row in rows]
    keys: Keys = {}
    if any(dig(row, mapped.get("text", "")) for row in rows):
        keys["content"] = mapped["text"]
    elif not any(says_something(unwrapped(row)) for row in rows):
        names = tuple(plain[0])
        naming = (*candidates("speaker", names, hints), *candidates("role", names, hints))
        text = column("text", names, hints) or structure.text_column(plain, naming)
        if not text or len(rows) < 2:
            return {}
        keys["content"] = text
    taken = {*keys.values(), *MESSAGE_KEYS - {"type"}}
    if "content" in keys:
        plain = [row for row in plain if not is_empty(row.get(keys["content"]))] or plain
    if not {"agent", "customer"} <= {sender[0] for sender in senders if sender}:
        if any(dig(row, mapped.get("role", "")) is not None for row in rows):
            keys["role"] = mapped["role"]
        elif role := structure.role_column(plain, hints, taken):
            keys["role"] = role
        elif any(dig(row, mapped.get("speaker", "")) is not None for row in rows):
            keys["speaker"] = mapped["speaker"]
        elif not any(senders) and "role" not in rows[0]:
            keys |= filled(speaker=structure.speaker_column(plain, taken, guess=guess))
    time = column("time", tuple(rows[0]), hints) or structure.time_column(plain, taken)
    return keys | ({"time": time} if time else {})


def _note(keys: Keys, rows: list[Json], origin: Origin) -> None:
    """Put in the account what was found, and warn of much text that was not taken."""
    names = tuple(rows[0])
    for field, key in keys.items():
        field = "text" if field == "content" else field
        if key not in (
            *candidates(field, names, origin.hints),
            *candidates("speaker", names, Hints()),
        ):
            origin.account.found[field] = key
    sizes = structure.prose_by_column(rows)
    read = {key: size for key, size in sizes.items() if key in (*MESSAGE_KEYS, keys.get("content"))}
    for key in sizes.keys() - read.keys() - {"reasoning_content", "observation"}:
        if any(read.values()) and 2 * sizes[key] > sum(read.values()) and sizes[key] > 30:
            origin.account.left_out[f"the text under {key!r}"] += 1
            if sizes[key] > max(2 * sum(read.values()), 300):
                cause = f"most of its messages' text is under {key!r}, and reached no turn"
                origin.warn("unread", f"{cause}; if that is what was said, say --map text={key}")


def _renamed(row: Json, keys: Keys, origin: Origin) -> Json | None:
    """None for an event without text."""
    found = {field: dig(row, key) for field, key in keys.items()}
    if "content" in found and is_empty(found["content"]) and not says_something(row):
        origin.account.left_out["an event without text"] += 1
        return None
    if "role" in found and not is_empty(label := as_text(found.pop("role"))):
        role = origin.pair.get(label) or structure.side_of(label, origin.hints)
        found["role"] = role or "unknown"
        if not is_role_word(label) and not (_sender(row, origin.hints) or (None, None))[1]:
            found["speaker"] = label
        if found["role"] == "unknown" and not (says_something(row) or found.get("content")):
            origin.account.left_out["an event without text"] += 1
            return None
    if "role" not in row and is_html(body := as_text(first(row, "body")).strip()):
        found.setdefault("content", html_text(body))
    return row | {field: value for field, value in found.items() if value is not None}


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


def _is_rounds(rows: list[Json], hints: Hints, *, cases: bool = False) -> bool:
    """Items such as `{"human": …, "bot": …}`, whose keys say who speaks.

    Items of a `question` and an `answer` are more often separate `cases`.
    """
    if any(is_message(row) for row in rows[:5]):  # a message may have its reply beside it
        return cases and all(isinstance(first(row, "response", "reply"), str) for row in rows)
    if cases and all(answer_keys(tuple(rows[0]), hints)) and is_plain_answer(rows[0], hints):
        return True
    sides = _sides(rows, hints)
    return bool(sides) and (cases or not any(candidates("question", tuple(sides), Hints())))


def _sides(rows: list[Json], hints: Hints) -> dict[str, Any]:
    if all(len(row) == 1 and all(map(is_role_word, row)) for row in rows):
        return {key: key for row in rows for key in row}
    return dict(structure.side_columns([structure.flat(row) for row in rows[:_SAMPLE]], hints))


def _round(row: Json, rows: list[Json], hints: Hints) -> list[Any]:
    if all(answer_keys(tuple(row), hints)) and is_plain_answer(row, hints):
        return single_answer(row, hints)[0]
    sides = _sides(rows[:_SAMPLE], hints)
    cells = structure.flat(row).items()
    return [{"role": sides[key], "content": text} for key, text in cells if key in sides and text]
