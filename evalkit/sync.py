"""Run the async core from synchronous code, also where a loop is already running (Jupyter).

Every call goes to one long-lived loop on a thread of its own. A new loop for each call would
leak the sockets that HTTP clients keep open.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process: a fork inherits no thread
_in_place = ContextVar("in_place", default=False)


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Start `work` on evalkit's loop."""
    with _lock:
        loop = _loops.get(os.getpid())
        if loop is None:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            loop.set_default_executor(_Pool(thread_name_prefix="asyncio"))
            threading.Thread(target=loop.run_forever, name="evalkit", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, loop)


def wait(work: Coroutine[Any, Any, T]) -> T:
    """The result of `work`. Ctrl-C cancels it."""
    if threading.current_thread().name == "evalkit":
        work.close()
        raise RuntimeError("inside a judge or an agent, await the async form of this call")
    future = submit(work)
    try:
        return future.result()
    finally:
        future.cancel()


@contextmanager
def in_place(wanted: bool) -> Iterator[None]:
    """Run the first job that this task gives the loop's threads at once, on the loop itself.

    For a job that only computes, changing threads costs more than it saves. Later jobs, such as
    looking up a host, do go to a thread.
    """
    before = _in_place.set(wanted)
    try:
        yield
    finally:
        _in_place.reset(before)


class _Pool(ThreadPoolExecutor):
    def submit(self, job: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if not _in_place.get():
            return super().submit(job, *args, **kwargs)
        _in_place.set(False)
        future: Future[T] = Future()
        try:
            future.set_result(job(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future
