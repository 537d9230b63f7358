"""What calls would take, without making them."""

from collections.abc import Callable
from typing import TypeVar

from evalkit.llm import stored
from evalkit.llm.client import Client
from evalkit.llm.messages import Reply, Request
from evalkit.llm.protocols import ReplyCache
from evalkit.llm.route import Answer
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
        self._counted: set[str] = set()

    async def _buy(
        self, model: str, request: Request, parse: Callable[[Reply], T]
    ) -> tuple[T, Answer]:
        usage, key = self._account.usage, stored.key_of(self._address(model), request)
        if key in self._counted:
            usage.cached += 1
        else:
            self._counted.add(key)
            route = self._endpoint(model).route
            read, written = prompt_tokens(request), round(request.max_tokens * LIKELY_SHARE)
            usage.calls += 1
            usage.input_tokens += read
            usage.output_tokens += written
            usage.add_cost(route.cost(read, written))
            most = route.cost(read, request.max_tokens)
            self.most_usd = None if most is None or self.most_usd is None else self.most_usd + most
        raise JudgeError("not sent in a dry run")
