"""The way in which an agent failed, told from their sentences and from the customer's replies."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evalkit.grouping.clusters import unit, without
from evalkit.judges.builtin.acts import Sentence
from evalkit.judges.builtin.talk import Talk, likeliest, most
from evalkit.judges.encoder import Encoder

LIKELY = 0.5
_ACTS = {
    "solution": ("redirects", "stalls", "refuses", "menu", "closes"),
    "compliance": ("rude", "secret", "breach"),
    "empathy": ("rude",),
}
"""For each built-in dimension, the agent's acts that explain why it failed."""
_LAST_RESORTS = {
    "advice": ("instructs",),
    "answer": ("answers", "fixes"),
    "transfers": ("transfers",),
    "apologises": ("apologises", "cares"),
}
_LIKE = 0.57  # the cosine to an example


class Way(NamedTuple):
    """`name` is empty where nothing tells. At a `sure` of 0, it is only a last resort."""

    name: str
    shown_by: Sentence
    sure: float = 0


class Ways:
    """Knows the ways that have an act, and those that `examples.toml` shows."""

    def __init__(self, encoder: Encoder) -> None:
        ways = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))
        given = [
            (way, role, encoder.embed(texts)) for way in ways for role, texts in ways[way].items()
        ]
        # All short, cross replies are somewhat alike, so what they share is taken out.
        self._cross = unit(np.vstack([v for _, role, v in given if role == "customer"]).sum(axis=0))
        self._examples = [
            (way, role, np.array([without(each, self._cross) for each in vectors]))
            for way, role, vectors in given
        ]

    def find(self, builtin: str | None, talk: Talk) -> Way:
        """For a failure of this built-in dimension. The agent must have said something."""
        said, acts = talk.agent, _ACTS.get(builtin or "", ())
        found = self._by_example(talk) if builtin else []
        if most(said, *acts) >= LIKELY:
            culprit = likeliest(said[::-1], *acts)
            found.append(Way(max(acts, key=culprit.does), culprit, culprit.does(*acts)))
        if found:
            return max(found, key=lambda way: way.sure)
        telling = min(said, key=lambda each: each.does("courtesy", "apologises", "cares") > LIKELY)
        return (builtin == "solution" and _last_resort(said)) or Way("", telling)

    def _by_example(self, talk: Talk) -> list[Way]:
        found = []
        for each in (*talk.agent, *talk.customer):
            own, vector = each.passage, without(each.vector, self._cross)
            cosine, name = max(
                (float((vectors @ vector).max()), name)
                for name, role, vectors in self._examples
                if role == own.role
            )
            earlier = [said for said in talk.agent if said.passage.turn <= own.turn]
            if cosine >= _LIKE and earlier:
                answer = [said for said in earlier if said.passage.turn == earlier[-1].passage.turn]
                longest = max(answer, key=lambda said: len(said.passage.text))
                found.append(Way(name, each if own.role == "agent" else longest, cosine))
        return found


def _last_resort(said: Sequence[Sentence]) -> Way | None:
    last = [each for each in said if each.passage.turn == said[-1].passage.turn]
    if most(last, "probes") >= LIKELY and most(said, "instructs", "answers") < 0.8:
        return Way("probes", likeliest(last, "probes"), most(last, "probes"))
    # "This is Nina" sounds like a hand-over, but is none where the agent opens with it and goes on.
    later = [each for each in said if each.passage.turn > said[0].passage.turn] or said
    for name, acts in _LAST_RESORTS.items():
        among = later if name == "transfers" else said
        if most(among, *acts) >= LIKELY:
            return Way(name, next(each for each in among[::-1] if each.does(*acts) >= LIKELY))
    return None
