"""Replies as a cache holds them."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from evalkit.llm.address import Address
from evalkit.llm.messages import Reply, Request, Token, ToolCall
from evalkit.support.digest import digest

FORMAT = 1
TOO_LONG = '{"format":1,"too_long":true}'
"""Stands in place of the reply to a prompt that had to be split."""


def key_of(address: Address, request: Request, reasoning: str | None = None) -> str:
    """A hash of all that shapes the reply. Stored runs hold it, so the recipe must not change."""
    # The schema goes in as text: the order of its keys is the order in which the model writes.
    shapes = json.dumps([request.schema, request.tools])
    parameters: list[object] = [request.max_tokens, request.temperature, request.logprobs]
    if reasoning:
        parameters.append(reasoning)
    return digest(
        address.identity, address.model, request.messages, shapes, parameters, request.sample
    )


def thinking_key(address: Address, reasoning: str | None) -> str:
    """The key under which a store holds how much this model was measured to think."""
    return digest("thinking", address.identity, address.model, reasoning)


def marks(address: Address, questions: Sequence[str], reasoning: str | None) -> list[str]:
    """What a stored reply holds to say that it is this model's answer to `questions`."""
    model = f"{address.model} {reasoning}" if reasoning else address.model
    return [digest(address.identity, model, question)[:20] for question in questions]


def marks_in(stored: str) -> list[str]:
    return list(json.loads(stored).get("answers", ()))


def encode(
    reply: Reply, sent: Mapping[str, Any], answers: Sequence[str] = (), served: str = ""
) -> str:
    """`reply`, with the parameters that were sent for it, which may be fewer than were asked."""
    record = {
        "format": FORMAT,
        "text": reply.text,
        "tokens": [[token.text, token.alternatives] for token in reply.tokens],
        "tool_calls": [[call.id, call.name, call.arguments] for call in reply.tool_calls],
        "sent": sent,
        "answers": answers,
        **({"served": served} if served else {}),
    }
    # Left readable, so that a search for a customer's words finds them until they are erased.
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def decode(stored: str) -> Reply | None:
    """The reply, or None for one that is damaged or of another format: it is asked for again."""
    try:
        record = json.loads(stored)
        if record["format"] != FORMAT:
            return None
        tokens = [Token(*token) for token in record["tokens"]]
        return Reply(record["text"], tokens, [ToolCall(*call) for call in record["tool_calls"]])
    except (ValueError, KeyError, TypeError):
        return None


class MemoryCache:
    """A `ReplyCache` that lasts as long as the process."""

    def __init__(self) -> None:
        self.replies: dict[str, str] = {}
        self._about: dict[str, dict[str, str]] = defaultdict(dict)

    def about(self, ids: Collection[str]) -> Mapping[str, str]:
        return {key: reply for id in ids for key, reply in self._about[id].items()}

    def get(self, key: str, subjects: Sequence[str]) -> str | None:
        return self.replies.get(key)

    def put(self, key: str, reply: str, subjects: Sequence[str]) -> None:
        self.replies[key] = reply
        for id in subjects:
            self._about[id][key] = reply
