"""Ask a model until its reply is valid, and never pay for the same reply twice."""

import asyncio
import copy
import threading
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeVar

from evalkit.llm import stored
from evalkit.llm.address import Address
from evalkit.llm.answer import Answer
from evalkit.llm.endpoint import Account, Endpoint
from evalkit.llm.messages import InvalidReply, Reply, Request
from evalkit.llm.model import Model
from evalkit.llm.pacing import Limits
from evalkit.llm.protocols import Budget, ReplyCache
from evalkit.llm.reservations import Reservations
from evalkit.llm.thinking import GROWTH as GROWTH
from evalkit.llm.too_long import TooLongPrompts
from evalkit.llm.usage import Usage
from evalkit.options import Connection
from evalkit.support import event_loop
from evalkit.support.errors import JudgeError, TooLong

T = TypeVar("T")

ASKS = 4
"""How often a model is asked before its replies count as an error."""
_FEW_QUESTIONS = 8  # a judge asks more than these in two halves, if they are too long
Send = Callable[[Request, int], Awaitable[Answer]]
"""Gets an answer to a request, with a token limit of at least the number given."""


class Client:
    """Calls models. It may be used from any thread and any event loop."""

    def __init__(
        self,
        connection: Connection | None = None,
        *,
        cache: ReplyCache | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.connection = connection or Connection()
        self._cache = cache
        self._bills: dict[str, float] = {}
        self._account = Account(None if budget is None else Reservations(budget, self._bills))
        self._limits = Limits(self.connection)
        self._addresses: dict[str, Address] = {}
        self._models: dict[str, Model] = {}
        self._endpoints: dict[str, Endpoint] = {}
        self._too_long = TooLongPrompts()
        self._pending: dict[str, asyncio.Future[str | None]] = {}

    @property
    def usage(self) -> Usage:
        """What this client's calls have taken so far."""
        return Usage() + self._account.usage

    def branch(self, *, cache: ReplyCache | None = None, budget: Budget | None = None) -> Self:
        """A client with its own usage, and if given its own cache or budget.

        It shares this one's limits, and what is known about each endpoint.
        """
        other = copy.copy(self)
        other._account = Account(
            self._account.reservations if budget is None else Reservations(budget, self._bills)
        )
        if cache is not None:
            other._cache, other._pending = cache, {}
        return other

    async def ask(self, model: str, request: Request, parse: Callable[[Reply], T]) -> T:
        """What `parse` makes of the model's reply. It raises `InvalidReply` to ask again.

        Raises `JudgeError` or `TooLong` for this request, `Unavailable` or `SetupError` for all.
        """
        return await _on_own_loop(self._ask(model, request, parse))

    async def recall(self, model: str, request: Request) -> dict[str, Reply]:
        """For each of the request's `questions` that has one, a stored reply that answers it.

        That is the reply to this very request, or to any other that held the same question.
        """
        return {} if self._cache is None else await _on_own_loop(self._recall(model, request))

    async def _recall(self, model: str, request: Request) -> dict[str, Reply]:
        assert self._cache is not None
        found: dict[str, Reply] = {}
        own, replies = self._key(model, request), self._cache.about(request.subjects)
        marks = self._marks(model, request) if replies else []
        questions = dict(zip(marks, request.questions, strict=False))
        for key in sorted(replies, key=lambda key: (key != own, key)):
            text = replies[key]
            if (key == own or any(mark in text for mark in marks)) and (
                reply := stored.decode(text)
            ):
                held = marks if key == own else stored.marks_in(text)
                if new := {questions[m] for m in held if m in questions} - found.keys():
                    found |= dict.fromkeys(new, reply)
                    self._cache.get(key, request.subjects)  # notes that it was used
                    self._count_stored(key, request)
        return found

    async def _ask(self, model: str, request: Request, parse: Callable[[Reply], T]) -> T:
        key = self._key(model, request)
        shared = None
        while key in self._pending and shared is None:
            shared = await asyncio.shield(self._pending[key])
        kept = None if self._cache is None else self._cache.get(key, request.subjects)
        if kept == stored.TOO_LONG:
            raise TooLong(f"the prompt was too long for {model} before")
        if (text := kept or shared) and (reply := stored.decode(text)):
            try:
                value = parse(reply)
            except InvalidReply:
                pass  # it was stored under a laxer parser
            else:
                self._count_stored(key, request)
                return value

        done = self._pending[key] = asyncio.get_running_loop().create_future()
        text = None
        try:
            value, answer = await self._buy(model, request, parse)
            marks = self._marks(model, request)
            text = stored.encode(answer.reply, answer.sent.parameters, marks, answer.served)
            if self._cache is not None:
                self._cache.put(key, text, request.subjects)
                for longer in self._too_long.longer_than(model, request):
                    self._cache.put(longer, stored.TOO_LONG, request.subjects)
                if (thinking := self.model(model).thinking).tokens or thinking.effort:
                    self._cache.put(self._thinking_key(model), thinking.measured(), ())
            return value
        except TooLong:
            if self._cache is not None:
                self._too_long.note(model, request, key)
            raise
        finally:
            self._pending.pop(key, None)
            done.set_result(text)

    async def _buy(
        self, model: str, request: Request, parse: Callable[[Reply], T]
    ) -> tuple[T, Answer]:
        send, thinking = self._sender(model, request), self.model(model).thinking
        asked, cut_at, problem = request, 0, ""
        for _ in range(ASKS):
            try:
                answer = await send(asked, GROWTH * cut_at)
            except TooLong:
                if not cut_at:
                    raise
                thinking.too_much(request.max_tokens, cut_at)
                break  # the prompt did fit: it is the reply that has no end
            if answer.refusal:  # it would be the same each time, and be billed each time
                raise JudgeError(f"no valid reply from {model}: it refused: {answer.refusal}")
            if answer.cut_off:
                cut_at = answer.sent.limit
                problem = f"it was cut off at {cut_at} tokens"
                if cut_at >= self.model(model).route.listing.most_output:
                    if len(request.questions) > _FEW_QUESTIONS:
                        raise TooLong(f"the reply is too long for {model}: {problem}")
                    break
                continue
            try:
                return parse(_not_empty(answer.reply)), answer
            except InvalidReply as invalid:
                problem = str(invalid)
                asked = _with_reason(request, problem)
        raise JudgeError(f"no valid reply from {model}: {problem}")

    def _sender(self, model: str, request: Request) -> Send:
        """What gets the answers to `request`, and to its repeats with a reason or more room."""
        if model not in self._endpoints:
            self._endpoints[model] = Endpoint(self.model(model), self.connection, self._limits)
        return partial(self._endpoints[model].call, account=self._account)

    def model(self, name: str) -> Model:
        """What is known of a model. The first use warns of one that is retired or retiring."""
        if name not in self._models:
            self._models[name] = Model(self._address(name), self.connection)
            if self._cache is not None and (kept := self._cache.get(self._thinking_key(name), ())):
                self._models[name].thinking.recall(kept)
        return self._models[name]

    def _count_stored(self, key: str, request: Request) -> None:
        self._account.usage.cached += 1

    def _key(self, model: str, request: Request) -> str:
        return stored.key_of(self._address(model), request, self.connection.reasoning)

    def _marks(self, model: str, request: Request) -> list[str]:
        return stored.marks(self._address(model), request.questions, self.connection.reasoning)

    def _thinking_key(self, model: str) -> str:
        return stored.thinking_key(self._address(model), self.connection.reasoning)

    def _address(self, model: str) -> Address:
        if model not in self._addresses:
            self._addresses[model] = Address(model, self.connection.api_base)
        return self._addresses[model]


async def _on_own_loop(work: Coroutine[Any, Any, T]) -> T:
    if threading.current_thread().name == "evalkit":
        return await work
    # Connections belong to a loop. On callers' short-lived loops they would leak.
    return await asyncio.wrap_future(event_loop.submit(work))


def _not_empty(reply: Reply) -> Reply:
    if not reply.text.strip() and not reply.tool_calls:
        raise InvalidReply("the reply was empty")
    return reply


def _with_reason(request: Request, reason: str) -> Request:
    # Not as further turns: a server that is short of room drops the oldest, the question itself.
    note = f"Your last reply could not be used: {reason.rstrip('.')}. Reply again, in full."
    *earlier, last = request.messages
    if last["role"] == "user" and isinstance(last["content"], str):
        ending = [{**last, "content": f"{last['content']}\n\n{note}"}]
    else:
        ending = [dict(last), {"role": "user", "content": note}]
    return replace(request, messages=[*earlier, *ending])
