"""Many model calls outside a run: a few at a time, with progress, stored and within a budget."""

from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from evalkit.llm.usage import Usage
from evalkit.runs.progress import progress
from evalkit.store.replies import Replies, open_cache
from evalkit.support.event_loop import WAKE, submit

T = TypeVar("T")
R = TypeVar("R")

REPLIES = "replies.db"


@contextmanager
def attached(replies: Replies, folder: Path, shared: Path | None) -> Iterator[None]:
    """Back `replies` by the file in `folder`, and behind it by that of `--cache`."""
    with ExitStack() as stack:
        for path in reply_files(folder, shared):
            replies.attach(stack.enter_context(open_cache(path)))
        yield


def reply_files(folder: Path, shared: Path | None) -> list[Path]:
    return [folder / REPLIES, *([shared] if shared else [])]


def each_done(
    items: Iterable[T],
    work: Callable[[T], Coroutine[Any, Any, R]],
    concurrency: int,
    usage: Callable[[], Usage],
    title: str,
    total: int | None = None,
) -> Iterator[tuple[T, R]]:
    """Each item with its result, as they finish. An exception cancels the rest."""
    running: dict[Future[R], T] = {}
    rest, done = iter(items), 0
    window = 4 * concurrency  # calls that wait to retry leave the client idle
    try:
        with progress(lambda: total, title) as show:
            while True:
                running |= {
                    submit(work(item)): item for item in islice(rest, window - len(running))
                }
                if not running:
                    return
                for future in wait(running, WAKE, FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
                    show(done := done + 1, usage())
    finally:
        for future in running:
            future.cancel()
