"""A trained judge's file: plain JSON with weights and hashes, and no word of any transcript."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evalkit.calibration.confidence import ConfidenceMap, Cues
from evalkit.judges.blend import BaseJudge, Blend, ChoiceBlend
from evalkit.judges.cascade import CascadePlan
from evalkit.judges.download import MODEL, REVISION
from evalkit.judges.features import Hint, layout
from evalkit.judges.similarity import Talk
from evalkit.judges.trained_choice import ChoiceHead
from evalkit.rubric.model import Dimension
from evalkit.support.digest import digest
from evalkit.support.json_files import FileKind
from evalkit.transcript import Transcript

KIND = FileKind("evalkit-trained-judge", 2, "trained judge", "evalkit train")
ENCODER = f"{MODEL}@{REVISION}"
_FIRST_DIMENSION_KEYS = (
    *("name", "question", "scale", "pass_at", "weight", "critical", "sees", "roles", "levels"),
    *("examples", "scope", "merge", "self_check", "when"),
)
_FIRST_KEYS = ("teacher", "heads", "hints", "everyday", "trained_on")


class Agreement(BaseModel):
    """How predictions for held-out transcripts compare with their labels."""

    transcripts: int
    labels: int
    spearman: float | None
    """With each transcript's mean label."""
    error: float
    """The root mean square difference from that, in points of the scale."""
    constant_error: float
    """The same for always giving the mean."""
    agreement: float
    """How often one rater, drawn at random, agrees on pass or fail."""
    constant_agreement: float
    """The same for always giving the commoner verdict."""
    calibration_error: float
    brier: float
    constant_brier: float
    """The Brier score of one confidence for all transcripts."""


class Head(BaseModel):
    """What was learnt for one dimension, in positions from 0 to 1 on its scale."""

    model_config = ConfigDict(allow_inf_nan=False)

    dimension: Dimension
    held_out: Agreement
    confidence: ConfidenceMap
    usual: float
    """The position of an average transcript."""
    offsets: list[float]
    """What each block of features adds for that transcript."""
    weights: list[list[float]] = Field(repr=False)


def decide(position: float, dimension: Dimension, chances: ConfidenceMap) -> tuple[float, bool]:
    """The score that `position` stands for, and whether it passes."""
    # A yes goes by its chance: a rare answer seldom pulls a mean over 0.5.
    score = dimension.kind.answer(
        dimension.kind.at(position), chances.approval(Cues(position)) >= 0.5
    )
    return score, score >= dimension.threshold


def mark(transcript: Transcript) -> str:
    """Tells a transcript again, without telling what it says."""
    return transcript.text_digest()[:12]


def masked_mark(transcript: Transcript) -> str:
    """Tells it again after `--redact`, whose masks keep the length of each turn."""
    return digest([(turn.role, len(turn.text)) for turn in transcript.turns])[:12]


class JudgeFile(BaseModel):
    """All that `evalkit train` learnt."""

    format: Literal["evalkit-trained-judge"] = "evalkit-trained-judge"
    version: int = KIND.version
    encoder: str = ENCODER
    teacher: str | None = None
    """The judge whose scores were learnt. None: people's labels were."""
    heads: list[Head]
    choice_heads: list[ChoiceHead] = Field(default_factory=list)
    untrained: list[Dimension] = Field(default_factory=list)
    """Those on which the local judge did better without training, and which it keeps."""
    taught: list[str] = Field(default_factory=list)
    """The dimensions that had no labels, and were learnt from the scores of `base`."""
    base: BaseJudge | None = None
    blends: dict[str, Blend] = Field(default_factory=dict)
    choice_blends: dict[str, ChoiceBlend] = Field(default_factory=dict)
    cascade: CascadePlan | None = None
    """None: `base` is asked about every transcript."""
    builtin: bool = False
    """The local judge's built-in scores are among the features."""
    hints: list[Hint] = Field(repr=False)
    everyday: Talk = Field(repr=False)
    trained_on: list[str] = Field(repr=False)

    @property
    def dimensions(self) -> dict[str, Dimension]:
        """All that it learnt, by name."""
        heads: list[Head | ChoiceHead] = [*self.heads, *self.choice_heads]
        return {head.dimension.name: head.dimension for head in heads}

    @property
    def blended(self) -> dict[str, Blend | ChoiceBlend]:
        """The dimensions on which it weighs the answers of `base`."""
        return {**self.blends, **self.choice_blends}

    def from_people(self, name: str) -> bool:
        return self.teacher is None and name not in self.taught

    def content(self) -> dict[str, Any]:
        """What its fingerprint is made of. A key newer than 0.1 counts only where it is used."""
        unused = {key for key, value in self if not value and key not in _FIRST_KEYS}
        content = self.model_dump(mode="json", exclude=unused)
        for head in content["heads"]:
            given = head["dimension"].items()
            head["dimension"] = {
                k: value for k, value in given if value or k in _FIRST_DIMENSION_KEYS
            }
        return content

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if self.encoder != ENCODER:
            raise ValueError("it was trained with another encoder")
        widths = [width for width, _ in layout(self.hints, self.builtin)]
        for head in self.heads:
            if list(map(len, head.weights)) != widths or len(head.offsets) != len(widths):
                raise ValueError(f"weights of {head.dimension.name} are missing")
        if not (self.dimensions or self.untrained) or not all(
            h.is_whole for h in self.choice_heads
        ):
            raise ValueError("weights are missing")
        asked = {d.name for d in self.base.rubric.dimensions} if self.base else set()
        weighed = {each.dimension for blend in self.blends.values() for each in blend.inputs}
        if not asked >= {*weighed, *self.choice_blends} or (self.cascade and not self.base):
            raise ValueError("the model that it asks is missing")
        if not (self.everyday.get("agent") and self.everyday.get("customer")):
            raise ValueError("the everyday talk is missing")
        return self
