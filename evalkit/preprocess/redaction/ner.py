"""A published model for named entities, which finds people's names in the Latin alphabet."""

import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from evalkit.models.bert import CORES, HEAD, Bert
from evalkit.models.download import Published, cache
from evalkit.preprocess.redaction.common_words import is_common
from evalkit.support.errors import SetupError

MODEL = Published(
    "dslim/bert-base-NER",
    "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    files=("config.json", "vocab.txt", "model.safetensors"),
    megabytes=430,
    short_name="ner",
    purpose="the model with which --redact finds names",
    by_hand="into a folder named bert-base-NER in EVALKIT_CACHE.",
)

_WINDOW = 126
_REMEMBERED = 10_000
_WORD = regex.compile(r"(?<![\p{Latin}\d_/]|\w\.)\p{Latin}[\p{Latin}\p{M}]+(?![\p{Latin}\d_/])")
_ENDING = regex.compile(r"(?:s|e?d|ing|ly)$")


class Tagged(NamedTuple):
    """A word, with the chance that it is a part of a person's name."""

    start: int
    end: int
    chance: float


class NameModel:
    """Tags sentences. Greetings and canned answers recur, so their tags are remembered."""

    def __init__(self, folder: Path) -> None:
        self._bert = Bert(folder, threads=min(CORES, 4))
        try:
            with np.load(folder / HEAD) as head:
                self._weight, self._bias, labels = head["weight"], head["bias"], head["labels"]
        except (OSError, ValueError) as error:
            raise SetupError(f"{folder}: this is not {MODEL.name}, or it is damaged") from error
        self._person = np.char.endswith(labels, "-PER")
        self._vocabulary = frozenset(self._bert.tokenizer.get_vocab())
        self._known: dict[str, list[Tagged]] = {}
        self._lock = threading.Lock()

    def is_ordinary(self, word: str) -> bool:
        """Whether `word` is also an everyday word, as "Mark" and "Klein" are."""
        return word.lower() in self._vocabulary or is_common(word)

    def knows_as_name(self, word: str) -> bool:
        """Whether the model has met `word` with a capital only."""
        return word.title() in self._vocabulary and not self.is_ordinary(word)

    def takes_for_name(self, words: str) -> bool:
        """Whether `words`, with capitals and by themselves, read as a person's name."""
        tagged = self.words([words.title()])[0]
        return bool(tagged) and all(
            word.chance >= 0.5 for word in tagged if word.end - word.start > 1
        )

    def words(self, sentences: Sequence[str]) -> list[list[Tagged]]:
        """The words of each sentence. One that can hold no name has none."""
        with self._lock:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            new = [each for each in dict.fromkeys(sentences) if each not in self._known]
            self._known.update(zip(new, self._tag(new), strict=True))
            return [self._known[sentence] for sentence in sentences]

    def _tag(self, sentences: Sequence[str]) -> Iterator[list[Tagged]]:
        encodings, windows, owners = {}, [], []
        for number, sentence in enumerate(sentences):
            cased = self._cased(sentence.encode(errors="replace").decode())
            if self._may_hold_a_name(cased):
                encodings[number] = encoding = self._bert.tokenizer.encode(cased)
                start, *tokens, end = encoding.ids
                for first in range(0, len(tokens), _WINDOW):
                    windows.append([start, *tokens[first : first + _WINDOW], end])
                    owners.append((number, first + 1))
        chances = {number: np.zeros(len(encoding.ids)) for number, encoding in encodings.items()}
        for index, states in self._bert.states(windows):
            scores = states[1:-1] @ self._weight.T + self._bias
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            number, first = owners[index]
            chances[number][first : first + len(odds)] = odds[:, self._person].sum(1) / odds.sum(1)
        for number in range(len(sentences)):
            words: dict[int, Tagged] = {}
            if number in encodings:
                encoding = encodings[number]
                places = zip(encoding.word_ids, encoding.offsets, chances[number], strict=True)
                for word, (start, end), chance in places:
                    if word is not None:  # the model was taught on each word's first token
                        begun = words.get(word, Tagged(start, end, float(chance)))
                        words[word] = begun._replace(end=end)
            yield list(words.values())

    def _cased(self, sentence: str) -> str:
        """The model goes by capitals, so a sentence in one case gets them where names may be."""
        if not (sentence[1:].replace("I", "").islower() or sentence.isupper()):
            return sentence
        words = _WORD.findall(sentence)
        is_english = 2 * sum(word.lower() in self._vocabulary for word in words) > len(words)

        def cased(match: regex.Match[str]) -> str:
            word = match[0].lower() if sentence.isupper() else match[0]
            is_word = self.is_ordinary(word) or self.is_ordinary(_ENDING.sub("", word))
            if self.knows_as_name(word) or (is_english and not is_word):
                word = word.title()
            return word if len(word) == len(match[0]) else match[0]

        return _WORD.sub(cased, sentence)

    def _may_hold_a_name(self, sentence: str) -> bool:
        """Spares the model the sentences whose only capitals are those of common words."""
        return any(word[0].isupper() and not is_common(word) for word in _WORD.findall(sentence))


_lock = threading.Lock()
_loaded: dict[tuple[int, Path], NameModel] = {}  # by process: a fork has no threads


def name_model() -> NameModel:
    """The model, loaded once. Files that the user put in the cache spare the download."""
    with _lock:
        if (key := (os.getpid(), cache())) not in _loaded:
            by_hand = cache() / "bert-base-NER"
            _loaded[key] = NameModel(MODEL.converted(by_hand if by_hand.is_dir() else None))
        return _loaded[key]
