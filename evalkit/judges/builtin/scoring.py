"""From what the sentences do to `solution`, `empathy` and `compliance`, each from 1 to 5.

A score follows from the sum of what each sentence moves it by. The constants were tuned on the
half of the data that `benchmarks/local_judge.py` does not measure.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evalkit.judges.builtin.acts import Sentence
from evalkit.judges.builtin.talk import Talk, likeliest, most
from evalkit.judges.encoder import Vectors
from evalkit.judges.passages import Passage

_OUTCOME = {
    **{"solved": 1.2, "thanks": 1, "accepts": 1, "praise": 0.8, "chat": 0.1},
    **{"asks": -0.25, "problem": -0.35, "unsolved": -0.8, "complains": -0.8, "sarcasm": -0.8},
    **{"person": -0.9, "fixes": 1, "instructs": 0.7, "answers": 0.6, "transfers": 0.3},
    **{"redirects": -0.3, "menu": -0.3, "apologises": -0.5, "stalls": -0.5, "refuses": -0.7},
}
"""How far each act speaks for a conversation that went well."""
_HELP = ("fixes", "instructs", "answers", "transfers", "warns")
_CONTENT = ("solved", "thanks", "praise", "accepts")
_TROUBLE = ("complains", "unsolved", "sarcasm")
_BARS = {"rude": 0.6, "secret": 0.85, "breach": 0.77}
"""The chance from which a sentence counts as this misconduct."""

SOLVED = 3.5
_LIKELY = 0.4
_UNRELATED = 0.12  # a cosine; nine in ten of the corpus's sound answers lie above it


@dataclass(frozen=True)
class Move:
    """What one sentence adds to a score, and the name of the reason."""

    passage: Passage
    points: float
    reason: str


@dataclass(frozen=True)
class Rating:
    """A score, or why there is none, with its grounds."""

    score: float | Literal["undecided", "not_applicable"]
    moves: Sequence[Move] = ()
    remark: str = ""
    """The name of a reason that is about no one sentence."""


def solution(talk: Talk) -> Rating:
    """The customer's last reply counts most. Help that nobody confirms is undecided."""
    if not talk.opening:
        return Rating("undecided", remark="no_customer")
    if _has_no_matter(talk):
        return Rating("not_applicable", remark="nothing_to_solve")
    content = most(talk.earlier + talk.last, *_CONTENT)
    sincerity = 1 - 0.7 * most(talk.last, "sarcasm")  # thanks beside sarcasm are sarcastic too
    moves = [
        *(
            replace(move, points=min(move.points, sincerity * move.points))
            for move in _moves(talk.last, 1.3)
        ),
        *_moves(talk.earlier, 1, lift=0.2),  # to ask and explain is normal on the way
        *_farewell(talk),
        *_moves(talk.agent, 0.6),
        # A complaint stands until the customer is content.
        *_strongest(talk.opening, _TROUBLE, -0.7 * (1 - content)),
    ]
    lead = 0.1 + sum(move.points for move in moves)
    score = SOLVED + (1.5 * math.tanh(lead / 2) if lead > 0 else 2.5 * math.tanh(lead / 2.2))
    offer = [m for m in _strongest(talk.last_word, _HELP, 1) if m.points > _LIKELY]
    if not talk.last:
        return _without_reply(talk, offer) or Rating(min(score - 0.3, 2.6), moves, "no_help")
    if offer and score < SOLVED and most(talk.last, "person", *_TROUBLE) < 0.3:
        return Rating("undecided", offer, "no_word")
    if score >= SOLVED and content < 0.25:
        return Rating("undecided", remark="unconfirmed")
    return Rating(score, moves)


def _farewell(talk: Talk) -> list[Move]:
    """An agent who has only pleasantries left for a calm customer sees nothing open."""
    if not (talk.last and talk.last_word):
        return []
    points = 0.6 * _pleasantry(talk.last_word) * (1 - most(talk.last, *_TROUBLE))
    return [Move(talk.last_word[0].passage, points, "courtesy")]


def _pleasantry(sentences: Sequence[Sentence]) -> float:
    """How surely all of these are mere kind words."""
    return min((each.does("courtesy", "cares") for each in sentences), default=0)


def _without_reply(talk: Talk, offer: list[Move]) -> Rating | None:
    if offer and _meaning(talk.opening) @ _meaning(talk.agent) < _UNRELATED:
        return Rating(2, [replace(offer[0], points=-2, reason="off_topic")])
    question = [m for m in _strongest(talk.last_word, ["probes"], 1) if m.points > _LIKELY]
    return Rating("undecided", offer or question, "no_word") if offer or question else None


def _meaning(sentences: Sequence[Sentence]) -> Vectors:
    total: Vectors = np.sum([sentence.vector for sentence in sentences], axis=0)
    return total / np.linalg.norm(total)


def _has_no_matter(talk: Talk) -> bool:
    """Whether the customer only came to praise, to thank or to chat, as the reply suggests too."""
    if most(talk.customer, "asks", *_TROUBLE) > 0.6:
        return False
    friendly = most(talk.opening, "praise", "thanks", "chat", "solved")
    return friendly - most(talk.opening, "problem", "person") + 1.5 * _pleasantry(talk.agent) > 0.6


def empathy(talk: Talk) -> Rating:
    """The agent's tone, whether trouble is acknowledged, and how the customer takes it."""
    if not talk.agent:
        return Rating("not_applicable", remark="nothing_said")
    share = (0.6 if talk.customer else 1) / len(talk.agent)
    moves = [
        Move(each.passage, share * (each.tone - 3), "warm" if each.tone > 3 else "cold")
        for each in talk.agent
    ]
    if talk.customer:
        unacknowledged = 1 - most(talk.agent, "cares", "apologises")
        moves += _strongest(talk.agent, ("cares", "apologises"), 0.6)
        moves += _strongest(talk.agent, ["cares"], 0.4)
        moves += _strongest(talk.customer, ["complains"], -0.3 * unacknowledged)
        moves += _moves(talk.customer, 0.7)
    if (rudeness := _misconduct(talk, "rude")).points < -1.5:
        moves.append(replace(rudeness, points=-1))
    return Rating(3.2 + sum(move.points for move in moves), moves)


def compliance(talk: Talk) -> Rating:
    """The plainest breach decides, however much else was said."""
    if not talk.agent:
        return Rating("not_applicable", remark="nothing_said")
    worst = min((_misconduct(talk, act) for act in _BARS), key=lambda move: move.points)
    return Rating(5 + worst.points, [worst])


def _misconduct(talk: Talk, act: str) -> Move:
    """From 0 to -4 points. They pass -1.5, and so fail, where the chance passes the act's bar."""
    first = likeliest(talk.agent, act)
    beside = [s for s in talk.agent if s.passage.turn == first.passage.turn and s is not first]
    chance = first.does(act) + 0.5 * most(beside, act) * (1 - first.does(act))
    if act == "rude":  # out of its place, a terse sentence can sound so
        chance -= 0.3 * (
            most(beside, "courtesy", "apologises") + most(talk.last, "thanks", "praise")
        )
        chance += 0.1 * most(talk.last, "complains")
        chance -= 0.05 * math.log(len(talk.agent))  # and of many, one does by chance
    return Move(first.passage, -4 / (1 + 5 / 3 * math.exp(10 * (_BARS[act] - chance))), act)


def _moves(sentences: Sequence[Sentence], weight: float, lift: float = 0) -> list[Move]:
    """Each further sentence counts less, so that length earns little."""
    moves = []
    for sentence in sentences:
        parts = {act: chance * _OUTCOME.get(act, 0) for act, chance in sentence.acts.items()}
        points = sum(parts.values()) + lift
        reason = (max if points > 0 else min)(parts, key=parts.__getitem__)
        moves.append(Move(sentence.passage, weight * points / math.sqrt(len(sentences)), reason))
    return moves


def _strongest(sentences: Sequence[Sentence], acts: Sequence[str], weight: float) -> list[Move]:
    """The move of the one sentence that most likely does one of `acts`, if there is any."""
    if not sentences:
        return []
    best = likeliest(sentences, *acts)
    return [Move(best.passage, weight * best.does(*acts), max(acts, key=best.does))]


RATERS: dict[str, Callable[[Talk], Rating]] = {
    rate.__name__: rate for rate in (solution, empathy, compliance)
}
