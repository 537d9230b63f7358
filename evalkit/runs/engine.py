"""Judge a stream of transcripts in this process, with a bounded number under way."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from itertools import islice
from typing import Protocol, TypeVar

from evalkit.inspector import QualityInspector
from evalkit.llm.usage import Usage
from evalkit.report import Report
from evalkit.support.errors import Unavailable
from evalkit.support.event_loop import submit
from evalkit.transcript import Transcript

T = TypeVar("T")

_LONGEST_WAIT = 0.25  # seconds until a finished report, or an error, is seen


class Engine(Protocol):
    """Where the judging happens. The caller's thread reads the input and writes the store."""

    @property
    def usage(self) -> Usage: ...

    @property
    def halt(self) -> Unavailable | None:
        """Why the model takes no more calls, once that is so."""

    def run(self, transcripts: Iterable[Transcript]) -> Generator[Report, None, None]:
        """The reports, in any order. Closing this abandons the work under way."""


class InProcess:
    """The `Engine` on evalkit's own event loop."""

    def __init__(self, inspector: QualityInspector) -> None:
        self._inspector = inspector
        # Rules take less time than handing a transcript to another thread.
        self._size = 1 if inspector.setup.judges else 32
        # While a model has a queue of work, the threads need not take turns for each transcript.
        paid = inspector.setup.calls_model
        self._step = inspector.options.concurrency if paid else 1

    @property
    def usage(self) -> Usage:
        return self._inspector.client.usage

    @property
    def halt(self) -> Unavailable | None:
        return self._inspector.halt

    def run(self, transcripts: Iterable[Transcript]) -> Generator[Report, None, None]:
        running: set[Future[list[Report]]] = set()
        done: deque[Future[list[Report]]] = deque()
        enough = threading.Event()

        def finish(future: Future[list[Report]]) -> None:
            done.append(future)
            if len(done) >= min(self._step, len(running)):
                enough.set()

        def collect(room: int) -> Iterator[Report]:
            while done or len(running) > room:
                if done:
                    running.remove(finished := done.popleft())
                    yield from finished.result()
                else:
                    enough.wait(_LONGEST_WAIT)
                    enough.clear()

        try:
            for group in batches(batches(transcripts, self._size), self._step):
                for batch in group:
                    running.add(future := submit(self._inspect(batch)))
                    future.add_done_callback(finish)
                yield from collect(self._inspector.window - self._step)
            yield from collect(0)
        finally:
            for future in running:
                future.cancel()

    async def _inspect(self, batch: list[Transcript]) -> list[Report]:
        return [await self._inspector.ainspect_in_batch(transcript) for transcript in batch]


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
