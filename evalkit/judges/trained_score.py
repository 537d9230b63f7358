"""A trained judge on a dimension with a scale: its score, and how that came about."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evalkit.calibration.confidence import Cues
from evalkit.judges.base import Judgement
from evalkit.judges.blend import Blend, Told, answer_of
from evalkit.judges.features import Block
from evalkit.judges.passages import Passage
from evalkit.judges.trained_file import Head, decide
from evalkit.rubric.model import Dimension
from evalkit.words import Words

_QUOTES = 3
_VISIBLE = 0.005  # points of the scale; a smaller move would read 0.00


class Scorer:
    """Applies a `Head`, alone or in a blend with a model's answers."""

    def __init__(self, head: Head, words: Words) -> None:
        self.head, self._words = head, words
        self._weights = list(map(np.array, head.weights))

    def judge(
        self, dimension: Dimension, blocks: Sequence[Block], blend: Blend | None, told: Told
    ) -> Judgement:
        """`calibrated` is false under another pass line than the one that was learnt."""
        head, words, span = self.head, self._words, dimension.high - dimension.low
        shift, moves = self._moves(blocks)
        position, fitted = head.usual + shift, blend or head
        if blend:
            position = blend.position(position, told)
            moves = {passage: blend.own * move for passage, move in moves.items()}
        score, passed = decide(position, dimension, fitted.confidence)
        if not moves and not blend:
            return Judgement(score, 0.5, reasoning=words("reason.nothing_said"))
        # The map knows one pass line. For another, it can only tell by the distance from it.
        moved_line = 0 if dimension.yes_no else dimension.threshold - head.dimension.threshold
        ranked = sorted(moves, key=lambda passage: -abs(moves[passage]))[:_QUOTES]
        quoted = [p for p in ranked if 4 * abs(moves[p]) >= abs(moves[ranked[0]])]
        answers = self._answers(blend, told, span) if blend else {}
        by_quote = [moves[passage] * span for passage in quoted]
        rest = (position - fitted.usual) * span - sum(by_quote) - sum(answers.values())
        return Judgement(
            score=score,
            confidence=fitted.confidence.confidence(Cues(position - moved_line / span), passed),
            quotes=[passage.quote for passage in quoted],
            reasoning=words(
                "learning.blended" if answers else "reason.moved",
                usual=f"{dimension.low + fitted.usual * span:.1f}",
                answers=", ".join(f"{move:+.2f} ({name})" for name, move in answers.items()),
                moves=", ".join(f"{move:+.2f}" for move in by_quote or [0]),
                rest=f"{rest:+.2f}",
            ),
            calibrated=not moved_line,
            unquotable=not quoted,
        )

    def _moves(self, blocks: Sequence[Block]) -> tuple[float, dict[Passage, float]]:
        """How far the position lies from the usual one, and each sentence's part in that."""
        shift, moves = 0.0, defaultdict[Passage, float](float)
        for block, weights, offset in zip(blocks, self._weights, self.head.offsets, strict=True):
            added = block.rows @ weights
            shift += float(added.sum()) - offset
            for passage, value in zip(block.passages, added, strict=False):
                moves[passage] += float(value) - offset / len(added)
        return shift, moves

    def _answers(self, blend: Blend, told: Told, span: int) -> dict[str, float]:
        """The model's answers that moved the score most, each with its move in points."""
        moves = defaultdict[str, float](float)
        for each in blend.inputs:
            result = told[each.dimension]
            given = result.raw_choice or result.raw_score
            shown = self._words.number(given) if isinstance(given, float) else given
            state = shown or self._words(f"state.{answer_of(result)}")
            moves[f"{each.dimension}: {state}"] += each.move(told) * span
        ranked = sorted(moves, key=lambda name: -abs(moves[name]))[:_QUOTES]
        return {name: moves[name] for name in ranked if abs(moves[name]) >= _VISIBLE}
