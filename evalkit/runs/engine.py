"""Judge a stream of transcripts in this process, with a bounded number under way."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from itertools import islice
from queue import SimpleQueue
from typing import Protocol, TypeVar

from evalkit.errors import Unavailable
from evalkit.llm.usage import Usage
from evalkit.report import Report
from evalkit.runs.job import Scorer
from evalkit.sync import submit
from evalkit.transcript import Transcript

T = TypeVar("T")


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

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        # Rules take less time than handing a transcript to another thread.
        self._size = 1 if scorer.inspector.setup.judges else 32

    @property
    def usage(self) -> Usage:
        return self._scorer.inspector.client.usage

    @property
    def halt(self) -> Unavailable | None:
        return self._scorer.halt

    def run(self, transcripts: Iterable[Transcript]) -> Generator[Report, None, None]:
        running: set[Future[list[Report]]] = set()
        done: SimpleQueue[Future[list[Report]]] = SimpleQueue()

        def collect(room: int) -> Iterator[Report]:
            while len(running) > room or not done.empty():
                finished = done.get()
                running.remove(finished)
                yield from finished.result()

        try:
            for batch in batches(transcripts, self._size):
                future = submit(self._inspect(batch))
                running.add(future)
                future.add_done_callback(done.put)
                yield from collect(self._scorer.window - 1)
            yield from collect(0)
        finally:
            for future in running:
                future.cancel()

    async def _inspect(self, batch: list[Transcript]) -> list[Report]:
        return [await self._scorer.inspect(transcript) for transcript in batch]


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
