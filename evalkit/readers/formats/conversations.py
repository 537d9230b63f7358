"""A record that is a whole conversation: a list of messages, a chat as text, or a single answer."""

from collections.abc import Iterator
from typing import Any, TypeGuard, get_args

from evalkit.readers.base import Format, Json
from evalkit.readers.blocks import is_document, rich_text
from evalkit.readers.cleaning import clean
from evalkit.readers.columns import candidates, column_key
from evalkit.readers.exchanges import answered, asked, system_of
from evalkit.readers.formats.answers import answer_keys, is_plain_answer, single_answer
from evalkit.readers.formats.chats import chat_messages, is_chat
from evalkit.readers.formats.message_lists import as_messages, items_of, with_speakers
from evalkit.readers.formats.pieces import Piece, more_pages
from evalkit.readers.formats.rounds import is_exchange
from evalkit.readers.formats.wrappers import conversation_key
from evalkit.readers.hints import Hints
from evalkit.readers.kinds import role_by_kind
from evalkit.readers.message_shapes import is_message
from evalkit.readers.messages import message_turns, to_turns
from evalkit.readers.parsing.markup import html_text, is_html
from evalkit.readers.shapes import dig, first, listed, objects
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_role_word, named_in
from evalkit.readers.surroundings import id_text, structured, surroundings
from evalkit.text.plain import as_text
from evalkit.transcript import Role, Transcript

_ROLES = get_args(Role)
_OWN_KEYS = frozenset(Transcript.model_fields)
# A request's tool definitions and prompt are long, and the same in every record.
_NO_METADATA = frozenset({"tools", "functions", "system", "instructions", "choices", "candidates"})
_REQUESTS = ("request", "body", "params", "kwargs", "inputs", "input", "user_input", "contents")
_RESPONSES = ("response", "output", "outputs", "completion", "result")


def is_own(value: Json) -> bool:
    """evalkit's own format with nothing to translate: the hot path."""
    return (
        _has_own_roles(value.get("turns"))
        and _OWN_KEYS.issuperset(value)
        and isinstance(value.get("context", []), list)
        and all(isinstance(item, str) for item in value.get("context", ()))
        and isinstance(value.get("expected", {}), dict)
    )


def own_transcript(value: Json, origin: Origin) -> Transcript:
    fields = {key: item for key, item in value.items() if item is not None}
    origin.format = Format.OWN
    if value.get("id") and not origin.hints.roles and all(map(_is_speech, value["turns"])):
        transcript = Transcript(**fields)  # one pass of validation, and not two
        transcript.turns[:] = clean(transcript.turns, origin.account, own=True)
        return transcript
    return Transcript(**fields | {"turns": to_turns(value["turns"], origin, own=True)})


def _is_speech(turn: Json) -> bool:
    spoken = isinstance(turn, dict) and turn.get("role") in ("customer", "agent")
    return spoken and len(turn) == 2 and isinstance(turn.get("text"), str)


def is_conversation(value: Json, hints: Hints) -> bool:
    return bool(
        chat_key(value, hints)
        or all(answer_keys(tuple(value), hints))
        or first(value, hints.columns.get("question", ""))
        or (first(value, "response.output", "output") and first(value, "vars", "prompt.raw"))
        or (not is_message(value) and (asked(value) or _is_response(value)))
    )


def read_conversation(
    record: Json, origin: Origin, key: str | None = None
) -> Iterator[Transcript | Piece]:
    """The transcript in `record`; or the pieces of some, if it is a page or half of a batch."""
    messages, fields = _taken_apart(record, origin, key)
    if "custom_id" in record and origin.format == Format.MESSAGES:
        is_request = bool(asked(record))
        if is_request != _is_response(record):
            name = id_text(record["custom_id"])
            yield Piece("request" if is_request else "reply", name, messages, fields)
            return
    if record.get("schemaType") == "ModelInvocationLog" and origin.format == Format.MESSAGES:
        opening = next((m for m in messages if dig(m, "role") == "user"), None)
        yield Piece("step", as_text(opening)[:1000], messages, fields)
        return
    if origin.format == Format.MESSAGES and (more := more_pages(record)) is not None:
        pages: dict[str, list[Any]] = {}
        key = conversation_key(objects(messages[:300]), origin.hints) or ""
        for message in messages:
            pages.setdefault(id_text(dig(message, key)) or fields["id"], []).append(message)
        loose = objects(pages.get("")) if len(pages) > 1 else []
        if loose and all(role_by_kind(m, m.get("role", "unknown")) == "system" for m in loose):
            origin.account.left_out["an event outside the threads"] += len(pages.pop(""))
        for name, page in pages.items():
            yield Piece("page", name, page, fields, more, shared=len(pages) > 1)
        return
    yield Transcript(turns=to_turns(messages, origin, own=origin.format == Format.OWN), **fields)


def to_transcript(record: Json, origin: Origin, key: str | None = None) -> Transcript:
    """`record` is a JSON object or a table's row; `key` holds its chat, if that is known."""
    messages, fields = _taken_apart(record, origin, key)
    return Transcript(turns=to_turns(messages, origin, own=origin.format == Format.OWN), **fields)


def _taken_apart(record: Json, origin: Origin, key: str | None) -> tuple[list[Any], Json]:
    """The messages of `record`, and the other fields of its transcript."""
    hints = origin.hints
    metadata: Json = {}
    key = key or chat_key(record, hints)
    single = not key or column_key(key).endswith("history")
    chat = structured(dig(record, key)) if key else None
    if isinstance(chat, dict):
        if "comments" in chat and len(listed(chat["comments"])) < (chat.get("total") or 0):
            raise ValueError(f"some of its {chat['total']} comments are missing; export them all")
        chat = items_of(chat, record)
    if _is_lines(chat) and is_chat("\n".join(chat), hints, expected=True):
        chat = "\n".join(chat)
    elif _is_lines(chat) and len(chat) > 1:
        chat = with_speakers(chat, record)
    origin.format = Format.MESSAGES
    if not key and is_plain_answer(record, hints):
        origin.format = Format.ANSWERS
        messages, used = single_answer(record, hints)
    elif key and isinstance(chat, str):
        origin.format, used = Format.CHAT, {key}
        messages, metadata = chat_messages(chat, origin.knowing(named_in(record, hints)))
        if single:
            messages, later = _continued(messages, record, hints, True)
            used |= later
    elif key == "turns" and _has_own_roles(chat):  # the other keys are the user's, not an API's
        origin.format = Format.OWN
        messages, used = listed(chat), {key}
    elif key:
        said = as_messages(listed(chat), record, origin)
        opening, opened_in = _opening(record, said)
        messages, used = _continued(system_of(record) + opening + said, record, hints, single)
        used |= {key.split(".")[0], key, *opened_in, *_NO_METADATA}
    elif messages := asked(record) or (answered(record) if _is_response(record) else []):
        messages, used = _continued(messages if asked(record) else [], record, hints, False)
        used |= {*_REQUESTS, "prompt", *_NO_METADATA}
    else:
        origin.format = Format.ANSWERS
        messages, used = single_answer(record, hints)
    if not messages and key != "turns":
        raise ValueError(
            f"it has no messages in {key!r}" if key else "it has no question or answer"
        )
    fields = surroundings(record, used, hints, answers=single)
    fields["metadata"] = metadata | fields["metadata"]
    fields["context"] += [
        as_text(document)
        for message in messages
        if isinstance(message, dict) and len(message) > 2
        for document in listed(first(message, "retrieval_context", "retrievalContext"))
    ]
    fields["context"] = fields["context"] or listed(structured(dig(record, "vars.context")))
    return messages, fields


def _opening(record: Json, replies: list[Any]) -> tuple[list[Json], tuple[str, ...]]:
    """A ticket or a post keeps its first message beside the replies. Also gives its keys."""
    keys = ("description_text", "description", "body", "text", "content", "message")
    text = None if record.keys().isdisjoint(keys) else first(record, *keys)
    if not isinstance(text := rich_text(text) if is_document(text) else text, str):
        return [], ()
    text = html_text(text) if is_html(text) else text
    if any(as_text(first(reply, *keys))[:80] == text[:80] for reply in replies[:1]):
        return [], ()
    if is_message(record) and record.keys() & {"author", "sender", "from", "role"}:
        own = {
            k: v
            for k, v in record.items()
            if k in ("author", "sender", "from", "role", "created_at")
        }
        return ([own | {"content": text}], keys) if "description" not in record else ([], ())
    if "subject" in record and any("requester" in key for key in record):
        return [{"role": "customer", "content": text, "time": record.get("created_at")}], keys
    if "summary" in record and (name := first(record, "reporter.displayName")):
        return [
            {"role": "customer", "name": name, "content": text, "time": record.get("created")}
        ], keys
    return [], ()


def chat_key(record: Json, hints: Hints) -> str | None:
    """The key that holds the whole conversation."""
    names = tuple(record)
    keys = candidates("chat", names, hints)
    for key in keys:
        value = structured(dig(record, key))
        if isinstance(value, dict):
            value = first(value, "messages", "turns")
        if isinstance(value, list) and (key == "turns" or any(map(_is_turn, value))):
            return key
        # Under `conversations`, questions with answers are separate cases, unless they have one id.
        one = key != "conversations" or candidates("id", names, hints)
        if one and isinstance(value, list) and value and is_exchange(value[0], hints):
            return key
    for key in (*keys, *candidates("text", names, hints)[:1]):
        if isinstance(value := dig(record, key), str) and is_chat(
            value, hints, expected=key in keys
        ):
            return key
    if not keys or all(answer_keys(names, hints)) or candidates("text", names, hints):
        return None
    is_turn = candidates("role", names, hints) or candidates("speaker", names, hints)
    wrappers = ("conversations", "conversation")
    for key in keys:  # it is there, though broken or of speakers who are not known
        value = dig(record, key)
        if (
            not is_turn
            if isinstance(value, str)
            else key not in wrappers and isinstance(value, list)
        ):
            return key
    return None


def _has_own_roles(chat: Any) -> bool:
    """Whether these are evalkit's turns, but for a broken one among them."""
    if not isinstance(chat, list):
        return False
    for turn in chat:
        role = turn.get("role") if isinstance(turn, dict) else None
        if role not in _ROLES:
            known = isinstance(role, str) and is_role_word(role)
            return not known and dig(chat[0], "role") in _ROLES[:2] and "text" in chat[0]
    return not chat or any("text" in turn or "tool" in turn or "content" in turn for turn in chat)


def _is_turn(value: Any) -> bool:
    return is_message(value) or (isinstance(value, list | tuple) and len(value) == 2)


def _is_response(value: Json) -> bool:
    logged = first(value, "choices", "candidates", "response.body", "result.message") or value.get(
        "object"
    )
    return bool(logged and answered(value))


def _is_lines(chat: Any) -> TypeGuard[list[str]]:
    return isinstance(chat, list) and all(isinstance(line, str) for line in chat)


def _gist(message: Any) -> list[tuple[str, str]]:
    return [(turn.role, turn.text) for turn in message_turns(message, Origin(""))]


def _continued(
    messages: list[Any], record: Json, hints: Hints, earlier: bool
) -> tuple[list[Any], set[str]]:
    """`messages` with the reply that the record keeps beside them, and the keys that held it.

    If they are only the `earlier` history, the last question stands beside them too.
    """
    for key in filter(record.get, _RESPONSES):
        if reply := answered(record.get(key)):
            # LangGraph returns the history too, and Inspect's history already ends in the reply.
            if messages and _gist(messages[-1]) in map(_gist, reply):
                return reply if len(reply) > 1 else messages, {key}
            return messages + reply, {key}
    if first(record, "output.outputContentType"):
        raise ValueError("its reply failed, was streamed or is stored elsewhere, and is not read")
    if _is_response(record):
        return messages + answered(record), set()
    if not candidates("answer", tuple(record), hints):
        return messages, set()
    rest = {key: value for key, value in record.items() if not asked(value)}
    more, used = single_answer(rest, hints, by_speaker=False)
    if earlier:
        return messages + more, used
    if messages and first(messages[-1], "role") in ("user", "tool"):
        return messages + [message for message in more if message.get("role") != "user"], used
    return messages, set()
