"""One or several judges, each asked once or several times, giving one result a dimension."""

import asyncio
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from evalkit.evaluation.cases import fewer, parts, smaller
from evalkit.evaluation.merging import Checked, merge
from evalkit.evaluation.verification import verify
from evalkit.judges.base import Case, ChecksItself, Judge, Judgement
from evalkit.report import DimensionResult, Outline
from evalkit.rubric.model import Dimension
from evalkit.support.errors import Deferred, EvalkitError, JudgeError, TooLong

T = TypeVar("T")

_FEW = 8  # dimensions


class Assessor(Protocol):
    async def assess(self, whole: Case, outline: Outline) -> list[DimensionResult]:
        """A result for each of the case's dimensions, in their order."""


@dataclass(frozen=True)
class Panel:
    """If one member fails, the result is an error: what was not checked has not passed."""

    judges: Sequence[Judge]
    samples: int = 1
    self_check: bool = False

    @property
    def name(self) -> str:
        return " + ".join(dict.fromkeys(judge.name for judge in self.judges))

    async def assess(self, whole: Case, outline: Outline) -> list[DimensionResult]:
        cases = parts(whole, outline)
        if not cases:
            return [unjudged(dimension, "skipped") for dimension in whole.dimensions]
        # A model that sits twice is sampled twice: its stored reply must not count double.
        seats = [judge for judge in self.judges for _ in range(self.samples)]
        samples = [sum(j.name == judge.name for j in seats[:n]) for n, judge in enumerate(seats)]
        try:
            readings = await together(
                [
                    together([_ask(judge, replace(c, sample=sample), outline) for c in cases])
                    for judge, sample in zip(seats, samples, strict=True)
                ]
            )
        except JudgeError as error:
            return [unjudged(d, "error", str(error), self.name) for d in whole.dimensions]
        results = [
            merge(d, [[p[d.name] for case in r for p in case if d.name in p] for r in readings])
            for d in whole.dimensions
        ]
        if not (self.self_check or any(d.self_check for d in whole.dimensions)):
            return results
        pairs = zip(whole.dimensions, results, strict=True)
        return await together([self._self_checked(whole, d, result) for d, result in pairs])

    async def _self_checked(
        self, case: Case, dimension: Dimension, result: DimensionResult
    ) -> DimensionResult:
        if not (self.self_check or dimension.self_check):
            return result
        checker = next((judge for judge in self.judges if isinstance(judge, ChecksItself)), None)
        quotes = [item for item in result.evidence if item.status == "verified"]
        answer = result.choice or result.score
        if checker is None or not quotes or answer is None or result.confidence is None:
            return result
        try:
            supported = await checker.supports(case.transcript, dimension, answer, quotes)
        except JudgeError as error:
            return unjudged(dimension, "error", f"self-check: {error}", self.name)
        result.signals["self_check_failed"] = float(not supported)
        if not supported:
            result.doubts.append("self_check")
            if result.hallucination_check == "passed":  # else it has been halved already
                result.confidence = result.raw_confidence = result.confidence / 2
        return result


def unjudged(
    dimension: Dimension, status: str, error: str | None = None, judge: str | None = None
) -> DimensionResult:
    """A result without a score."""
    fields = {"name": dimension.name, "weight": dimension.weight, "status": status}
    return DimensionResult.model_validate(fields | {"error": error, "judge": judge})


async def together(work: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
    """Run side by side. A failure waits for the others, so that no paid reply is dropped."""
    if len(work) == 1:
        return [await work[0]]
    outcomes = await asyncio.gather(*work, return_exceptions=True)
    failures = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
    if failures:  # what stops the run outranks one transcript's error
        raise min(failures, key=lambda failure: isinstance(failure, JudgeError))
    return [outcome for outcome in outcomes if not isinstance(outcome, BaseException)]


async def _ask(judge: Judge, case: Case, outline: Outline) -> list[dict[str, Checked]]:
    """The judge's word on `case`, or on as many pieces of it as its context needs."""
    try:
        judgements = await judge.judge(case)
    except TooLong as error:
        if len(case.dimensions) > _FEW:  # the answers take more room than the transcript
            return await _ask_in_turn(judge, fewer(case, 2), outline)
        if not (pieces := smaller(case, outline)):
            raise JudgeError(
                f"the rubric, policy and documents leave no room for the transcript ({error}); "
                "use a model with a larger context"
            ) from None
        return await _ask_in_turn(judge, pieces, outline)
    except EvalkitError:
        raise
    except Exception as error:  # a user's own judge must not end the batch
        raise JudgeError(f"{judge.name} raised {type(error).__name__}: {error}") from error
    checked = {}
    for dimension in case.dimensions:
        judgement = _valid(judgements.get(dimension.name), dimension, judge)
        evidence = [verify(quote, case) for quote in judgement.quotes]
        checked[dimension.name] = Checked(judge.name, case.turns, judgement, evidence)
    return [checked]


async def _ask_in_turn(
    judge: Judge, pieces: Sequence[Case], outline: Outline
) -> list[dict[str, Checked]]:
    """One piece after the other, so that a case that can never fit fails after a few calls."""
    answers, deferred = [], False
    for piece in pieces:
        try:
            answers += await _ask(judge, piece, outline)
        except Deferred:  # the other pieces go into the same batch
            deferred = True
    if deferred:
        raise Deferred
    return answers


def _valid(judgement: Judgement | None, dimension: Dimension, judge: Judge) -> Judgement:
    if not isinstance(judgement, Judgement):
        raise JudgeError(f"{judge.name} gave no Judgement for {dimension.name}")
    if dimension.choices and judgement.answered:
        judgement = _with_choice(judgement, dimension, judge)
    elif judgement.choice is not None or isinstance(judgement.score, str):
        raise JudgeError(f"{judge.name} gave {dimension.name} a choice; it takes a number")
    score = dimension.low if judgement.score is None else judgement.score
    if not (dimension.low <= round(score, 6) <= dimension.high and 0 <= judgement.confidence <= 1):
        raise JudgeError(
            f"{judge.name} gave {dimension.name} the score {judgement.score} with confidence "
            f"{judgement.confidence}; they must lie in {dimension.scale} and 0-1"
        )
    return judgement


def _with_choice(judgement: Judgement, dimension: Dimension, judge: Judge) -> Judgement:
    """With the choice as the rubric spells it, and its share as the score."""
    given = judgement.score if judgement.choice is None else judgement.choice
    kind = dimension.kind
    if (choice := kind.meant(given)) is None:
        raise JudgeError(
            f"{judge.name} gave {dimension.name} the answer {given!r}; "
            f"it must be one of {', '.join(kind.names)}"
        )
    return replace(judgement, choice=choice, score=kind.share(choice))
