"""`evalkit.improve`: draft from some of a run's labels, and test on the others."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, overload

from evalkit.drafting.improvement import rubric_file
from evalkit.drafting.improvement.cases import Reviewed, reviewed
from evalkit.drafting.improvement.procedure import Procedure
from evalkit.drafting.improvement.result import Improvement
from evalkit.labels.table import Labels, read_labels, warn_of
from evalkit.llm.client import Client
from evalkit.llm.estimate import Estimator
from evalkit.options import Asking, ImproveOptions, Options
from evalkit.runs.dry_run import Estimate, Peeking
from evalkit.runs.run import Run, no_labels
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies, open_cache
from evalkit.store.runs import RunStore, locked
from evalkit.support.errors import InputError, SetupError, Unavailable

Place = str | os.PathLike[str]


@overload
def improve(
    run: Run | Place, judge: str, out: Place | None = None, *, dry_run: Literal[True], **given: Any
) -> Estimate: ...
@overload
def improve(
    run: Run | Place, judge: str, out: Place | None = None, **given: Any
) -> Improvement: ...
def improve(
    run: Run | Place,
    judge: str,
    out: Place | None = None,
    *,
    labels: Labels | None = None,
    label_as: Mapping[str, str] | None = None,
    dry_run: bool = False,
    **options: Any,
) -> Improvement | Estimate:
    """Revise the rubric of `run`, so that the model `judge` agrees better with people's labels.

    The labels are those in the run's store, or the table `labels`. A change is kept only where it
    raises agreement on transcripts that the draft did not see. `options` are the flags of
    `evalkit improve`, such as `api_base` or `budget`. A `dry_run` gives the likely bill.
    """
    run = run if isinstance(run, Run) else Run(run)
    setup, path = run.setup, None if out is None else Path(out).expanduser()
    chosen = ImproveOptions.of(**{"language": setup.language} | options)
    if not isinstance(judge, str) or judge in ("local", "none") or Path(judge).is_file():
        raise SetupError(
            f"--judge {judge}: only a language model reads levels and guidance. Give one, or "
            "teach the local judge with `evalkit train`"
        )
    if path:
        rubric_file.check_place(path)
    cases, unread = _cases(run, labels, label_as)
    asking = dict(Asking.within(chosen))
    judging = Options(**asking, samples=setup.samples)
    with ExitStack() as stack:
        store = stack.enter_context(RunStore(run.folder))
        replies = Peeking(store) if dry_run else Replies(store)
        if chosen.cache and (not dry_run or chosen.cache.is_file()):
            replies.attach(stack.enter_context(open_cache(chosen.cache)))
        if dry_run:
            estimator = Estimator(chosen, cache=replies)
            Procedure(setup.rubric, judge, estimator, judging).rehearse(cases)
            bill = {name: getattr(estimator, name) for name in ("usage", "most_usd", "guessed")}
            return Estimate(transcripts=len(cases), unread=unread, **bill)
        stack.enter_context(locked(run.folder))
        if chosen.cache:
            store.note_copy("cache", chosen.cache)
        client = Client(chosen, cache=replies, budget=Allowance.of(chosen))
        try:
            found = Procedure(setup.rubric, judge, client, judging).improve(cases)
        except Unavailable as halt:
            stored = "No rubric was written. The replies are stored, so the same command resumes"
            raise type(halt)(f"{str(halt).rstrip('.')}. {stored}") from None
    found.incomplete += unread
    if path:
        rubric_file.write(found, path)
    return found


def _cases(
    run: Run, table: Labels | None, label_as: Mapping[str, str] | None
) -> tuple[list[Reviewed], int]:
    """The reviewed transcripts, and how many labels could not be read."""
    dimensions, unread = run.setup.rubric.dimensions, list[InputError]()
    if not dimensions:
        raise SetupError(f"the rubric of {run.folder} has only rules: there is nothing to improve")
    labels = run.labels()
    if table is not None:
        ids = {report.id for report in run.reports()}
        try:
            labels = read_labels(
                table, ids=ids, dimensions=dimensions, label_as=label_as, on_error=unread.append
            )
        finally:
            warn_of(unread, "labels could not be read")
    cases = reviewed(run, labels)
    if not any(case.labels for case in cases):
        if labels:
            raise SetupError(f"{run.folder}: each label is of a text or a scale that has changed")
        raise no_labels(run)
    return cases, len(unread)
