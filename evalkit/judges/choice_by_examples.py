"""The local judge on a dimension with choices: which choice's examples the talk is most like."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from evalkit.judges.base import Judgement
from evalkit.judges.encoder import Encoder, Vectors
from evalkit.judges.passages import Passage, Speaker
from evalkit.judges.similarity import UNMISTAKABLE, Comparer, voices
from evalkit.rubric.model import Dimension, Sentences
from evalkit.rubric.scales import spelling
from evalkit.words import Language, Words

_CATCH_ALL = re.compile(r"others?|none|misc\w*|unknown|sonstig\w*|andere\w?|其他|其它", re.I)
_UNWHITENED = 0.6  # a few examples tell only roughly how a choice's sentences vary
_LETTERS = 0.6  # what shared runs of letters count, beside meaning
_FOCUS = 0.08  # a remark that fits worse by this much counts a third
_SHARPNESS = 12.0
_LIKE, _RELATED, _REMOTELY = 0.25, 0.1, 0.02
"""The least pull towards any example that earns points, that keeps a category from its choice for
all else, and that counts where no choice stands for all else."""
_MOST_SURE, _NOT_FOUND = 0.92, 0.6


def fallback_choice(dimension: Dimension) -> str | None:
    """The choice for talk that is like no example.

    Of a category, that is one named `other` or the like. Of scored choices, it is the lowest or
    else the highest, if that has no examples.
    """
    if isinstance(dimension.choices, list):
        return next(filter(_CATCH_ALL.fullmatch, dimension.choices), None)
    ends = (end(dimension.choices, key=dimension.choices.__getitem__) for end in (min, max))
    return next((name for name in ends if not dimension.examples_by_choice.get(name)), None)


class ChoiceScreen:
    """One dimension, with the examples of its choices embedded."""

    def __init__(self, encoder: Encoder, dimension: Dimension, language: Language = "en") -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._encoder, self._words = encoder, Words(language)
        self._fallback = fallback_choice(dimension)
        shares = dimension.choices if isinstance(dimension.choices, dict) else {}
        self._fatal = {n for n in shares if dimension.critical and shares[n] < dimension.threshold}
        examples = _examples(dimension, self._fallback)
        self._names = list(examples)
        texts = [text for own in examples.values() for text in own]
        owner = np.repeat(range(len(examples)), list(map(len, examples.values())))
        member = np.eye(len(examples))[owner].T
        vectors = encoder.embed(texts)
        means = member @ vectors / member.sum(axis=1, keepdims=True)
        everyday = encoder.embed([t for talk in voices()["everyday"].values() for t in talk])
        self._centre = np.vstack([vectors, everyday]).mean(axis=0)
        self._whitening = _whitening(vectors - means[owner])
        self._means = _unit((means - self._centre) @ self._whitening)
        self._letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
        self._spellings = _unit(member @ self._letters.fit_transform(texts))
        # A category is about what either side says, unless its examples are the customer's.
        speaker = _speaker(encoder, vectors)
        both = dimension.is_category and speaker == "agent"
        self._speakers = {"customer", "agent"} if both else {speaker}
        least = _RELATED if dimension.is_category else _LIKE
        self._least = least if self._fallback else _REMOTELY
        self._related = Comparer(encoder, Sentences(good=texts), speaker)

    def judge(self, remarks: Sequence[Passage]) -> Judgement:
        read = [remark for remark in remarks if remark.role in self._speakers]
        matches = [match for match in self._related.matches(read) if match.pull >= self._least]
        if not matches:
            reasoning = self._words("reason.nothing_like")
            if self._fallback is None:
                return Judgement(None, 0, reasoning=reasoning, undecided=True)
            return Judgement(
                None, _NOT_FOUND, (), reasoning, unquotable=True, choice=self._fallback
            )
        fits = self._fits([match.passage.text for match in matches])
        weights = np.exp(fits.max(axis=1) / _FOCUS) * [match.pull for match in matches]
        chances = np.exp(_SHARPNESS * np.average(fits, axis=0, weights=weights))
        best = int(chances.argmax())
        ranked = [n for n in np.argsort(-weights, kind="stable") if fits[n].argmax() == best]
        ranked = ranked or [fits[:, best].argmax()]
        quoted = [matches[n].passage for n in ranked[:3] if 10 * weights[n] >= weights[ranked[0]]]
        quotes = [passage.quote for passage in dict.fromkeys(quoted)]
        reasoning = self._words("choices.like", turn=quoted[0].turn, choice=self._names[best])
        if self._names[best] in self._fatal and matches[ranked[0]].pull < UNMISTAKABLE:
            reasoning += f" {self._words('reason.weak_likeness')}"
            return Judgement(None, 0, quotes, reasoning, undecided=True)
        # With few choices, one is always ahead. That tells little if the talk is like none.
        ceiling = min(0.5 + matches[ranked[0]].pull / 2, _MOST_SURE)
        return Judgement(
            score=None,
            choice=self._names[best],
            confidence=round(min(float(chances[best] / chances.sum()), ceiling), 2),
            quotes=quotes,
            reasoning=reasoning,
        )

    def _fits(self, texts: list[str]) -> Vectors:
        """For each text, how like each choice it is."""
        meaning = _unit((self._encoder.embed(texts) - self._centre) @ self._whitening)
        letters = self._letters.transform(texts) @ self._spellings.T
        return np.asarray(meaning @ self._means.T + _LETTERS * letters, np.float32)


def _examples(dimension: Dimension, fallback: str | None) -> dict[str, list[str]]:
    """A category's names and descriptions say what it is about, so they are examples too."""
    found = {}
    for name in dimension.kind.names:
        own = list(dimension.examples_by_choice.get(name, []))
        if dimension.is_category and name != fallback:
            own += filter(None, [spelling(name), dimension.levels.get(name)])
        if own:
            found[name] = own
    return found


def _whitening(residues: Vectors) -> Vectors:
    """A map that shortens the directions in which the examples of one choice differ."""
    spread = residues.T @ residues
    size = len(spread)
    spread *= (1 - _UNWHITENED) * size / (np.trace(spread) or 1)
    values, directions = np.linalg.eigh(spread + _UNWHITENED * np.eye(size))
    return np.asarray(directions / np.sqrt(values), np.float32)


def _speaker(encoder: Encoder, examples: Vectors) -> Speaker:
    """Whom the examples sound like. A few that sound like a customer are still the agent's."""
    likeness = {
        role: (examples @ encoder.embed([t for kind in voices().values() for t in kind[role]]).T)
        for role in ("agent", "customer")
    }
    votes = Counter(likeness["customer"].max(axis=1) > likeness["agent"].max(axis=1))
    return "customer" if votes[True] > 2 * votes[False] else "agent"


def _unit(rows: Vectors) -> Vectors:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
