"""A request as one model takes it: in OpenAI's format, and within its provider's limits."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from evalkit.llm.listing import Listing
from evalkit.llm.messages import Request
from evalkit.llm.tokens import prompt_tokens

ALTERNATIVES = 5
"""How many tokens' probabilities are asked for in each place. Azure allows no more."""


@dataclass(frozen=True)
class Sent:
    """What is kept of a call: no text."""

    parameters: Mapping[str, Any]
    """A schema and tools stand here as `True`."""
    limit: int
    """The room for the reply and the thinking, in tokens."""
    prompt_tokens: int
    """An estimate."""


@dataclass(frozen=True)
class Call:
    """What goes to the server."""

    messages: list[dict[str, Any]]
    parameters: dict[str, Any]
    sent: Sent


def call_for(
    request: Request, listing: Listing, effort: str | None, without: Collection[str]
) -> Call:
    """The call that makes `request`, but for the parameters named in `without`."""
    newer = "max_tokens" in without or (listing.can_think and _is_openai(listing))
    parameters: dict[str, Any] = {
        "max_completion_tokens" if newer else "max_tokens": request.max_tokens
    }
    if effort and "reasoning_effort" not in without:
        parameters["reasoning_effort"] = effort
    if request.temperature is not None and "temperature" not in without:
        parameters["temperature"] = request.temperature
    if request.logprobs and "logprobs" not in without:
        parameters |= {"logprobs": True, "top_logprobs": ALTERNATIVES}
    sent = dict(parameters)
    if request.schema and "response_format" not in without:
        schema = {"name": "reply", "strict": True, "schema": request.schema}
        parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.tools:
        parameters["tools"] = request.tools
    sent |= dict.fromkeys(parameters.keys() - sent.keys(), True)
    messages = _messages(request, listing, without)
    return Call(messages, parameters, Sent(sent, request.max_tokens, prompt_tokens(request)))


def ruled_out(request: Request, listing: Listing, effort: str | None) -> set[str]:
    """The parameters of `request` that the provider is known to refuse."""
    found = set()
    thinks = listing.can_think and (effort != "none" if effort else listing.thinks)
    fixed = thinks and (listing.is_claude or _is_openai(listing))
    if fixed or listing.entry.get("supports_sampling_params") is False:
        found |= {"temperature"} if request.temperature is not None else set()
        found |= {"logprobs"} if request.logprobs else set()
    return found


def _is_openai(listing: Listing) -> bool:
    return listing.provider in ("openai", "azure")


def _messages(request: Request, listing: Listing, without: Collection[str]) -> list[dict[str, Any]]:
    messages = [dict(message) for message in request.messages]
    first = messages[0]
    if not isinstance(first.get("content"), str):
        return messages
    if request.schema and "response_format" in without:
        schema = json.dumps(request.schema, ensure_ascii=False)
        first["content"] += f"\n\nReply with JSON alone, to this JSON Schema:\n{schema}"
    if listing.is_claude and len(messages) > 1:
        mark = {"cache_control": {"type": "ephemeral"}}
        first["content"] = [{"type": "text", "text": first["content"], **mark}]
    return messages
