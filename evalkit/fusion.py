"""Rule results and judged dimensions become a score and a verdict. No model has a say here."""

from collections.abc import Sequence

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
            gaps = [f"{d.name}: {_UNDECIDED}" for d in capped if d.status == "undecided"]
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
            verdict=verdict,
            score=score,
            base_score=None if score is None else round(self._base(capped), 2),
            critical=self._critical(rules, capped),
            unmet=unmet,
            undecided=bool(gaps),
            needs_review=bool(reasons),
            review_reasons=reasons,
            risk_flags=[rule.name for rule in rules if rule.status == "failed"],
            rules=list(rules),
            dimensions=capped,
            outline=outline,
        )

    def overrule(self, report: Report, overrules: Sequence[Overrule]) -> Report:
        """`report` with the verdict that follows from reviewers' decisions, as `final`."""
        latest = {(o.kind, o.name): o for o in sorted(overrules, key=lambda o: o.time)}
        rules, dimensions, applied = [], [], []
        for rule in report.rules:
            if decision := latest.get(("rule", rule.name)):
                applied.append(decision)
                failure = {"status": "failed", "penalty": self._stake(rule)}
                success = {"status": "passed", "penalty": 0}
                rule = rule.model_copy(update=success if decision.passed else failure)
            rules.append(rule)
        for result in report.dimensions:
            decision = latest.get(("dimension", result.name))
            if decision and decision.score is not None:  # a person's score is not capped
                applied.append(decision)
                dimensions.append(self._rescored(result, decision.score))
            elif result.uncapped_score is not None:
                dimensions.append(
                    self._capped(self._rescored(result, result.uncapped_score), rules)
                )
            else:
                dimensions.append(self._capped(result, rules))
        if not applied:
            return report
        verdict, score = self._verdict(rules, dimensions)
        final = Final(verdict=verdict, score=score, overrules=applied)
        return report.model_copy(update={"final": final})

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


def _middle(dimension: Dimension) -> float:
    return (dimension.low + dimension.high) / 2


def _failed_rules(rules: Sequence[RuleResult], dimension: str) -> list[str]:
    return [rule.name for rule in rules if rule.status == "failed" and rule.dimension == dimension]
