"""A trained judge that asks a model: about every transcript, or in a cascade about a few."""

import asyncio
import logging
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from evalkit.evaluation.merging import distinct
from evalkit.evaluation.panel import Panel, unjudged
from evalkit.judges.base import Case, JudgeInfo, Judgement
from evalkit.judges.blend import Blend, Told
from evalkit.judges.cascade import is_spot_check
from evalkit.judges.trained import TrainedJudge
from evalkit.judges.trained_file import mark
from evalkit.labels.agreement import judged_side
from evalkit.preprocess.outline import Preprocessor
from evalkit.report import DimensionResult, Outline, RuleResult
from evalkit.rubric.model import Dimension, Rubric
from evalkit.rules.engine import RuleEngine
from evalkit.support.digest import digest
from evalkit.support.errors import RubricError, SetupError
from evalkit.transcript import Transcript
from evalkit.words import Words

_log = logging.getLogger("evalkit")


class Asking(Protocol):
    """An `EvaluationAgent` with the model as its judge, under the rubric that it was asked."""

    judges: list[JudgeInfo]

    def fingerprints(self, *parts: str, alone: bool = False) -> dict[str, str]: ...

    async def evaluate(
        self,
        transcript: Transcript,
        outline: Outline | None = None,
        rules: Sequence[RuleResult] = (),
        judged: Sequence[DimensionResult] | None = None,
    ) -> list[DimensionResult]: ...


@dataclass(frozen=True)
class _Asked:
    told: Told
    spot_check: bool


class OnTop:
    """It stands where a `Panel` does. The model is asked just as it was in the run."""

    def __init__(self, judge: TrainedJudge, model: Panel, asking: Asking, words: Words) -> None:
        assert judge.base
        self._judge, self._model, self._asking, self._words = judge, model, asking, words
        self._base = base = judge.base
        self._alone, self._cascade = Panel([judge]), judge.file.cascade
        self._preprocessor = Preprocessor(base.rubric)
        shown = [rule for rule in base.rubric.rules if rule.dimension]
        self._engine = RuleEngine(base.rubric.model_copy(update={"rules": shown}))
        self._asked: dict[int, asyncio.Future[_Asked | None]] = {}
        now = [asking.fingerprints("judge", alone=alone) for alone in (True, False)]
        self._as_trained = all(
            any(each[name] == then for each in now) for name, then in base.fingerprints.items()
        )

    def describe(self, rubric: Rubric) -> list[JudgeInfo]:
        """The trained judge and its model. Raises where they cannot judge as they were trained."""
        name, base, (model,) = self._judge.name, self._base, self._asking.judges
        if base.own_server and not model.own_server:
            raise SetupError(
                f"{name} was trained on {base.model} at a server that was given with --api-base. "
                "Give that again"
            )
        if not self._as_trained:
            _log.warning(
                f"{name} was trained on answers that {base.model} gave under other options or "
                "prompts (--language, --samples, ...), so its confidence is not marked calibrated"
            )
        learnt, asked = self._judge.file.dimensions, {d.name: d for d in base.rubric.dimensions}
        for dimension in rubric.dimensions:
            then = asked.get(dimension.name, dimension)
            if dimension.name not in learnt and then.shaping() != dimension.shaping():
                raise RubricError(
                    f"dimension {dimension.name}: it has changed since {name} was trained on top "
                    f"of {base.model}. Score with that model again, and train on the new run."
                )
        # Only a cascade must be able to do without the model.
        own = [
            d for d in rubric.dimensions if self._cascade or d.name in learnt or not base.asks(d)
        ]
        info = self._judge.prepare(rubric.model_copy(update={"dimensions": own}))
        asking = self._asking.fingerprints("judge", alone=True)
        alone = {d.name: info.by_dimension.get(d.name, info.fingerprint) for d in rubric.dimensions}
        changes = {
            "fingerprint": digest(info.fingerprint, asking),
            "by_dimension": {name: digest(each, asking) for name, each in alone.items()},
            "cascade": self._cascade,
        }
        return [info.model_copy(update=changes), model.model_copy(update={"part": "base"})]

    async def assess(self, whole: Case, outline: Outline) -> list[DimensionResult]:
        """A result for each of the case's dimensions, in their order."""
        # All cases of one inspection share an outline, and so share one answer of the model.
        if (key := id(outline)) not in self._asked:
            self._asked[key] = asyncio.ensure_future(self._ask(whole.transcript))
            weakref.finalize(outline, self._asked.pop, key, None)
        if (asked := await self._asked[key]) is None:
            return await self._alone.assess(whole, outline)
        results = []
        for dimension in whole.dimensions:
            result = await self._with_model(whole.only([dimension]), outline, asked.told)
            blended = dimension.name in self._judge.file.blended
            if self._cascade and (blended or self._base.asks(dimension)):
                result.escalated, result.trained_on = True, self._judge.has_seen(whole.transcript)
            results.append(result)
        if asked.spot_check:
            for own, result in zip(await self._alone.assess(whole, outline), results, strict=True):
                both = result.escalated and own.status == result.status == "scored"
                result.spot_check = judged_side(own) == judged_side(result) if both else None
        return results

    async def _ask(self, transcript: Transcript) -> _Asked | None:
        """None where the cascade keeps the transcript."""
        sure = False
        if self._cascade:
            learnt = list(self._judge.file.dimensions.values())
            own = await self._judge.judge(Case(transcript, learnt, range(len(transcript.turns))))
            sure = all(each.confidence >= self._cascade.below for each in own.values())
            if sure and not is_spot_check(mark(transcript)):
                return None
        outline = self._preprocessor.outline(transcript)
        rules, told = self._engine.check(transcript, outline), list[DimensionResult]()
        while more := await self._asking.evaluate(transcript, outline, rules, told):
            told += more
        return _Asked({result.name: result for result in told}, spot_check=sure)

    async def _with_model(self, case: Case, outline: Outline, told: Told) -> DimensionResult:
        (dimension,) = case.dimensions
        name, blend = dimension.name, self._judge.file.blended.get(dimension.name)
        if self._base.asks(dimension) and told[name].status == "skipped":
            # Its condition holds by the trained judge's answers, and did not by the model's.
            told = {**told, name: (await self._model.assess(case, outline))[0]}
        if self._base.asks(dimension) and not (blend and blend.takes(dimension, told[name])):
            return _as_given(told[name], dimension)
        if blend is None:
            return (await self._alone.assess(case, outline))[0]
        needed = [each.dimension for each in blend.inputs] if isinstance(blend, Blend) else []
        if error := next((told[each].error for each in needed if told[each].error), None):
            return unjudged(dimension, "error", error, self._judge.name)
        (result,) = await Panel([_Informed(self._judge, told)]).assess(case, outline)
        sources = [told[each] for each in (blend.sources if isinstance(blend, Blend) else [name])]
        return self._with_grounds(result, sources) if result.status == "scored" else result

    def _with_grounds(
        self, result: DimensionResult, sources: Sequence[DimensionResult]
    ) -> DimensionResult:
        """`result` with the model's verified quotes, its reasoning and its doubts."""
        quotes = [item for each in sources for item in each.evidence if item.status == "verified"]
        result.evidence = distinct([*result.evidence, *quotes])
        said = [
            self._words("learning.model_wrote", name=each.name, reasoning=each.reasoning)
            for each in sources
            if each.reasoning
        ]
        result.reasoning = " ".join([result.reasoning, *said])
        result.calibrated &= self._as_trained
        doubts = {doubt for each in sources for doubt in each.doubts}
        if grave := [doubt for doubt in ("failed_quote", "self_check") if doubt in doubts]:
            result.doubts += [doubt for doubt in grave if doubt not in result.doubts]
            result.confidence = result.raw_confidence = (result.confidence or 0) / 2
            result.calibrated = False
        if "failed_quote" in doubts:
            result.hallucination_check, result.signals["quotes_failed"] = "failed", 1
        return result


@dataclass(frozen=True)
class _Informed:
    """The trained judge, once it knows the model's answers."""

    trained: TrainedJudge
    told: Told

    @property
    def name(self) -> str:
        return self.trained.name

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        return await self.trained.judge(case, self.told)


def _as_given(result: DimensionResult, dimension: Dimension) -> DimensionResult:
    """The model's own result, under today's weight, pass line and review threshold."""
    result = result.model_copy(deep=True, update={"weight": dimension.weight})
    result.doubts = [d for d in result.doubts if d not in ("low_confidence", "disagreement")]
    if result.choice:
        result.score = result.raw_score = dimension.kind.share(result.choice)
    if result.score is not None:
        result.passed = result.score >= dimension.threshold
    return result
