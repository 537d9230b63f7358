"""What a comparison found: `comparison.json`."""

from typing import Literal

from pydantic import BaseModel, Field

from evalkit.llm.usage import Usage
from evalkit.stats.intervals import Rate
from evalkit.stats.preference import Choices, Preference, Side

Kind = Literal[
    "pass_rate",
    "shown_to_pass",
    "not_failed",
    "score",
    "section",
    "dimension",
    "choice",
    "cause",
    "rule",
    "preference",
    "agreement",
]
Conclusion = Literal["better", "worse", "unclear", "more", "less"]
"""The last two are for the share of a category's choice, or of a cause."""

_UNCLEAR_SHIFTS = 5


class Metric(BaseModel):
    """One measure on both sides, as a mean over tasks. Higher is always better."""

    name: str
    kind: Kind
    baseline: float
    candidate: float
    difference: float
    low: float | None
    high: float | None
    """With `low`, the difference's 95% interval, which is not corrected."""
    p_value: float
    p_adjusted: float = 1
    conclusion: Conclusion = "unclear"
    detectable: float | None = None
    """If unclear, the smallest difference that would be found at 80% power; None if none would."""
    tasks: tuple[int, int]
    """The tasks with a value in the baseline and in the candidate."""
    span: float = 1
    """The width of the scale."""
    test: str

    @property
    def is_rate(self) -> bool:
        return self.span == 1 and max(self.baseline, self.candidate) <= 1

    @property
    def unbroken(self) -> bool:
        """Whether it is a rule that neither side broke."""
        return self.kind == "rule" and self.baseline == self.candidate == 1


class Change(BaseModel):
    """A task that went differently, with the two trials that show it best."""

    task: str
    baseline_id: str
    candidate_id: str
    passes: float
    """The change in the share of its trials that pass."""
    score: float
    """The change in its mean score."""
    causes: list[str]
    """The rules and dimensions that fail on the worse side alone."""


class Duel(BaseModel):
    """A judge's choice between two transcripts of one task."""

    task: str
    baseline_id: str
    candidate_id: str
    choices: Choices
    winner: Side
    reasoning: str


class Pairwise(Preference):
    """A judge's choices over all pairs."""

    judge: str
    identical: int
    """The pairs that needed no judge, and are counted nowhere else here."""
    errors: int
    first_error: str | None = None
    duels: list[Duel]


class Comparison(BaseModel):
    """One candidate against the baseline."""

    baseline: str
    candidate: str
    summary: str = ""
    """The conclusion in one sentence."""
    observational: bool = False
    """The two sides have different tasks, so a difference may have any cause."""
    pairs: int
    """The tasks with a verdict on both sides."""
    unpaired: int
    """The tasks that only one side has."""
    errored: int = 0
    """The tasks left out because a side has only errors."""
    unscored: int = 0
    """The tasks left out because a side is undecided, or nothing applied."""
    left_out: dict[str, list[str]] = Field(default_factory=dict)
    """The first tasks of each of those three kinds."""
    metrics: list[Metric]
    categories: list[Metric] = Field(default_factory=list)
    """The share of each choice of each category, named `category: choice`. No gate reads them."""
    causes: list[Metric] = Field(default_factory=list)
    """The share that failed for each cause. No gate reads these either."""
    warnings: list[str] = Field(default_factory=list)
    regressions: list[Change] = Field(default_factory=list)
    improvements: list[Change] = Field(default_factory=list)
    pairwise: Pairwise | None = None

    def metric(self, name: str) -> Metric:
        """The first metric of this name: `pass_rate`, `score`, a section, dimension or rule."""
        for metric in [*self.metrics, *self.categories, *self.causes]:
            if metric.name == name:
                return metric
        raise KeyError(name)

    @property
    def shown(self) -> list[Metric]:
        """The metrics that get a row. Rules that nobody broke share a note."""
        return [metric for metric in self.metrics if not metric.unbroken] + _notable(
            self.categories
        )

    @property
    def shown_causes(self) -> list[Metric]:
        """Those that clearly grew or shrank, and the largest other differences."""
        return _notable([metric for metric in self.causes if metric.difference])

    @property
    def primary(self) -> Metric | None:
        """The pass rate or, where that would leave out most tasks, the share that do not fail."""
        kind = "not_failed" if self.mostly_undecided else "pass_rate"
        return next((metric for metric in self.metrics if metric.kind == kind), None)

    @property
    def mostly_undecided(self) -> bool:
        """As where each task is one answer, to which no customer replies."""
        tasks = {metric.kind: min(metric.tasks) for metric in self.metrics}
        return tasks.get("not_failed", 0) > 2 * tasks.get("pass_rate", 0)

    @property
    def conclusion(self) -> Conclusion:
        """That of the primary measure."""
        return self.primary.conclusion if self.primary else "unclear"


def _notable(shifts: list[Metric]) -> list[Metric]:
    return [m for n, m in enumerate(shifts) if n < _UNCLEAR_SHIFTS or m.conclusion != "unclear"]


class RunTotals(BaseModel):
    """One run as a whole, paired or not."""

    name: str
    rubric: str
    judge: str
    screening: bool
    """The local judge gave its scores, which are a first look."""
    transcripts: int
    errors: int
    unread: int
    pass_rate: Rate
    machine_pass_rate: Rate | None = None
    """Where there are overrules, the pass rate without them."""
    pass_k: list[float]

    @property
    def lost(self) -> int:
        """The records that should have had a verdict, and have none."""
        return self.errors + self.unread


class Retested(BaseModel):
    """How one variant of an experiment did on the cases from a run, counted in trials."""

    name: str
    failures: int = 0
    mended: int = 0
    still_failing: int = 0
    """The recorded failures that it passes, and that it fails. Others have no verdict."""
    passes: int = 0
    broken: int = 0
    """The recorded passes that it fails."""


class RegressionGate(BaseModel):
    """The outcome of `--fail-on-regression`."""

    name: Literal["fail_on_regression"] = "fail_on_regression"
    passed: bool
    message: str


class Comparisons(BaseModel):
    """Each candidate against the baseline."""

    format: int = 1
    comparisons: list[Comparison]
    runs: list[RunTotals]
    retested: list[Retested] = Field(default_factory=list)
    gates: list[RegressionGate] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
    """Of this command: pairwise judging, or all of an experiment."""

    def __str__(self) -> str:
        return "\n".join(comparison.summary for comparison in self.comparisons)
