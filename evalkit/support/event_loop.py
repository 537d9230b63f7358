"""Run the async core from synchronous code, also where a loop is already running (Jupyter).

Every call goes to one long-lived loop on a thread of its own. A new loop for each call would
leak the sockets that HTTP clients keep open.
"""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent import futures
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

WAKE = 0.25
"""The most seconds for one wait. Windows lets Ctrl-C through only between waits."""

_lock = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process: a fork inherits no thread


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Start `work` on evalkit's loop."""
    with _lock:
        loop = _loops.get(os.getpid())
        if loop is None:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="evalkit", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, loop)


def wait(work: Coroutine[Any, Any, T]) -> T:
    """The result of `work`. Ctrl-C cancels it."""
    if threading.current_thread().name == "evalkit":
        work.close()
        raise RuntimeError("inside a judge or an agent, await the async form of this call")
    future = submit(work)
    try:
        return result_of(future)
    finally:
        future.cancel()


def result_of(future: Future[T]) -> T:
    """The result, waited for in a way that Ctrl-C interrupts on every system."""
    while not future.done():
        futures.wait([future], WAKE)
    return future.result()
