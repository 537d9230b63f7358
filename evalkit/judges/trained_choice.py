"""A trained judge on a dimension with choices.

It is a ridge regression on waves through the space of meanings (random Fourier features). That
follows single examples almost as a nearest-neighbour search does, yet stores no transcript's
vector. Stored weights fit these waves alone: a change here needs a new format version.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evalkit.calibration.confidence import ConfidenceMap, Cues
from evalkit.judges.base import Judgement
from evalkit.judges.blend import ChoiceBlend
from evalkit.judges.encoder import SIZE, Encoder, Vectors
from evalkit.judges.passages import Passage
from evalkit.rubric.model import Dimension
from evalkit.words import Words

Part = Literal["customer", "agent", "opening", "ending"]
PARTS: tuple[Part, ...] = ("customer", "agent", "opening", "ending")
WAVES = 4096
_EDGE = 2  # turns
_QUOTES = 3


class ChoiceAgreement(BaseModel):
    """How choices for held-out transcripts compare with their labels."""

    transcripts: int
    labels: int
    agreement: float
    """How often one rater, drawn at random, gives the same choice."""
    constant_agreement: float
    """The same for always giving the commonest choice."""
    calibration_error: float
    brier: float
    constant_brier: float


class ChoiceHead(BaseModel):
    """What was learnt for one dimension with choices."""

    model_config = ConfigDict(allow_inf_nan=False)

    dimension: Dimension
    held_out: ChoiceAgreement
    parts: list[Part]
    """The parts of a conversation that tell the choices apart best."""
    centre: list[float] = Field(repr=False)
    sharpness: float
    """Times this, the scores are log-odds."""
    confidence: ConfidenceMap
    """From the likeliest choice's chance to how often a rater gave that choice."""
    offsets: list[float] = Field(repr=False)
    weights: list[list[float]] = Field(repr=False)
    """A row for each choice."""

    @property
    def is_whole(self) -> bool:
        choices = len(self.dimension.choices)
        shapes = len(self.centre), len(self.offsets), list(map(len, self.weights))
        return shapes == (SIZE * len(self.parts), choices, [WAVES] * choices)


def membership(remarks: Sequence[Passage]) -> Vectors:
    """For each of `PARTS` and each remark, 1 where it belongs there."""
    spoken = sorted({remark.turn for remark in remarks})
    asked = sorted({remark.turn for remark in remarks if remark.role == "customer"})
    rows = [
        [
            r.role == "customer",
            r.role == "agent",
            r.turn in asked[:_EDGE],
            r.turn in spoken[-_EDGE:],
        ]
        for r in remarks
    ]
    return np.array(rows, np.float32).reshape(-1, len(PARTS)).T


def joined(sums: Vectors, parts: Sequence[Part]) -> Vectors:
    """A row for each conversation, from the sum of its remarks' vectors in each of `PARTS`."""
    return _unit(sums[:, [PARTS.index(part) for part in parts]]).reshape(len(sums), -1)


def centred(rows: Vectors, centre: Vectors) -> Vectors:
    return _unit(rows - centre)


def waves(rows: Vectors) -> Vectors:
    """Features whose products are near exp(cosine - 1) of the centred `rows`."""
    phases = rows @ _directions(rows.shape[1])
    return np.asarray(np.hstack([np.cos(phases), np.sin(phases)]) / np.float32(np.sqrt(WAVES / 2)))


def chances(scores: Vectors, sharpness: float) -> Vectors:
    odds = np.exp(sharpness * (scores - scores.max(axis=-1, keepdims=True)))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def trusting(own: Vectors, told: Vectors, trust: float) -> Vectors:
    return np.asarray((1 - trust) * own + trust * told, np.float32)


class Chooser:
    """Applies a `ChoiceHead`."""

    def __init__(self, head: ChoiceHead) -> None:
        self.head = head
        self._centre = np.array(head.centre, np.float32)
        self._weights = np.array(head.weights, np.float32).T

    def judge(
        self,
        encoder: Encoder,
        remarks: Sequence[Passage],
        words: Words,
        blend: ChoiceBlend | None = None,
        told: str | None = None,
    ) -> Judgement:
        """The quotes are the remarks that, each by itself, speak most for the choice.

        With a `blend`, the model's choice `told` is weighed too.
        """
        if not remarks:
            return Judgement(None, 0, reasoning=words("reason.nothing_said"), undecided=True)
        head, member = self.head, membership(remarks)
        read = np.flatnonzero(
            member[[PARTS.index(part) for part in head.parts]].any(axis=0)
        ).tolist()
        vectors = encoder.embed([remarks[n].text for n in read])
        alone = member[:, read].T[:, :, None] * vectors[:, None, :]
        sums = np.concatenate([alone.sum(axis=0, keepdims=True), alone])
        moves = waves(centred(joined(sums, head.parts), self._centre)) @ self._weights
        names, fitted = head.dimension.kind.names, blend or head
        own = scores = moves[0] + np.array(head.offsets, np.float32)
        if blend:
            scores = trusting(own, np.array([name == told for name in names], "f"), blend.trust)
        likely = chances(scores, fitted.sharpness)
        best, second = np.argsort(-likely, kind="stable")[:2]
        pulls = moves[1:, best]
        ranked = np.argsort(-pulls, kind="stable")[:_QUOTES].tolist()
        quoted = [remarks[read[n]] for n in ranked if n == ranked[0] or 2 * pulls[n] > pulls.max()]
        reasoning = words("choices.learnt", choice=names[best], second=names[second])
        if blend:
            trust, alike = words.percent(blend.trust), names[own.argmax()]
            reasoning = words("learning.blended_choice", told=told, trust=trust, own=alike)
        return Judgement(
            score=None,
            choice=names[best],
            confidence=fitted.confidence.confidence(Cues(float(likely[best])), passed=True),
            quotes=[remark.quote for remark in dict.fromkeys(quoted)],
            reasoning=reasoning,
            calibrated=True,
            unquotable=not quoted,
        )


@cache
def _directions(size: int) -> Vectors:
    # NumPy promises the same numbers in every release only for this older generator.
    return np.random.RandomState(0).standard_normal((size, WAVES // 2)).astype(np.float32)


def _unit(rows: Vectors) -> Vectors:
    """What is next to nothing stays so: it is only the rounding error of a subtraction."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-3))
