"""Short ways to ask a client."""

import asyncio

from evalkit.llm.client import Client
from evalkit.llm.messages import InvalidReply, Request
from evalkit.options import Connection
from evalkit.support.errors import BudgetSpent, EvalkitError
from tests.fake_llm import FakeLLM, Response

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}}


def client_for(server, cache=None, budget=None, **connection):
    url = server if isinstance(server, str) else server.url
    return Client(Connection(api_base=url, **connection), cache=cache, budget=budget)


def request(text="A number?", system="Be brief.", max_tokens=100, **fields):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": text}]
    return Request(messages, max_tokens, **fields)


def number(reply):
    if not reply.text.isdigit():
        raise InvalidReply("that is no number")
    return int(reply.text)


def ask(client, asked=None, model=FakeLLM.model, parse=number):
    return asyncio.run(client.ask(model, asked or request(), parse))


def ask_all(client, requests, model=FakeLLM.model):
    """Each request's number or error. A count stands for so many different requests."""
    if isinstance(requests, int):
        requests = [request(f"Number {n}?") for n in range(requests)]

    async def one(asked):
        try:
            return await client.ask(model, asked, number)
        except EvalkitError as error:
            return error

    async def together():
        return await asyncio.gather(*map(one, requests))

    return asyncio.run(together())


def claude(text, model="claude-sonnet-4-5", **usage):
    """A reply in Anthropic's form."""
    return Response(
        {
            "id": "m1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 10, "output_tokens": 5, **usage},
        }
    )


class Wallet:
    """A budget that notes the most that was ever spent and reserved together."""

    def __init__(self, limit):
        self.limit, self.spent, self.reserved, self.peak = limit, 0, 0, 0

    def reserve(self, usd):
        if self.spent + self.reserved + usd > self.limit:
            raise BudgetSpent("the wallet is empty")
        self.reserved += usd
        self.peak = max(self.peak, self.spent + self.reserved)

    def settle(self, reserved, spent):
        self.reserved -= reserved
        self.spent += spent
