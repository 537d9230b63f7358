"""The totals of a run: `summary.json`."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from evalkit.evaluation.setup import Setup
from evalkit.judges.base import JudgeInfo
from evalkit.labels.label import Label
from evalkit.llm.usage import Usage
from evalkit.report import Report, Verdict
from evalkit.rubric.model import Rubric
from evalkit.stats.intervals import Rate, clustered_rate, pass_k
from evalkit.summary.cascade import Cascade, CascadeTally
from evalkit.summary.causes import GroupTally, GroupTotals
from evalkit.summary.checks import DimensionTotals, RuleTotals
from evalkit.summary.corrected import CorrectedRate, Corrector
from evalkit.summary.sections import SectionTotals
from evalkit.summary.verdicts import Verdicts


class Gate(BaseModel):
    """A condition that the run was asked to meet."""

    name: Literal["fail_under", "fail_on", "max_errors"]
    limit: float
    value: float | None
    passed: bool
    message: str


class _Source(BaseModel):
    """What was scored, and by whom. These fields open `summary.json`."""

    format: int = 1
    rubric: str
    judge: str
    judges: list[JudgeInfo] = Field(default_factory=list)
    time: datetime | None = None
    """When the latest scoring began."""
    partial: bool = False
    """Scoring did not reach the end of the input."""
    stopped: str | None = None
    """Why it did not, or why the model could take no more calls."""
    transcripts: int = 0
    sampled_from: int | None = None
    """Where `transcripts` are a random sample, the size of the whole input."""
    reused: int = 0
    """The transcripts whose results the folder already held."""
    unread: int = 0
    unread_records: list[str] = Field(default_factory=list)
    """The first few, each with its place and cause."""


class Totals(BaseModel):
    """The totals that an overrule can change."""

    verdicts: dict[Verdict, int]
    incomplete: int = 0
    """The transcripts with an error in any rule or dimension, whatever their verdict."""
    critical: int = 0
    """The transcripts that failed a critical rule or dimension."""
    undecided: int = 0
    """The transcripts that are `unscored` for lack of evidence."""
    undecided_critical: int = 0
    """The transcripts on which a critical dimension is undecided."""
    needs_review: int = 0
    fallback: int = 0
    """The transcripts with a score from a stand-in."""
    pass_rate: Rate
    pass_rate_errors_failing: Rate | None = None
    pass_rate_errors_passing: Rate | None = None
    pass_rate_bounds: tuple[float, float] | None = None
    """The pass rate if all that are `undecided` failed, and if they all passed."""
    pass_k: list[float] = Field(default_factory=list)
    mean_score: float | None = None
    rules: list[RuleTotals] = Field(default_factory=list)
    dimensions: list[DimensionTotals] = Field(default_factory=list)
    sections: list[SectionTotals] = Field(default_factory=list)


class FinalTotals(Totals):
    """The totals once reviewers' overrules are applied."""

    overruled: int


class Summary(Totals, _Source):
    """What a run found. Its own `Totals` are the machine's; read `settled` for the result."""

    corrected: list[CorrectedRate] = Field(default_factory=list)
    """Rates corrected for the judge's bias, where there are labels from a random sample."""
    labels_to_correct: int = 0
    """Once labelling has begun, the random transcripts that the verdict's rate still needs."""
    topics: list[GroupTotals] = Field(default_factory=list)
    causes: list[GroupTotals] = Field(default_factory=list)
    """By the settled verdicts. First comes the cause whose repair would gain most."""
    cascade: Cascade | None = None
    final: FinalTotals | None = None
    gates: list[Gate] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
    """Of the latest scoring."""
    usage_total: Usage = Field(default_factory=Usage)
    """Of every scoring into this folder."""

    @property
    def settled(self) -> "Summary":
        """The result: this summary with the totals of `final`, or itself if none is overruled."""
        if not self.final:
            return self
        return self.model_copy(update={k: getattr(self.final, k) for k in Totals.model_fields})

    @property
    def screening(self) -> bool:
        """Whether the local judge gave the scores, which are then a first look."""
        return any(each.kind == "screening" and each.part == "judge" for each in self.judges)


def has_error(report: Report) -> bool:
    """Whether anything went unchecked. A critical failure hides that from the verdict."""
    statuses = [part.status for part in report.rules] + [part.status for part in report.dimensions]
    return report.verdict == "error" or "error" in statuses


def summarise(reports: Iterable[Report], setup: Setup, labels: Sequence[Label] = ()) -> Summary:
    """The totals of `reports`, in one pass. A run adds what only it knows, such as usage."""
    machine, final, overruled = _Count(setup.rubric), None, 0
    cascade, corrector = CascadeTally(setup), Corrector(setup.rubric, labels)
    topics, causes = GroupTally("topic"), GroupTally("cause")
    for report in reports:
        settled = report.settled
        if report.final:  # Up to the first overrule, the two counts are the same.
            final, overruled = final or copy.deepcopy(machine), overruled + 1
        if final:
            final.add(settled)
        machine.add(report)
        corrector.add(report)
        topics.add(settled)
        causes.add(settled)
        cascade.add(report)

    summary = Summary(
        **dict(machine.totals()),
        rubric=setup.rubric.name,
        judge=setup.judge,
        judges=setup.judges,
        transcripts=sum(machine.verdicts.counts.values()),
        corrected=corrector.rates(),
        labels_to_correct=corrector.needed() if labels and setup.judges else 0,
        cascade=cascade.totals(),
        final=FinalTotals(**dict(final.totals()), overruled=overruled) if final else None,
    )
    rate = summary.settled.pass_rate
    summary.topics, summary.causes = topics.totals(rate), causes.totals(rate)
    return summary


class _Count:
    """Takes reports one at a time, and gives their `Totals`."""

    def __init__(self, rubric: Rubric) -> None:
        self.verdicts = Verdicts()
        self._counts: Counter[str] = Counter()
        self._points, self._with_score = 0.0, 0
        self._rules: dict[str, RuleTotals] = {}
        self._dimensions = {each.name: DimensionTotals.of(each) for each in rubric.dimensions}
        self._sections: dict[str, SectionTotals] = {}
        self._critical = {each.name for each in rubric.dimensions if each.critical}

    def add(self, report: Report) -> None:
        self.verdicts.add(report.task, report.verdict)
        self._points += report.score or 0
        self._with_score += report.score is not None
        counts = self._counts
        counts["incomplete"] += has_error(report)
        counts["critical"] += bool(report.critical)
        counts["undecided"] += report.undecided
        counts["undecided_critical"] += any(
            each.status == "undecided" and each.name in self._critical for each in report.dimensions
        )
        counts["needs_review"] += report.needs_review
        counts["fallback"] += any(result.fallback for result in report.dimensions)
        for rule in report.rules:
            if rule.name not in self._rules:
                self._rules[rule.name] = RuleTotals(name=rule.name, severity=rule.severity)
            self._rules[rule.name].add(rule)
        for result in report.dimensions:
            self._dimensions[result.name].add(result)
        for section in report.sections:
            if section.name not in self._sections:
                self._sections[section.name] = SectionTotals(name=section.name)
            self._sections[section.name].add(section)

    def totals(self) -> Totals:
        verdicts, clusters = self.verdicts, self.verdicts.clusters()
        totals = Totals(
            verdicts=verdicts.counts,
            pass_rate=clustered_rate(clusters),
            pass_k=pass_k(clusters),
            mean_score=self._points / self._with_score if self._with_score else None,
            rules=list(self._rules.values()),
            dimensions=list(self._dimensions.values()),
            sections=list(self._sections.values()),
        ).model_copy(update=self._counts)
        if verdicts.counts["error"]:
            totals.pass_rate_errors_failing = clustered_rate(verdicts.clusters(errors="fail"))
            totals.pass_rate_errors_passing = clustered_rate(verdicts.clusters(errors="pass"))
        if undecided := totals.undecided:
            passes, total = totals.pass_rate.count, totals.pass_rate.total + undecided
            totals.pass_rate_bounds = passes / total, (passes + undecided) / total
        return totals
