"""The totals of one rule, and of one dimension."""

import math

from pydantic import BaseModel, Field

from evalkit.report import DimensionResult, RuleResult
from evalkit.rubric.model import Dimension, Severity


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
