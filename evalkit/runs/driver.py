"""Hand small batches to Dask workers. The driver alone writes the store and holds the budget."""

import logging
import secrets
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import distributed

from evalkit.evaluation.setup import Setup
from evalkit.llm.usage import Usage
from evalkit.options import Options
from evalkit.report import Report
from evalkit.runs.engine import batches
from evalkit.runs.plan import Plan
from evalkit.runs.recorder import settled
from evalkit.runs.worker import Batch, Job, Outcome, judge_batch
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies
from evalkit.support.errors import BudgetSpent, EvalkitError, SetupError, Unavailable
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")

_GRACE = 20  # seconds
_FIRST_RATION = 0.002  # US dollars a transcript; it grows until it is enough


class OnCluster:
    """The `Engine` on Dask. Dask itself gives a dead worker's batch to another."""

    def __init__(
        self, client: Any, plan: Plan, setup: Setup, replies: Replies, allowance: Allowance | None
    ) -> None:
        self.usage = Usage()
        self.halt: Unavailable | None = None
        self._client = client
        self._replies = replies
        self._allowance = allowance
        self._ration = _FIRST_RATION
        self._exhausted = False
        self._running: dict[Any, tuple[Batch, bool]] = {}
        self._again: deque[list[Transcript]] = deque()
        threads = sum(client.nthreads().values())
        self._paid, options = setup.calls_model, Options.within(plan.options)
        if self._paid:
            self._slots = min(threads, options.concurrency)
            options = _share(options, self._slots)
            self._size = min(8 * options.concurrency, 256)
        else:
            self._slots, self._size = 2 * threads, 32 if setup.judges else 256
        job = Job(
            secrets.token_hex(), plan.rubric, plan.judges, plan.rules, options, setup.fingerprint
        )
        try:
            # As a task's result, not scattered: that can be made again if its worker dies.
            self._job = client.submit(replace, job.packed(), pure=False)
        except TypeError as error:
            cause = error.__cause__ or error
            raise SetupError(f"a rule or a judge cannot be sent to workers: {cause}") from None

    def run(self, transcripts: Iterable[Transcript]) -> Generator[Report, None, None]:
        fresh = batches(transcripts, self._size)
        error: EvalkitError | None = None
        try:
            while True:
                while not error and len(self._running) < self._slots:
                    batch = self._again.popleft() if self._again else next(fresh, None)
                    if batch is None:
                        break
                    if not self._start(batch):
                        self._again.appendleft(batch)
                        break
                if not self._running:
                    break
                for future in self._finished():
                    outcome = self._collect(future)
                    # After an error the other batches still finish, for the replies they bought.
                    error = error or outcome.error
                    yield from outcome.reports
        finally:
            self._wind_down()
        if error:
            raise error

    def _start(self, transcripts: list[Transcript]) -> bool:
        """Send a batch, unless it must wait for money that others may give back."""
        usd, last = None, False
        if self._allowance:
            wanted = self._ration * len(transcripts)
            usd = self._allowance.take(wanted)
            last = usd < wanted
            if last and self._running and not self._exhausted:
                self._allowance.settle(usd, 0)
                return False
        known = self._replies.about([transcript.id for transcript in transcripts])
        claim = f"evalkit-{secrets.token_hex()}" if usd else None
        batch = Batch(transcripts, known, usd, claim)
        future = self._client.submit(judge_batch, self._job, batch, pure=False)
        self._running[future] = batch, last
        return True

    def _finished(self) -> list[Any]:
        done: list[Any] = []
        waited = 0
        while not done:
            try:
                done = self._wait(1, "FIRST_COMPLETED")  # on Windows, Ctrl-C ends no wait
            except TimeoutError:
                waited += 1
                if waited % 60 == 0 and not self._client.nthreads():
                    raise SetupError("the Dask cluster has lost all its workers") from None
            except Exception as error:
                raise SetupError(f"the Dask cluster failed: {error}") from None
        return done

    def _wind_down(self) -> None:
        """When the run is cut short, save what the batches under way have bought."""
        if self._running and self._paid:
            log.info("Waiting up to %d s for the workers' replies; Ctrl-C skips this.", _GRACE)
            with suppress(Exception, KeyboardInterrupt):
                self._wait(_GRACE, "ALL_COMPLETED")
        for future in list(self._running):
            if future.done():
                with suppress(EvalkitError):
                    self._collect(future)
            future.release()

    def _wait(self, seconds: float, until: str) -> list[Any]:
        with self._client.as_current():
            return list(distributed.wait(list(self._running), seconds, until).done)

    def _collect(self, future: Any) -> Outcome:
        batch, last = self._running.pop(future)
        try:
            outcome: Outcome | None = future.result()
        except EvalkitError as error:
            outcome = Outcome(error=error)
        except Exception as error:
            failure = SetupError(f"a Dask worker failed: {type(error).__name__}: {error}")
            outcome = Outcome(error=failure, spent=batch.usd or 0)
        future.release()  # Otherwise Dask would judge the batch again if its worker died later.
        if outcome is None:
            log.warning(
                "a worker died; the $%.2f that its batch could spend count as spent", batch.usd
            )
            self._again.append(list(batch.transcripts))
            outcome = Outcome(spent=batch.usd or 0)
        for key, reply, subjects in outcome.replies:
            self._replies.put(key, reply, subjects)
        for key, subjects in outcome.found:
            self._replies.get(key, subjects)
        self.usage += outcome.usage
        if self._allowance and batch.usd is not None:
            self._allowance.settle(batch.usd, outcome.spent)
        if batch.claim and not outcome.error:
            distributed.Event(batch.claim, self._client).clear()
        if outcome.short and not last:
            self._retry_with_more(batch, outcome)
        else:
            self._exhausted |= outcome.short
            self._note_halt(outcome)
        return outcome

    def _retry_with_more(self, batch: Batch, outcome: Outcome) -> None:
        """Send a batch again whose own ration ran out, while the budget has not."""
        self._ration = max(self._ration, 4 * (batch.usd or 0) / len(batch.transcripts))
        outcome.reports = [report for report in outcome.reports if settled(report)]
        done = {report.id for report in outcome.reports}
        self._again.append([each for each in batch.transcripts if each.id not in done])

    def _note_halt(self, outcome: Outcome) -> None:
        if not isinstance(outcome.halt, BudgetSpent) or not self._allowance:
            self.halt = outcome.halt or self.halt
            return
        # A worker knows only its ration, and its message names that.
        self.halt = self._allowance.refusal()
        for report in outcome.reports:
            for result in report.dimensions:
                if result.error == str(outcome.halt):
                    result.error = str(self.halt)


def _share(options: Options, slots: int) -> Options:
    """One slot's share of the limits, which hold for the run as a whole."""
    share = {
        "concurrency": options.concurrency // slots,
        "rpm": options.rpm and options.rpm / slots,
        "tpm": options.tpm and options.tpm / slots,
    }
    return options.model_copy(update=share)
