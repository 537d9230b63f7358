"""What a message's type says of it, whoever sent it: an event, a call, a suggestion, a picture."""

from functools import lru_cache
from typing import Any

from evalkit.readers.base import Json
from evalkit.readers.hints import name_key
from evalkit.readers.shapes import first, is_empty
from evalkit.readers.speakers import is_role_word
from evalkit.text.plain import decoded
from evalkit.transcript import SPOKEN, Role

_OF_A_MESSAGE = ("messagetype", "msgtype", "eventtype", "nachrichtentyp", "artikeltyp", "消息类型")
KIND_KEYS = (*_OF_A_MESSAGE, "type", "subtype", "kind", "typ", "art", "类型")
"""In a table, a bare `Type` may be the ticket's."""
_EVENTS = """event activity typing trace verbose line-item join leave channel-join
    channel-leave channel-topic channel-purpose ereignis 事件"""
_KINDS: dict[Role, str] = {
    "system": f"{_EVENTS} system system-message system-event systemnachricht 系统消息",
    "tool_call": "tool-call tool-use function-call",
    "tool_result": "tool-result tool-response tool-output function-response function-result",
    "note": "suggestion suggested-reply suggested-question draft thought thinking reasoning",
}
_BY_KIND = {name_key(kind): role for role, kinds in _KINDS.items() for kind in kinds.split()}
_SILENT = frozenset((*map(name_key, _EVENTS.split()), "service"))
PLAIN = ("message", "text", "nachricht", "文本")
_SPEECH = (*PLAIN, "chat", "comment", "reply", "question", "answer")
_WORDS = ("text", "parts", "content", "body", "message")
_CODES: dict[tuple[str, ...], dict[int | str, Role]] = {
    # Chatwoot, whose agents have the type `user`
    ("message_type", "content_type", "private"): {
        **dict.fromkeys((0, "incoming"), "customer"),
        **dict.fromkeys((1, "outgoing", 3, "template"), "agent"),
        2: "system",
    },
    ("origin", "msgtype", "msgid"): {3: "customer", 4: "system", 5: "agent"},  # WeCom
}
"""The roles that the first key's codes stand for, where the other keys are there too."""
_MEDIA = {
    **dict.fromkeys(("image", "photo", "sticker", "bild", "foto", "图片"), "[image]"),
    **dict.fromkeys(("file", "attachment", "datei", "anhang", "文件", "附件"), "[file]"),
    **dict.fromkeys(("audio", "voice", "sprachnachricht", "语音"), "[audio]"),
    **dict.fromkeys(("video", "视频"), "[video]"),
}


def kinds_of(row: Json, *, table: bool = False) -> list[str]:
    """The types that `row` states."""
    values = map(row.get, _kind_keys(tuple(row), table))
    return [name_key(str(value)) for value in values if isinstance(value, str | int)]


@lru_cache(maxsize=256)
def _kind_keys(keys: tuple[Any, ...], table: bool) -> list[str]:
    return [key for key in keys if name_key(str(key)) in (_OF_A_MESSAGE if table else KIND_KEYS)]


def role_by_kind(row: Json, sender: Role, *, table: bool = False) -> Role:
    """The role of the turn, which is the `sender`'s unless its type says that it is no speech."""
    for kind in kinds_of(row, table=table) if sender in SPOKEN else ():
        role = _BY_KIND.get(kind)
        if kind in ("followup", "knowledge") and row.keys() >= {"role", "content_type"}:
            role = "note"  # Coze's suggested questions and documents; elsewhere these are replies
        if kind == "private" and "actor_type" in row and sender == "agent":
            return "note"  # Freshchat's; in a messenger it is a chat between two
        has_parts = isinstance(row.get("content"), list) or first(row, "tool_calls", "toolCalls")
        if role and not has_parts and (role != "note" or sender == "agent"):
            return role
    return sender


def coded_role(message: Json) -> Role | None:
    for keys, roles in _CODES.items():
        if isinstance(code := message.get(keys[0]), int | str) and message.keys() >= {*keys}:
            return roles.get(code)
    return None


def silent_event(row: Json, content: Any, *, table: bool = False) -> str:
    """The name under which the account lists `row`, if it is an event that has no words."""
    kind = next((kind for kind in kinds_of(row, table=table) if kind in _SILENT), "")
    kind = kind or (_other_kind(row, table) if content == "" else "")
    if not kind or first(row, "tool_calls", "toolCalls", "attachments"):
        return ""
    data = decoded(content)
    wordless = not first(data, *_WORDS) if isinstance(data, dict) else is_empty(data)
    return f"an event of the type {kind!r}" if wordless or isinstance(data, bool) else ""


def is_data(row: Json, content: Any, *, table: bool = False) -> bool:
    """Whether JSON stands in a message of a type of its own, such as a rating or a form."""
    if not isinstance(content, dict) and not (isinstance(content, str) and content[:1] == "{"):
        return False
    data = decoded(content)
    wordless = isinstance(data, dict) and data.keys().isdisjoint(("type", *_WORDS))
    return wordless and bool(_other_kind(row, table))


def _other_kind(row: Json, table: bool) -> str:
    """A type that is not known. In a model's log, JSON may be what was said."""
    kinds = kinds_of(row, table=table)
    known = any(k in _SPEECH or k in _MEDIA or k in _BY_KIND or is_role_word(k) for k in kinds)
    known |= row.get("role") in ("user", "assistant")
    return "" if known else next(filter(str.isalpha, kinds), "")


def medium(row: Json) -> str:
    """A placeholder, if the row's type or a key such as `photo` says that it is a file."""
    held = (key for key in ("photo", "image", "sticker", "video") if row.get(key))
    return next((_MEDIA[kind] for kind in (*kinds_of(row), *held) if kind in _MEDIA), "")
