"""Score a batch into a run's folder: read, skip what is known, judge, store, report."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evalkit.evaluation.setup import Setup
from evalkit.judges.choose import JudgeChoice
from evalkit.options import Gates
from evalkit.rubric.model import Rubric
from evalkit.rules.base import Rule
from evalkit.rules.unused_tools import ToolsSeen
from evalkit.runs import exports
from evalkit.runs.appending import additions
from evalkit.runs.batch.client import BatchClient
from evalkit.runs.batch.engine import InBatches
from evalkit.runs.cluster import connect
from evalkit.runs.engine import Engine, InProcess
from evalkit.runs.folders import choose_folder, earlier_replies
from evalkit.runs.forgetting import remove_unmasked
from evalkit.runs.grouping import group_if_free
from evalkit.runs.masked_decisions import follow_masks
from evalkit.runs.plan import Plan
from evalkit.runs.progress import Show, progress
from evalkit.runs.recorder import Recorder
from evalkit.runs.run import Run
from evalkit.store.batches import Batches
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies, open_cache
from evalkit.store.runs import RunStore, Scoring, locked
from evalkit.support.errors import EvalkitError, Unreachable
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")


def score(
    *inputs: Any,
    rubric: str | Path | Rubric = "support",
    judge: JudgeChoice | Sequence[JudgeChoice] = "local",
    out: str | Path | None = None,
    rules: Sequence[Rule] = (),
    **options: Any,
) -> Run:
    """Score `inputs`, which are whatever `read` takes, into the folder `out`.

    `options` are the flags of `evalkit score`, such as `api_base` or `fail_under`. Calling this
    again resumes. After Ctrl-C, the folder holds a partial report.
    """
    return carry_out(Plan.of(inputs, rubric, judge, out, rules, options))


def carry_out(plan: Plan) -> Run:
    if plan.named:
        plan.intake.protect_own_run(plan.folder)
    options, allowance, replies = plan.options, Allowance.of(plan.options), Replies()
    inspector = plan.inspector(client := BatchClient(options, replies, allowance))
    setup = inspector.setup
    state = Scoring(time=datetime.now(UTC), gates=Gates.within(options))
    stream = plan.intake.open(inspector.admit, state)
    with ExitStack() as stack:
        folder, stream = choose_folder(plan, stream, inspector.admit, stack)
        earlier_replies(plan, folder, replies, stack)
        plan = replace(plan, folder=folder)
        stack.enter_context(locked(plan.folder))
        store = stack.enter_context(RunStore(plan.folder, create=True))
        if options.append:
            stream = additions(stream, store, setup)
        replies.attach(store)
        if options.cache:
            replies.attach(stack.enter_context(open_cache(options.cache)))
            store.note_copy("cache", options.cache)
        engine: Engine = InProcess(inspector)
        if options.batch or Batches(store).in_use():
            engine = InBatches(inspector, client, Batches(store), replies)
        # Workers cannot see what a batch has just brought.
        if (options.workers or options.scheduler) and not client.queues:
            cluster = stack.enter_context(connect(options.workers, options.scheduler))
            from evalkit.runs.driver import OnCluster

            engine = OnCluster(cluster, plan, setup, replies, allowance)
        recorder, tools = Recorder(store, replies, setup, state, options.append), ToolsSeen()
        try:
            # With rules alone, counting would take a good part of the whole run.
            count = plan.intake.count if setup.judges else lambda: None
            with progress(count, late=_may_download(setup)) as show:
                _judge(stream, engine, recorder, tools, show)
        except BaseException as stop:
            # Stored replies can give a few results even under a wrong key. That is no reason
            # to put a stump in place of an earlier run's report.
            interrupted = isinstance(stop, KeyboardInterrupt)
            state.stopped = "interrupted" if interrupted else _cause(stop)
            worth_showing = recorder.judged > 0 and (interrupted or replies.bought > 0)
            with suppress(EvalkitError):  # on a full disk, the first error says it all
                _leave(plan, recorder, recorder.save(engine.usage, show=worth_showing))
            raise
        state.partial, state.stopped = False, str(engine.halt) if engine.halt else None
        recorder.save(engine.usage, show=True)
        tools.warn_of_idle_rules(setup.rubric)
        unmasked = setup.redacted and _holds_unmasked(store)
        follow_masks(store, inspector.admit, newly_redacted=unmasked)
        recorder.say_what_is_replaced()
        if unmasked or (recorder.has_results and not engine.halt):
            recorder.prune()
        removed = remove_unmasked(store, replies.keys) if unmasked else []
        try:
            group_if_free(store, options.encoder)
        finally:
            run = _report(plan, removed)
        return run


def _may_download(setup: Setup) -> bool:
    first = (judge for judge in setup.judges if judge.part == "judge")
    return any(judge.kind in ("screening", "trained") for judge in first)


def _holds_unmasked(store: RunStore) -> bool:
    """Whether a scoring without redaction came after the last complete one with it."""
    *earlier, _ = store.scorings().values()
    telling = [setup.redacted for setup, state in earlier if not (setup.redacted and state.partial)]
    return telling[-1:] == [False]


def _judge(
    stream: Iterator[tuple[Transcript, str]],
    engine: Engine,
    recorder: Recorder,
    tools: ToolsSeen,
    show: Show,
) -> None:
    def tick() -> None:
        if recorder.due:
            recorder.save(engine.usage)
        show(recorder.done, engine.usage)

    def unknown() -> Iterator[Transcript]:
        for transcript, stored in stream:
            tools.add(transcript)
            if recorder.enter(transcript, stored):
                yield transcript
            tick()

    with closing(engine.run(unknown())) as reports:
        for report in reports:
            if isinstance(engine.halt, Unreachable) and not recorder.has_results:
                raise engine.halt
            recorder.add(report)
            tick()
    if engine.halt and not recorder.has_results and not recorder.first:
        raise engine.halt


def _leave(plan: Plan, recorder: Recorder, shown: bool) -> None:
    """Say what an unfinished scoring leaves behind."""
    if shown:
        log.info("Stopped after %s transcripts. Writing their report...", f"{recorder.done:,}")
        _report(plan)
        log.info("Partial report: %s. The same command resumes.", plan.folder / "report.html")
    elif not recorder.first:
        log.info("%s still shows the earlier results.", plan.folder)


def _report(plan: Plan, earlier_exports: Sequence[tuple[str, Path]] = ()) -> Run:
    run = Run(plan.folder)
    run.write_reports()
    for kind, path in earlier_exports:
        exports.export(run, **{kind: path})
    exports.export(run, junit=plan.options.junit, markdown=plan.options.markdown)
    return run


def _cause(error: BaseException) -> str:
    """Why scoring ended, in words that are safe to store.

    Only evalkit's own messages are known to hold no key.
    """
    return str(error) if isinstance(error, EvalkitError) else type(error).__name__
