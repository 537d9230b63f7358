"""What a call brought, read from a completion in OpenAI's format."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evalkit.llm.address import Address
from evalkit.llm.listing import Listing, Prices
from evalkit.llm.messages import Reply, Token, ToolCall
from evalkit.llm.parameters import Sent
from evalkit.llm.tokens import estimate_tokens

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Answer:
    """A model's answer, usable or not."""

    reply: Reply
    cut_off: bool
    refusal: str | None
    sent: Sent
    counted: int
    """The prompt's tokens as the server counted them; 0 if it did not."""
    input_tokens: int
    output_tokens: int
    thinking_tokens: int
    """Those of the output tokens that went into thinking."""
    cost: float | None
    served: str
    """The model that answered, where the server names another than the one asked for."""


def read_answer(
    completion: Json, sent: Sent, address: Address, listing: Listing, prices: Prices
) -> Answer:
    """Raises `LookupError`, `TypeError` or `AttributeError` for what is no completion."""
    choice = (completion["choices"] or [{}])[0]
    message, usage = choice.get("message") or {}, completion.get("usage") or {}
    reply = _reply(choice, message, address)
    counted = usage.get("prompt_tokens") or 0
    # A server that reports no usage has still done the work, and a budget must see it.
    read = counted or sent.prompt_tokens
    written = usage.get("completion_tokens") or estimate_tokens(reply.text + _thoughts(message))
    if (unlisted := (usage.get("total_tokens") or 0) - counted - written) > 0 and counted:
        written += unlisted  # some servers count thinking in the total alone
        usage = {**usage, "completion_tokens": written}
    # The ollama/ route says "stop" whatever happened.
    full = listing.provider == "ollama" and written >= sent.limit
    cut_off = choice.get("finish_reason") == "length" or full
    thinking = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0
    if listing.can_think or _thoughts(message) or written >= sent.limit:
        # Not every provider counts it apart, and some count only a summary of it.
        shown = reply.text + "".join(call.arguments for call in reply.tool_calls)
        unseen = written - estimate_tokens("" if "<think>" in shown[:20] else shown)
        thinking = unseen if unseen > 2 * thinking + written / 2 or not shown else thinking
    served = address.scrub(str(completion.get("model") or ""))[:100]
    served = "" if served in (listing.name, listing.model) else served
    cost = prices.billed(read, written, usage, served)
    refusal = _refusal(choice, message, address)
    return Answer(reply, cut_off, refusal, sent, counted, read, written, thinking, cost, served)


def _reply(choice: Json, message: Json, address: Address) -> Reply:
    def clean(text: str | None) -> str:
        # Half a surrogate pair could be neither stored nor printed.
        return address.scrub_reply((text or "").encode(errors="replace").decode())

    calls = []
    for number, call in enumerate(message.get("tool_calls") or ()):
        given = call["function"].get("arguments")
        arguments = json.dumps(given) if isinstance(given, dict) else given
        name = clean(call["function"].get("name"))
        calls.append(ToolCall(call.get("id") or f"call_{number}", name, clean(arguments)))
    tokens = [
        Token(
            clean(place["token"]),
            {clean(each["token"]): each["logprob"] for each in place.get("top_logprobs") or ()},
        )
        for place in (choice.get("logprobs") or {}).get("content") or ()
    ]
    if isinstance(content := message.get("content"), list):
        content = "".join(part.get("text", "") for part in content)
    if content and content.lstrip().startswith("<think>") and "</think>" in content:
        content = content.partition("</think>")[2].lstrip()  # thinking is no part of the reply
    return Reply(clean(content), tokens, calls)


def _thoughts(message: Json) -> str:
    if isinstance(content := message.get("content"), str) and "<think>" in content[:20]:
        return content.partition("</think>")[0]
    return str(message.get("reasoning_content") or message.get("reasoning") or "")


def _refusal(choice: Json, message: Json, address: Address) -> str | None:
    fields = message.get("provider_specific_fields") or {}
    if refusal := fields.get("refusal") or message.get("refusal"):
        return address.scrub(str(refusal))[:200]
    filtered = choice.get("finish_reason") in ("content_filter", "refusal")
    return "a content filter stopped it" if filtered else None
