"""Which rule or dimension a failure is put down to, and what that cause is called."""

from dataclasses import dataclass
from datetime import UTC, datetime

from evalkit.fusion import ScoreFusion
from evalkit.grouping.model import Group
from evalkit.report import DimensionResult, Evidence, Overrule, Report, RuleResult
from evalkit.rubric.model import Rubric
from evalkit.text.plain import shortened
from evalkit.words import Words

_SAME_AS = {"no_early_close": "closes", "no_secret_request": "secret", "no-rudeness": "rude"}
"""Checks and built-in rules that find what the judges find too, so that both make one cause."""
_LONGEST_NAME = 110
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Blame:
    """The finding that weighs most in a failure."""

    result: RuleResult | DimensionResult
    check: str
    key: str
    """Of its cause, as far as that is known without reading the conversation."""

    @property
    def evidence(self) -> list[Evidence]:
        return [e for e in self.result.evidence if e.status == "verified" and e.turn is not None]


class Blamer:
    """Puts the failures under one rubric down to their findings."""

    def __init__(self, rubric: Rubric) -> None:
        self.dimensions = {each.name: each for each in rubric.dimensions}
        self._rules = {each.name: each for each in rubric.rules}
        self._fusion = ScoreFusion(rubric)

    def blame(self, report: Report) -> Blame | None:
        """A knock-out comes first, then what had to pass, then what cost the most points."""
        if report.verdict != "fail":
            return None
        rules = [rule for rule in report.rules if rule.status == "failed"]
        judged = {each.name: each for each in report.dimensions}
        found: list[RuleResult | DimensionResult] = [r for r in rules if r.severity == "critical"]
        # Conduct has no weight. It comes before the outcome, which often follows from it.
        for name in (
            *(name for name in report.critical if name in judged),
            *sorted(report.unmet, key=lambda name: judged[name].weight),
        ):
            found += [*(rule for rule in rules if rule.dimension == name), judged[name]]
        result = found[0] if found else self._costliest(rules, report.dimensions)
        if isinstance(result, RuleResult):
            return Blame(result, f"rule:{result.name}", self._key_of(result))
        return Blame(result, *[f"dimension:{result.name}"] * 2) if result else None

    def would_pass(self, report: Report, blame: Blame) -> bool:
        """Whether mending this alone makes a pass. A rule's dimension is mended with it."""
        result, mended = blame.result, list[dict[str, object]]()
        if isinstance(result, RuleResult):
            mended.append({"kind": "rule", "name": result.name, "passed": True})
        name = result.dimension if isinstance(result, RuleResult) else result.name
        if name in self.dimensions:
            best = self.dimensions[name].kind.at(1)
            mended.append({"kind": "dimension", "name": name, **self._answer(name, best)})
        about = {"id": report.id, "reviewer": "", "reason": "", "time": _NEVER}
        overrules = [Overrule.model_validate(about | each) for each in mended]
        return self._fusion.overrule(report, overrules).settled.verdict == "pass"

    def title(self, group: Group, words: Words) -> str:
        """What a group is called."""
        way, tab, quote = group.name.partition("\t")
        if tab:
            return words("cause.such_as", name=self.name(way, words), quote=quote)
        if group.centre:
            return group.name or words("cause.unnamed", key=group.key.partition(":")[2])
        return group.name or self.name(group.key, words)

    def name(self, key: str, words: Words) -> str:
        """What the cause with this key is called."""
        kind, _, rest = key.partition(":")
        if kind == "way":
            return words(f"cause.{rest}")
        if kind == "call":
            fault, _, tool = rest.partition(":")
            return words(f"cause.call_{fault}", tool=tool)
        part = self._rules.get(rest) if kind == "rule" else self.dimensions.get(rest)
        if part and part.clause:
            return words("cause.clause", text=_short(part.clause))
        if kind == "dimension":
            builtin = rest in self.dimensions and self.dimensions[rest].builtin
            question = self.dimensions[rest].question if part else rest
            return words(f"cause.{builtin or 'question'}", text=_short(question))
        rule = self._rules.get(rest)
        check = getattr(rule, "check", "")
        # A name that anyone might give a rule, such as `finishes`, counts only with its check.
        for known in (rest, f"{check}-{rest}", check):
            if f"cause_of.{known}" in words.texts and not (known != rest and rule and rule.message):
                return words(f"cause_of.{known}")
        return _short(rule.message) if rule and rule.message else words("cause.rule", name=rest)

    def _answer(self, name: str, score: float) -> dict[str, object]:
        choices = self.dimensions[name].choices
        if isinstance(choices, dict):
            return {"choice": max(choices, key=choices.__getitem__)}
        return {"score": score}

    def _key_of(self, rule: RuleResult) -> str:
        if rule.fault:
            return f"call:{rule.fault}"
        check = getattr(self._rules.get(rule.name), "check", "")
        way = _SAME_AS.get(check) or _SAME_AS.get(rule.name)
        return f"way:{way}" if way else f"rule:{rule.name}"

    def _costliest(
        self, rules: list[RuleResult], results: list[DimensionResult]
    ) -> RuleResult | DimensionResult | None:
        scored = [(each, each.score) for each in results if each.score is not None]
        weights = sum(each.weight for each, _ in scored) or 1
        costs: list[tuple[float, RuleResult | DimensionResult]] = [(r.penalty, r) for r in rules]
        for each, score in scored:
            lost = each.weight * (100 - self.dimensions[each.name].points(score)) / weights
            capping = [rule for rule in rules if rule.name in each.capped_by]
            costs.append((lost + capping[0].penalty, capping[0]) if capping else (lost, each))
        return max(costs, key=lambda cost: cost[0])[1] if costs else None


def _short(text: str) -> str:
    return shortened(" ".join(text.split()).rstrip(".。"), _LONGEST_NAME)
