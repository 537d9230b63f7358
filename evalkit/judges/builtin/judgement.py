"""A built-in dimension's rating, as a judgement on the rubric's scale."""

import math
from collections.abc import Sequence
from dataclasses import replace

from evalkit.judges.base import Case, Judgement
from evalkit.judges.builtin.acts import Sentence
from evalkit.judges.builtin.scoring import RATERS, SOLVED, Move, Rating
from evalkit.judges.builtin.talk import Talk
from evalkit.rubric.model import Dimension
from evalkit.text.values import Answer, checkable_values, find_value
from evalkit.words import Words

_QUOTES = 3
_NOTABLE = 0.08  # points of 1 to 5; a smaller move is chance as often as not
_SURE_FROM = {"solution": 0.6, "empathy": 0.4, "compliance": 0.9}
"""How far from the pass line a score must lie, on 1 to 5, for a confidence of 0.8."""
_DEFAULT_REMARKS = {"solution": "unconfirmed", "empathy": "plain", "compliance": "no_breach"}


def judge_builtin(
    dimension: Dimension, case: Case, sentences: Sequence[Sentence], words: Words
) -> Judgement:
    assert dimension.builtin is not None
    rating = RATERS[dimension.builtin](Talk.of(sentences))
    if dimension.builtin == "solution" and "expected.answer" in case.documents:
        rating = _against_answer(rating, case.transcript.expected["answer"], sentences)
    if isinstance(rating.score, str):
        unscored = _explained(rating.moves, rating.remark, words)
        return replace(unscored, undecided=rating.score == "undecided")
    score = round(dimension.kind.at((rating.score - 1) / 4), 2)
    margin = (score - dimension.threshold) * 4 / (dimension.high - dimension.low)
    passed = score >= dimension.threshold
    quoted = weightiest(rating.moves, 1 if passed else -1)
    confidence = 0.5 + 0.42 * math.tanh(0.9 * abs(margin) / _SURE_FROM[dimension.builtin])
    remark = rating.remark or ("" if quoted else _DEFAULT_REMARKS[dimension.builtin])
    return replace(
        _explained(quoted, remark, words),
        score=dimension.kind.answer(score, passed),
        confidence=round(confidence, 2),
        unquotable=not quoted,
    )


def _against_answer(rating: Rating, expected: object, sentences: Sequence[Sentence]) -> Rating:
    """An expected answer that is given settles it. Thanks for another answer prove nothing."""
    if not isinstance(rating.score, str) and rating.score < SOLVED and not rating.remark:
        return rating  # the customer has said that it did not help
    said = [each.passage for each in sentences if each.passage.role == "agent"]
    whole = [str(expected).strip().rstrip(".。")]
    for values in (whole, checkable_values(expected)):
        places = [[p for p in said if find_value(v, Answer(p.text)).stated] for v in values if v]
        if places and all(places):
            return Rating(4.5, [Move(places[0][0], 1, "expected")])
    return Rating("undecided", remark="unchecked_answer")


def weightiest(moves: Sequence[Move], side: int) -> list[Move]:
    """The largest moves towards the outcome, each sentence once."""
    ranked = sorted(moves, key=lambda move: -side * move.points)
    least = max(_NOTABLE, side * ranked[0].points / 4) if ranked else 0
    once: dict[object, Move] = {}
    for move in ranked:
        if side * move.points >= least:
            once.setdefault(move.passage, move)
    return list(once.values())[:_QUOTES]


def _explained(moves: Sequence[Move], remark: str, words: Words) -> Judgement:
    parts = [
        words("reason.turn", turn=str(move.passage.turn), act=words(f"act.{move.reason}"))
        for move in moves
    ]
    parts += [words(f"reason.{remark}")] if remark else []
    reasoning = ("" if words.language == "zh" else " ").join(dict.fromkeys(parts))
    return Judgement(None, 0, [move.passage.quote for move in moves], reasoning)
