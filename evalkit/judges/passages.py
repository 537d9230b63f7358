"""The sentences of a case, which the local and the trained judge weigh and quote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from evalkit.judges.base import Quote
from evalkit.text.quotes import Quotable
from evalkit.text.sentences import sentences
from evalkit.transcript import Transcript

Speaker = Literal["agent", "customer"]

_LONGEST = 300  # in bytes, so that it is about as many words in Chinese
_BREAKS = [re.compile(mark) for mark in (r"[,;:，；：、]\s*", r"\s+", r"\S")]  # the best first
# Chinese joins with commas, and in chats with spaces, what English writes as several sentences.
_CLAUSE_END = re.compile(r"[，；]\s*|(?<=[\u4e00-\u9fff])[, ]\s*(?=[\u4e00-\u9fff])")
_SHORTEST_CLAUSE = 6
_CONTENT = re.compile(r"[^\W_]|[\u2600-\u27bf\U0001f300-\U0001faff]")  # a letter, digit or emoji


@dataclass(frozen=True)
class Passage:
    """A sentence that the customer or the agent said."""

    turn: int
    role: Speaker
    text: str

    @property
    def quote(self) -> Quote:
        return Quote(self.turn, self.text)


def passages(
    transcript: Transcript, turns: Sequence[int], excerpt: tuple[int, int] | None = None
) -> list[Passage]:
    """What was said in `turns`, in order. Tool calls, notes and system text are not speech."""
    found = []
    for number in sorted(turns):
        turn = transcript.turns[number]
        if turn.role in ("customer", "agent"):
            text = turn.text[slice(*excerpt)] if excerpt else turn.text
            pieces = [
                p for a, b in sentences(text) for c in _clauses(text[a:b]) for p in _pieces(c)
            ]
            found += [Passage(number, turn.role, p) for p in pieces if _CONTENT.search(p)]
    return found


def remarks(
    transcript: Transcript, turns: Sequence[int], excerpt: tuple[int, int] | None = None
) -> list[Passage]:
    """As `passages`, but a short turn stays whole: its sentences tell more together."""
    found = []
    for number, group in groupby(passages(transcript, turns, excerpt), lambda p: p.turn):
        own, text = list(group), transcript.turns[number].text.strip()
        short = not excerpt and len(text.encode(errors="replace")) <= _LONGEST
        found += [replace(own[0], text=text)] if short else own
    return found


def replies(transcript: Transcript, said: Sequence[Passage]) -> list[Passage]:
    """What the customer said once the agent had answered. The opening is not the agent's doing."""
    roles = [turn.role for turn in transcript.turns]
    answer = roles.index("agent") if "agent" in roles else len(roles)
    return [passage for passage in said if passage.role == "customer" and passage.turn > answer]


def _clauses(sentence: str) -> Iterator[str]:
    start = 0
    for mark in _CLAUSE_END.finditer(sentence):
        shorter = min(mark.start() - start, len(sentence) - mark.end())
        if shorter >= _SHORTEST_CLAUSE and _quotable(sentence, mark.end()):
            yield sentence[start : mark.start()]
            start = mark.end()
    yield sentence[start:]


def _pieces(sentence: str) -> Iterator[str]:
    """Speech recognition leaves out full stops. One vector would blur such a run of words."""
    longest = _LONGEST * len(sentence) // len(sentence.encode(errors="replace"))
    start = 0
    while len(sentence) - start > longest:
        half, end = start + longest // 2, start + longest
        breaks = (match.end() for mark in _BREAKS for match in mark.finditer(sentence, half, end))
        cut = next((cut for cut in breaks if _quotable(sentence, cut)), end)
        yield sentence[start:cut].strip()
        start = cut
    yield sentence[start:].strip()


def _quotable(sentence: str, cut: int) -> bool:
    """Whether both sides stand as quotes: a cut must not part a word, number or negation."""
    before, after = sentence[max(cut - 30, 0) : cut], sentence[cut : cut + 30]
    around = Quotable(before + after)
    return bool(around.find(before) and around.find(after))
