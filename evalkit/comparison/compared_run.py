"""A run, reduced to the numbers that a comparison needs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from evalkit.comparison.model import Kind, RunTotals
from evalkit.options import PairBy
from evalkit.report import Report, Verdict
from evalkit.runs.run import Run
from evalkit.support.digest import digest
from evalkit.transcript import Transcript


class Measure(NamedTuple):
    """What a metric measures. A rule and a dimension may share a name."""

    kind: Kind
    name: str
    span: float = 1


PASS_RATE = Measure("pass_rate", "pass_rate")
SHOWN_TO_PASS = Measure("shown_to_pass", "shown_to_pass")
NOT_FAILED = Measure("not_failed", "not_failed")
"""The pass rate with the undecided as failing, and as passing: no change may hide among them."""
SCORE = Measure("score", "score", 100)
_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True)
class Trial:
    """One transcript's outcome."""

    id: str
    number: int
    verdict: Verdict
    values: dict[Measure, float]
    failed: tuple[str, ...] = ()
    choices: tuple[tuple[str, str], ...] = ()
    """Each category that has an answer, with that answer."""


class ComparedRun:
    """One side of a comparison: each task's trials, as people settled them."""

    def __init__(self, run: Run, name: str, pair_by: PairBy = "task") -> None:
        self.run = run
        self.name = name
        self.setup = run.setup
        self.machine_pass_rate = run.summary.pass_rate
        self.summary = run.summary.settled
        self.unread = self.summary.unread
        self._dimensions = {
            each.name: Measure("dimension", each.name, each.high - each.low)
            for each in self.setup.rubric.dimensions
            if not each.is_condition
        }
        self.categories = {
            each.name: each.kind.names for each in self.setup.rubric.dimensions if each.is_category
        }
        self._sections = {s.name: Measure("section", s.name, 100) for s in self.summary.sections}
        self._rules = {each.name: Measure("rule", each.name) for each in self.summary.rules}
        self.tasks: dict[str, list[Trial]] = defaultdict(list)
        if pair_by == "question":
            cases = ((_question(transcript), report) for transcript, report in run.records())
        else:
            cases = ((report.task, report) for report in run.reports())
        for task, report in cases:
            self.tasks[task].append(self._trial(report.settled))

    def add_failure(self, id: str, task: str, number: int) -> None:
        """Count a trial that never became a transcript as an error. The run has it as unread."""
        self.unread -= 1
        self.tasks[task].append(Trial(id, number, "error", {}))

    @property
    def measures(self) -> list[Measure]:
        return [
            PASS_RATE,
            SHOWN_TO_PASS,
            NOT_FAILED,
            SCORE,
            *self._sections.values(),
            *self._dimensions.values(),
            *self._rules.values(),
        ]

    def idle(self, measure: Measure) -> bool:
        """Whether it has nothing to tell, as a rule that never applied."""
        if measure in (SHOWN_TO_PASS, NOT_FAILED):
            return not self.summary.undecided
        totals = self.summary.rules
        return measure.kind == "rule" and not any(
            rule.applied for rule in totals if rule.name == measure.name
        )

    def means(self, measure: Measure) -> dict[str, float]:
        """Each task's mean over those of its trials that have a value."""
        found = (
            (task, [trial.values[measure] for trial in trials if measure in trial.values])
            for task, trials in self.tasks.items()
        )
        return {task: fmean(values) for task, values in found if values}

    def shares(self, category: str, choice: str) -> dict[str, float]:
        """For each task, the share of its answers to `category` that are `choice`."""
        found = (
            (
                task,
                [given == choice for t in trials for name, given in t.choices if name == category],
            )
            for task, trials in self.tasks.items()
        )
        return {task: fmean(answers) for task, answers in found if answers}

    def totals(self) -> RunTotals:
        verdicts = [trial.verdict for trials in self.tasks.values() for trial in trials]
        return RunTotals(
            name=self.name,
            rubric=self.summary.rubric,
            judge=self.summary.judge,
            screening=self.summary.screening,
            transcripts=len(verdicts),
            errors=verdicts.count("error"),
            unread=self.unread,
            pass_rate=self.summary.pass_rate,
            machine_pass_rate=self.machine_pass_rate if self.summary.final else None,
            pass_k=self.summary.pass_k,
        )

    def _trial(self, report: Report) -> Trial:
        failed = (*report.risk_flags, *report.failed_dimensions)
        answers = (each for each in report.dimensions if each.name in self.categories)
        choices = tuple((each.name, each.choice) for each in answers if each.choice)
        values = dict(self._values(report))
        return Trial(report.id, report.trial, report.verdict, values, failed, choices)

    def _values(self, report: Report) -> Iterator[tuple[Measure, float]]:
        if report.verdict in ("pass", "fail"):
            yield PASS_RATE, float(report.verdict == "pass")
        if report.verdict in ("pass", "fail") or report.undecided:
            yield SHOWN_TO_PASS, float(report.verdict == "pass")
            yield NOT_FAILED, float(report.verdict != "fail")
        if report.score is not None:
            yield SCORE, report.score
        for section in report.sections:
            if section.score is not None:
                yield self._sections[section.name], section.score
        for result in report.dimensions:
            if result.score is not None and result.name in self._dimensions:
                yield self._dimensions[result.name], result.score
        for rule in report.rules:
            # A rule that did not apply was not broken. Leaving it out would hide a candidate
            # that walks into situations which the baseline avoided.
            if rule.status != "error":
                yield self._rules[rule.name], float(rule.status != "failed")


def names_for(runs: Sequence[Run]) -> list[str]:
    """Each folder's name, with as many of its parents as tell it from the others."""
    paths = [run.folder.absolute().resolve().parts for run in runs]
    depth = 1
    while len({path[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    names = ["/".join(path[-depth:]) for path in paths]
    repeats = [names[:index].count(name) for index, name in enumerate(names)]
    return [f"{name}#{n + 1}" if n else name for name, n in zip(names, repeats, strict=True)]


def _question(transcript: Transcript) -> str:
    """The customer's first message, as the name of a task; without one, the task that it has."""
    said = (" ".join(turn.text.split()) for turn in transcript.turns if turn.role == "customer")
    text = next(filter(None, said), None)
    if text is None:
        return transcript.task
    return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}… {digest(text)[:8]}"
