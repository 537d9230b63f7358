"""`evalkit.improve`: draft from some of a run's labels, and test on the others."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, overload

from evalkit.drafting.author import Author
from evalkit.drafting.improvement import rubric_file
from evalkit.drafting.improvement.cases import Reviewed, results, reviewed, split
from evalkit.drafting.improvement.copying import Private
from evalkit.drafting.improvement.result import Change, Improvement
from evalkit.drafting.improvement.revision import Reviser
from evalkit.drafting.improvement.trial import obstacle, testable, trials
from evalkit.inspector import QualityInspector
from evalkit.labels.table import Labels, read_labels, warn_of
from evalkit.llm.client import Client
from evalkit.llm.estimate import Estimator
from evalkit.options import Asking, ImproveOptions, Options
from evalkit.report import DimensionResult, Report
from evalkit.rubric.model import Dimension, Rubric
from evalkit.runs.budget import Allowance
from evalkit.runs.calls import each_done
from evalkit.runs.dry_run import Estimate, Peeking
from evalkit.runs.run import Run, no_labels
from evalkit.store.replies import Replies, open_cache
from evalkit.store.runs import RunStore, locked
from evalkit.support.errors import InputError, JudgeError, SetupError, Unavailable
from evalkit.text.plain import as_text

log = logging.getLogger("evalkit")

Place = str | os.PathLike[str]

_A_DRAFT = ["A piece of guidance says when it applies and which answer follows. " * 6]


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
    judging = Options(**asking, samples=setup.samples, redact=setup.redacted)
    with ExitStack() as stack:
        store = stack.enter_context(RunStore(run.folder))
        replies = Peeking(store) if dry_run else Replies(store)
        if chosen.cache and (not dry_run or chosen.cache.is_file()):
            replies.attach(stack.enter_context(open_cache(chosen.cache)))
        if dry_run:
            estimator = Estimator(chosen, cache=replies)
            _Work(setup.rubric, judge, estimator, judging).rehearse(cases)
            bill = {name: getattr(estimator, name) for name in ("usage", "most_usd", "guessed")}
            return Estimate(transcripts=len(cases), unread=unread, **bill)
        stack.enter_context(locked(run.folder))
        if chosen.cache:
            store.note_copy("cache", chosen.cache)
        client = Client(chosen, cache=replies, budget=Allowance.of(chosen))
        try:
            found = _Work(setup.rubric, judge, client, judging).improve(cases)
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


@dataclass
class _Work:
    rubric: Rubric
    model: str
    client: Client
    options: Options
    failures: list[str] = field(default_factory=list)

    def improve(self, cases: Sequence[Reviewed]) -> Improvement:
        seen, held = self._divide(cases)
        if not any(case.was_asked(d) for case in cases for d in self.rubric.dimensions):
            cause = next(iter(self.failures), "no dimension applies to them")
            raise SetupError(f"none of the labelled transcripts could be judged: {cause}")
        reviser = self._reviser(cases)
        changes = {d.name: self._draft(reviser, d, seen, held) for d in self._labelled(cases)}
        drafts = [change.after for change in changes.values() if not change.untried]
        for name, trial in trials(drafts, held, self._try(drafts, held)).items():
            changes[name].trial = trial
        if self.failures:
            log.warning(
                "calls that failed: %s. The first: %s", len(self.failures), self.failures[0]
            )
        better = self._with([change.after for change in changes.values() if change.kept])
        sizes = len(seen), len(held)
        return Improvement(
            better, self.model, changes, *sizes, self.client.usage, len(self.failures)
        )

    def rehearse(self, cases: Sequence[Reviewed]) -> None:
        """Make the requests of `improve`, as if each dimension that may get a draft got one."""
        seen, held = self._divide(cases)
        dimensions = self._labelled(cases)
        if self.failures:  # the judge's answers are not stored, so any of them may differ
            for case in cases:
                for result in case.before.values():
                    result.status = "undecided" if result.status == "error" else result.status
        drafts, reviser = [], self._reviser(cases)
        for dimension in (d for d in dimensions if not obstacle(d, seen, held)):
            draft = dimension.model_copy(update={"guidance": dimension.guidance + _A_DRAFT})
            with suppress(JudgeError):
                draft = reviser.revise(dimension, seen).dimension
            drafts += [draft] if draft != dimension else []
        self._try(drafts, held)

    def _divide(self, cases: Sequence[Reviewed]) -> tuple[list[Reviewed], list[Reviewed]]:
        """Judge under the old rubric, which is free where the run has the replies, and split."""
        before = self._judge(self.rubric, cases, "Judging")
        for case in cases:
            case.before = before[case.transcript.id]
        return split(cases, self._labelled(cases))

    def _labelled(self, cases: Sequence[Reviewed]) -> list[Dimension]:
        return [d for d in self.rubric.dimensions if any(case.answers(d) for case in cases)]

    def _reviser(self, cases: Sequence[Reviewed]) -> Reviser:
        public = as_text(self.rubric.model_dump(mode="json", exclude_defaults=True))
        private = Private((case.transcript for case in cases), public.replace("\\n", " "))
        return Reviser(Author(self.model, self.client), self.options, private)

    def _draft(
        self, reviser: Reviser, old: Dimension, seen: Sequence[Reviewed], held: Sequence[Reviewed]
    ) -> Change:
        if cause := obstacle(old, seen, held):
            return Change(old, old, untried=cause)
        try:
            revision = reviser.revise(old, seen)
        except JudgeError as error:
            self.failures.append(str(error))
            return Change(old, old, untried=str(error))
        change = Change(old, revision.dimension, withheld=len(revision.withheld))
        if change.after == old:
            no_pattern = "the model found no pattern in the disagreements"
            change.untried = "nothing of the draft is left" if change.withheld else no_pattern
        return change

    def _try(
        self, drafts: Sequence[Dimension], held: Sequence[Reviewed]
    ) -> dict[str, dict[str, DimensionResult]]:
        wanted = [case for case in held if any(testable(d, [case]) for d in drafts)]
        return self._judge(self._with(drafts), wanted, "Testing")

    def _with(self, revised: Sequence[Dimension]) -> Rubric:
        new = {dimension.name: dimension for dimension in revised}
        dimensions = [new.get(old.name, old) for old in self.rubric.dimensions]
        return self.rubric.model_copy(update={"dimensions": dimensions})

    def _judge(
        self, rubric: Rubric, cases: Sequence[Reviewed], title: str
    ) -> dict[str, dict[str, DimensionResult]]:
        inspector = QualityInspector(rubric, self.model, client=self.client, **dict(self.options))

        async def inspect(case: Reviewed) -> Report:
            return await inspector.ainspect(case.transcript)

        width, client = self.options.concurrency, self.client
        done = each_done(cases, inspect, width, lambda: client.usage, title, len(cases))
        found = {case.transcript.id: results(report) for case, report in done}
        for each in found.values():
            self.failures += [result.error for result in each.values() if result.error][:1]
        return found
