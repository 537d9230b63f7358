"""Have an answer by a given time, from the judge or else from its stand-in."""

import asyncio
from collections.abc import Callable, Coroutine
from time import monotonic
from typing import Any, TypeVar

T = TypeVar("T")

Work = Callable[[], Coroutine[Any, Any, T]]

_SPARE = 0.1
"""The share of the time that is kept for making the report."""


async def in_time(first: Work[T], second: Work[T] | None, end: float) -> T | None:
    """What `first` gives before `end`, a `monotonic` time, else what `second` does, else None.

    `second` starts when half the time is over. Whatever has not finished is cancelled.
    """
    seconds = max(end - monotonic(), 0) * (1 - _SPARE)
    end = monotonic() + seconds
    tasks = [asyncio.create_task(first())]
    try:
        await asyncio.wait(tasks, timeout=seconds / 2)
        if second and not tasks[0].done():
            tasks.append(asyncio.create_task(second()))
        await asyncio.wait(tasks[:1], timeout=max(end - monotonic(), 0))
        return next((task.result() for task in tasks if task.done()), None)
    finally:
        for task in tasks:
            task.cancel()
