"""One model's direct calls: paced, paid for, and sent again when they fail."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

from evalkit.llm.answer import Answer
from evalkit.llm.faults import LOAD, PASSING, Fault, Kind
from evalkit.llm.health import Health
from evalkit.llm.messages import Request
from evalkit.llm.model import Model
from evalkit.llm.pacing import Gate, Limits
from evalkit.llm.parameters import Call
from evalkit.llm.reservations import MARGIN, Reservations
from evalkit.llm.retries import retrying
from evalkit.llm.truncation import CutWatch
from evalkit.llm.usage import Usage
from evalkit.options import Connection, Options
from evalkit.support.errors import JudgeError, SetupError, TooLong

LONGEST_RETRY_AFTER = 600


@dataclass
class Account:
    """Who pays for a call."""

    reservations: Reservations | None
    usage: Usage = field(default_factory=Usage)


class Endpoint:
    """Sends a model's calls one by one."""

    def __init__(self, model: Model, connection: Connection, limits: Limits) -> None:
        self._model = model
        self._name = model.address.shown
        self._limits = limits
        # Only an answer shows whether a model that is not listed needs room to think.
        unknown = not (model.route.listing.entry or model.thinking.effort)
        self._gate = Gate(connection.concurrency, first_alone=unknown)
        self._health = Health(self._name)
        self._watch = CutWatch()
        self._has_stand_in = isinstance(connection, Options) and connection.fallback is not None

    async def call(self, request: Request, least: int, account: Account) -> Answer:
        """The model's answer to the whole prompt, with a token limit of at least `least`."""
        thinking = self._model.thinking
        answer = await self._retried(
            request, lambda: thinking.limit(request.max_tokens, least), account
        )
        thinking.note(request.max_tokens, answer)

        async def count(probe: Request) -> int | None:
            try:
                return (await self._retried(probe, lambda: 1, account)).counted
            except JudgeError:
                return None

        if await self._watch.was_cut(request, answer.counted, count):
            raise TooLong(f"{self._name} cut the prompt to {answer.counted} tokens")
        return answer

    async def _retried(
        self, request: Request, limit: Callable[[], int], account: Account
    ) -> Answer:
        without: set[str] = set()
        try:
            async for attempt in retrying(self._health):
                with attempt:
                    first = attempt.retry_state.attempt_number == 1
                    answer = await self._try(request, limit, without, account, first)
        except Fault as fault:
            if self._has_stand_in and not self._health.answered:
                self._health.give_up(str(fault))  # no need to wait for more witnesses
            tries = attempt.retry_state.attempt_number
            raise JudgeError(f"{self._name} failed {tries} times: {fault}") from None
        self._model.answered(request, answer, without, account.usage)
        return answer

    async def _try(
        self,
        request: Request,
        limit: Callable[[], int],
        without: set[str],
        account: Account,
        first: bool,
    ) -> Answer:
        """One try, and one more for each parameter that is refused and so added to `without`."""
        self._health.check()
        async with self._gate.slot(), self._limits.slots:
            while True:
                # Shaped only now, so that it has all that was learnt while it stood in the queue.
                call = self._model.prepare(request, limit(), without)
                try:
                    answer = await self._paid(call, account)
                except Fault as fault:
                    if fault.kind is Kind.PARAMETER:
                        without.add(fault.parameter)
                        account.usage.calls -= not fault.sent
                        continue
                    self._gate.open()
                    self._fail(fault, first)
                if not answer.cut_off:
                    self._gate.open()
                self._gate.succeeded()
                self._health.succeeded()
                return answer

    async def _paid(self, call: Call, account: Account) -> Answer:
        model, reservations = self._model.address.model, account.reservations
        self._model.check_setup(reservations is not None, self._health.answered)
        most = self._model.route.prices.of(MARGIN * call.sent.prompt_tokens, call.sent.limit)
        if reservations is None or not most:
            return await self._paced(call, account.usage)
        reserved, spent = await reservations.reserve(model, most), 0.0
        try:
            answer = await self._paced(call, account.usage)
            spent = answer.cost or 0
            return answer
        except (Fault, asyncio.CancelledError) as error:
            # The provider may finish, and bill, a call that we stopped waiting for.
            if not isinstance(error, Fault) or error.kind is Kind.TIMEOUT:
                spent = reserved
            raise
        finally:
            reservations.settle(model, reserved, spent)

    async def _paced(self, call: Call, usage: Usage) -> Answer:
        requests, tokens = self._limits.requests, self._limits.tokens
        expected = call.sent.prompt_tokens + call.sent.limit
        self._health.check()
        if tokens:
            await tokens.take(expected)
        if requests:
            await requests.take(1)
        self._health.check()
        usage.calls += 1
        try:
            answer = await self._model.route.send(call)
        except Fault as fault:
            if fault.kind is Kind.TIMEOUT:
                usage.add_cost(self._model.route.prices.of(0, 0))  # unknown, if the price is
            raise
        self._model.count(answer, usage)
        if tokens:
            tokens.refund(expected - answer.input_tokens - answer.output_tokens)
        return answer

    def _fail(self, fault: Fault, first: bool) -> NoReturn:
        """Raise what `fault` means for the caller; the fault itself if it may pass."""
        health = self._health
        if fault.kind in PASSING:
            if fault.wait > LONGEST_RETRY_AFTER:
                health.give_up(f"it asks for a pause of {fault.wait / 60:.0f} minutes; {fault}")
            if fault.kind in LOAD:
                self._gate.strained(fault.started, fault.wait)
            health.failed(fault, first)
            raise fault
        error = self._model.error_for(fault, health.answered)
        if isinstance(error, SetupError):
            health.misconfigured(str(error))
        raise error from None
