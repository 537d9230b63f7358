"""One model's batches at its provider: submitted once, found again, collected and erased."""

import logging
import math
import re
import time
from dataclasses import replace

from evalkit.llm.answer import Answer
from evalkit.llm.batch.api import BatchApi, Status
from evalkit.llm.batch.submission import SHARE, Submission
from evalkit.llm.faults import PASSING, Fault, Kind
from evalkit.llm.model import Model
from evalkit.llm.parameters import Sent
from evalkit.llm.usage import Usage
from evalkit.runs.batch import outcomes
from evalkit.runs.batch.drafts import Draft, Drafts
from evalkit.runs.engine import batches
from evalkit.store.batches import Batches
from evalkit.store.budget import Allowance
from evalkit.support.errors import BudgetSpent, SetupError, Unreachable
from evalkit.words import counted

log = logging.getLogger("evalkit")

SHOWS_WITHIN = 10.0
"""Seconds for which an unconfirmed batch is looked for, before it counts as never received."""
_KEPT = 29 * 24 * 3600  # seconds for which providers keep results
_UNKNOWN = Sent({}, 1 << 30, 0)
_QUEUE_LIMIT = re.compile(r"Limit: ([\d,]+) enqueued")


class Queue:
    """The batches of one model, from this command and from earlier ones."""

    def __init__(
        self, model: Model, api: BatchApi, store: Batches, allowance: Allowance | None, usage: Usage
    ) -> None:
        self._model, self._api, self._store = model, api, store
        self._allowance, self._usage = allowance, usage
        self._name = model.address.shown
        self.drafts = Drafts(api, model.address, store.folder)
        self.room = math.inf
        """The most prompt tokens that the provider is thought to take at a time."""
        self.down: Unreachable | None = None
        self.done: dict[str, int] = {}
        """For each open batch, the requests that the provider has finished."""
        self._missed_since: dict[str, float] = {}
        self._fatal: SetupError | None = None
        self._answered = False
        self.open = [each for each in store.submissions() if each.is_for(model.address)]
        for each in self.open:
            if allowance and not each.collected:
                allowance.taken += each.usd

    @property
    def held(self) -> list[Submission]:
        """The batches that are open, or about to be sent."""
        return [*self.open, *(draft.submission for draft in self.drafts.all)]

    def submit(self) -> list[str]:
        """Send the drafts, and give their names."""
        try:
            for draft in self.drafts.all:
                if not self.down:
                    self._submit(draft)
            return [draft.submission.name for draft in self.drafts.all]
        finally:
            self.drafts.clear()

    def poll(self, give_up_lost: bool = False) -> None:
        """Ask how each batch stands, and collect those that have ended."""
        for submission in [*self.open]:
            try:
                if not self.down:
                    self._poll(submission)
            except Fault as fault:
                if fault.kind is not Kind.MODEL:
                    self._stop(fault)
                elif give_up_lost or time.time() - submission.time > _KEPT:
                    log.warning("%s no longer has the batch %s", self._name, submission.id)
                    self._close(submission, None, submission.usd, erase=False)
                else:
                    raise SetupError(
                        f"{self._name} does not know the batch {submission.shown}"
                        f" ({fault}). Use the key that submitted it, or leave out --batch to give"
                        " it up"
                    ) from None
        if self._fatal:
            raise self._fatal

    def _submit(self, draft: Draft) -> None:
        submission = draft.submission
        if self._allowance:
            try:
                submission.day = self._allowance.reserve_for_later(submission.usd)
            except BudgetSpent:
                return  # another command has drawn on the day's budget; the next pass sees that
        submission.time = time.time()
        self._store.save(submission, draft.items)
        self.open.append(submission)
        draft.lines.flush()
        creating = False
        try:
            submission.upload = self._api.upload(submission.name, draft.lines)
            self._store.save(submission)
            creating = True
            submission.id = self._api.create(submission, draft.lines)
        except Fault as fault:
            if creating and fault.kind in (Kind.SERVER, Kind.OVERLOADED, Kind.TIMEOUT):
                return  # it may have arrived, and polling will tell
            self._close(submission, None, erase=bool(submission.upload))
            self._refused(submission, fault)
        else:
            self._store.save(submission)
            requests = counted(submission.requests, "request")
            log.info("Submitted %s to %s: %s.", submission.id, self._name, requests)

    def _poll(self, submission: Submission) -> None:
        if submission.collected:
            self._erase(submission)
        elif submission.id or self._find(submission):
            status = self._api.status(submission.id or "")
            self.done[submission.name] = status.done
            if status.ended:
                self._collect(submission, status)

    def _find(self, submission: Submission) -> bool:
        search = self._api.search(submission)
        if search.found:
            submission.id = search.found
            self._store.save(submission)
        elif not search.undecided:
            since = self._missed_since.setdefault(submission.name, time.monotonic())
            if time.monotonic() - since >= SHOWS_WITHIN or time.time() - submission.time > 3600:
                self._close(submission, Fault(Kind.SERVER, "the batch was not received"))
        return bool(search.found)

    def _collect(self, submission: Submission, status: Status) -> None:
        spent = 0.0
        for results in batches(self._api.results(status, self._store.folder), 200):
            found: dict[str, str | None] = {}
            for result in results:
                custom_id = str(result.get("custom_id"))
                sent = self._store.sent(custom_id)  # an erased transcript's reply is only paid for
                outcome = self._api.read(result, outcomes.decode_sent(sent) if sent else _UNKNOWN)
                self._usage.calls += 1
                if isinstance(outcome, Answer):
                    outcome = replace(outcome, cost=outcome.cost and SHARE * outcome.cost)
                    self._model.count(outcome, self._usage)
                    spent += outcome.cost or 0
                    self._answered = True
                found[custom_id] = None if self._is_fatal(outcome) else outcomes.encode(outcome)
            self._store.answer(found)
        if status.refusal and status.refusal.kind not in PASSING:
            self._close(submission, None, spent)
            self._refused(submission, status.refusal)
        else:
            self._close(submission, status.refusal or Fault(*status.unanswered), spent)

    def _is_fatal(self, outcome: Answer | Fault) -> bool:
        """Whether the user must mend something, after which the request is made afresh."""
        if isinstance(outcome, Answer) or outcome.kind in (*PASSING, Kind.PARAMETER):
            return False
        error = self._model.error_for(outcome, self._answered)
        self._fatal = error if isinstance(error, SetupError) else self._fatal
        return error is self._fatal

    def _close(
        self, submission: Submission, rest: Fault | None, spent: float = 0, erase: bool = True
    ) -> None:
        """End a batch. Requests without a result get the fault `rest`, or were never made."""
        outcome = outcomes.encode(rest) if rest else None
        self._store.answer(dict.fromkeys(self._store.unanswered(submission), outcome))
        submission.collected = True
        self._store.save(submission)
        if self._allowance:
            self._allowance.settle_later(submission.usd, submission.day, spent)
        self._erase(submission, erase)

    def _erase(self, submission: Submission, at_provider: bool = True) -> None:
        try:
            if at_provider:
                self._api.erase(submission)
        except Fault as fault:
            batch = submission.shown
            log.warning("%s may still keep the text of the batch %s (%s)", self._name, batch, fault)
        self._store.remove(submission)
        self.open.remove(submission)

    def _refused(self, submission: Submission, fault: Fault) -> None:
        """Deal with a batch that the provider has certainly not begun."""
        if fault.kind is Kind.TOO_LONG and submission.requests > 1:
            named = _QUEUE_LIMIT.search(str(fault))
            limit = 0.8 * int(named[1].replace(",", "")) if named else math.inf
            self.room = limit if limit < submission.tokens else submission.tokens / 2
            log.info("%s takes no batch of this size now (%s). Sending less.", self._name, fault)
        elif not submission.id and str(fault).startswith(("HTTP 404", "HTTP 405")):
            raise SetupError(f"{self._name} has no batch API ({fault}). Leave out --batch")
        else:
            self._stop(fault)

    def _stop(self, fault: Fault) -> None:
        if fault.kind in PASSING:
            self.down = Unreachable(
                f"{self._name} does not answer ({fault}). Check the server and --api-base, then"
                " run the same command again: it resumes"
            )
        elif fault.kind in (Kind.REJECTED, Kind.TOO_LONG):
            raise SetupError(f"{self._name} refused the batch ({fault})") from None
        else:
            raise self._model.error_for(fault, answered=False) from None
