"""A conversation's tagged sentences, by who said them and when."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from evalkit.judges.builtin.acts import Sentence


@dataclass
class Talk:
    """The agent's sentences, and the customer's in three parts."""

    agent: list[Sentence] = field(default_factory=list)
    opening: list[Sentence] = field(default_factory=list)
    """What the customer said before the first answer."""
    earlier: list[Sentence] = field(default_factory=list)
    last: list[Sentence] = field(default_factory=list)
    """The customer's last reply, in as many turns as they took for it."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Self:
        talk, answered = cls(), False
        for sentence in sentences:
            if sentence.passage.role == "agent":
                talk.agent.append(sentence)
                answered = bool(talk.opening)
            elif not answered and not talk.last:
                talk.opening.append(sentence)
            else:
                if answered:
                    talk.earlier += talk.last
                    talk.last, answered = [], False
                talk.last.append(sentence)
        return talk

    @property
    def customer(self) -> list[Sentence]:
        return self.opening + self.earlier + self.last

    @property
    def last_word(self) -> list[Sentence]:
        """What the agent said after the customer last spoke."""
        since = max((each.passage.turn for each in self.customer), default=-1)
        return [each for each in self.agent if each.passage.turn > since]


def likeliest(sentences: Sequence[Sentence], *acts: str) -> Sentence:
    return max(sentences, key=lambda sentence: sentence.does(*acts))


def most(sentences: Sequence[Sentence], *acts: str) -> float:
    """The highest chance that a sentence does one of `acts`."""
    return likeliest(sentences, *acts).does(*acts) if sentences else 0
