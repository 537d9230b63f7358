"""A report as the named scores that a tracing tool shows, and the place where they belong."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, Self

from evalkit.preprocess.redaction.masks import blanked
from evalkit.render.explain import quoted, reasons
from evalkit.report import Evidence, Report
from evalkit.transcript import Transcript

_LONGEST_REASON = 4_000

Giver = Literal["LLM", "CODE", "HUMAN"]


@dataclass(frozen=True)
class Score:
    """One result. What was not scored has a label and no value."""

    name: str
    value: float | None
    label: str
    reason: str
    giver: Giver
    judge: str = ""

    @property
    def is_idle(self) -> bool:
        """Whether its check did not apply."""
        return self.value is None and self.label in ("skipped", "not_applicable")


@dataclass(frozen=True)
class Place:
    """Where a transcript came from. Of several traces, `trace` and `span` name the last."""

    trace: str
    span: str
    session: str
    """Set only where the transcript covers several traces."""
    time: datetime

    @classmethod
    def of(cls, transcript: Transcript, undated: datetime) -> Self | None:
        """None where the transcript names no trace. Its time is that of its first turn."""
        metadata = transcript.metadata
        traces = _ids(metadata.get("traces") or metadata.get("trace_id"))
        if not traces or not traces[-1]:
            return None
        spans = _ids(metadata.get("root_spans") or metadata.get("span_id")) or [""]
        session = str(metadata.get("session") or "") if len(traces) > 1 else ""
        time = next((turn.time for turn in transcript.turns if turn.time), undated)
        # The server knows no session by the name that `--redact` left of it.
        known = session if blanked(session) == session else ""
        return cls(traces[-1], spans[-1], known, time if time.tzinfo else time.replace(tzinfo=UTC))


def _ids(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value] if value else [])]


def scores_of(report: Report, rubric: str) -> Iterator[Score]:
    """The settled verdict, score, dimensions and rules, each under the rubric's name."""
    overrules = report.final.overrules if report.final else []
    decided = {(each.kind, each.name): each for each in overrules}
    settled = report.settled
    judged = any(each.judge for each in settled.dimensions)
    giver: Giver = "HUMAN" if overrules else "LLM" if judged else "CODE"
    why = "\n".join([settled.headline, *reasons(report)])[:_LONGEST_REASON]
    yield Score(f"{rubric}.verdict", None, settled.verdict, why, giver)
    yield Score(f"{rubric}.score", settled.score, settled.verdict, settled.headline, giver)
    for result in settled.dimensions:
        passed = {True: "pass", False: "fail", None: result.status}[result.passed]
        name = f"{rubric}.dimension.{result.name}"
        label = result.choice or passed
        if by := decided.get(("dimension", result.name)):
            yield Score(name, result.score, label, by.reason, "HUMAN", by.reviewer)
        else:
            reason = _with_quotes(result.error or result.reasoning, result.evidence)
            judge = f"{result.judge} as a stand-in" if result.fallback else result.judge or ""
            yield Score(name, result.score, label, reason, "LLM", judge)
    for rule in settled.rules:
        name = f"{rubric}.rule.{rule.name}"
        value = {"passed": 1.0, "failed": 0.0}.get(rule.status)
        label = {"passed": "pass", "failed": "fail"}.get(rule.status, rule.status)
        if by := decided.get(("rule", rule.name)):
            yield Score(name, value, label, by.reason, "HUMAN", by.reviewer)
        else:
            yield Score(name, value, label, _with_quotes(rule.message, rule.evidence), "CODE")


def _with_quotes(reason: str, evidence: list[Evidence]) -> str:
    return "\n".join([reason, *map(quoted, evidence)]).strip()[:_LONGEST_REASON]
