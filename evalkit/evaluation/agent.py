"""The evaluation agent: which dimensions are judged, by whom, and how far to trust the result."""

import logging
import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from evalkit.calibration.file import Calibration
from evalkit.evaluation.cases import agent_acts, documents_seen, fewer
from evalkit.evaluation.panel import Assessor, Panel, together, unjudged
from evalkit.judges.base import Case, ChecksItself, Fitted, Judge, JudgeInfo, Judgement
from evalkit.judges.blend import BaseJudge
from evalkit.judges.choose import JudgeChoice, choose_judge, describe, listed
from evalkit.llm.address import Address
from evalkit.llm.client import Client
from evalkit.options import Options
from evalkit.preprocess.outline import Preprocessor
from evalkit.report import DimensionResult, Outline, RuleResult
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Dimension, Rubric
from evalkit.rules.conditions import holds
from evalkit.support.digest import digest
from evalkit.support.errors import CheckError, JudgeError, PartlyStored, SetupError, Unavailable
from evalkit.transcript import Transcript
from evalkit.words import Words

if TYPE_CHECKING:
    from evalkit.evaluation.on_top import OnTop

_NOTABLE_DISAGREEMENT = 0.2
_MOST_A_CALL = 64  # dimensions; the answers to more would outgrow many models' replies

Answers = dict[str, DimensionResult]
"""What has been judged of one transcript, by dimension."""


class EvaluationAgent:
    """Scores a rubric's dimensions, with verified quotes and, where it can, a calibration.

    It takes the arguments of `QualityInspector`, but for the rules.
    """

    def __init__(
        self,
        rubric: str | Path | Rubric = "support",
        judge: JudgeChoice | Sequence[JudgeChoice] = "local",
        *,
        client: Client | None = None,
        **options: Any,
    ) -> None:
        self.options = Options.of(**options)
        self.client = client or Client(self.options)
        choices = [] if listed(judge) == ["none"] else listed(judge)
        if self.options.escalate_to and not choices:
            raise SetupError("--escalate-to needs a first judge, such as --judge local")
        parts: dict[str, Sequence[JudgeChoice | None]] = {
            "judge": choices,
            "escalation": [self.options.escalate_to],
            "fallback": [self.options.fallback] if choices else [],
        }
        judges = {
            part: [choose_judge(c, self.client, self.options) for c in named if c is not None]
            for part, named in parts.items()
        }
        self.rubric = load_rubric(rubric)
        for each in judges["judge"]:
            self.rubric = each.adapt(self.rubric) if isinstance(each, Fitted) else self.rubric
        self._conditions = {d.name: self.rubric.condition(d) for d in self.rubric.dimensions}
        self.judges: list[JudgeInfo] = []
        self._panels: dict[str, Assessor] = {}
        self._answers: Answers | None = None
        for part, chosen in judges.items():
            if chosen:  # each judge may refuse the rubric here, before anything is spent
                self._panels[part], infos = self._seated(part, chosen, judges["judge"][0])
                self.judges += infos
        wants_check = self.options.self_check or any(d.self_check for d in self.rubric.dimensions)
        deciding = judges["judge"] + judges["escalation"]
        checks = any(isinstance(j, ChecksItself) or _base_of(j) for j in deciding)
        if deciding and wants_check and not checks:
            logging.getLogger("evalkit").warning("self_check needs an LLM judge; it is left out")
        self.calibration = None
        if (given := self.options.calibration) is not None:
            # In a cascade, the calibration says what the first judge is sure of.
            loaded = given if isinstance(given, Calibration) else Calibration.load(given)
            self.calibration = loaded.for_rubric(
                self.rubric, self.fingerprints("judge"), self.fingerprints("judge", alone=True)
            )

    def _seated(
        self, part: str, chosen: list[Judge], first: Judge
    ) -> tuple[Assessor, list[JudgeInfo]]:
        """What asks the judges of this part, and what reports say about them."""
        options = self.options
        if part == "fallback" and options.fallback == "local" and _base_of(first):
            chosen = [first]  # without its model, it is a local judge that knows the dimensions
        if part != "fallback" and (asking := next(filter(_base_of, chosen), None)):
            if len(chosen) > 1:
                raise SetupError(f"{asking.name} asks a model itself, and cannot sit on a panel")
            on_top = self._on_top(asking)
            own, model = on_top.describe(self.rubric)
            return on_top, [own.model_copy(update={"part": part}), model]
        infos = [describe(each, self.rubric).model_copy(update={"part": part}) for each in chosen]
        for info in infos:
            api_base = self.client.connection.api_base
            info.own_server = info.kind == "llm" and Address(info.name, api_base).custom
        return Panel(
            chosen, 1 if part == "fallback" else options.samples, options.self_check
        ), infos

    def _on_top(self, judge: Judge) -> "OnTop":
        from evalkit.evaluation.on_top import OnTop
        from evalkit.judges.llm import LlmJudge
        from evalkit.judges.trained import TrainedJudge

        base = _base_of(judge)
        assert isinstance(judge, TrainedJudge)
        assert base
        if base.redacted and not self.options.redact:
            raise SetupError(
                f"{judge.name} was trained on a run in which {base.model} saw only masked text. "
                "Give --redact again, or that model would be sent personal data"
            )
        plain = dict(self.options) | dict.fromkeys(("calibration", "fallback", "escalate_to"))
        model = LlmJudge(base.model, self.client, self.options)
        asking = EvaluationAgent(base.rubric, model, client=self.client, **plain)
        panel = Panel([model], self.options.samples, self.options.self_check)
        return OnTop(judge, panel, asking, Words(self.options.language))

    def fingerprints(self, *parts: str, alone: bool = False) -> dict[str, str]:
        """For each dimension, a hash of all that shapes the raw scores of these parts' judges.

        With `alone`, it stays the same when another dimension is added or changed.
        """
        judges = [info for info in self.judges if info.part in parts]
        shared = self.options.shaping("scores"), self.rubric.policy_text

        def of(info: JudgeInfo, name: str) -> str:
            return (alone and info.by_dimension.get(name)) or info.fingerprint or info.name

        return {
            d.name: digest([of(info, d.name) for info in judges], *shared, d.shaping())
            for d in self.rubric.dimensions
        }

    def keeping(self, answers: Answers) -> Self:
        """This agent for one transcript. It asks only what `answers` lacks, and adds it there."""
        other = copy(self)
        other._answers = answers
        return other

    def failing(self, name: str, cause: str) -> Self:
        """This agent with a judge that cannot be asked: each dimension becomes an error."""
        other = copy(self)
        other._panels = {"judge": Panel([_Absent(name, cause)])}
        return other

    def standing_in(self) -> Self | None:
        """This agent with its stand-in as the only judge, if it has one."""
        if "fallback" not in self._panels:
            return None
        other = copy(self)
        other._panels = {"fallback": self._panels["fallback"]}
        return other

    async def evaluate(
        self,
        transcript: Transcript,
        outline: Outline | None = None,
        rules: Sequence[RuleResult] = (),
        judged: Sequence[DimensionResult] | None = None,
    ) -> list[DimensionResult]:
        """The dimensions that wait on nothing; or those that waited on the ones in `judged`."""
        outline = outline or Preprocessor(self.rubric).outline(transcript)
        results = []
        cases: dict[object, Case] = {}
        done = {result.name for result in judged or ()}
        for dimension in self.rubric.dimensions:
            when = self._conditions[dimension.name]
            if dimension.name in done or (when and not when.waits_on <= done):
                continue
            try:
                case = self._case(dimension, transcript, outline, rules, judged or ())
            except CheckError as error:
                results.append(unjudged(dimension, "error", str(error)))
                continue
            if case is None:
                results.append(unjudged(dimension, "skipped"))
                continue
            alone = self.options.per_dimension
            key = dimension.name if alone else (dimension.scope, *dimension.roles)
            cases[key] = _joined(cases[key], case) if key in cases else case
        calls = [
            each
            for case in cases.values()
            for each in fewer(case, math.ceil(len(case.dimensions) / _MOST_A_CALL))
        ]
        decided = await together([self._decide(case, outline) for case in calls])
        return results + [result for group in decided for result in group]

    def _case(
        self,
        dimension: Dimension,
        transcript: Transcript,
        outline: Outline,
        rules: Sequence[RuleResult],
        judged: Sequence[DimensionResult],
    ) -> Case | None:
        """What to show the judge of `dimension`. None where it is skipped."""
        if not self._panels:
            return None
        if not holds(self._conditions[dimension.name], transcript, outline, judged):
            return None
        roles = dimension.roles
        turns = [i for i, turn in enumerate(transcript.turns) if not roles or turn.role in roles]
        # Why a customer wrote can be told even where nobody answered.
        if not dimension.is_category and not agent_acts(transcript, range(len(transcript.turns))):
            if any(turn.role == "unknown" for turn in transcript.turns):
                raise CheckError("it is not known who the agent is; name them with --agent")
            return None
        if not turns:
            return None
        policy = {"policy": self.rubric.policy_text} if self.rubric.policy_text else {}
        failed = [r for r in rules if r.status == "failed" and r.dimension == dimension.name]
        documents = policy | documents_seen(dimension, transcript)
        return Case(transcript, [dimension], turns, documents=documents, failed_rules=failed)

    async def _decide(self, case: Case, outline: Outline) -> list[DimensionResult]:
        """An answer that has arrived, or is stored, stands even if the others cannot be had."""
        answers = {} if self._answers is None else self._answers

        async def ask(dimensions: list[Dimension]) -> None:
            part = case if len(dimensions) == len(case.dimensions) else case.only(dimensions)
            try:
                answers.update({each.name: each for each in await self._consult(part, outline)})
            except PartlyStored as stored:
                await ask([each for each in dimensions if each.name in stored.names])
                await ask([each for each in dimensions if each.name not in stored.names])

        if missing := [each for each in case.dimensions if each.name not in answers]:
            await ask(missing)
        return [answers[each.name] for each in case.dimensions]

    async def _consult(self, case: Case, outline: Outline) -> list[DimensionResult]:
        if "judge" not in self._panels:
            return list((await self._ask_stand_in(case, outline)).values())
        results = await self._ask(self._panels["judge"], case, outline, self.calibration)
        unsure = [d for d in case.dimensions if self._is_unsure(results[d.name])]
        if unsure and (escalation := self._panels.get("escalation")):
            second = replace(case, dimensions=unsure)
            for name, result in (await self._ask(escalation, second, outline)).items():
                result.escalated = not result.fallback
                results[name] = result
        return list(results.values())

    async def _ask(
        self, panel: Assessor, case: Case, outline: Outline, calibration: Calibration | None = None
    ) -> dict[str, DimensionResult]:
        try:
            results = await panel.assess(case, outline)
        except Unavailable:
            if "fallback" not in self._panels:
                raise
            return await self._ask_stand_in(case, outline)
        pairs = zip(case.dimensions, results, strict=True)
        return {d.name: self._weighed(result, d, case, calibration) for d, result in pairs}

    async def _ask_stand_in(self, case: Case, outline: Outline) -> dict[str, DimensionResult]:
        results = await self._panels["fallback"].assess(case, outline)
        for result in results:
            result.fallback = result.status != "skipped"
        pairs = zip(case.dimensions, results, strict=True)
        return {d.name: self._weighed(result, d, case, None) for d, result in pairs}

    def _weighed(
        self,
        result: DimensionResult,
        dimension: Dimension,
        case: Case,
        calibration: Calibration | None,
    ) -> DimensionResult:
        """`result` calibrated, and doubted if its confidence is under the review threshold."""
        threshold = None
        if calibration:
            rule_failed = any(rule.dimension == dimension.name for rule in case.failed_rules)
            result = calibration.apply(result, dimension, rule_failed)
            threshold = calibration.review_below(dimension.name)
        threshold = self.rubric.review_below if threshold is None else threshold
        if result.confidence is not None and result.confidence < threshold:
            result.doubts.append("low_confidence")
            if result.signals.get("disagreement", 0) >= _NOTABLE_DISAGREEMENT:
                result.doubts.append("disagreement")
        if dimension.critical and result.passed is False and self._is_unchecked(result):
            result.doubts.append("unchecked_judge")
        return result

    def _is_unchecked(self, result: DimensionResult) -> bool:
        """Whether nothing shows that this judge's confidence means anything on this dimension."""
        judges = (info for info in self.judges if info.name == result.judge)
        return not result.calibrated and any(result.name in info.unchecked for info in judges)

    def _is_unsure(self, result: DimensionResult) -> bool:
        below = self.options.escalate_below
        if below is None or result.confidence is None:
            return result.status in ("error", "undecided") or bool(result.doubts)
        return result.confidence < below


@dataclass(frozen=True)
class _Absent:
    name: str
    cause: str

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        raise JudgeError(self.cause)


def _base_of(judge: Judge) -> BaseJudge | None:
    """The model that a trained judge asks, if it asks one."""
    base = getattr(judge, "base", None)
    return base if isinstance(base, BaseJudge) else None


def _joined(one: Case, other: Case) -> Case:
    return replace(
        one,
        dimensions=[*one.dimensions, *other.dimensions],
        documents={**one.documents, **other.documents},
        failed_rules=[*one.failed_rules, *other.failed_rules],
    )
