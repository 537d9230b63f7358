"""What counts as a message in JSON, and how it is taken out of its envelope."""

from typing import Any

from evalkit.readers.base import Json
from evalkit.readers.blocks import blocks_key
from evalkit.readers.columns import column
from evalkit.readers.hints import Hints
from evalkit.readers.kinds import coded_role
from evalkit.readers.senders import ROLE_KEYS
from evalkit.readers.shapes import first, listed
from evalkit.readers.speakers import is_role_word
from evalkit.text.plain import decoded

TEXT_KEYS = ("content", "text", "value", "parts", "message", "body", "utterance", "msg")
CALLED_BEFORE = ("tools_called", "toolsCalled", "toolInvocations")
"""These list the tools that led to an answer; the other keys, what follows the text."""
CALL_KEYS = ("tool_calls", "toolCalls", "function_call", *CALLED_BEFORE)
SAYS_SOMETHING = frozenset((*TEXT_KEYS, *CALL_KEYS, "refusal", "audio", "arguments", "tool"))
MESSAGE_KEYS = SAYS_SOMETHING | {"role", "tool_call_id", "call_id", "is_error", "type", "output"}
"""Keys that belong to a message, and so are no metadata of its conversation."""
_NO_HINTS = Hints()


def says_something(message: Json) -> bool:
    """Whether a key with a usual name holds the message's text or calls."""
    if is_item(message) or first(message, *CALL_KEYS, "refusal", "audio", "arguments", "tool"):
        return True
    content = first(message, *TEXT_KEYS)
    if isinstance(content, dict) and "role" not in message:
        return bool(content.keys() & {"type", "text", "parts"})
    return content is not None


def is_message(value: Any) -> bool:
    """Whether `value` is one message, and not a conversation or something else."""
    if not isinstance(value, dict):
        return False
    if value.get("role") and "content" in value:
        return True
    value = unwrapped(value)
    if is_item(value):
        return True
    label = first(value, *ROLE_KEYS[:-1])
    typed = isinstance(value.get("type"), str) and is_role_word(value["type"])
    return (label is not None or typed) and not SAYS_SOMETHING.isdisjoint(value)


def is_item(message: Json) -> bool:
    """A call, a result or reasoning that stands between messages, as in the Responses API."""
    kind = message.get("type")
    if "role" in message or not isinstance(kind, str):
        return False
    if kind in ("function_call", "tool_call") and isinstance(message.get("content"), str):
        return not first(decoded(message["content"]), "name")  # else the call is its text
    endings = ("_call", "_call_output", "_search_output", "_approval_request")
    return kind.endswith(endings) or kind in ("reasoning", "mcp_list_tools", "tool_use")


def unwrapped(message: Json) -> Json:
    """The message itself, out of LangChain's two serialisations or a session log's envelope."""
    if "lc" in message and isinstance(message.get("kwargs"), dict):
        kind = str((listed(message.get("id")) or [""])[-1])
        return {"type": kind.removesuffix("Chunk").removesuffix("Message"), **message["kwargs"]}
    if "role" not in message and (role := coded_role(message)):
        return message | {"role": role}
    if "models_usage" in message and "source" in message:  # AutoGen
        return {"speaker": message["source"]} | message
    if message.keys() == {"parts"}:  # Gemini's default
        return message | {"role": "user"}
    if "parts" in message and message.get("kind") in ("request", "response"):  # Pydantic AI
        return message | {"role": "user" if message["kind"] == "request" else "assistant"}
    if SAYS_SOMETHING.isdisjoint(message):  # keys named as columns are
        names = tuple(map(str, message))
        fields = {f: column(f, names, _NO_HINTS) for f in ("role", "speaker", "text", "time")}
        if fields["text"] and "role" not in message:
            return message | {field: message[key] for field, key in fields.items() if key}
        if fields["role"] and (blocks := blocks_key([message])):
            role = message[fields["role"]]
            role = first(role, "Label", "label") or role
            return message | {"role": role, "content": decoded(message[blocks])}
    for key, inner in message.items():
        if not isinstance(inner, dict):
            continue
        whole = "role" not in message and "role" in inner and not inner.keys().isdisjoint(TEXT_KEYS)
        if whole or (key in ("data", "message") and ("content" in inner or "role" in inner)):
            outer = {name: value for name, value in message.items() if name != key}
            return (
                outer
                | {name: value for name, value in inner.items() if value is not None}
                | {"content": inner.get("content")}
            )
    return message
