"""How far sentences resemble a dimension's good examples rather than its bad ones.

Trained judges use these pulls too, so a change here changes what their files mean.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import yaml

from evalkit.judges.encoder import Encoder, Vectors
from evalkit.judges.passages import Passage, Speaker
from evalkit.rubric.model import Examples, Sentences
from evalkit.support.shipped import PROMPTS

Talk = dict[Speaker, list[str]]

_CENTRING = 0.7  # how much of what all support talk shares is taken out of a vector
_RELATED = 0.45  # the cosine at which a sentence pulls half; unrelated ones lie around 0.1
_SOFTNESS = 0.1
_SAME = 0.7  # everyday talk as close as this to an example is what the dimension is about
_CLEARLY = 0.1
UNMISTAKABLE = 0.95
"""The pull that a knock-out takes. Harmless sentences reach 0.9 towards a short, curt example."""
_PARTY = re.compile(
    r"(?P<customer>\b(?:customer(?![ -](?:service|support))|user|caller|client|kunde|kundin|nutzer"
    r"|anrufer)\b(?!['’]s)|客户(?!服务)|顾客|用户)"
    r"|\b(?:agent|assistant|bot|mitarbeiter|berater|assistent)|客服|坐席|助手",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Match:
    """A sentence, and the example that it is most like."""

    passage: Passage
    pull: float
    """From -1, plainly a bad example, over 0, neither, to 1, plainly a good one."""
    example: str
    """The nearest good or bad one."""


class Comparer:
    """Compares one speaker's sentences with one set of examples."""

    def __init__(
        self, encoder: Encoder, examples: Sentences, speaker: Speaker, talk: Talk | None = None
    ) -> None:
        talk = talk or voices()["everyday"]
        everyday = {role: encoder.embed(texts) for role, texts in talk.items()}
        self._encoder = encoder
        self._centre = _CENTRING * np.vstack(list(everyday.values())).mean(axis=0)
        self._texts = [*examples.good, *examples.bad]
        own = encoder.embed(self._texts)
        beside_the_point = (everyday[speaker] @ own.T).max(axis=1, initial=-1) < _SAME
        neutral = np.vstack([encoder.embed(examples.neutral), everyday[speaker][beside_the_point]])
        self._vectors = np.array([self._centred(vector) for vector in (*own, *neutral)])
        self._sides = np.repeat([1, -1, 0], [len(examples.good), len(examples.bad), len(neutral)])

    def matches(self, passages: Sequence[Passage]) -> list[Match]:
        if not self._texts:
            return []
        vectors = self._encoder.embed([passage.text for passage in passages])
        return [self.match(*pair) for pair in zip(passages, vectors, strict=True)]

    def match(self, passage: Passage, vector: Vectors) -> Match:
        cosines = self._vectors @ self._centred(vector)
        # The nearest example of each side competes, so a longer list does not outvote a shorter.
        good, bad, neutral = (cosines[self._sides == s].max(initial=-1) for s in (1, -1, 0))
        shares = np.exp(np.array([good, bad, max(neutral, _RELATED)], float) / _SOFTNESS)
        pull = float((shares[0] - shares[1]) / shares.sum())
        return Match(passage, pull, self._texts[cosines[: len(self._texts)].argmax()])

    def _centred(self, vector: Vectors) -> Vectors:
        moved: Vectors = vector - self._centre
        return moved / np.linalg.norm(moved)


def by_speaker(encoder: Encoder, examples: Examples, question: str) -> dict[Speaker, Sentences]:
    """A dimension's examples, sorted by whose words they stand for, its subject first.

    Without a `speaker`, they belong to whom the question names first, or else to the agent, so
    that a rude customer does not count against a polite agent. An example that clearly sounds
    like the other party serves for that one too.
    """
    own = Sentences(good=examples.good, bad=examples.bad, neutral=examples.neutral)
    if examples.speaker:
        return {examples.speaker: own}
    named = _PARTY.search(question)
    main: Speaker = "customer" if named and named["customer"] else "agent"
    other: Speaker = "agent" if main == "customer" else "customer"
    main_voice, other_voice = (
        encoder.embed([text for kind in voices().values() for text in kind[role]])
        for role in (main, other)
    )

    def borrowed(texts: list[str]) -> list[str]:
        return [
            text
            for text, vector in zip(texts, encoder.embed(texts), strict=True)
            if (other_voice @ vector).max() > max((main_voice @ vector).max() + _CLEARLY, _RELATED)
        ]

    good, bad = borrowed(own.good), borrowed(own.bad)
    # The examples that stay behind still keep their look-alikes from counting.
    rest = [text for text in (*own.good, *own.bad) if text not in (*good, *bad)]
    return {main: own, other: Sentences(good=good, bad=bad, neutral=[*own.neutral, *rest])}


@cache
def voices() -> dict[str, Talk]:
    """The `everyday` and the `telling` talk of agents and customers."""
    return dict(yaml.safe_load((PROMPTS / "voices.yaml").read_text(encoding="utf-8")))
