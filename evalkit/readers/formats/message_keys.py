"""What the keys of the messages in one list mean, and each message under the usual ones."""

from evalkit.readers import structure
from evalkit.readers.base import Json
from evalkit.readers.blocks import blocks_key
from evalkit.readers.columns import candidates, column
from evalkit.readers.hints import Hints
from evalkit.readers.kinds import kinds_of, medium, silent_event
from evalkit.readers.message_shapes import (
    MESSAGE_KEYS,
    TEXT_KEYS,
    says_something,
    unwrapped,
)
from evalkit.readers.parsing.markup import html_text, is_html
from evalkit.readers.senders import sender_of
from evalkit.readers.shapes import dig, filled, first, is_empty
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_role_word, role_of
from evalkit.text.plain import as_text
from evalkit.transcript import Role

_ELSEWHERE = {"reasoning_content", "observation", "body_html", "stripped_text", "stripped_html"}
"""Texts that reach a turn in another way, or in another form."""
_TOKENS = ("models_usage.completion_tokens", "usage.completion_tokens", "usage.output_tokens")
Keys = dict[str, str]
"""The key, or dotted path, of each field that a message's own names do not give."""


def sender(row: Json, hints: Hints) -> tuple[str, str | None] | None:
    try:
        return sender_of(unwrapped(row), hints)
    except ValueError:
        return None


def keys_of(rows: list[Json], hints: Hints, *, guess: bool = False) -> Keys:
    """With `guess`, a key that merely alternates is taken for the speaker."""
    mapped = hints.columns
    senders = [sender(row, hints) for row in rows]
    plain = [structure.flat(row) for row in rows]
    keys: Keys = {}
    if any(dig(row, mapped.get("text", "")) for row in rows):
        keys["content"] = mapped["text"]
    elif not any(says_something(unwrapped(row)) for row in rows):
        names = tuple(plain[0])
        naming = (*candidates("speaker", names, hints), *candidates("role", names, hints))
        text = column("text", names, hints) or blocks_key(rows)
        text = text or structure.text_column(plain, naming)
        if not text or len(rows) < 2:
            return {}
        keys["content"] = text
    taken = {*keys.values(), *MESSAGE_KEYS - {"type"}}
    spoken = keys.get("content") or text_key(rows)
    plain = [row for row in plain if not is_empty(row.get(spoken))] or plain
    if not {"agent", "customer"} <= {each[0] for each in senders if each}:
        if any(dig(row, mapped.get("role", "")) is not None for row in rows):
            keys["role"] = mapped["role"]
        elif role := structure.role_column(plain, hints, taken) or _profile(plain, hints):
            keys["role"] = role
        elif any(dig(row, mapped.get("speaker", "")) is not None for row in rows):
            keys["speaker"] = mapped["speaker"]
        elif all(not s or s[0] == "system" for s in senders) and "role" not in rows[0]:
            keys |= filled(speaker=structure.speaker_column(plain, taken, guess=guess))
    time = column("time", tuple(rows[0]), hints) or structure.time_column(plain, taken)
    return keys | ({"time": time} if time else {})


def _profile(rows: list[Json], hints: Hints) -> str | None:
    """The field of the senders' profiles that shows some of them to be agents."""
    for name in structure.profile_columns(rows):
        if any(role_of(as_text(row.get(name)), hints) == "agent" for row in rows):
            return name
    return None


def note_found(keys: Keys, rows: list[Json], origin: Origin) -> None:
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
    for key in sizes.keys() - read.keys() - _ELSEWHERE:
        if any(read.values()) and 2 * sizes[key] > sum(read.values()) and sizes[key] > 30:
            origin.account.left_out[f"the text under {key!r}"] += 1
            if sizes[key] > max(2 * sum(read.values()), 300):
                cause = f"most of its messages' text is under {key!r}, and reached no turn"
                origin.warn("unread", f"{cause}; if that is what was said, say --map text={key}")


def renamed(row: Json, keys: Keys, spoken: str, origin: Origin) -> Json | None:
    """None for an event without text. The others have theirs under the key `spoken`."""
    found = {field: dig(row, key) for field, key in keys.items()}
    if event := silent_event(row, first(row, spoken, *TEXT_KEYS)):
        origin.account.left_out[event] += 1
        return None
    if "content" in found and is_empty(found["content"]) and not says_something(row):
        found["content"] = medium(row)
        if not found["content"]:
            origin.account.left_out["an event without text"] += 1
            return None
    if "role" in found and not is_empty(label := as_text(found.pop("role"))):
        role = origin.pair.get(label) or structure.side_of(label, origin.hints)
        found["role"] = role or "unknown"
        if not is_role_word(label) and not (sender(row, origin.hints) or (None, None))[1]:
            found["speaker"] = label
        # An event's `value` is a setting, where the speakers have a `text`.
        said = {key: value for key, value in row.items() if key != "value" or key == spoken}
        if found["role"] == "unknown" and not (says_something(said) or found.get("content")):
            origin.account.left_out["an event without text"] += 1
            return None
    body = "" if "role" in row else as_text(first(row, "body.content", "body")).strip()
    if first(row, "contentType", "content_type", "mimeType") == "text/html":
        body = as_text(row.get(spoken)).strip() or body
    if is_html(body) and as_text(found.get("content", body)).strip() == body:
        found["content"] = html_text(body)
    return row | {field: value for field, value in found.items() if value is not None}


def with_roles(messages: list[Json], people: dict[str, Role], hints: Hints) -> list[Json]:
    """Speakers with only a name may be among a record's `people`, or have a model's tokens."""
    if not people and not any("usage" in m or "models_usage" in m for m in messages):
        return messages
    unknown = [m for m in messages if m.get("role", "unknown") == "unknown"]
    counted = [] if "agent" in hints.roles.values() else [m for m in unknown if first(m, *_TOKENS)]
    roles: dict[object, Role] = {("unknown", name): role for name, role in people.items()}
    roles |= {
        who: "agent"
        for m in counted
        if (who := sender(m, hints)) and who[0] == "unknown" and who[1]
    }
    if not roles or not unknown:
        return messages
    return [m | filled(role=roles.get(sender(m, hints))) for m in messages]


def with_notices(messages: list[Json], hints: Hints) -> list[Json]:
    """A message that nobody sent, of a type that nobody's message has, is the system's."""
    unsent = ["role" not in m and "type" not in m and not sender(m, hints) for m in messages]
    if all(unsent) or not any(unsent):
        return messages
    usual = [kinds_of(m) for m, alone in zip(messages, unsent, strict=True) if not alone]
    return [
        m | {"role": "system"} if alone and kinds_of(m) not in ([], *usual) else m
        for m, alone in zip(messages, unsent, strict=True)
    ]


def text_key(rows: list[Json]) -> str:
    """Of the usual keys for a message's text, the one that holds the most speech."""
    keys = [key for key in TEXT_KEYS if any(key in row for row in rows)]
    if len(keys) < 2:
        return "".join(keys)
    return max(keys, key=lambda key: sum(structure.prose(row.get(key)) for row in rows))
