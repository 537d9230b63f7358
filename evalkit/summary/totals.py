"""The totals of a run: `summary.json`."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from evalkit.evaluation.setup import Setup
from evalkit.judges.base import JudgeInfo
from evalkit.labels.label import Label
from evalkit.llm.usage import Usage
from evalkit.report import DimensionResult, Report, RuleResult, Verdict
from evalkit.rubric.model import Dimension, Severity
from evalkit.stats.intervals import Rate, clustered_rate, pass_k
from evalkit.summary.causes import GroupTally, GroupTotals
from evalkit.summary.corrected import CorrectedRate, Corrector
from evalkit.summary.sections import SectionTotals
from evalkit.summary.verdicts import Verdicts


class RuleTotals(BaseModel):
    """How often one rule applied, and how often it failed."""

    name: str
    severity: Severity
    applied: int = 0
    """It passed or failed."""
    failed: int = 0
    skipped: int = 0
    errors: int = 0

    def add(self, result: RuleResult) -> None:
        self.applied += result.status in ("passed", "failed")
        self.failed += result.status == "failed"
        self.skipped += result.status == "skipped"
        self.errors += result.status == "error"


class DimensionTotals(BaseModel):
    """How one dimension was judged over a run."""

    name: str
    scored: int = 0
    passed: int = 0
    undecided: int = 0
    not_applicable: int = 0
    skipped: int = 0
    errors: int = 0
    condition: bool = False
    """It only serves as a condition: `passed` counts its yeses, and a no is no failure."""
    mean: float | None = None
    distribution: dict[int, int] = Field(default_factory=dict)
    """For each level of the scale, the scores that round to it."""
    choices: dict[str, int] = Field(default_factory=dict)
    """In place of `distribution`: how often each choice was given."""
    failed_quotes: int = 0
    """The scores whose `hallucination_check` failed."""
    calibrated: int = 0
    fallback: int = 0
    escalated: int = 0

    @classmethod
    def of(cls, dimension: Dimension) -> "DimensionTotals":
        levels = () if dimension.choices else range(dimension.low, dimension.high + 1)
        return cls(
            name=dimension.name,
            condition=dimension.is_condition,
            distribution=dict.fromkeys(levels, 0),
            choices=dict.fromkeys(dimension.choices, 0),
        )

    def add(self, result: DimensionResult) -> None:
        if result.status != "scored":
            self.undecided += result.status == "undecided"
            self.not_applicable += result.status == "not_applicable"
            self.skipped += result.status == "skipped"
            self.errors += result.status == "error"
            return
        self.scored += 1
        self.passed += bool(result.passed)
        if result.score is not None:
            mean = self.mean or 0.0
            self.mean = mean + (result.score - mean) / self.scored
        if result.choice is not None:
            self.choices[result.choice] += 1
        elif result.score is not None:
            level = math.floor(result.score + 0.5)
            self.distribution[level] = self.distribution.get(level, 0) + 1
        self.failed_quotes += result.hallucination_check == "failed"
        self.calibrated += result.calibrated
        self.fallback += result.fallback
        self.escalated += result.escalated


class Cascade(BaseModel):
    """The transcripts that went on to the second judge, and those that needed no call to it."""

    escalated: int = 0
    saved: int = 0


class FinalTotals(BaseModel):
    """The verdicts once reviewers' overrules are applied."""

    overruled: int
    verdicts: dict[Verdict, int]
    pass_rate: Rate


class Gate(BaseModel):
    """A condition that the run was asked to meet."""

    name: Literal["fail_under", "fail_on", "max_errors"]
    limit: float
    value: float | None
    passed: bool
    message: str


class Summary(BaseModel):
    """What a run found. All but `final` is the machine's view."""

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
    corrected: list[CorrectedRate] = Field(default_factory=list)
    """Rates corrected for the judge's bias, where there are labels from a random sample."""
    mean_score: float | None = None
    rules: list[RuleTotals] = Field(default_factory=list)
    dimensions: list[DimensionTotals] = Field(default_factory=list)
    sections: list[SectionTotals] = Field(default_factory=list)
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
    def screening(self) -> bool:
        """Whether the local judge gave the scores, which are then a first look."""
        return any(each.kind == "screening" and each.part == "judge" for each in self.judges)


def has_error(report: Report) -> bool:
    """Whether anything went unchecked. A critical failure hides that from the verdict."""
    statuses = [part.status for part in report.rules] + [part.status for part in report.dimensions]
    return report.verdict == "error" or "error" in statuses


def summarise(reports: Iterable[Report], setup: Setup, labels: Sequence[Label] = ()) -> Summary:
    """The totals of `reports`, in one pass. A run adds what only it knows, such as usage."""
    machine, final, cascade = Verdicts(), Verdicts(), Cascade()
    counts: Counter[str] = Counter()
    corrector = Corrector(setup.rubric, labels)
    topics, causes = GroupTally("topic"), GroupTally("cause")
    points = 0.0
    rules: dict[str, RuleTotals] = {}
    dimensions = {each.name: DimensionTotals.of(each) for each in setup.rubric.dimensions}
    sections: dict[str, SectionTotals] = {}
    critical = {each.name for each in setup.rubric.dimensions if each.critical}
    for report in reports:
        machine.add(report.task, report.verdict)
        final.add(report.task, (report.final or report).verdict)
        corrector.add(report)
        topics.add(report.settled)
        causes.add(report.settled)
        points += report.score or 0
        counts["with_score"] += report.score is not None
        counts["overruled"] += report.final is not None
        counts["incomplete"] += has_error(report)
        counts["critical"] += bool(report.critical)
        counts["undecided"] += report.undecided
        counts["undecided_critical"] += any(
            result.status == "undecided" and result.name in critical for result in report.dimensions
        )
        counts["needs_review"] += report.needs_review
        counts["fallback"] += any(result.fallback for result in report.dimensions)
        for rule in report.rules:
            if rule.name not in rules:
                rules[rule.name] = RuleTotals(name=rule.name, severity=rule.severity)
            rules[rule.name].add(rule)
        for result in report.dimensions:
            dimensions[result.name].add(result)
        for section in report.sections:
            if section.name not in sections:
                sections[section.name] = SectionTotals(name=section.name)
            sections[section.name].add(section)
        if any(result.escalated for result in report.dimensions):
            cascade.escalated += 1
        elif any(result.status == "scored" for result in report.dimensions):
            cascade.saved += 1

    clusters = machine.clusters()
    summary = Summary(
        rubric=setup.rubric.name,
        judge=setup.judge,
        judges=setup.judges,
        transcripts=sum(machine.counts.values()),
        verdicts=machine.counts,
        incomplete=counts["incomplete"],
        critical=counts["critical"],
        undecided=counts["undecided"],
        undecided_critical=counts["undecided_critical"],
        needs_review=counts["needs_review"],
        fallback=counts["fallback"],
        pass_rate=clustered_rate(clusters),
        pass_k=pass_k(clusters),
        corrected=corrector.rates(),
        mean_score=points / counts["with_score"] if counts["with_score"] else None,
        rules=list(rules.values()),
        dimensions=list(dimensions.values()),
        sections=list(sections.values()),
        cascade=cascade if any(judge.part == "escalation" for judge in setup.judges) else None,
    )
    if machine.counts["error"]:
        summary.pass_rate_errors_failing = clustered_rate(machine.clusters(errors="fail"))
        summary.pass_rate_errors_passing = clustered_rate(machine.clusters(errors="pass"))
    if undecided := summary.undecided:
        passes, total = summary.pass_rate.count, summary.pass_rate.total + undecided
        summary.pass_rate_bounds = passes / total, (passes + undecided) / total
    if counts["overruled"]:
        summary.final = FinalTotals(
            overruled=counts["overruled"],
            verdicts=final.counts,
            pass_rate=clustered_rate(final.clusters()),
        )
    settled = (summary.final or summary).pass_rate
    summary.topics, summary.causes = topics.totals(settled), causes.totals(settled)
    return summary
