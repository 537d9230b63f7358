"""What calls would take, without making them."""

from collections.abc import Callable
from typing import TypeVar

from evalkit.llm.answer import Answer
from evalkit.llm.client import Client
from evalkit.llm.messages import Reply, Request
from evalkit.llm.protocols import ReplyCache
from evalkit.llm.tokens import prompt_tokens
from evalkit.options import Connection
from evalkit.support.errors import JudgeError

T = TypeVar("T")

LIKELY_SHARE = 1 / 3
"""How much of its room a reply is taken to fill."""


class Estimator(Client):
    """A client that sends nothing. It gives stored replies, and raises `JudgeError` for others.

    `usage` is then the likely bill. Calls that hang on a reply, and retries, are not in it.
    """

    def __init__(self, connection: Connection | None = None, *, cache: ReplyCache | None = None):
        super().__init__(connection, cache=cache)
        self.most_usd: float | None = 0.0
        """The cost if every reply filled its room."""
        self.guessed = False
        """The thinking in `usage` is a guess: no run has measured it for some model."""
        self.counted: set[str] = set()
        """The keys of the replies that need no further call."""

    async def _buy(
        self, model: str, request: Request, parse: Callable[[Reply], T]
    ) -> tuple[T, Answer]:
        usage, key = self._account.usage, self._key(model, request)
        if key in self.counted:
            usage.cached += 1
        else:
            self.counted.add(key)
            known = self.model(model)
            thinking, prices = known.thinking, known.route.prices
            read = prompt_tokens(request)
            written = round(request.max_tokens * LIKELY_SHARE) + thinking.likely
            usage.calls += 1
            usage.input_tokens += read
            usage.output_tokens += written
            usage.thinking_tokens += thinking.likely
            usage.add_cost(prices.of(read, written))
            self.guessed |= not thinking.calls and bool(
                thinking.likely or not known.route.listing.entry
            )
            most = prices.of(read, thinking.limit(request.max_tokens))
            self.most_usd = None if most is None or self.most_usd is None else self.most_usd + most
        raise JudgeError("not sent in a dry run")
