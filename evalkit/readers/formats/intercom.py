"""Intercom conversations and tickets, as its API returns them."""

from collections.abc import Iterator

from evalkit.readers.base import Item, Json, Record, doubted
from evalkit.readers.doubts import AS_IT_IS
from evalkit.readers.messages import to_turns
from evalkit.readers.parsing.markup import html_text, with_attachments
from evalkit.readers.shapes import dig, filled, first, objects
from evalkit.text.plain import as_text
from evalkit.transcript import Transcript

_PARTS = (
    "conversation_parts.conversation_parts",
    "ticket_parts.ticket_parts",
    "conversation_parts",
)
_OPENING = ("source", "conversation_message")
_ROLES = {
    **dict.fromkeys(("user", "lead", "contact", "visitor"), "customer"),
    **dict.fromkeys(("admin", "bot", "team"), "agent"),
}


def is_intercom(value: Json) -> bool:
    opened = value.get("type") == "conversation" and isinstance(first(value, *_OPENING), dict)
    return opened or "conversation_parts" in value or "ticket_parts" in value


def read_intercom(record: Record) -> Iterator[Item]:
    place, conversation, origin = record
    parts = objects(first(conversation, *_PARTS))
    total = first(conversation, "conversation_parts.total_count", "ticket_parts.total_count") or 0
    doubt = ""
    if "conversation_parts" not in conversation and "ticket_parts" not in conversation:
        fix = "Intercom's lists leave the replies out, so retrieve each conversation by its id"
        place, doubt = origin.name, f"only the first message of a conversation is there; {fix}"
    elif int(total) > len(parts):
        doubt = f"conversation {conversation.get('id')} lacks some of its {total} parts; {AS_IT_IS}"
    custom = dict(first(conversation, "custom_attributes", "ticket_attributes") or {})
    request = {
        "subject": custom.pop("_default_title_", None),
        "body": custom.pop("_default_description_", None),
        "author": {"type": "contact"},
    }
    opening = first(conversation, *_OPENING) or request
    if parts and opening is request and parts[0].get("body") == request["body"]:
        request["body"] = None
    parts = [{"created_at": conversation.get("created_at"), **opening}, *parts]
    turns = to_turns((message for part in parts for message in _messages(part)), origin)
    if not turns:
        raise ValueError("the conversation has no messages")
    replies = (
        p for p in parts if p.get("body") and not as_text(p.get("part_type")).startswith("note")
    )
    admins = [p["author"] for p in replies if dig(p, "author.type") == "admin"]
    metadata = filled(
        subject=conversation.get("title") or html_text(as_text(opening.get("subject"))),
        status=first(conversation, "state", "ticket_state.category", "ticket_state"),
        agent=first(admins[-1], "name", "id") if admins else None,
        team=None if (team := conversation.get("team_assignee_id")) in (0, "0") else team,
        tags=[tag.get("name") for tag in objects(dig(conversation, "tags.tags"))],
        rating=dig(conversation, "conversation_rating.rating"),
    )
    found = Transcript(id=as_text(conversation.get("id")), turns=turns, metadata=custom | metadata)
    yield doubted(found, place, doubt) if doubt else found


def _messages(part: Json) -> Iterator[Json]:
    kind, time = as_text(part.get("part_type")), part.get("created_at")
    action = dig(part, "event_details.action") or {}
    if kind == "custom_action_started":
        yield {"role": "tool_call", "tool": action.get("name"), "arguments": {}, "time": time}
    elif kind == "custom_action_finished":
        result = {
            "text": as_text(action.get("result")),
            "is_error": action.get("result") == "failed",
        }
        yield {"role": "tool_result", "tool": action.get("name"), "time": time, **result}
    files = [file.get("name") for file in objects(part.get("attachments"))]
    if text := with_attachments(html_text(as_text(part.get("body"))), files):
        role = _ROLES.get(dig(part, "author.type"), "unknown")
        speaker = first(part, "author.name", "author.email", "author.id")
        role = "note" if kind.startswith("note") else role
        yield {"role": role, "speaker": speaker, "content": text, "time": time}
