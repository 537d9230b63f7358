"""What evalkit found in one transcript: a line of `results.jsonl`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from evalkit.rubric.model import Severity
from evalkit.words import Words

Verdict = Literal["pass", "fail", "error", "unscored"]

Doubt = Literal[
    "low_confidence",
    "failed_quote",
    "no_quote",
    "at_odds_with_rule",
    "self_check",
    "disagreement",
    "unchecked_judge",
]
"""Why a person should look at a dimension."""

ADDRESSES_JUDGE = "addresses_judge"
"""The key event for text that speaks to the judge. It sends a transcript to review."""


class Evidence(BaseModel):
    """A place: `quote` is the text of `turn`, or of the document `source`, from start to end."""

    turn: int | None = None
    source: str | None = None
    """`context[0]`, `policy`, `state` or `expected.<path>`, in place of `turn`."""
    start: int | None = None
    end: int | None = None
    quote: str = ""
    claimed: str = ""
    """What the judge wrote. A rule's evidence claims just its quote."""
    status: Literal["verified", "altered", "not_found"] = "verified"

    @classmethod
    def at(cls, turn: int, text: str, start: int = 0, end: int | None = None) -> "Evidence":
        """A place that code found in `text`, the text of `turn`; by default all of it."""
        end = len(text) if end is None else end
        return cls(turn=turn, start=start, end=end, quote=text[start:end], claimed=text[start:end])


class Event(BaseModel):
    """Something notable that happened, such as a complaint or a tool error."""

    name: str
    turn: int
    start: int
    end: int


class Outline(BaseModel):
    """What preprocessing makes of a transcript."""

    segments: list[tuple[int, int]] = Field(default_factory=list)
    """Each segment's first turn, and the turn after its last. Together they cover all turns."""
    summary: str = ""
    events: list[Event] = Field(default_factory=list)


class RuleResult(BaseModel):
    """What one rule decided."""

    name: str
    status: Literal["passed", "failed", "skipped", "error"]
    severity: Severity
    penalty: float = 0
    """The points taken off: 0 unless the rule failed."""
    message: str = ""
    evidence: list[Evidence] = Field(default_factory=list)
    dimension: str | None = None
    """The dimension that a failure caps."""
    fault: str = ""
    """Of `tool_calls`, the first thing that was wrong, such as `missing:refund`."""


class Opinion(BaseModel):
    """One judge's view of one part of a transcript, in one sample."""

    judge: str
    turns: list[int]
    score: float | None
    choice: str | None = None
    confidence: float
    evidence: list[Evidence] = Field(default_factory=list)
    reasoning: str = ""


class DimensionResult(BaseModel):
    """How one dimension was judged."""

    name: str
    status: Literal["scored", "undecided", "not_applicable", "skipped", "error"]
    """`undecided`: it applies, but the judge found nothing to go on."""
    score: float | None = None
    """A category has none. Of a scored choice, it is that choice's share of the points."""
    choice: str | None = None
    passed: bool | None = None
    weight: float = 1
    confidence: float | None = None
    raw_score: float | None = None
    raw_choice: str | None = None
    """The judge's own choice, before a failed rule or a person changed it."""
    raw_confidence: float | None = None
    calibrated: bool = False
    judge: str | None = None
    fallback: bool = False
    """A stand-in gave this score."""
    escalated: bool = False
    """The first judge of a cascade was not sure, and the second gave this score."""
    spot_check: bool | None = None
    """Where a cascade was sure and asked the model all the same: whether its verdict stood."""
    trained_on: bool = False
    """The judge was fitted to this very transcript, so its agreement here proves nothing."""
    reasoning: str = ""
    error: str | None = None
    hallucination_check: Literal["passed", "failed"] | None = None
    opinions: list[Opinion] = Field(default_factory=list)
    evidence: list[Evidence] = Field(default_factory=list)
    capped_by: list[str] = Field(default_factory=list)
    """The failed rules that held `score` down."""
    uncapped_score: float | None = None
    """What `score` would be without them."""
    doubts: list[Doubt] = Field(default_factory=list)
    signals: dict[str, float] = Field(default_factory=dict)
    """What calibration maps to a confidence, each from 0 to 1 and only where it was measured:
    `stated`, `token_probability`, `disagreement`, `quotes_failed`, `self_check_failed`."""


class SectionResult(BaseModel):
    """A section's subtotal. What did not apply, or has no answer, is in neither sum."""

    name: str
    score: float | None
    """From 0 to 100, reckoned as the transcript's is. None where nothing in it was scored."""
    points: float = 0
    """The sum of its dimensions' weights, each times the share that was earned."""
    possible: float = 0
    """The sum of those weights."""


class Overrule(BaseModel):
    """A reviewer's decision on one rule or dimension. The machine's result is kept."""

    id: str
    kind: Literal["rule", "dimension"]
    name: str
    passed: bool | None = None
    """For a rule."""
    score: float | None = None
    """For a dimension."""
    choice: str | None = None
    """For a dimension with choices."""
    reviewer: str
    reason: str
    time: datetime


class Final(BaseModel):
    """The verdict once reviewers' overrules are applied."""

    verdict: Verdict
    score: float | None
    overrules: list[Overrule]
    report: "Report | None" = None
    """The whole report as it then is, with its arithmetic. Read it as `Report.settled`."""


@dataclass(slots=True)
class Membership:
    """A transcript's place in a topic, or a failure's in a cause."""

    key: str
    name: str
    quoted: bool = False
    """The name is taken from some transcript."""
    fix: str | None = None
    new: bool = False
    by_model: bool = False
    """A model wrote the name and the fix, and may have taken words of a transcript into them."""
    quote: Evidence | None = None
    fit: float = 0
    """How typical it is of the group."""
    check: str = ""
    """What a failure is put down to: `rule:NAME` or `dimension:NAME`."""
    general: str = ""
    """A name for its cause that quotes nobody."""
    decisive: bool = False
    """Mending this cause alone would make it pass."""


class Report(BaseModel):
    """The verdict on one transcript, with the chain of evidence behind it."""

    id: str
    task: str
    trial: int = 0
    metadata: dict[str, Any] = Field(default_factory=dict)
    verdict: Verdict
    score: float | None
    base_score: float | None = None
    """The weighted mean of the dimensions, from 0 to 100, before penalties."""
    critical: list[str] = Field(default_factory=list)
    """The critical rules and dimensions that failed."""
    unmet: list[str] = Field(default_factory=list)
    """The `must_pass` dimensions that failed, or that a failed rule kept from passing."""
    undecided: bool = False
    """It is `unscored` for lack of evidence: a dimension is undecided, or there is no agent."""
    needs_review: bool = False
    review_reasons: list[str] = Field(default_factory=list)
    risk_flags: list[str] = Field(default_factory=list)
    rules: list[RuleResult] = Field(default_factory=list)
    dimensions: list[DimensionResult] = Field(default_factory=list)
    sections: list[SectionResult] = Field(default_factory=list)
    outline: Outline = Field(default_factory=Outline)
    final: Final | None = None
    topic: str | None = None
    """In a run: what the customer wanted."""
    cause: str | None = None
    """In a run: what went wrong, where the settled verdict is a failure."""
    groups: dict[str, Membership] = Field(default_factory=dict, exclude=True, repr=False)
    """All that is known of the `topic` and the `cause`."""

    @property
    def settled(self) -> "Report":
        """The result: this report with reviewers' overrules applied, or itself if it has none.

        Whatever counts, groups, filters or compares reads `report.settled.verdict`, `.score`,
        `.dimensions` and so on. The report's own fields stay the machine's.
        """
        if not self.final:
            return self
        outcome = {"verdict": self.final.verdict, "score": self.final.score, "final": self.final}
        return (self.final.report or self).model_copy(update=outcome)

    @property
    def failed_dimensions(self) -> list[str]:
        """Those under their mark. One that only serves as a condition cannot fail."""
        decisive = {*self.critical, *self.unmet}
        return [
            each.name
            for each in self.dimensions
            if each.passed is False and (each.weight or each.name in decisive)
        ]

    @property
    def headline(self) -> str:
        """The verdict with its main cause, on one line."""
        if self.critical:
            return f"critical: {', '.join(self.critical)}"
        if self.verdict == "error":
            broken = [rule.name for rule in self.rules if rule.status == "error"]
            broken += [result.name for result in self.dimensions if result.status == "error"]
            return f"not checked: {', '.join(broken)}"
        if self.verdict == "unscored":
            if self.undecided:
                return self.review_reasons[0]
            chosen = [f"{each.name}: {each.choice}" for each in self.dimensions if each.choice]
            return "; ".join(chosen) or "no rule or dimension applied"
        failed = [*self.risk_flags, *self.failed_dimensions]
        score = f"score {Words().number(self.score)}"
        return f"{score}; failed: {', '.join(failed)}" if failed else score

    def _repr_html_(self) -> str:
        from evalkit.support.pages import render_page

        return render_page("notebook_report.html", report=self)
