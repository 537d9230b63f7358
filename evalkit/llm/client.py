"""Ask a model until its reply is valid, and never pay for the same reply twice."""

import asyncio
import copy
import threading
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any, Self, TypeVar

from evalkit.llm import stored
from evalkit.llm.address import Address
from evalkit.llm.endpoint import Account, Endpoint
from evalkit.llm.messages import InvalidReply, Reply, Request
from evalkit.llm.pacing import Limits
from evalkit.llm.protocols import Budget, ReplyCache
from evalkit.llm.reservations import Reservations
from evalkit.llm.route import Answer
from evalkit.llm.too_long import TooLongPrompts
from evalkit.llm.usage import Usage
from evalkit.options import Connection
from evalkit.support import event_loop
from evalkit.support.errors import JudgeError, TooLong

T = TypeVar("T")

ASKS = 4
"""How often a model is asked before its replies count as an error."""
GROWTH = 4
"""A reply that was cut off gets this many times the room."""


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
        address, found = self._address(model), dict[str, Reply]()
        own, replies = stored.key_of(address, request), self._cache.about(request.subjects)
        marks = stored.marks(address, request.questions) if replies else []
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
                    self._account.usage.cached += 1
        return found

    async def _ask(self, model: str, request: Request, parse: Callable[[Reply], T]) -> T:
        key = stored.key_of(self._address(model), request)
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
                self._account.usage.cached += 1
                return value

        done = self._pending[key] = asyncio.get_running_loop().create_future()
        text = None
        try:
            value, answer = await self._buy(model, request, parse)
            marks = stored.marks(self._address(model), request.questions)
            text = stored.encode(answer.reply, answer.sent, marks)
            if self._cache is not None:
                self._cache.put(key, text, request.subjects)
                for longer in self._too_long.longer_than(model, request):
                    self._cache.put(longer, stored.TOO_LONG, request.subjects)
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
        endpoint = self._endpoint(model)
        asked, room, problem = request, endpoint.room, ""
        for _ in range(ASKS):
            limit = min(request.max_tokens * room, endpoint.route.most_output)
            try:
                answer = await endpoint.call(replace(asked, max_tokens=limit), self._account)
            except TooLong:
                if room > endpoint.room:
                    break  # the prompt did fit: it is the reply that has no end
                raise
            if answer.cut_off:
                problem = f"it was cut off at {limit} tokens"
                if limit == endpoint.route.most_output:
                    break
                room *= GROWTH
            elif answer.refusal:
                problem = f"the model refused: {answer.refusal}"
            else:
                try:
                    value = parse(_not_empty(answer.reply))
                except InvalidReply as invalid:
                    problem = str(invalid)
                    asked = _with_reason(request, problem)
                else:
                    endpoint.room = max(endpoint.room, min(room, GROWTH**2))
                    return value, answer
        raise JudgeError(f"no valid reply from {model}: {problem}")

    def _address(self, model: str) -> Address:
        if model not in self._addresses:
            self._addresses[model] = Address(model, self.connection.api_base)
        return self._addresses[model]

    def _endpoint(self, model: str) -> Endpoint:
        if model not in self._endpoints:
            self._endpoints[model] = Endpoint(self._address(model), self.connection, self._limits)
        return self._endpoints[model]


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
