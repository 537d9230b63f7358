"""One request through litellm, with no retry."""

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl

from evalkit.llm.address import Address
from evalkit.llm.faults import classify
from evalkit.llm.keys import Key
from evalkit.llm.litellm_loader import load_litellm
from evalkit.llm.messages import Reply, Request, Token, ToolCall
from evalkit.llm.tokens import estimate_tokens, prompt_tokens
from evalkit.options import Connection
from evalkit.support.errors import SetupError

CONNECT_SECONDS = 5
ALTERNATIVES = 10
"""How many tokens' probabilities are asked for in each place."""


@dataclass(frozen=True)
class Answer:
    """What a call brought, usable or not."""

    reply: Reply
    cut_off: bool
    refusal: str | None
    sent: Mapping[str, Any]
    counted: int
    """The prompt's tokens as the server counted them; 0 if it did not."""
    input_tokens: int
    output_tokens: int
    cost: float | None


class Route:
    """How one model is called, and what it costs."""

    def __init__(self, address: Address, connection: Connection) -> None:
        self._litellm = load_litellm()
        self._address = address
        self._connection = connection
        try:
            name, self._provider, *_ = self._litellm.get_llm_provider(
                address.model, api_base=address.api_base
            )
        except Exception:  # litellm raises several types, Exception itself among them
            raise SetupError(
                f"unknown model {address.model!r}: name it as provider/model, such as"
                " openai/gpt-4o-mini, or as openai/NAME for an OpenAI-compatible --api-base"
            ) from None
        self.key = Key(address, self._provider)
        listed = self._listing(name)
        self.most_output: int = listed.get("max_output_tokens") or 32_768
        price = listed.get("input_cost_per_token") or 0, listed.get("output_cost_per_token") or 0
        # A listed 0 often stands for "not known". Only the user can say that calls are free.
        self._price: tuple[float, float] | None = price if any(price) else None
        if connection.price:
            self._price = connection.price[0] / 1e6, connection.price[1] / 1e6
        self._fixed = self._fixed_arguments()

    def cost(self, input_tokens: float, output_tokens: float) -> float | None:
        """In US dollars; None where the price is unknown."""
        if self._price is None:
            return None
        return self._price[0] * input_tokens + self._price[1] * output_tokens

    async def send(self, request: Request, without: Collection[str]) -> Answer:
        """Call the model, leaving out the parameters `without`. Raises `Fault`."""
        parameters = _parameters(request, without)
        messages = self._messages(request, without)
        started = monotonic()
        try:
            response = await self._litellm.acompletion(
                messages=messages, **parameters, **self._fixed
            )
        except Exception as error:  # mostly openai.APIError, but litellm lets others through
            found = classify(error, parameters)
        else:
            return self._answer(response, request, parameters)
        # Raised out here so that litellm's exception, with the key in it, is not chained.
        message = " ".join(self._address.scrub(str(found)).split())[:400]
        found.args, found.started = (message,), started
        raise found

    def _listing(self, name: str) -> Mapping[str, Any]:
        # Not get_model_info: it makes up an entry for an unknown Claude, and calls Ollama.
        for key in (self._address.model, f"{self._provider}/{name}", name):
            entry: Mapping[str, Any] = self._litellm.model_cost.get(key, {})
            if entry.get("litellm_provider", "").startswith(self._provider):
                return entry
        return {}

    def _fixed_arguments(self) -> dict[str, Any]:
        import httpx

        address, seconds = self._address, self._connection.timeout
        arguments: dict[str, Any] = {
            "api_base": address.api_base,
            "extra_headers": address.headers,
            "api_key": self.key.value,
        }
        if address.api_base and address.query and self._provider == "openai":
            key = arguments["api_key"] or self._litellm.api_key or os.environ["OPENAI_API_KEY"]
            arguments["client"] = _client_with_query(address.api_base, key)
        return {name: value for name, value in arguments.items() if value} | {
            "model": address.model,
            "timeout": httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)),
            "max_retries": 0,
            "num_retries": 0,
            "drop_params": False,
        }

    def _messages(self, request: Request, without: Collection[str]) -> list[dict[str, Any]]:
        messages = [dict(message) for message in request.messages]  # litellm changes them
        first = messages[0]
        if not isinstance(first.get("content"), str):
            return messages
        if request.schema and "response_format" in without:
            schema = json.dumps(request.schema, ensure_ascii=False)
            first["content"] += f"\n\nReply with JSON alone, to this JSON Schema:\n{schema}"
        marks_prefix = self._provider == "anthropic" or (
            self._provider in ("bedrock", "vertex_ai", "openrouter")
            and "claude" in self._address.model
        )
        if marks_prefix and len(messages) > 1:
            mark = {"cache_control": {"type": "ephemeral"}}
            first["content"] = [{"type": "text", "text": first["content"], **mark}]
        return messages

    def _answer(self, response: Any, request: Request, parameters: Mapping[str, Any]) -> Answer:
        choice = response.choices[0] if response.choices else None
        reply = self._reply(choice) if choice else Reply("")
        usage = getattr(response, "usage", None)
        counted = getattr(usage, "prompt_tokens", 0) or 0
        # A server that reports no usage has still done the work, and a budget must see it.
        read = counted or prompt_tokens(request)
        written = getattr(usage, "completion_tokens", 0) or estimate_tokens(reply.text)
        cost = self.cost(read, written)
        if cost and counted and not self._connection.price:
            cost = self._listed_cost(usage) or cost
        reason = choice.finish_reason if choice else None
        # The ollama/ route says "stop" whatever happened.
        full = self._provider == "ollama" and written >= request.max_tokens
        sent = {
            name: True if name in ("response_format", "tools") else value
            for name, value in parameters.items()
        }
        cut_off = reason == "length" or full
        return Answer(reply, cut_off, self._refusal(choice), sent, counted, read, written, cost)

    def _listed_cost(self, usage: Any) -> float | None:
        """litellm's own figure, which knows of cached prefixes and price tiers."""
        try:
            return float(sum(self._litellm.cost_per_token(self._address.model, usage_object=usage)))
        except Exception:  # it raises Exception itself
            return None

    def _reply(self, choice: Any) -> Reply:
        def clean(text: str | None) -> str:
            # Half a surrogate pair could be neither stored nor printed.
            return self._address.scrub_reply((text or "").encode(errors="replace").decode())

        calls = [
            ToolCall(call.id, clean(call.function.name), clean(call.function.arguments))
            for call in choice.message.tool_calls or ()
        ]
        places = getattr(getattr(choice, "logprobs", None), "content", None) or ()
        tokens = [
            Token(clean(place.token), {clean(t.token): t.logprob for t in place.top_logprobs or ()})
            for place in places
        ]
        return Reply(clean(choice.message.content), tokens, calls)

    def _refusal(self, choice: Any) -> str | None:
        if choice is None:
            return None
        fields = getattr(choice.message, "provider_specific_fields", None) or {}
        if refusal := fields.get("refusal") or getattr(choice.message, "refusal", None):
            return self._address.scrub(str(refusal))[:200]
        return "a content filter stopped it" if choice.finish_reason == "content_filter" else None


@cache  # one pool of connections for each URL, however many runs there are
def _client_with_query(url: str, key: str) -> Any:
    """Left in the URL, the query would end up in the middle of the path."""
    import openai

    base, _, query = url.partition("?")
    given = dict(parse_qsl(query))
    return openai.AsyncOpenAI(base_url=base, default_query=given, api_key=key, max_retries=0)


def _parameters(request: Request, without: Collection[str]) -> dict[str, Any]:
    limit = "max_completion_tokens" if "max_tokens" in without else "max_tokens"
    parameters: dict[str, Any] = {limit: request.max_tokens}
    if request.temperature is not None and "temperature" not in without:
        parameters["temperature"] = request.temperature
    if request.logprobs and "logprobs" not in without:
        parameters |= {"logprobs": True, "top_logprobs": ALTERNATIVES}
    if request.schema and "response_format" not in without:
        # A copy, since some of litellm's routes strip keywords from the schema in place.
        schema = {"name": "reply", "strict": True, "schema": json.loads(json.dumps(request.schema))}
        parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.tools:
        parameters["tools"] = json.loads(json.dumps(request.tools))
    return parameters
