"""The probabilities that a model gave to each score, read from its reply's tokens."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from evalkit.judges.base import Judgement
from evalkit.judges.reply_schema import key_of
from evalkit.llm.messages import Token
from evalkit.rubric.model import Dimension

_SCORE = re.compile(r'(?<!\\)"score"\s*:\s*"?(-?\d+)?')
_CHOICE = re.compile(r'(?<!\\)"score"\s*:\s*(?:"((?:[^"\\]|\\.)+)")?')
_WHOLE = re.compile(r"\s*(-?\d+)(?![.\d])")


def with_expectation(stated: Judgement, dimension: Dimension, tokens: Sequence[Token]) -> Judgement:
    """`stated`, with the expected score in place of the drawn one, where the tokens allow."""
    if stated.choice is not None:
        return replace(stated, token_probability=_chance_of_choice(dimension, tokens))
    chances = _chances(stated.score, dimension, tokens)
    if not chances:
        return stated
    total = sum(chances.values())
    score = sum(value * chance for value, chance in chances.items()) / total
    passes = score >= dimension.threshold
    same_side = sum(c for value, c in chances.items() if (value >= dimension.threshold) == passes)
    return replace(stated, score=score, token_probability=same_side / total)


def _find(score: re.Pattern[str], dimension: Dimension, text: str) -> re.Match[str] | None:
    keys = {dimension.name, key_of(dimension.name)}
    names = "|".join(re.escape(json.dumps(key, ensure_ascii=False)) for key in keys)
    openings = list(re.finditer(rf"(?:{names})\s*:\s*\{{", text))
    return score.search(text, openings[-1].end()) if openings else None


def _chance_of_choice(dimension: Dimension, tokens: Sequence[Token]) -> float | None:
    """The probability of all the tokens that spell the choice."""
    found = _find(_CHOICE, dimension, "".join(token.text for token in tokens))
    if found is None or found[1] is None:
        return None
    ends = list(accumulate(len(token.text) for token in tokens))
    first, last = (bisect_right(ends, at) for at in (found.start(1), found.end(1) - 1))
    spelling = tokens[first : last + 1]
    if any(token.text not in token.alternatives for token in spelling):
        return None
    return math.exp(min(sum(token.alternatives[token.text] for token in spelling), 0))


def _chances(
    stated: float | None, dimension: Dimension, tokens: Sequence[Token]
) -> dict[int, float]:
    text = "".join(token.text for token in tokens)
    score = _find(_SCORE, dimension, text)
    if score is None or score[1] is None or int(score[1]) != stated:
        return {}
    ends = list(accumulate(len(token.text) for token in tokens))
    index = bisect_right(ends, score.start(1))
    if ends[index] < score.end(1):  # "10" came as two tokens
        return {}
    lead = text[ends[index] - len(tokens[index].text) : score.start(1)].strip()
    scale = range(dimension.low, dimension.high + 1)
    chances: dict[int, float] = {}
    for alternative, logprob in tokens[index].alternatives.items():
        number = _WHOLE.match(alternative.strip().removeprefix(lead))
        if number and int(number[1]) in scale and (chance := math.exp(min(logprob, 0))) > 0:
            chances[int(number[1])] = chances.get(int(number[1]), 0) + chance
    if dimension.high >= 10 and all(value < 10 for value in chances):
        # This model may write numbers digit by digit, so its "1" may be the start of "10".
        chances = {v: c for v, c in chances.items() if v == stated or not 0 < v * 10 <= scale[-1]}
    return chances if stated in chances else {}
