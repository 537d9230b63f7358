"""Rule results and judged dimensions become a score and a verdict. No model has a say here."""

from collections.abc import Mapping, Sequence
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
    SectionResult,
    Verdict,
)
from evalkit.rubric.checks import PENALTIES, RuleSpec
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
_NO_AGENT = "no agent says or does anything"
_UNDECIDED = "the judge found nothing to go on"
_ABOUT_CONFIDENCE = ("low_confidence", "disagreement")


class ScoreFusion:
    """The arithmetic of a rubric."""

    def __init__(self, rubric: Rubric, rules: Sequence[RuleSpec] = ()) -> None:
        """`rules` adds those in Python, which may name a section too."""
        self._section_of = {rule.name: rule.section for rule in [*rubric.rules, *rules]}
        sections = [*rubric.section_names, *filter(None, self._section_of.values())]
        self._sections = list(dict.fromkeys(sections))
        sorts = [dimension.is_category for dimension in rubric.dimensions]
        self._only_sorts = any(sorts) and all(sorts) and not self._section_of
        self._pass_mark = rubric.pass_mark
        self._penalties = {r.name: r.penalty for r in rubric.rules if r.penalty is not None}
        self._dimensions = {dimension.name: dimension for dimension in rubric.dimensions}
        self._whens = {("rule", r.name): rubric.condition(r) for r in rubric.rules}
        self._whens |= {("dimension", d.name): rubric.condition(d) for d in rubric.dimensions}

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
        if transcript.lacks_agent and verdict in ("pass", "unscored") and not self._only_sorts:
            verdict, score, gaps = "unscored", None, [_NO_AGENT]
        elif verdict == "unscored":
            gaps = self._gaps(capped)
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
        decided = {name: self._decided(o) for (kind, name), o in latest.items() if kind != "rule"}
        applies = {part: when and _holds(when, decided) for part, when in self._whens.items()}
        off = {part for part, holds in applies.items() if holds is False}
        rules = [
            self._settled_rule(rule, latest.get(part := ("rule", rule.name)), part in off)
            for rule in report.rules
        ]
        judged = {result.name: result for result in report.dimensions}
        dimensions = []
        for name, dimension in self._dimensions.items():
            result = DimensionResult(name=name, status="skipped", weight=dimension.weight)
            if name in decided:  # a person's score is not capped
                dimensions.append(decided[name])
            elif applies["dimension", name] and name in judged and judged[name].status == "skipped":
                dimensions.append(result.model_copy(update={"status": "undecided"}))  # never asked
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
        """The report after overrules.

        A person has looked at it, so it needs one only while it still has no verdict.
        """
        verdict, score = self._verdict(rules, dimensions)
        gaps = self._gaps(dimensions) if verdict == "unscored" else []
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
            "sections": [self._subtotal(name, rules, dimensions, gaps) for name in self._sections],
        }

    def _is_on_scale(self, overrule: Overrule) -> bool:
        """Whether an overrule's answer still fits its dimension.

        The rubric may have changed since it was given.
        """
        dimension = self._dimensions.get(overrule.name)
        return bool(dimension and dimension.takes(overrule.score, overrule.choice))

    def _decided(self, overrule: Overrule) -> DimensionResult:
        weight = self._dimensions[overrule.name].weight
        result = DimensionResult(name=overrule.name, status="scored", weight=weight)
        return self._rescored(result, overrule.score or 0, overrule.choice)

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
        own = self._rescored(result, result.uncapped_score, result.raw_choice)
        return own.model_copy(update=free)

    def _stake(self, rule: RuleResult) -> float:
        return rule.penalty or self._penalties.get(rule.name, PENALTIES[rule.severity])

    def _rescored(
        self, result: DimensionResult, score: float, choice: str | None = None
    ) -> DimensionResult:
        """`result` with another answer. Where there are choices, the score is that of one."""
        dimension = self._dimensions[result.name]
        choice = choice or dimension.kind.choice_at(score)
        given = score if choice is None else dimension.kind.share(choice)
        passed = None if given is None else given >= dimension.threshold
        answer = {"status": "scored", "score": given, "choice": choice, "passed": passed}
        return result.model_copy(update=answer)

    def _subtotal(
        self,
        name: str,
        rules: Sequence[RuleResult],
        dimensions: Sequence[DimensionResult],
        gaps: list[str],
    ) -> SectionResult:
        """A section's result. A section is scored as if it were the whole rubric."""
        own = [d for d in dimensions if self._dimensions[d.name].section == name]
        _, score = self._verdict([r for r in rules if self._section_of.get(r.name) == name], own)
        points, possible = self._sums(own)
        return SectionResult(
            name=name,
            score=None if _NO_AGENT in gaps else score,
            points=round(points / 100, 4),
            possible=round(possible, 4),
        )

    def _capped(self, result: DimensionResult, rules: Sequence[RuleResult]) -> DimensionResult:
        """The result under its failed rules, which hold the dimension that they name to its cap."""
        cap, failed = self._dimensions[result.name].cap, _failed_rules(rules, result.name)
        if not failed or result.score is None or result.score <= cap:
            return result
        capped = self._rescored(result, cap)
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
        if score >= self._pass_mark and self._all_declined(counted):
            return "unscored", None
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

    def _all_declined(self, dimensions: Sequence[DimensionResult]) -> bool:
        """Whether the judge says that nothing applies, not even what must pass.

        Rules that found no breach then earn no pass.
        """
        declined = all(d.status == "not_applicable" for d in dimensions)
        return declined and any(self._dimensions[d.name].must_pass for d in dimensions)

    def _gaps(self, dimensions: Sequence[DimensionResult]) -> list[str]:
        counted = [d for d in dimensions if not self._dimensions[d.name].is_condition]
        undecided = [d for d in dimensions if d.status == "undecided"]
        gaps = counted if self._all_declined(counted) else undecided
        return [f"{d.name}: {_UNDECIDED}" for d in gaps]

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
        """Whether a dimension that must pass has not.

        Without a score, a dimension is still lost where a failed rule would cap any score.
        """

        def is_lost(result: DimensionResult, dimension: Dimension) -> bool:
            if result.passed is not None:
                return not result.passed
            capped = bool(_failed_rules(rules, result.name))
            return capped and dimension.cap < dimension.threshold

        pairs = ((result, self._dimensions[result.name]) for result in dimensions)
        return [d.name for result, d in pairs if d.must_pass and is_lost(result, d)]

    def _base(self, dimensions: Sequence[DimensionResult]) -> float:
        points, weights = self._sums(dimensions)
        return points / weights if weights else 100

    def _sums(self, dimensions: Sequence[DimensionResult]) -> tuple[float, float]:
        """Over those with a score: the weighted points, each from 0 to 100, and the weights."""
        scored = [
            (d.weight, self._dimensions[d.name].points(d.score))
            for d in dimensions
            if d.score is not None
        ]
        return sum(weight * points for weight, points in scored), sum(w for w, _ in scored)


def _holds(when: When, decided: Mapping[str, DimensionResult]) -> bool | None:
    """Whether `when` is true, as far as the answers in `decided` tell. None where they do not."""
    parts = [_holds(part, decided) for part in when.all]
    for name, choices in when.answers.items():
        result = decided.get(name)
        if result is None:
            parts.append(None)
        else:
            parts.append(result.choice in choices if choices else result.passed)
    if either := [_holds(part, decided) for part in when.any]:
        parts.append(True if True in either else None if None in either else False)
    if when.not_:
        parts.append(None if (opposite := _holds(when.not_, decided)) is None else not opposite)
    if when.said or when.event or when.called or when.metadata or when.test:
        parts.append(None)
    return False if False in parts else None if None in parts else True


def _failed_rules(rules: Sequence[RuleResult], dimension: str) -> list[str]:
    return [rule.name for rule in rules if rule.status == "failed" and rule.dimension == dimension]
