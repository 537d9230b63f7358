"""What a batch would take, without sending or storing anything."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from evalkit.llm.batch.submission import SHARE
from evalkit.llm.estimate import Estimator
from evalkit.llm.usage import Usage
from evalkit.runs.appending import additions
from evalkit.runs.engine import InProcess
from evalkit.runs.folders import choose_folder, earlier_replies
from evalkit.runs.plan import Plan
from evalkit.runs.recorder import result_key
from evalkit.store.batches import Batches
from evalkit.store.replies import Replies, open_cache
from evalkit.store.runs import FILE, RunStore, Scoring
from evalkit.transcript import Transcript


@dataclass
class Estimate:
    """The likely bill. Retries, and calls that depend on a reply, come on top."""

    transcripts: int = 0
    sampled_from: int | None = None
    reused: int = 0
    unread: int = 0
    usage: Usage = field(default_factory=Usage)
    most_usd: float | None = 0.0
    """The cost if every reply filled its room."""
    guessed: bool = False
    """The thinking in `usage` is a guess, since no run has measured it."""


def estimate(plan: Plan) -> Estimate:
    """Build each prompt that `plan` would send, less those whose replies are stored."""
    replies, found = Peeking(), Estimate()
    client = Estimator(plan.options, cache=replies)
    inspector = plan.inspector(client)
    setup, state = inspector.setup, Scoring(time=datetime.now(UTC))
    if plan.options.batch:
        from evalkit.llm.batch.choose import batch_api

        for model in (judge.name for judge in setup.judges if judge.kind == "llm"):
            batch_api(client.model(model).route)
    with ExitStack() as stack:
        stream = plan.intake.open(inspector.admit, state)
        folder, stream = choose_folder(plan, stream, inspector.admit, stack)
        earlier_replies(plan, folder, replies, stack)
        store = None
        if (folder / FILE).is_file():
            replies.attach(store := stack.enter_context(RunStore(folder)))
            client.counted |= Batches(store).keys()  # these are bought, or being bought
            stream = additions(stream, store, setup) if plan.options.append else stream
        if plan.options.cache and plan.options.cache.is_file():
            replies.attach(stack.enter_context(open_cache(plan.options.cache)))

        def unknown() -> Iterator[Transcript]:
            for transcript, stored in stream:
                found.transcripts += 1
                key = result_key(setup.fingerprint or "", stored)
                if store and store.replies_behind(key) is not None:
                    found.reused += 1
                elif setup.calls_model:
                    yield transcript

        for _ in InProcess(inspector).run(unknown()):
            pass
    found.sampled_from = state.sampled_from
    found.guessed = client.guessed
    usage, most = client.usage, client.most_usd
    if plan.options.batch:
        usage.cost_usd, most = usage.cost_usd and SHARE * usage.cost_usd, most and SHARE * most
    return replace(found, unread=state.unread, usage=usage, most_usd=most)


class Peeking(Replies):
    """Stored replies, which are read without noting who asked."""

    def get(self, key: str, subjects: Sequence[str] = ()) -> str | None:
        return self.peek(key)
