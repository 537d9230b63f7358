"""Rule results and judged dimensions become a score and a verdict. No model has a say here."""

from collections.abc import Sequence
from typing import Any

from evalkit.report import (
    ADDRESSES_JUDGE,
    DimensionResult,
    Doubt,
    Final,
    Outline,
    Overrule,
    Report,
    RuleResult,
    Verdict,
)
from evalkit.rubric.checks import PENALTIES
from evalkit.rubric.model import Dimension, Rubric
from evalkit.rubric.when import When
from evalkit.transcript import Transcript

_REASONS: dict[Doubt, str] = {
    "low_confidence": "low confidence ({confidence:.2f})",
    "failed_quote": "a quote could not be verified",
    "no_quote": "the judge gave no quote",
    "at_odds_with_rule": "the judge passed it, but the rule {rules} failed",
    "self_check": "the self-check found that the quotes do not support the score",
    "disagreement": "the judges or samples disagree",
    "unchecked_judge": "a critical failure, by a judge that was never checked against people",
}
_UNDECIDED = "the judge found nothing to go on"
_ABOUT_CONFIDENCE = ("low_confidence", "disagreement")


class ScoreFusion:
    """The arithmetic of a rubric."""

    def __init__(self, rubric: Rubric) -> None:
        self._pass_mark = rubric.pass_mark
        self._penalties = {r.name: r.penalty for r in rubric.rules if r.penalty is not None}
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._whens = {("rule", r.name): r.when for r in rubric.rules if r.when}
        self._whens |= {("dimension", d.name): d.when for d in rubric.dimensions if d.when}

    def fuse(
        self,
        transcript: Transcript,
        outline: Outline,
        rules: Sequence[RuleResult],
        dimensions: Sequence[DimensionResult],
    ) -> Report:
        """The report on `transcript`."""
        order = list(self._dimensions)
        capped = [
            self._capped(d, rules) for d in sorted(dimensions, key=lambda d: order.index(d.name))
        ]
        verdict, score = self._verdict(rules, capped)
        gaps = []
        if transcript.lacks_agent and verdict in ("pass", "unscored"):
            verdict, score, gaps = "unscored", None, ["no agent says or does anything"]
        elif verdict == "unscored":
            gaps = _gaps(capped)
        unmet = self._unmet(rules, capped)
        settled = any(d.name in unmet and not d.doubts for d in capped)
        reasons = gaps + [
            f"{d.name}: "
            + _REASONS[doubt].format(confidence=d.confidence, rules=", ".join(d.capped_by))
            for d in capped
            for doubt in d.doubts
            # A calibrated threshold guarantees each dimension, and not just the verdict.
            if not (settled and doubt in _ABOUT_CONFIDENCE and not d.calibrated)
        ]
        addressing = dict.fromkeys(e.turn for e in outline.events if e.name == ADDRESSES_JUDGE)
        reasons += [f"turn {turn} holds text that addresses the judge" for turn in addressing]
        return Report(
            id=transcript.id,
            task=transcript.task,
            trial=transcript.trial,
            metadata=transcript.metadata,
            outline=outline,
            **self._outcome(verdict, score, rules, capped, gaps, reasons),
        )

    def overrule(self, report: Report, overrules: Sequence[Overrule]) -> Report:
        """`report` with what follows from reviewers' decisions, as `final` and `settled`."""
        names = {rule.name for rule in report.rules}
        latest = {
            (o.kind, o.name): o
            for o in sorted(overrules, key=lambda o: o.time)
            if (o.name in names if o.kind == "rule" else self._is_on_scale(o))
        }
        if not latest:
            return report
        noes = [o.name for o in latest.values() if o.kind == "dimension" and o.score == 0]
        off = {part for part, when in self._whens.items() if any(_needs(when, no) for no in noes)}
        rules = [
            self._settled_rule(rule, latest.get(part := ("rule", rule.name)), part in off)
            for rule in report.rules
        ]
        judged = {result.name: result for result in report.dimensions}
        dimensions = []
        for name, dimension in self._dimensions.items():
            result = DimensionResult(name=name, status="skipped", weight=dimension.weight)
            decision = latest.get(("dimension", name))
            if decision and decision.score is not None:  # a person's score is not capped
                dimensions.append(self._rescored(result, decision.score))
            elif name in judged:
                capped = self._capped(self._uncapped(judged[name]), rules)
                dimensions.append(result if ("dimension", name) in off else capped)
        settled = self._settled(report, rules, dimensions)
        applied = list(latest.values())
        final = Final(
            verdict=settled.verdict, score=settled.score, overrules=applied, report=settled
        )
        return report.model_copy(update={"final": final})

    def _settled(
        self, report: Report, rules: list[RuleResult], dimensions: list[DimensionResult]
    ) -> Report:
        """A person has looked at it, so it needs one only while it still has no verdict."""
        verdict, score = self._verdict(rules, dimensions)
        gaps = _gaps(dimensions) if verdict == "unscored" else []
        outcome = self._outcome(verdict, score, rules, dimensions, gaps, reasons=gaps)
        return report.model_copy(update=outcome | {"final": None})

    def _outcome(
        self,
        verdict: Verdict,
        score: float | None,
        rules: Sequence[RuleResult],
        dimensions: Sequence[DimensionResult],
        gaps: list[str],
        reasons: list[str],
    ) -> dict[str, Any]:
        """The fields of a report that an overrule can change."""
        return {
            "verdict": verdict,
            "score": score,
            "base_score": None if score is None else round(self._base(dimensions), 2),
            "critical": self._critical(rules, dimensions),
            "unmet": self._unmet(rules, dimensions),
            "undecided": bool(gaps),
            "needs_review": bool(reasons),
            "review_reasons": reasons,
            "risk_flags": [rule.name for rule in rules if rule.status == "failed"],
            "rules": list(rules),
            "dimensions": list(dimensions),
        }

    def _is_on_scale(self, overrule: Overrule) -> bool:
        """The rubric may have changed since it was given."""
        dimension, score = self._dimensions.get(overrule.name), overrule.score
        return bool(dimension and score is not None and dimension.low <= score <= dimension.high)

    def _settled_rule(self, rule: RuleResult, decision: Overrule | None, off: bool) -> RuleResult:
        if not decision and not off:
            return rule
        status = "skipped" if not decision else "passed" if decision.passed else "failed"
        penalty = self._stake(rule) if status == "failed" else 0
        why = {"message": decision.reason if decision else "", "evidence": []}
        kept = status == rule.status
        return rule.model_copy(update={} if kept else {"status": status, "penalty": penalty} | why)

    def _uncapped(self, result: DimensionResult) -> DimensionResult:
        if result.uncapped_score is None:
            return result
        doubts = [doubt for doubt in result.doubts if doubt != "at_odds_with_rule"]
        free = {"capped_by": [], "uncapped_score": None, "doubts": doubts}
        return self._rescored(result, result.uncapped_score).model_copy(update=free)

    def _stake(self, rule: RuleResult) -> float:
        return rule.penalty or self._penalties.get(rule.name, PENALTIES[rule.severity])

    def _rescored(self, result: DimensionResult, score: float) -> DimensionResult:
        passed = score >= self._dimensions[result.name].threshold
        return result.model_copy(update={"status": "scored", "score": score, "passed": passed})

    def _capped(self, result: DimensionResult, rules: Sequence[RuleResult]) -> DimensionResult:
        """A failed rule holds the dimension that it names to the middle of its scale."""
        dimension = self._dimensions[result.name]
        middle, failed = _middle(dimension), _failed_rules(rules, result.name)
        if not failed or result.score is None or result.score <= middle:
            return result
        capped = self._rescored(result, middle)
        capped.capped_by, capped.uncapped_score = failed, result.score
        if result.passed:
            capped.doubts = [*result.doubts, "at_odds_with_rule"]
            if result.calibrated and result.confidence is not None and not capped.passed:
                # The confidence, and any doubt about it, were those of a pass.
                capped.confidence = round(1 - result.confidence, 4)
                capped.doubts = [d for d in capped.doubts if d not in _ABOUT_CONFIDENCE]
        return capped

    def _verdict(
        self, rules: Sequence[RuleResult], dimensions: Sequence[DimensionResult]
    ) -> tuple[Verdict, float | None]:
        if self._critical(rules, dimensions):
            return "fail", 0
        counted = [d for d in dimensions if not self._dimensions[d.name].is_condition]
        statuses = {rule.status for rule in rules} | {d.status for d in counted}
        if "error" in statuses or any(d.status == "error" for d in dimensions):
            return "error", None
        if statuses.isdisjoint({"passed", "failed", "scored"}):
            return "unscored", None
        score = self._score(rules, dimensions)
        if self._unmet(rules, dimensions):
            return "fail", score
        undecided = [self._dimensions[d.name] for d in counted if d.status == "undecided"]
        has_mean = any(d.weight and d.score is not None for d in dimensions)
        if any(d.decisive or not has_mean for d in undecided):
            best = [
                self._rescored(d, self._dimensions[d.name].high) if d.status == "undecided" else d
                for d in dimensions
            ]
            hopeless = self._score(rules, best) < self._pass_mark
            return ("fail", score) if hopeless else ("unscored", None)
        return ("pass" if score >= self._pass_mark else "fail"), score

    def _score(self, rules: Sequence[RuleResult], dimensions: Sequence[DimensionResult]) -> float:
        return round(max(0, self._base(dimensions) - sum(rule.penalty for rule in rules)), 2)

    def _critical(
        self, rules: Sequence[RuleResult], dimensions: Sequence[DimensionResult]
    ) -> list[str]:
        return [r.name for r in rules if r.status == "failed" and r.severity == "critical"] + [
            d.name for d in dimensions if d.passed is False and self._dimensions[d.name].critical
        ]

    def _unmet(
        self, rules: Sequence[RuleResult], dimensions: Sequence[DimensionResult]
    ) -> list[str]:
        """Without a score, a dimension is still lost where a failed rule would cap any score."""

        def is_lost(result: DimensionResult, dimension: Dimension) -> bool:
            if result.passed is not None:
                return not result.passed
            capped = bool(_failed_rules(rules, result.name))
            return capped and _middle(dimension) < dimension.threshold

        pairs = ((result, self._dimensions[result.name]) for result in dimensions)
        return [d.name for result, d in pairs if d.must_pass and is_lost(result, d)]

    def _base(self, dimensions: Sequence[DimensionResult]) -> float:
        scored = [
            (d.weight, self._dimensions[d.name].points(d.score))
            for d in dimensions
            if d.score is not None
        ]
        total = sum(weight for weight, _ in scored)
        return sum(weight * points for weight, points in scored) / total if total else 100


def _gaps(dimensions: Sequence[DimensionResult]) -> list[str]:
    return [f"{d.name}: {_UNDECIDED}" for d in dimensions if d.status == "undecided"]


def _needs(when: When, dimension: str) -> bool:
    """Whether `when` is certain to be false once that yes/no dimension is a no."""
    if when.judged == dimension or any(_needs(part, dimension) for part in when.all):
        return True
    return bool(when.any) and all(_needs(part, dimension) for part in when.any)


def _middle(dimension: Dimension) -> float:
    return (dimension.low + dimension.high) / 2


def _failed_rules(rules: Sequence[RuleResult], dimension: str) -> list[str]:
    return [rule.name for rule in rules if rule.status == "failed" and rule.dimension == dimension]
