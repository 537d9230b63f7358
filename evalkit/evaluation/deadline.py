"""Let the judge, and beside it its stand-in, work until a given time."""

import asyncio
from collections.abc import Callable, Coroutine
from time import monotonic
from typing import Any

Work = Callable[[], Coroutine[Any, Any, object]]

_SPARE = 0.1
"""The share of the time that is kept for making the report."""


async def work_until(first: Work, second: Work | None, end: float) -> None:
    """Run `first` until it is done, or until `end`, a `monotonic` time.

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
        for task in [task for task in tasks if task.done()][:1]:
            task.result()  # raises what it raised
    finally:
        for task in tasks:
            task.cancel()
