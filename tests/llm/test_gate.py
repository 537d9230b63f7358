"""What keeps calls cheap on evalkit's own loop."""

import asyncio

from evalkit.llm.pacing import Gate
from evalkit.support import event_loop


def test_the_first_call_is_sent_before_the_last_is_built():
    steps = []

    async def call(gate, number):
        async with gate.slot():
            steps.append(("built", number))
            await asyncio.sleep(0)
            steps.append(("sent", number))

    async def calls():
        gate = Gate(8)
        await asyncio.gather(*(call(gate, number) for number in range(8)))

    event_loop.wait(calls())
    assert steps.index(("sent", 0)) < steps.index(("built", 7))
