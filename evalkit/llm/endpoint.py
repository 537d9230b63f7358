"""One model's calls: paced, paid for, and sent again when they fail."""

import asyncio
import logging
from dataclasses import dataclass, field
from typing import NoReturn

from evalkit.llm.address import Address
from evalkit.llm.faults import LOAD, PASSING, Fault, Kind
from evalkit.llm.health import Health
from evalkit.llm.messages import Request
from evalkit.llm.pacing import Gate, Limits
from evalkit.llm.reservations import Reservations
from evalkit.llm.retries import retrying
from evalkit.llm.route import Answer, Route
from evalkit.llm.tokens import prompt_tokens
from evalkit.llm.truncation import CutWatch
from evalkit.llm.usage import Usage
from evalkit.options import Connection, Options
from evalkit.support.errors import JudgeError, SetupError, TooLong

log = logging.getLogger("evalkit")

MARGIN = 2
"""A reservation allows for this many times the estimated prompt: tokenizers differ."""
LONGEST_RETRY_AFTER = 600


@dataclass
class Account:
    """Who pays for a call."""

    reservations: Reservations | None
    usage: Usage = field(default_factory=Usage)


class Endpoint:
    """A model at its address, and what has been learnt about it."""

    def __init__(self, address: Address, connection: Connection, limits: Limits) -> None:
        self.route = Route(address, connection)
        self.room = 1
        """How many times the asked-for tokens this model has needed, as for its thinking."""
        self._address = address
        self._limits = limits
        self._gate = Gate(connection.concurrency)
        self._health = Health(address.shown)
        self._watch = CutWatch()
        self._refused: set[str] = set()
        self._has_stand_in = isinstance(connection, Options) and connection.fallback is not None

    async def call(self, request: Request, account: Account) -> Answer:
        """The model's answer to the whole prompt."""
        answer = await self._retried(request, account)

        async def count(probe: Request) -> int | None:
            try:
                return (await self._retried(probe, account)).counted
            except JudgeError:
                return None

        if await self._watch.was_cut(request, answer.counted, count):
            raise TooLong(f"{self._address.shown} cut the prompt to {answer.counted} tokens")
        return answer

    async def _retried(self, request: Request, account: Account) -> Answer:
        without: set[str] = set()
        try:
            async for attempt in retrying(self._health):
                with attempt:
                    first = attempt.retry_state.attempt_number == 1
                    answer = await self._try(request, without, account, first)
        except Fault as fault:
            if self._has_stand_in and not self._health.answered:
                self._health.give_up(str(fault))  # no need to wait for more witnesses
            tries = attempt.retry_state.attempt_number
            raise JudgeError(f"{self._address.shown} failed {tries} times: {fault}") from None
        # Remembered only now: an error may name a parameter that was not its cause.
        for name in sorted(without - self._refused):
            self._refused.add(name)
            if name != "max_tokens":
                log.warning("%s refuses %s, so calls go without it", self._address.model, name)
        if refused := self._refused - {"max_tokens"}:
            account.usage.refused[self._address.model] = sorted(refused)
        return answer

    async def _try(
        self, request: Request, without: set[str], account: Account, first: bool
    ) -> Answer:
        """One try, and one more for each parameter that is refused and so added to `without`."""
        while True:
            self._health.check()
            async with self._gate.slot(), self._limits.slots:
                try:
                    answer = await self._paid(request, without, account)
                except Fault as fault:
                    if fault.kind is Kind.PARAMETER:
                        without.add(fault.parameter)
                        account.usage.calls -= not fault.sent
                        continue
                    self._fail(fault, first)
                self._gate.succeeded()
                self._health.succeeded()
                return answer

    async def _paid(self, request: Request, without: set[str], account: Account) -> Answer:
        self._check_setup(account)
        model, reservations = self._address.model, account.reservations
        if reservations is None:
            return await self._paced(request, without, account.usage)
        most = self.route.cost(MARGIN * prompt_tokens(request), request.max_tokens)
        if not most:
            return await self._paced(request, without, account.usage)
        reserved, spent = await reservations.reserve(model, most), 0.0
        try:
            answer = await self._paced(request, without, account.usage)
            spent = answer.cost or 0
            return answer
        except (Fault, asyncio.CancelledError) as error:
            # The provider may finish, and bill, a call that we stopped waiting for.
            if not isinstance(error, Fault) or error.kind is Kind.TIMEOUT:
                spent = reserved
            raise
        finally:
            reservations.settle(model, reserved, spent)

    async def _paced(self, request: Request, without: set[str], usage: Usage) -> Answer:
        requests, tokens = self._limits.requests, self._limits.tokens
        self._health.check()
        if tokens:
            expected = prompt_tokens(request) + request.max_tokens
            await tokens.take(expected)
        if requests:
            await requests.take(1)
        self._health.check()
        usage.calls += 1
        usage.add_cost(self.route.cost(0, 0))
        answer = await self.route.send(request, without | self._refused)
        usage.input_tokens += answer.input_tokens
        usage.output_tokens += answer.output_tokens
        usage.add_cost(answer.cost)
        if tokens:
            tokens.refund(expected - answer.input_tokens - answer.output_tokens)
        return answer

    def _check_setup(self, account: Account) -> None:
        model = self._address.model
        if account.reservations and self.route.cost(0, 0) is None:
            raise SetupError(
                f"the price of {model} is unknown, so a budget cannot be kept: give it with"
                " --price, in US dollars for a million input and output tokens"
            )
        unproven = not (self._address.custom or self._health.answered)
        if unproven and (missing := self.route.key.missing()):
            raise SetupError(f"no API key for {model}: set {' or '.join(missing)}")

    def _fail(self, fault: Fault, first: bool) -> NoReturn:
        """Raise what `fault` means for the caller; the fault itself if it may pass."""
        name, health = self._address.shown, self._health
        if fault.kind in PASSING:
            if fault.wait > LONGEST_RETRY_AFTER:
                health.give_up(f"it asks for a pause of {fault.wait / 60:.0f} minutes; {fault}")
            if fault.kind in LOAD:
                self._gate.strained(fault.started, fault.wait)
            health.failed(fault, first)
            raise fault
        if fault.kind is Kind.TOO_LONG:
            raise TooLong(f"the prompt is too long for {name} ({fault})") from None
        # Once other calls have passed, a 403 is a firewall's view of this one's text.
        if fault.kind is Kind.REJECTED or (fault.kind is Kind.FORBIDDEN and health.answered):
            raise JudgeError(f"{name} rejected the request ({fault})") from None
        health.misconfigured(self._advice(fault))

    def _advice(self, fault: Fault) -> str:
        name = self._address.shown
        if fault.kind is Kind.QUOTA:
            return (
                f"the quota for {name} is spent ({fault}). Add credit or raise the limit with the"
                " provider, then run the same command again: it resumes"
            )
        if fault.kind is Kind.MODEL:
            base = ", and that --api-base has the right path, often /v1" * self._address.custom
            return f"the model {name} was not found ({fault}). Check its name{base}"
        return self.route.key.advice(str(fault))
