"""The one normaliser from messages to turns.

It takes evalkit's own turns, and the messages of OpenAI (chat and Responses), Anthropic, Gemini,
Bedrock, ShareGPT, LangChain and the Vercel AI SDK.
"""

from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from evalkit.readers import parts
from evalkit.readers.base import Json, broken
from evalkit.readers.blocks import is_document
from evalkit.readers.cleaning import clean
from evalkit.readers.kinds import is_data, medium, silent_event
from evalkit.readers.message_shapes import (
    CALL_KEYS,
    CALLED_BEFORE,
    SAYS_SOMETHING,
    TEXT_KEYS,
    is_item,
    unwrapped,
)
from evalkit.readers.parsing.times import carry_past_midnight, clock, timestamp, when
from evalkit.readers.quoted_mail import as_stripped
from evalkit.readers.senders import ROLE_KEYS, NoRole, UnknownRole, sender_of
from evalkit.readers.shapes import dig, first, listed, objects
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_role_word, settle_roles
from evalkit.readers.structure import prose_by_column
from evalkit.text.plain import as_text, decoded
from evalkit.transcript import SPOKEN, Role, Turn, tool_results

_RESULT_KEYS = ("observation.results", "observation", "tool_results", "toolResults")
"""Where a message keeps the results of its own calls."""
_TIME_KEYS = ("time", "timestamp", "created_at", "createdAt", "create_time", "created", "ts")
_CONTENT_KEYS = (
    *("content.parts", "content", "text.content", "text.body", "body.content"),
    *(*TEXT_KEYS, "refusal", "audio.transcript"),
)
_ROLES = get_args(Role)
_TURNS = TypeAdapter(list[Turn])
_OWN_KEYS = frozenset(Turn.model_fields)
_USUAL: dict[str, Role] = {
    **dict.fromkeys(("customer", "user", "human"), "customer"),
    **dict.fromkeys(("agent", "assistant", "gpt"), "agent"),
    "system": "system",
}
_TEXT_ROLES = ("customer", "agent", "system", "note", "unknown")


def to_turns(
    messages: Iterable[Any], origin: Origin | None = None, *, own: bool = False
) -> list[Turn]:
    """The turns of one conversation. A broken message raises a `ValueError` that names it.

    Messages in evalkit's `own` format keep their order, and a role that is not known is a fault.
    """
    origin = origin or Origin("<messages>")
    messages = list(messages) if own else _oldest_first(list(messages))
    usual = [None] * len(messages) if origin.hints.roles else [*map(_usual_turn, messages)]
    if all(usual):  # the hot path
        return finished(_TURNS.validate_python(usual), origin, own=own)
    turns: list[Turn] = []
    for index, (message, fields) in enumerate(zip(messages, usual, strict=True)):
        if fields:
            turns.append(Turn(**fields))
            continue
        try:
            try:
                turns.extend(message_turns(message, origin))
            except UnknownRole:
                if own or not any(is_role_word(str(dig(other, "role"))) for other in messages):
                    raise
                label = as_text(unwrapped(message)["role"])
                named = unwrapped(message) | {"role": "unknown", "speaker": label}
                turns.extend(message_turns(named, origin))
        except ValueError as error:
            cause = broken("", error).cause if isinstance(error, ValidationError) else error
            raise ValueError(f"turn {index}: {cause}") from None
    return finished(turns, origin, own=own)


def finished(turns: list[Turn], origin: Origin, *, own: bool = False) -> list[Turn]:
    """`turns` with their roles and clocks settled, and each call and result naming the other."""
    roles = {turn.role for turn in turns}
    if "unknown" in roles:
        settle_roles(turns, origin)
    turns = clean(turns, origin.account, own=own)
    carry_past_midnight(turns)
    for call_index, result_index in tool_results(turns).items() if "tool_call" in roles else ():
        call, result = turns[call_index], turns[result_index]
        call.tool = result.tool = call.tool or result.tool
        call.call_id = result.call_id = call.call_id or result.call_id or f"call-{call_index}"
    return turns


def time_of(message: Any) -> float | None:
    """A number to sort messages by."""
    if not isinstance(message, dict) or message.keys().isdisjoint(_TIME_KEYS):
        return None
    return timestamp(first(message, *_TIME_KEYS))


def _oldest_first(messages: list[Any]) -> list[Any]:
    """An API may list the newest message first, which only the times tell."""
    start = int(bool(messages) and time_of(messages[0]) is None)  # a system prompt has no time
    if len(messages) < start + 2 or (newest := time_of(messages[start])) is None:
        return messages
    if newest <= (time_of(messages[-1]) or newest):
        return messages
    times = [time_of(message) or 0 for message in messages[start:]]
    falling = times == sorted(times, reverse=True)
    return messages[:start] + messages[start:][::-1] if falling else messages


def message_turns(message: Any, origin: Origin) -> Iterator[Turn]:
    """The turns in one message: its text, and each call, result and thought apart."""
    if isinstance(message, list | tuple) and len(message) == 2 and isinstance(message[0], str):
        message = {"role": message[0], "content": message[1]}
    if not isinstance(message, dict):
        raise ValueError(f"a turn is an object with a role and a text, not {as_text(message):.40}")
    if not origin.hints.roles and (turn := _own_turn(message)):
        yield turn
        return
    settled = message.get("role") in _ROLES
    message = unwrapped(given := message) | {
        "content" if field == "text" else field: value
        for field, path in origin.hints.columns.items()
        if field in _OWN_KEYS and (field != "role" or not settled)
        if (value := dig(given, path)) is not None
    }
    stamp = when(first(message, *_TIME_KEYS), origin)
    if (offset := first(message, "offset", "start")) is not None:
        stamp["offset"] = clock(offset, recording=True)
    for fields in _fields(message, origin):
        yield Turn(**fields, **stamp)


def is_usual(message: Any) -> bool:
    """Whether `message` is only a common role and its text."""
    return _usual_turn(message) is not None


def _usual_turn(message: Any) -> Json | None:
    if not isinstance(message, dict) or len(message) != 2:
        return None
    label = message.get("role") or message.get("from")
    text = message.get("text") or message.get("content") or message.get("value")
    if isinstance(label, str) and label in _USUAL and isinstance(text, str):
        is_speech = "call>" not in text and not text.startswith("[{")
        return {"role": _USUAL[label], "text": text} if is_speech else None
    return None


def _own_turn(message: Json) -> Turn | None:
    """Spoken text in evalkit's format needs no translating."""
    if (
        message.get("role") in _TEXT_ROLES
        and isinstance(message.get("text"), str)
        and _OWN_KEYS.issuperset(message)
        and _is_strict(message.get("time"))
        and _is_strict(message.get("offset"))
    ):
        return Turn(**message)
    return None


def _is_strict(stamp: Any) -> bool:
    """ISO 8601, or no time at all. `09:30`, `02.03.2026` and an empty one take the longer way."""
    return (
        not isinstance(stamp, str) or stamp[4:5] == "-" or not any(map(str.isdigit, stamp or "0"))
    )


def _fields(message: Json, origin: Origin) -> Iterator[Json]:
    if is_item(message):
        yield from (part for part in parts.parts([message]) if isinstance(part, dict))
        return
    body = message.get("body")
    content = body if body and is_document(body) else first(message, *_CONTENT_KEYS)
    blank = "" in (message.get("text"), message.get("content")) and content is None
    if event := silent_event(message, "" if blank else content):
        origin.account.left_out[event] += 1
        return
    try:
        role, speaker = sender_of(message, origin.hints)
    except NoRole:
        if not isinstance(kind := message.get("type"), str) or kind in ("text", "message"):
            raise
        yield from _unknown_item(message, kind, origin)
        return
    shown = medium(message) if content is None and role in SPOKEN else ""
    if role != "tool_result" and SAYS_SOMETHING.isdisjoint(message) and message.keys() - _OWN_KEYS:
        sizes = prose_by_column([message], (*_OWN_KEYS, *ROLE_KEYS))
        key = max(sizes, key=sizes.__getitem__, default="")
        if sizes.get(key, 0) > 4 or (key and len(message) == 2):
            raise ValueError(f"it has no text; if that is in {key!r}, say --map text={key}")
        if not shown:
            if "type" not in message:
                raise ValueError("it has no text")
            origin.account.left_out["an event without text"] += 1
            return
    content = shown or content
    if role in SPOKEN and is_data(message, content):
        role = "system"
    if role == "tool_result" and isinstance(content, list) and dig(content, "1.CallId"):
        # Semantic Kernel has the result as text too.
        content = [block for block in content if dig(block, "$type") != "TextContent"]
    if role == "tool_call":
        yield from _calls(message, content)
    elif role == "tool_result" and not _holds_results(content):
        content = parts.outcome(message) if content is None else content
        yield parts.result(message, message.get("content") if content is None else content)
    else:
        if thought := first(message, "reasoning_content"):
            yield {"role": "note", "text": parts.flattened(thought)}
        if isinstance(content, dict) and not content.keys() & {"type", "text"}:
            content = as_text(content)  # a structured answer
        if isinstance(content, str) and content.startswith("[{") and _is_parts(decoded(content)):
            content = decoded(content)
        if role == "agent" and isinstance(content, str) and "call>" in content:
            content = parts.tagged_calls(content)
        content = as_stripped(message, content) if isinstance(content, str) else content
        files = objects(message.get("attachments"))
        found = [*parts.parts(content), *map(parts.attached, files)]
        seen = {part.get("call_id") for part in found if isinstance(part, dict)} - {None}
        made = first(message, *CALL_KEYS) or first(message.get("additional_kwargs"), *CALL_KEYS)
        called = [call for call in parts.calls(made) if call["call_id"] not in seen]
        before = any(message.get(key) for key in CALLED_BEFORE)
        results = listed(first(message, *_RESULT_KEYS[0 if called else 2 :]))
        if found or called or not results:
            yield from _joined(called + found if before else found + called, role, speaker)
        for result in results:
            fields = result if isinstance(result, dict) else {}
            yield parts.result(fields, parts.outcome(fields) or result)


def _is_parts(value: Any) -> bool:
    """Blocks of content, which a database or a log has kept as JSON text."""
    blocks = objects(value)
    return any(b.get("type") == "text" and "text" in b for b in blocks) and all(
        "type" in b for b in blocks
    )


def _unknown_item(item: Json, kind: str, origin: Origin) -> Iterator[Json]:
    """Something between the messages that has no sender. Its text, if it has any, is a note."""
    if text := parts.flattened(first(item, *TEXT_KEYS, "summary")):
        yield {"role": "note", "text": text}
    else:
        origin.account.left_out[f"an item of the type {kind[:40]!r}"] += 1


def _calls(message: Json, content: Any) -> Iterator[Json]:
    """A message that is a call: evalkit's own, or ShareGPT's with the call as JSON text."""
    if made := first(message, *CALL_KEYS):
        yield from parts.calls(made)
    elif first(message, "tool", "name") is None and first(decoded(content), "name", "0.name"):
        yield from parts.calls(content)
    else:
        fields = {"arguments": message.get("arguments"), "text": as_text(content)}
        yield parts.call(message) | fields


def _holds_results(content: Any) -> bool:
    if not isinstance(content, list) or not content or not isinstance(content[0], dict):
        return False
    part = next(parts.parts(content[:1]), None)
    return isinstance(part, dict) and part["role"] == "tool_result"


def _joined(found: list[Any], role: Role, speaker: str | None) -> Iterator[Json]:
    """Text that stands together becomes one turn."""
    texts: list[str] = []
    for part in [*found, None]:
        if isinstance(part, str):
            texts.append(part)
            continue
        if any(text.strip() for text in texts) or not found:
            yield {"role": role, "speaker": speaker, "text": "\n".join(filter(None, texts))}
        texts = []
        if part:
            yield part
