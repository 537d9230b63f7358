"""What keeps calls cheap on evalkit's own loop."""

import asyncio
import threading

import pytest

from evalkit import sync
from evalkit.llm.pacing import Gate


def thread():
    return threading.current_thread().name.partition("_")[0]


def test_only_a_tasks_first_job_runs_in_place():
    async def two_jobs(wanted):
        with sync.in_place(wanted):
            return [await asyncio.to_thread(thread) for _ in range(2)]

    async def both():
        return await asyncio.gather(two_jobs(True), two_jobs(False))

    assert sync.wait(both()) == [["evalkit", "asyncio"], ["asyncio", "asyncio"]]


def test_a_job_in_place_fails_as_one_in_a_thread_does():
    async def failing():
        with sync.in_place(True):
            await asyncio.to_thread(int, "four")

    with pytest.raises(ValueError, match="four"):
        sync.wait(failing())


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

    sync.wait(calls())
    assert steps.index(("sent", 0)) < steps.index(("built", 7))
