"""Amazon Connect: Contact Lens analyses of calls and chats, and its plain chat transcripts."""

from collections.abc import Iterator

from evalkit.readers.base import Item, Json, Record
from evalkit.readers.formats.pieces import Piece, more_pages
from evalkit.readers.messages import to_turns
from evalkit.readers.parsing.markup import with_attachments
from evalkit.readers.shapes import dig, filled, first, objects
from evalkit.text.plain import as_text, decoded
from evalkit.transcript import Transcript

_ROLES = {
    "CUSTOMER": "customer",
    "SYSTEM": "system",
    **dict.fromkeys(("AGENT", "SUPERVISOR", "BOT", "CUSTOM_BOT"), "agent"),
}


def is_contact_lens(value: Json) -> bool:
    if "ContactId" in value and value.keys() & {"EventType", "StreamingEventType"}:  # Kinesis
        return True
    items = _items(value)[:1] if "Transcript" in value or "Segments" in value else []
    return any(item.keys() & {"ParticipantId", "ParticipantRole", "AbsoluteTime"} for item in items)


def read_contact_lens(record: Record) -> Iterator[Item | Piece]:
    _, contact, origin = record
    roles = {
        person.get("ParticipantId"): person.get("ParticipantRole")
        for person in objects(contact.get("Participants"))
    }
    messages = []
    for item in _items(contact):
        files = [file.get("AttachmentName") for file in objects(item.get("Attachments"))]
        text = with_attachments(_content(item), files)
        if not text or item.get("Type") in ("EVENT", "MESSAGE_METADATA"):
            continue
        person = item.get("ParticipantId")
        role = _ROLES.get(item.get("ParticipantRole") or roles.get(person) or as_text(person))
        if role == "system" and item.get("DisplayName") == "BOT":  # Amazon Lex
            role = "agent"
        millis = first(item, "BeginOffsetMillis")
        message = filled(
            id=item.get("Id"),
            speaker=item.get("DisplayName") or (None if role else person),
            time=first(item, "AbsoluteTime", "Time.AbsoluteTime"),
            offset=None if millis is None else millis / 1000,
        )
        messages.append({"role": role or "unknown", "content": text, **message})
    agents = [m["speaker"] for m in messages if m["role"] == "agent" and "speaker" in m]
    name = first(contact, "CustomerMetadata.ContactId", "ContactId", "InitialContactId", "JobName")
    metadata = filled(
        channel=as_text(contact.get("Channel")).lower(),
        language=contact.get("LanguageCode"),
        agent=agents[-1] if agents else None,
        categories=dig(contact, "Categories.MatchedCategories"),
    )
    more = more_pages(contact)
    if more is not None or "Transcript" not in contact:
        yield Piece("page", as_text(name), messages, {"metadata": metadata}, more)
    elif messages:
        yield Transcript(
            id=name or origin.stem, turns=to_turns(messages, origin), metadata=metadata
        )
    else:
        raise ValueError("the contact has no messages")


def _content(item: Json) -> str:
    """An interactive message is JSON, of which the customer sees a title and some choices."""
    text = as_text(item.get("Content"))
    if "interactive" not in as_text(item.get("ContentType")):
        return text
    card = decoded(text)
    shown = first(card, "data.content") or {}
    choices = [
        as_text(first(c, "title", "data.content.title")) for c in objects(dig(shown, "elements"))
    ]
    lines = (
        dig(shown, "title"),
        dig(shown, "subtitle"),
        choices and f"[choices: {', '.join(choices)}]",
    )
    return "\n".join(map(as_text, filter(None, lines))) or as_text(first(card, "action")) or text


def _items(contact: Json) -> list[Json]:
    """The real-time API wraps each utterance in a segment."""
    segments = [segment.get("Transcript") for segment in objects(contact.get("Segments"))]
    return objects(contact.get("Transcript")) or objects(segments)
