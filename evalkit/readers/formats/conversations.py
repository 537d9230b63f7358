"""A record that is a whole conversation: a list of messages, a chat as text, or a single answer."""

from typing import Any, TypeGuard, get_args

from evalkit.readers.base import Json
from evalkit.readers.columns import candidates, column_key
from evalkit.readers.exchanges import answered, asked, system_of
from evalkit.readers.formats.answers import answer_keys, single_answer
from evalkit.readers.formats.chats import chat_messages, is_chat
from evalkit.readers.hints import Hints
from evalkit.readers.messages import is_message, oldest_first, to_turns
from evalkit.readers.shapes import dig, first, listed
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_role_word, named_in
from evalkit.readers.surroundings import structured, surroundings
from evalkit.text.plain import as_text
from evalkit.transcript import Role, Transcript

_OWN_KEYS = frozenset(Transcript.model_fields)
# A request's tool definitions and prompt are long, and the same in every record.
_NO_METADATA = frozenset({"tools", "functions", "system", "instructions", "choices", "candidates"})
_REQUESTS = ("request", "body", "params", "kwargs", "inputs", "input", "user_input", "contents")
_RESPONSES = ("response", "output", "outputs", "completion", "result")


def is_own(value: Json) -> bool:
    """evalkit's own format with nothing to translate: the hot path."""
    return (
        isinstance(value.get("turns"), list)
        and _OWN_KEYS.issuperset(value)
        and isinstance(value.get("context", []), list)
        and all(isinstance(item, str) for item in value.get("context", ()))
        and isinstance(value.get("expected", {}), dict)
    )


def own_transcript(value: Json, origin: Origin) -> Transcript:
    fields = {key: item for key, item in value.items() if item is not None}
    return Transcript(**fields | {"turns": to_turns(value["turns"], origin)})


def is_conversation(value: Json, hints: Hints) -> bool:
    return bool(
        chat_key(value, hints)
        or all(answer_keys(tuple(value), hints))
        or first(value, hints.columns.get("question", ""))
        or (first(value, "response.output", "output") and first(value, "vars", "prompt.raw"))
        or (not is_message(value) and (asked(value) or _is_response(value)))
    )


def to_transcript(record: Json, origin: Origin, key: str | None = None) -> Transcript:
    """`record` is a JSON object or a table's row; `key` holds its chat, if that is known."""
    hints = origin.hints
    metadata: Json = {}
    key = key or chat_key(record, hints)
    single = not key or column_key(key).endswith("history")
    chat = structured(dig(record, key)) if key else None
    if isinstance(chat, dict):
        chat = first(chat, "messages", "turns")
    if _is_lines(chat) and is_chat("\n".join(chat), hints, expected=True):
        chat = "\n".join(chat)
    if not key and _is_plain_answer(record, hints):
        messages, used = single_answer(record, hints)
    elif key and isinstance(chat, str):
        used = {key}
        messages, metadata = chat_messages(chat, origin.knowing(named_in(record, hints)))
    elif key == "turns" and _has_own_roles(chat):  # the other keys are the user's, not an API's
        messages, used = listed(chat), {key}
    elif key:
        messages, used = _continued(
            system_of(record) + oldest_first(_paired(chat, hints)), record, hints, single
        )
        used |= {key, *_NO_METADATA}
    elif messages := asked(record) or (answered(record) if _is_response(record) else []):
        messages, used = _continued(messages if asked(record) else [], record, hints, False)
        used |= {*_REQUESTS, "prompt", *_NO_METADATA}
    else:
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
        for document in listed(first(message, "retrieval_context", "retrievalContext"))
    ]
    fields["context"] = fields["context"] or listed(structured(dig(record, "vars.context")))
    return Transcript(turns=to_turns(messages, origin), **fields)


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
        if one and isinstance(value, list) and value and _is_exchange(value[0], hints):
            return key
    for key in (*keys, *candidates("text", names, hints)[:1]):
        if isinstance(value := dig(record, key), str) and is_chat(
            value, hints, expected=key in keys
        ):
            return key
    if all(answer_keys(names, hints)) or candidates("text", names, hints):
        return None
    wrappers = ("conversations", "conversation")
    for key in keys:  # it is there, though broken or of speakers who are not known
        value = dig(record, key)
        if isinstance(value, str) or (key not in wrappers and isinstance(value, list)):
            return key
    return None


def _is_plain_answer(record: Json, hints: Hints) -> bool:
    """`input` and `output` hold text in a test case, but messages in a model's log."""
    sides = [first(record, *keys) for keys in answer_keys(tuple(record), hints)]
    return all(isinstance(side, str) and not asked(side) + answered(side) for side in sides)


def _has_own_roles(chat: Any) -> bool:
    return bool(chat) and all(dig(turn, "role") in get_args(Role) for turn in listed(chat))


def _is_turn(value: Any) -> bool:
    return is_message(value) or (isinstance(value, list | tuple) and len(value) == 2)


def _is_response(value: Json) -> bool:
    logged = first(value, "choices", "candidates", "response.body", "result.message") or value.get(
        "object"
    )
    return bool(logged and answered(value))


def _is_lines(chat: Any) -> TypeGuard[list[str]]:
    return isinstance(chat, list) and all(isinstance(line, str) for line in chat)


def _is_exchange(value: Any, hints: Hints) -> bool:
    """One round of a chat, such as `{"human": …, "assistant": …}`."""
    if not isinstance(value, dict) or is_message(value):
        return False
    return all(answer_keys(tuple(value), hints)) and _is_plain_answer(value, hints)


def _paired(chat: Any, hints: Hints) -> list[Any]:
    """Alpaca and Gradio keep a history as pairs of a question and its answer."""
    messages: list[Any] = []
    for item in listed(chat):
        if isinstance(item, list | tuple) and len(item) == 2 and not is_role_word(str(item[0])):
            messages += [("user", item[0]), ("assistant", item[1])]
        elif _is_exchange(item, hints):
            messages += single_answer(item, hints)[0]
        else:
            messages.append(item)
    return messages


def _continued(
    messages: list[Any], record: Json, hints: Hints, earlier: bool
) -> tuple[list[Any], set[str]]:
    """`messages` with the reply that the record keeps beside them, and the keys that held it.

    If they are only the `earlier` history, the last question stands beside them too.
    """
    for key in _RESPONSES:
        if reply := answered(record.get(key)):
            repeats = reply[: len(messages)] == messages  # LangGraph returns the history too
            return reply if repeats else messages + reply, {key}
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
