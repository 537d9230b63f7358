"""What a cascade sent on, and whether its first judge still does as it did in training."""

from collections import Counter

from pydantic import BaseModel, Field

from evalkit.evaluation.setup import Setup
from evalkit.report import Report
from evalkit.stats.intervals import Rate, rate


class Drift(BaseModel):
    """A rate that is worse than in training: their 95% intervals do not meet."""

    dimension: str | None
    """The one that spot checks confirm less often. None: more transcripts are unsure."""
    found: Rate
    expected: Rate


class Cascade(BaseModel):
    """The transcripts that went on to the second judge, and those that needed no call to it."""

    escalated: int = 0
    saved: int = 0
    spot_checks: int = 0
    """Those of `escalated` of which the first judge was sure."""
    confirmed: dict[str, Rate] = Field(default_factory=dict)
    """For each dimension, the spot checks that left its verdict as it was."""
    drift: list[Drift] = Field(default_factory=list)


class CascadeTally:
    """Takes a run's reports one by one. What the judge was trained on cannot show drift."""

    def __init__(self, setup: Setup) -> None:
        self._plan = next((judge.cascade for judge in setup.judges if judge.cascade), None)
        self._wanted = self._plan or any(judge.part == "escalation" for judge in setup.judges)
        self._found, self._unseen, self._unsure = Cascade(), 0, 0
        self._checks = Counter[tuple[str, bool]]()

    def add(self, report: Report) -> None:
        results = report.dimensions
        escalated = any(result.escalated for result in results)
        if not escalated and not any(result.status == "scored" for result in results):
            return
        checks = [(each.name, each.spot_check) for each in results if each.spot_check is not None]
        self._found.escalated += escalated
        self._found.saved += not escalated
        self._found.spot_checks += bool(checks)
        if not any(result.trained_on for result in results):
            self._checks.update(checks)
            self._unseen += 1
            self._unsure += escalated and not checks

    def totals(self) -> Cascade | None:
        found, plan, checks = self._found, self._plan, self._checks
        if plan is None:
            return found if self._wanted else None
        found.confirmed = {
            name: rate(checks[name, True], checks[name, True] + checks[name, False])
            for name, _ in checks
        }
        found.drift = [
            Drift(dimension=name, found=now, expected=then)
            for name, now in found.confirmed.items()
            if _is_under(now, then := plan.confirmed.get(name, Rate()))
        ]
        if _is_under(plan.unsure, unsure := rate(self._unsure, self._unseen)):
            found.drift.append(Drift(dimension=None, found=unsure, expected=plan.unsure))
        return found


def _is_under(one: Rate, other: Rate) -> bool:
    return one.high is not None and other.low is not None and one.high < other.low
