"""Judge in passes. Between two, the requests that the first one made go to the provider."""

import logging
import pickle
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from time import monotonic, sleep
from typing import IO

from evalkit.inspector import QualityInspector
from evalkit.report import Report
from evalkit.runs.batch.client import BatchClient
from evalkit.runs.engine import InProcess
from evalkit.store.batches import Batches, mark
from evalkit.store.replies import Replies
from evalkit.support.errors import Deferred, EvalkitError, SetupError
from evalkit.support.files import spool
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")

PAUSES = 0.5, 60.0
"""The shortest and longest pause between polls. In between, it is a tenth of the time waited."""
_SAY_EVERY = 30, 600  # seconds, with news and without


class InBatches(InProcess):
    """The `Engine` of `--batch`, and of a run without it that finds a batch in its folder."""

    def __init__(
        self, inspector: QualityInspector, client: BatchClient, store: Batches, replies: Replies
    ) -> None:
        super().__init__(inspector)
        self._client, self._store, self._replies = client, store, replies
        self._waiting: dict[str, str] = {}
        self._later: IO[bytes]
        client.store = store
        for model in (judge.name for judge in inspector.setup.judges if judge.kind == "llm"):
            if client.in_batches:
                client.queue(model)  # refuses a model without a batch API before any is paid
            else:
                self._collect_earlier(model)

    def run(self, transcripts: Iterable[Transcript]) -> Generator[Report, None, None]:
        with ExitStack() as stack:
            stack.callback(self._leave)
            while True:
                self._waiting = {}
                self._later = stack.enter_context(spool(self._store.folder))
                yield from super().run(transcripts)
                if self._waiting or not self._store.submissions():
                    self._store.await_only(self._waiting)
                self._submit_and_wait()
                if not self._waiting:
                    return
                transcripts = _unpickled(self._later)

    async def _inspect(self, batch: list[Transcript]) -> list[Report]:
        reports = []
        for transcript in batch:
            try:
                reports.append(await self._inspector.ainspect_in_batch(transcript))
            except Deferred:
                pickle.dump(transcript, self._later)
                self._waiting[transcript.id] = mark(transcript)
                self._replies.used.pop(transcript.id, None)  # the next pass counts them again
        return reports

    def _collect_earlier(self, model: str) -> None:
        """Before direct calls: take what earlier batches have brought, or refuse to pay twice."""
        address = self._client.model(model).address
        if any(each.is_for(address) for each in self._store.submissions()):
            (queue := self._client.queue(model)).poll(give_up_lost=True)
            if queue.open:
                raise queue.down or SetupError(
                    f"the batch {queue.open[0].shown} is under way at {address.shown}. Add --batch"
                    " to pick it up, or cancel it at the provider and repeat this command"
                )

    def _submit_and_wait(self) -> None:
        client, queues = self._client, self._client.queues.values()
        awaited, client.awaited = client.awaited, set()
        for queue in queues:
            awaited.update(queue.submit())
        if client.short_of_money:
            log.info("The budget must cover a batch's highest cost, so the rest goes later.")
            client.short_of_money = False
        began, said, said_at = monotonic(), "", -float("inf")
        while True:
            for queue in queues:
                queue.poll()
            counts = [
                (queue.done.get(submission.name, 0), submission.requests)
                for queue in queues
                for submission in queue.open
                if submission.name in awaited and not queue.down
            ]
            if not counts:
                return
            done, requests = map(sum, zip(*counts, strict=True))
            news, now = f"{done:,} of {requests:,} requests done", monotonic()
            if now - said_at >= _SAY_EVERY[news == said]:
                hint = "" if said else " It may take a day; you can stop, and run this again later."
                log.info("Waiting for the provider: %s.%s", news, hint)
                said, said_at = news, now
            sleep(min(max((now - began) / 10, PAUSES[0]), PAUSES[1]))

    def _leave(self) -> None:
        for queue in self._client.queues.values():
            queue.drafts.clear()
        with suppress(EvalkitError):  # on a full disk, the first error says it all
            self._store.drop_used(self._client.failed)
            for each in self._store.submissions():
                log.info(
                    "The batch %s stays with %s. The command that began it picks it up.",
                    each.shown,
                    each.model,
                )


def _unpickled(file: IO[bytes]) -> Iterator[Transcript]:
    with file:
        end = file.tell()
        file.seek(0)
        while file.tell() < end:
            yield pickle.load(file)
