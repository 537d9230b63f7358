"""How a judge that was trained on top of a model weighs that model's answers and its own."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field

from evalkit.calibration.confidence import ConfidenceMap
from evalkit.report import DimensionResult
from evalkit.rubric.model import Dimension, Rubric

Told = Mapping[str, DimensionResult]
"""The model's results on one transcript, by dimension."""


class BaseJudge(BaseModel):
    """The model of the run that was learnt from, and what it was asked there."""

    model: str
    rubric: Rubric
    fingerprints: dict[str, str]
    own_server: bool
    """It was not reached at its provider. The address is not kept, since it may hold a key."""
    redacted: bool = False
    """It saw only masked text."""

    def asks(self, dimension: Dimension) -> bool:
        """Whether the model answers this dimension itself, on the same scale."""
        return any(
            (d.name, d.scale, {*d.choices})
            == (dimension.name, dimension.scale, {*dimension.choices})
            for d in self.rubric.dimensions
        )


class Input(BaseModel):
    """One of the model's answers, as a number."""

    model_config = ConfigDict(allow_inf_nan=False)

    dimension: str
    answer: str | None = None
    """A category's choice or a status, which counts 1 where it is given. None for the score."""
    usual: float = 0
    weight: float = 0

    def value(self, told: Told) -> float:
        """A score that the model did not give counts as the usual one."""
        result = told[self.dimension]
        if self.answer is not None:
            return float(answer_of(result) == self.answer)
        return self.usual if result.raw_score is None else result.raw_score

    def move(self, told: Told) -> float:
        return self.weight * (self.value(told) - self.usual)


class Blend(BaseModel):
    """A position on a scale: `offset`, `own` times the judge's own, and each input's move."""

    model_config = ConfigDict(allow_inf_nan=False)

    offset: float
    own: float
    usual: float
    """The position of an average transcript."""
    inputs: list[Input]
    sources: list[str]
    """The model's dimensions that count most, first to last. Their quotes are shown."""
    confidence: ConfidenceMap
    rare: list[bool] = Field(default_factory=list)
    """The verdicts that the model hardly ever gave on this dimension in training."""

    def position(self, own: float, told: Told) -> float:
        return self.offset + self.own * own + sum(each.move(told) for each in self.inputs)

    def takes(self, dimension: Dimension, result: DimensionResult) -> bool:
        """False for an answer of the model on `dimension` that training hardly saw. That stands."""
        if result.raw_score is not None:
            return (result.raw_score >= dimension.threshold) not in self.rare
        return (result.name, result.status) in {(i.dimension, i.answer) for i in self.inputs}


class ChoiceBlend(BaseModel):
    """The judge's own leaning to each choice, moved by `trust` towards the model's choice."""

    model_config = ConfigDict(allow_inf_nan=False)

    trust: float
    sharpness: float
    confidence: ConfidenceMap
    known: list[str]
    """The choices that the model gave on labelled transcripts. Any other answer stands."""

    def takes(self, dimension: Dimension, result: DimensionResult) -> bool:
        return result.raw_choice in self.known


def answer_of(result: DimensionResult) -> str:
    """The model's own choice, or else how it answered, such as `scored` or `undecided`."""
    return result.raw_choice or result.status
