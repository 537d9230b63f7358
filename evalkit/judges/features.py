"""A conversation as the numbers that a trained judge weighs.

Nearly all are sums over sentences, so a score splits exactly into what each sentence added.
Stored weights fit these numbers alone: a change here needs a new format version.
"""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel

from evalkit.judges.builtin.acts import Sentence, shipped_weights, tag
from evalkit.judges.builtin.judgement import weightiest
from evalkit.judges.builtin.scoring import RATERS
from evalkit.judges.builtin.talk import Talk as Tagged
from evalkit.judges.encoder import SIZE, Encoder, Vectors
from evalkit.judges.passages import Passage
from evalkit.judges.similarity import Comparer, Talk, by_speaker
from evalkit.rubric.model import Dimension, Sentences

Group = Literal["customer", "agent", "reaction"]
"""All that the customer said, all that the agent said, and the customer's last reply."""

GROUPS: tuple[Group, ...] = ("customer", "agent", "reaction")
_BUCKETS = 4096
_SHAPES = 10
_BUILTIN = {"solution": 2.0, "empathy": 1.0, "compliance": 0.3}  # their shares in `layout`
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Hint(BaseModel):
    """Examples of a rubric. What the local judge makes of them gives few labels a head start."""

    group: Group
    examples: Sentences


@dataclass(frozen=True)
class Block:
    """Some features: a row for each of `passages`, or one row where no sentence accounts for it."""

    rows: Vectors
    passages: Sequence[Passage] = ()


def hints_from(encoder: Encoder, dimensions: Sequence[Dimension]) -> list[Hint]:
    found = []
    for dimension in dimensions:
        if examples := dimension.sentences:
            speakers = by_speaker(encoder, examples, dimension.question)
            found += [Hint(group=speaker, examples=own) for speaker, own in speakers.items()]
            if examples.reactions:
                found += [
                    Hint(group=g, examples=examples.reactions) for g in GROUPS if g != "agent"
                ]
    useful = [hint for hint in found if hint.examples.good or hint.examples.bad]
    return list({hint.model_dump_json(): hint for hint in useful}.values())


def layout(hints: Sequence[Hint], builtin: bool) -> list[tuple[int, float]]:
    """Each block's width, and how much of the variance it has before any label is seen."""
    said = [(SIZE, 1.0), (_BUCKETS, 1.0)] * len(GROUPS)
    rated = [(1, share) for share in _BUILTIN.values() if builtin]
    return [*said, *[(1, 0.15)] * len(hints), *[(1, 0.04)] * _SHAPES, *rated]


class Describer:
    """Turns sentences into the blocks of `layout`."""

    def __init__(
        self, encoder: Encoder, hints: Sequence[Hint], everyday: Talk, builtin: bool
    ) -> None:
        """With `builtin`, the local judge's built-in scores are among the features."""
        self._encoder, self._hints, self._builtin = encoder, hints, builtin
        self._comparers = [
            Comparer(encoder, h.examples, "agent" if h.group == "agent" else "customer", everyday)
            for h in hints
        ]

    def blocks(self, said: Sequence[Passage], replied: Sequence[Passage]) -> list[Block]:
        """`replied` are those of the sentences `said` with which the customer reacted."""
        groups: dict[Group, list[Passage]] = {
            "customer": [passage for passage in said if passage.role == "customer"],
            "agent": [passage for passage in said if passage.role == "agent"],
            "reaction": _last_turn(replied),
        }
        embedded = self._encoder.embed([passage.text for passage in said])
        vectors = dict(zip(said, embedded, strict=True))
        blocks = []
        for members in groups.values():
            blocks.append(_pooled([vectors[passage] for passage in members], members, SIZE))
            blocks.append(_pooled([_spelling(p.text) for p in members], members, _BUCKETS))
        for hint, comparer in zip(self._hints, self._comparers, strict=True):
            members = groups[hint.group]
            pulls = np.array([comparer.match(p, vectors[p]).pull for p in members], np.float32)
            if hint.examples.good and hint.examples.bad:
                pulls /= math.sqrt(len(members) or 1)
            elif members:  # one plain match tells, however much else was said
                strongest = int(np.abs(pulls).argmax())
                pulls, members = pulls[[strongest]] ** 3, [members[strongest]]
            blocks.append(Block(pulls.reshape(-1, 1), members))
        blocks += [Block(np.array([[value]], np.float32)) for value in _shape(said, groups)]
        return blocks + (_rated(tag(said, embedded, shipped_weights())) if self._builtin else [])


def _rated(sentences: Sequence[Sentence]) -> list[Block]:
    """The built-in scores from 0 to 1, each shared among the sentences that it rests on."""
    talk, blocks = Tagged.of(sentences), []
    for name in _BUILTIN:
        rating = RATERS[name](talk)
        position = 0.5 if isinstance(rating.score, str) else (rating.score - 1) / 4
        grounds = [move.passage for move in weightiest(rating.moves, 1 if position >= 0.5 else -1)]
        count = len(grounds) or 1
        blocks.append(Block(np.full((count, 1), position / count, np.float32), grounds))
    return blocks


def _pooled(rows: Sequence[Vectors], members: Sequence[Passage], width: int) -> Block:
    """Rows whose sum has length 1."""
    matrix = np.array(rows, np.float32).reshape(-1, width)
    return Block(matrix / (np.linalg.norm(matrix.sum(axis=0)) or np.float32(1)), members)


def _spelling(text: str) -> Vectors:
    """Which runs of characters occur, as hashed buckets: no text can be read from their weights.

    They catch the product names and set phrases that the encoder blurs.
    """
    plain = f" {unicodedata.normalize('NFKC', text).casefold()} "
    codes = np.array([ord(character) for character in plain], np.uint64)
    chinese = (codes >= 0x2E80).mean() > 0.3  # a character says as much as a short word
    row = np.zeros(_BUCKETS, np.float32)
    hashes = np.zeros(len(codes) + 1, np.uint64)
    for length in range(1, 3 if chinese else 5):
        hashes = (hashes[:-1] + codes[length - 1 :]) * _MIX
        if chinese or length > 2:
            buckets = (hashes >> np.uint64(40)) % np.uint64(_BUCKETS)
            row[buckets] = np.where(hashes >> np.uint64(63), 1, -1)  # signs let collisions cancel
    return row / (np.linalg.norm(row) or np.float32(1))


def _shape(said: Sequence[Passage], groups: dict[Group, list[Passage]]) -> list[float]:
    """How much each side said, and who had the last word."""
    parts = [*groups.values(), _last_turn(groups["agent"])]
    sizes = [len(part) for part in parts]
    sizes += [sum(len(p.text.encode(errors="replace")) for p in part) for part in parts]
    sizes.append(len({passage.turn for passage in said}))
    return [*map(math.log1p, sizes), float(bool(said) and said[-1].role == "agent")]


def _last_turn(passages: Sequence[Passage]) -> list[Passage]:
    return [passage for passage in passages if passage.turn == passages[-1].turn]
