"""A client that answers from the results of batches, and puts what they lack into the next one.

A transcript is judged from its start in each pass. So the client replays a request's earlier
tries in order, and the usual rules for asking again apply as if the tries had just been made.
"""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn, TypeVar

from evalkit.llm.answer import Answer
from evalkit.llm.batch.submission import SHARE
from evalkit.llm.client import Client, Send
from evalkit.llm.faults import PASSING, Fault, Kind
from evalkit.llm.messages import Reply, Request
from evalkit.llm.model import Model
from evalkit.llm.reservations import MARGIN
from evalkit.llm.retries import OTHER_TRIES, TRIES
from evalkit.llm.thinking import ROOM
from evalkit.options import RunOptions
from evalkit.runs.batch import outcomes
from evalkit.store.batches import Batches
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies
from evalkit.support.errors import Deferred, JudgeError

if TYPE_CHECKING:
    from evalkit.runs.batch.queue import Queue

T = TypeVar("T")


class BatchClient(Client):
    """A run's client. Without `--batch`, what the results lack is asked for directly."""

    def __init__(self, options: RunOptions, replies: Replies, allowance: Allowance | None) -> None:
        super().__init__(options, cache=replies, budget=allowance)
        self.in_batches, self._allowance = options.batch, allowance
        self.store: Batches | None = None
        """Set only for a run that makes batches, or has made some."""
        self.queues: dict[str, Queue] = {}
        self.awaited: set[str] = set()
        """The names of the batches that a transcript waits for."""
        self.failed: set[str] = set()
        """The keys of the requests that ended in an error."""
        self.short_of_money = False
        self._counted: set[tuple[str, ...]] = set()

    def queue(self, model: str) -> "Queue":
        """Raises `SetupError` for a model that has no batch API."""
        from evalkit.llm.batch.choose import batch_api
        from evalkit.runs.batch.queue import Queue

        if model not in self.queues:
            assert self.store is not None
            known, usage = self.model(model), self._account.usage
            api = batch_api(known.route)
            self.queues[model] = Queue(known, api, self.store, self._allowance, usage)
        return self.queues[model]

    async def _buy(
        self, model: str, request: Request, parse: Callable[[Reply], T]
    ) -> tuple[T, Answer]:
        if self.store is None:
            return await super()._buy(model, request, parse)
        key = self._key(model, request)
        try:
            bought = await super()._buy(model, request, parse)
        except JudgeError:
            self.failed.add(key)
            raise
        self._counted.add((key, *request.subjects))
        return bought

    def _count_stored(self, key: str, request: Request) -> None:
        """Each pass finds a stored reply anew, but it saves only one call."""
        if (use := (key, *request.subjects)) not in self._counted:
            super()._count_stored(key, request)
        if self.store is not None:
            self._counted.add(use)

    def _sender(self, model: str, request: Request) -> Send:
        directly = super()._sender(model, request)
        if self.store is None:
            return directly
        key, known = self._key(model, request), self.model(model)
        history, without = iter(self.store.history(key)), set[str]()

        async def send(asked: Request, least: int) -> Answer:
            faults: Counter[Kind] = Counter()
            for batch, stored in history:
                if stored is None:
                    self._wait_for(model, batch)
                elif isinstance(outcome := outcomes.decode(stored), Answer):
                    known.answered(asked, outcome, without, self._account.usage)
                    known.thinking.note(asked.max_tokens, outcome)
                    return outcome
                elif outcome.kind is Kind.PARAMETER:
                    without.add(outcome.parameter)
                elif self.in_batches:
                    _try_again(outcome, faults, known)
            if self.in_batches:
                self._enqueue(model, key, asked, least, without)
            return await directly(asked, least)

        return send

    def _wait_for(self, model: str, batch: str) -> NoReturn:
        if down := self.queue(model).down:
            raise down.with_traceback(None)
        self.awaited.add(batch)
        raise Deferred

    def _enqueue(
        self, model: str, key: str, request: Request, least: int, without: set[str]
    ) -> NoReturn:
        known, queue = self.model(model), self.queue(model)
        if queue.down:
            raise queue.down.with_traceback(None)
        known.check_setup(self._allowance is not None)
        if not (known.route.listing.entry or known.address.custom):
            # A provider's model that is too new for the list probably thinks, and a whole batch
            # would be paid for before that showed.
            least = max(least, request.max_tokens + ROOM["low"])
        while key not in queue.drafts.keys:
            call = known.prepare(request, known.thinking.limit(request.max_tokens, least), without)
            most = known.route.prices.of(MARGIN * call.sent.prompt_tokens, call.sent.limit) or 0
            if not self._fits(queue, call.sent.prompt_tokens, SHARE * most):
                break
            try:
                queue.drafts.add(key, next(iter(request.subjects), ""), call, SHARE * most)
            except Fault as fault:
                if fault.kind is not Kind.PARAMETER:
                    raise known.error_for(fault, answered=True) from None
                without.add(fault.parameter)
        raise Deferred

    def _fits(self, queue: "Queue", tokens: int, usd: float) -> bool:
        """Whether a call can go now. If not, it waits for the batches that are in its way."""
        in_the_way = queue.held
        if not in_the_way or sum(each.tokens for each in in_the_way) + tokens <= queue.room:
            queues = [each for each in self.queues.values() if not each.down]
            drafted = sum(draft.submission.usd for each in queues for draft in each.drafts.all)
            if not (self._allowance and usd) or drafted + usd <= self._allowance.left():
                return True
            if not (in_the_way := [batch for each in queues for batch in each.held]):
                raise self._allowance.refusal()
            self.short_of_money = True
        self.awaited.update(each.name for each in in_the_way)
        return False


def _try_again(fault: Fault, faults: Counter[Kind], model: Model) -> None:
    """Count a try that failed, and raise if it was the last."""
    if fault.kind not in PASSING:
        raise model.error_for(fault, answered=True)
    faults[fault.kind] += 1
    if faults[fault.kind] >= TRIES.get(fault.kind, OTHER_TRIES):
        raise JudgeError(f"{model.address.shown} failed {faults.total()} times: {fault}")
