"""The steps of `improve`: judge, split, draft, and judge the held-out part again."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from evalkit.drafting.author import Author
from evalkit.drafting.improvement.cases import Reviewed, results, split
from evalkit.drafting.improvement.copying import Private
from evalkit.drafting.improvement.result import Change, Improvement
from evalkit.drafting.improvement.revision import Reviser
from evalkit.drafting.improvement.trial import obstacle, testable, trials
from evalkit.inspector import QualityInspector
from evalkit.llm.client import Client
from evalkit.options import Options
from evalkit.report import DimensionResult, Report
from evalkit.rubric.model import Dimension, Rubric
from evalkit.runs.calls import each_done
from evalkit.support.errors import JudgeError, SetupError
from evalkit.text.plain import as_text

log = logging.getLogger("evalkit")

_A_DRAFT = ["A piece of guidance says when it applies and which answer follows. " * 6]


@dataclass
class Procedure:
    """One model's work on one rubric."""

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
            report = await inspector.ainspect_in_batch(inspector.admit(case.transcript))
            if inspector.halt:
                raise inspector.halt
            return report

        width, client = self.options.concurrency, self.client
        done = each_done(cases, inspect, width, lambda: client.usage, title, len(cases))
        found = {case.transcript.id: results(report) for case, report in done}
        for each in found.values():
            self.failures += [result.error for result in each.values() if result.error][:1]
        return found
