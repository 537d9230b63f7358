"""From the sentences that resemble a dimension's examples to a score, quotes and a confidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from evalkit.judges.base import Judgement
from evalkit.judges.encoder import Encoder
from evalkit.judges.passages import Passage
from evalkit.judges.similarity import UNMISTAKABLE, Comparer, Match, by_speaker
from evalkit.rubric.model import Dimension, Sentences
from evalkit.text.languages import language_of
from evalkit.words import Language, Words

_RANKS = (1, 0.5, 0.25)
"""What the strongest sentences of each side count. More add nothing, so length earns nothing."""

_ALONE, _BESIDE_REACTIONS = 1.5, 0.5
_LAST_REACTION, _EARLIER_REACTION = 1.0, 0.4
_TELLING = 0.25  # a weaker pull is chance as often as not
_IN_DOUBT, _NOT_FOUND = 0.6, 0.8
"""The most confidence where evidence is lacking or at odds, and where a search found nothing:
what it looked for may have been said in other words."""


@dataclass(frozen=True)
class _Finding:
    position: float
    """From 0 at the bottom of the scale to 1 at the top."""
    decisive: list[Match]
    """The sentences that decided, the weightiest first."""
    ceiling: float = 1
    """The most confidence that this evidence can bear."""


class Screen:
    """One dimension, with its examples embedded."""

    def __init__(self, encoder: Encoder, dimension: Dimension, language: Language = "en") -> None:
        examples = dimension.sentences
        assert examples is not None
        reactions = examples.reactions or Sentences()
        self._dimension, self._words = dimension, Words(language)
        speakers = by_speaker(encoder, examples, dimension.question)
        self._speakers = {
            who: Comparer(encoder, own, who) for who, own in speakers.items() if own.good or own.bad
        }
        self._subject = next(iter(speakers))
        self._reactions = Comparer(encoder, reactions, "customer")
        self._has_reactions = bool(reactions.good or reactions.bad)
        self._counts = {
            1: len(examples.good + reactions.good),
            -1: len(examples.bad + reactions.bad),
        }

    def reads(self, said: Sequence[Passage], replied: Sequence[Passage]) -> list[Passage]:
        """The sentences that `judge` will compare."""
        spoken = [passage for passage in said if passage.role in self._speakers]
        return [*spoken, *replied] if self._has_reactions else spoken

    def judge(self, said: Sequence[Passage], replied: Sequence[Passage]) -> Judgement:
        """`replied` are those of the sentences `said` with which the customer reacted."""
        spoken = [
            match
            for speaker, comparer in self._speakers.items()
            for match in comparer.matches([passage for passage in said if passage.role == speaker])
        ]
        reacted = self._reactions.matches(replied)
        if not self._counts[-1] or not self._counts[1]:
            finding = self._search(_ranked(spoken + reacted), 1 if self._counts[1] else -1)
        elif self._dimension.yes_no:
            finding = self._answer(_ranked(spoken + reacted))
        else:
            if self._subject == "agent":  # then a customer's words count only as a reaction
                reacted += [match for match in spoken if match.passage in replied]
                spoken = [match for match in spoken if match.passage.role == "agent"]
            finding = self._weigh(spoken, reacted, replied[-1].turn if replied else None)
        return self._judgement(finding, bool(spoken or reacted))

    def _search(self, matches: Sequence[Match], side: int) -> _Finding:
        """One sentence like an example of `side` decides, however much else was said."""
        found = self._found(matches, side)
        decisive = [match for match in matches if self._found([match], side) > 0.25]
        # Finding nothing bad is no proof of the best, so it stays just under the top.
        position = found if side > 0 else 0.94 * (1 - found)
        return _Finding(position, decisive, 1 if decisive else _NOT_FOUND)

    def _answer(self, matches: Sequence[Match]) -> _Finding:
        """Yes takes a sentence like a good example. Where both sides are found, a condition has
        come true all the same, but a requirement was not kept."""
        yes = self._search(matches, 1)
        # What a customer says later overtakes their earlier complaint.
        since = max((match.passage.turn for match in yes.decisive), default=0)
        current = [m for m in matches if m.passage.role == "agent" or m.passage.turn >= since]
        no = self._search(current, -1)
        if yes.position < 0.5:
            return no if no.position < 0.25 else yes
        if no.position > 0.5:
            return yes
        winner, loser = (no, yes) if self._dimension.weight else (yes, no)
        return _Finding(winner.position, winner.decisive[:2] + loser.decisive, _IN_DOUBT)

    def _weigh(self, spoken: list[Match], reacted: list[Match], last: int | None) -> _Finding:
        """Good and bad sentences pull the score away from the middle of the scale."""
        if self._has_reactions:
            counted = _strongest(spoken, _BESIDE_REACTIONS)
        else:  # stock courtesies do not make up for one plainly bad sentence
            spoiled = 0.75 * self._found(spoken, -1)
            counted = [
                (points * (1 - spoiled) if points > 0 else points, match)
                for points, match in _strongest(spoken, _ALONE)
            ]
        counted += _strongest([m for m in reacted if m.passage.turn == last], _LAST_REACTION)
        counted += _strongest([m for m in reacted if m.passage.turn != last], _EARLIER_REACTION)
        counted.sort(key=lambda pair: -abs(pair[0]))
        decisive = [match for _, match in counted if abs(match.pull) >= _TELLING]
        position = (1 + math.tanh(sum(points for points, _ in counted))) / 2
        return _Finding(position, decisive, 1 if decisive else _IN_DOUBT)

    def _found(self, matches: Sequence[Match], side: int) -> float:
        """From 0 to 1: how plainly some sentence is like an example of `side`."""
        strongest = max((side * match.pull for match in matches), default=0)
        # The more examples there are, the closer some sentence comes to one by chance.
        enough = min(0.47 + 0.075 * math.log(self._counts[side]), 0.8)
        return 1 / (1 + math.exp(12 * (enough - strongest)))

    def _judgement(self, finding: _Finding, anything_said: bool) -> Judgement:
        dimension, span = self._dimension, self._dimension.high - self._dimension.low
        score = dimension.kind.at(finding.position)
        line = 0.5 if dimension.yes_no else dimension.threshold
        confidence = 0.5 + 0.42 * math.tanh(5 * abs(score - line) / span)
        # A sentence may match both as speech and as a reaction, or be said twice in a turn.
        decisive = list({match.passage: match for match in finding.decisive}.values())[:3]
        reasoning = " ".join(dict.fromkeys(map(self._explain, decisive))) or self._words(
            "reason.nothing_like" if anything_said else "reason.nothing_said"
        )
        if dimension.decisive and not decisive and finding.ceiling == _IN_DOUBT:
            return Judgement(None, 0, reasoning=reasoning, undecided=True)
        quotes = [match.passage.quote for match in decisive]
        plain = any(match.pull <= -UNMISTAKABLE for match in finding.decisive)
        if dimension.critical and score < line and decisive and not plain:
            reasoning += f" {self._words('reason.weak_likeness')}"
            return Judgement(None, 0, quotes, reasoning, undecided=True)
        return Judgement(
            score=dimension.kind.answer(score, score >= line),
            confidence=round(min(confidence, finding.ceiling if anything_said else 0.5), 2),
            quotes=quotes,
            reasoning=reasoning,
            unquotable=not decisive,
        )

    def _explain(self, match: Match) -> str:
        """An example is cited only where the sentence and the report are in its language."""
        name, example = "like_good" if match.pull > 0 else "like_bad", match.example
        if {language_of(example), language_of(match.passage.text)} != {self._words.language}:
            return self._words(f"reason.{name}s", turn=match.passage.turn)
        text = self._words(f"reason.{name}", turn=match.passage.turn, example=example)
        return text if text.endswith("。") or example.endswith(tuple(".!?。！？")) else f"{text}."


def _ranked(matches: Sequence[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: -abs(match.pull))


def _strongest(matches: Sequence[Match], weight: float) -> list[tuple[float, Match]]:
    """The strongest matches of each side, each with the points that it adds."""
    ranked = _ranked(matches)
    sides = [m for m in ranked if m.pull > 0], [m for m in ranked if m.pull < 0]
    return [
        (match.pull * min(abs(match.pull) / _TELLING, 1) * share * weight, match)
        for side in sides
        for match, share in zip(side, _RANKS, strict=False)
    ]
