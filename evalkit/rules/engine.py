"""Run a rubric's rules, and rules in Python, on a transcript."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from evalkit.report import DimensionResult, Evidence, Outline, RuleResult
from evalkit.rubric.checks import PENALTIES, RuleSpec
from evalkit.rubric.model import Rubric
from evalkit.rules import assertions, calls, conduct, data, expected_calls, figures, limits, words
from evalkit.rules.base import Check, Rule
from evalkit.rules.conditions import Conditions
from evalkit.rules.facts import Facts
from evalkit.rules.grounding import Grounding
from evalkit.rules.plugins import PythonCheck
from evalkit.support.errors import CheckError, RubricError
from evalkit.transcript import Transcript

MAX_EVIDENCE = 20
"""How many places one rule's result keeps."""

_CHECKS: dict[str, Callable[[Any], Check]] = {
    "forbids": words.ForbiddenWords,
    "requires": words.RequiredWords,
    "personal_data": words.PersonalData,
    "states_value": figures.StatedValue,
    "grounded": Grounding,
    "state": data.EndState,
    "json_schema": data.SchemaFit,
    "limit": limits.Limit,
    "tool_calls": expected_calls.ExpectedCalls,
    "forbids_call": calls.ForbiddenCall,
    "requires_call": calls.RequiredCall,
    "call_order": calls.CallOrder,
    "confirmation": calls.Confirmation,
    "each_call": assertions.CallAssertion,
    "expected_answer": lambda spec: figures.expected_answer,
    **dict.fromkeys(conduct.CHECKS, lambda spec: conduct.CHECKS[spec.check]),
}


class RuleEngine:
    """The rules of a rubric, compiled once. A rule that cannot be decided gives `error`."""

    def __init__(self, rubric: Rubric, rules: Iterable[Rule] = ()) -> None:
        compiled: list[tuple[RuleSpec, Check]] = [
            (spec, _CHECKS[spec.check](spec)) for spec in rubric.rules
        ]
        compiled += [(check.spec, check) for check in map(PythonCheck, rules)]
        self.names = [spec.name for spec, _ in compiled]
        dimensions = [d.name for d in rubric.dimensions if not d.is_category]
        for spec, _ in compiled:
            if self.names.count(spec.name) > 1:
                raise RubricError(f"two rules are named {spec.name!r}; rename one")
            if spec.dimension and spec.dimension not in dimensions:
                raise RubricError(
                    f"the rule {spec.name} caps {spec.dimension!r}, "
                    f"which is no scored dimension of the rubric {rubric.name}"
                )
        self.specs = [spec for spec, _ in compiled]
        self._stages: dict[int, list[tuple[RuleSpec, Check]]] = defaultdict(list)
        for spec, check in compiled:
            whole = spec.model_copy(update={"when": rubric.condition(spec)})
            self._stages[rubric.stage(spec)].append((whole, check))

    def check(self, transcript: Transcript, outline: Outline) -> list[RuleResult]:
        """The results of the rules that wait on no judge."""
        return _run(self._stages[0], transcript, outline, ())

    def check_waiting(
        self,
        transcript: Transcript,
        outline: Outline,
        judged: Sequence[DimensionResult],
        stage: int = 1,
    ) -> list[RuleResult]:
        """The results of the rules that wait on the dimensions of the stage before `stage`."""
        return _run(self._stages[stage], transcript, outline, judged)


def _run(
    rules: list[tuple[RuleSpec, Check]],
    transcript: Transcript,
    outline: Outline,
    judged: Sequence[DimensionResult],
) -> list[RuleResult]:
    facts = Facts(transcript)
    conditions = Conditions(facts, outline, judged)
    return [_decide(spec, check, facts, conditions) for spec, check in rules]


def _decide(spec: RuleSpec, check: Check, facts: Facts, conditions: Conditions) -> RuleResult:
    try:
        grounds = conditions.grounds(spec.when) if spec.when else []
        finding = None if grounds is None else check(facts)
    except CheckError as error:
        return _result(spec, "error", str(error))
    except RecursionError:
        return _result(spec, "error", "the data is nested too deeply")
    if finding is None:
        return _result(spec, "skipped")
    if finding.passed:
        return _result(spec, "passed", finding.message, finding.evidence)
    # What is missing has no place, but the words that called for it have one.
    evidence = finding.evidence or grounds or ()
    result = _result(spec, "failed", spec.message or finding.message, evidence)
    result.fault = finding.fault
    return result


def _result(
    spec: RuleSpec,
    status: Literal["passed", "failed", "skipped", "error"],
    message: str = "",
    evidence: Sequence[Evidence] = (),
) -> RuleResult:
    penalty = PENALTIES[spec.severity] if spec.penalty is None else spec.penalty
    return RuleResult(
        name=spec.name,
        status=status,
        severity=spec.severity,
        penalty=penalty if status == "failed" else 0,
        message=message,
        evidence=list(evidence[:MAX_EVIDENCE]),
        dimension=spec.dimension,
    )
