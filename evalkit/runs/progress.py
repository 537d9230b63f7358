"""How far a batch has got: a bar on a terminal, and elsewhere a line in the log now and then."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evalkit.llm.usage import Usage

Show = Callable[[int, Usage], None]

_LOG_EVERY = 30  # seconds


@contextmanager
def progress(
    count: Callable[[], int | None], title: str = "Scoring", *, late: bool = False
) -> Iterator[Show]:
    """A function to call with the transcripts done. Only a bar needs to `count` the input.

    A `late` bar waits for the first result, and so leaves the terminal to a download's own bar.
    """
    if not (sys.stderr and sys.stderr.isatty()):
        yield _Lines(title)
        return
    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        title,
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        "{task.description}",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task("", total=None)

    def show(done: int, usage: Usage) -> None:
        bar.update(task, completed=done, description=_spent(usage))
        if done and not bar.live.is_started:
            bar.start()

    try:
        if not late:
            bar.start()
        bar.update(task, total=count())
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


class _Lines:
    def __init__(self, title: str) -> None:
        self._title = title
        self._last = time.monotonic()

    def __call__(self, done: int, usage: Usage) -> None:
        if time.monotonic() - self._last >= _LOG_EVERY:
            self._last = time.monotonic()
            line = f"{self._title}: {done:,} done {_spent(usage)}"
            logging.getLogger("evalkit").info(line.strip())


def _spent(usage: Usage) -> str:
    cost = "" if usage.cost_usd is None else f", ${usage.cost_usd:,.2f}"
    return f"({usage.calls:,} calls{cost})" if usage.calls else ""
