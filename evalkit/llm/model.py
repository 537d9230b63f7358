"""A model at its address, and what calls have taught about it, whether direct or in batches."""

import logging
from collections.abc import Collection
from dataclasses import replace

from evalkit.llm.address import Address
from evalkit.llm.answer import Answer
from evalkit.llm.faults import Fault, Kind
from evalkit.llm.messages import Request
from evalkit.llm.parameters import Call, call_for, ruled_out
from evalkit.llm.route import Route
from evalkit.llm.thinking import Thinking
from evalkit.llm.usage import Usage
from evalkit.options import Connection
from evalkit.support.errors import JudgeError, SetupError, TooLong

log = logging.getLogger("evalkit")


class Model:
    """Shapes each call, counts each answer, and says what each fault means to the user."""

    def __init__(self, address: Address, connection: Connection) -> None:
        self.address = address
        self.route = Route(address, connection)
        self.thinking = Thinking(self.route.listing, connection.reasoning)
        self._refused: set[str] = set()
        self._said: set[str] = set()
        self._warn(self.route.listing.retirement)

    def prepare(self, request: Request, limit: int, without: Collection[str]) -> Call:
        """The call for `request` with this token limit, and no parameter that would be refused."""
        listing, effort = self.route.listing, self.thinking.effort
        left_out = {*without, *self._refused, *ruled_out(request, listing, effort)}
        return call_for(replace(request, max_tokens=limit), listing, effort, left_out)

    def answered(
        self, request: Request, answer: Answer, without: Collection[str], usage: Usage
    ) -> None:
        """Note what was left out. Not before now: an error may blame the wrong parameter."""
        name = self.address.model
        self._refused.update(without)
        asked = {
            "temperature": request.temperature is not None,
            "logprobs": request.logprobs,
            "response_format": request.schema,
            "reasoning_effort": "reasoning_effort" in self._refused,
        }
        left_out = {each for each in asked if asked[each]} - answer.sent.parameters.keys()
        if left_out:
            usage.refused[name] = sorted({*usage.refused.get(name, ()), *left_out})
        for each in sorted(left_out & {*self._refused, "logprobs"}):
            self._warn(f"{name} refuses {each}, so calls go without it")

    def count(self, answer: Answer, usage: Usage) -> None:
        """Add the answer's tokens, its cost and the model that served it to `usage`."""
        usage.input_tokens += answer.input_tokens
        usage.output_tokens += answer.output_tokens
        usage.thinking_tokens += answer.thinking_tokens
        usage.add_cost(answer.cost)
        if served := answer.served:
            name = self.address.model
            usage.served[name] = sorted({*usage.served.get(name, ()), served})
            # A date or a tag after the name is the same model.
            rest = served.rpartition("/")[2].removeprefix(name.rpartition("/")[2])
            if rest and not (rest[0] == ":" or (rest[0] == "-" and rest[1:4].isdigit())):
                self._warn(f"{served} answers in place of {name}")

    def check_setup(self, has_budget: bool, answered: bool = False) -> None:
        """Raise `SetupError` for what is sure to fail."""
        name = self.address.model
        if has_budget and self.route.prices.of(0, 0) is None:
            raise SetupError(
                f"the price of {name} is unknown, so a budget cannot be kept: give it with"
                " --price, in US dollars for a million input and output tokens"
            )
        if not (self.address.custom or answered) and (missing := self.route.key.missing()):
            raise SetupError(f"no API key for {name}: set {' or '.join(missing)}")

    def error_for(self, fault: Fault, answered: bool) -> JudgeError | SetupError:
        """What a fault that will not pass means: for this request, or for all."""
        name = self.address.shown
        if fault.kind is Kind.TOO_LONG:
            return TooLong(f"the prompt is too long for {name} ({fault})")
        # Once other calls have passed, a 403 is a firewall's view of this one's text.
        if fault.kind is Kind.REJECTED or (fault.kind is Kind.FORBIDDEN and answered):
            return JudgeError(f"{name} rejected the request ({fault})")
        if fault.kind is Kind.DAILY_QUOTA:
            return SetupError(
                f"today's quota for {name} is spent ({fault}). Raise it with the provider, or"
                " run the same command tomorrow: it resumes"
            )
        if fault.kind is Kind.QUOTA:
            return SetupError(
                f"the quota for {name} is spent ({fault}). Add credit or raise the limit with the"
                " provider, then run the same command again: it resumes"
            )
        if fault.kind is Kind.MODEL:
            base = ", and that --api-base has the right path, often /v1" * self.address.custom
            advice = self.route.listing.retirement or f"Check its name{base}"
            return SetupError(f"the model {name} was not found ({fault}). {advice}")
        return SetupError(self.route.key.advice(str(fault)))

    def _warn(self, message: str) -> None:
        if message and message not in self._said:
            self._said.add(message)
            log.warning("%s", message)
