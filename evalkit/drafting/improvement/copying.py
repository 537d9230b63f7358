"""Find what a drafted text has taken from transcripts. A rubric is shared, and they are not."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import regex

from evalkit.text.folding import MARKS, UNSPACED, fold
from evalkit.text.languages import language_of
from evalkit.text.personal import find_personal
from evalkit.text.plain import as_text
from evalkit.text.sentences import sentences
from evalkit.transcript import Transcript

Words = tuple[str, ...]

_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{MARKS}])+")
_UNSPACED = re.compile(rf"[{UNSPACED}]")
_RUN, _SENTENCE = 5, 3  # words that tell a text, in a row and as a whole sentence
_STOCK = 3  # what agents say in this many transcripts is the team's own wording
_IDENTIFIER = re.compile(r"(?=\D*\d)\w{5,}")
_CAPITALISED = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\p{Ll}{2,}")
_ADDRESSED = regex.compile(
    r"\b(?:Mrs?|Ms|Dr|Herrn?|Frau|Hallo|[Hh]eiße|[Nn]ame is|Name ist)\.? "
    r"(?!Herr|Frau)((?:\p{Lu}[\p{L}-]+ ?){1,2})"
    r"|我叫(\p{Han}{2,3})(?!\p{Han})|(\p{Han}(?:先生|女士|小姐))"
)


class Private:
    """The wording, names and identifiers in some transcripts, less what is `public`."""

    def __init__(self, transcripts: Iterable[Transcript], public: str) -> None:
        self._public = {*_runs(public), *_spans(_words(public))}
        self._known = {found.key for found in find_personal(public)}
        self._pieces: set[Words] = set()
        common: Counter[Words] = Counter()
        plain: set[Words] = set()
        for transcript in transcripts:
            ours = [turn.text for turn in transcript.turns if turn.role in ("agent", "system")]
            theirs = [t.text for t in transcript.turns if t.role not in ("agent", "system")]
            around = [*transcript.context, as_text([transcript.state, transcript.expected])]
            self._pieces.update(piece for text in theirs for piece in _wording(text))
            words = _words("\n".join([*ours, *theirs, *around]))
            numbers = {(word,) for word in words if _IDENTIFIER.fullmatch(word)}
            common.update(numbers.union(*map(_runs, ours + around)))
            said = "\n".join([*ours, *theirs])
            self._pieces.update(_words(name) for name in _addressed(said))
            if language_of(said) != "de":  # there every noun has a capital
                common.update({_words(name) for name in _CAPITALISED.findall(said)})
            plain.update((word,) for word in _WORD.findall(said) if word.islower())
        self._pieces.update(piece for piece, count in common.items() if count < _STOCK)
        self._pieces -= {word for word in plain if word[0].isalpha()}  # "Bill" may be a bill

    def within(self, text: str) -> list[str]:
        """The private words that `text` holds."""
        taken = [s for s in _spans(_words(text)) if s in self._pieces and s not in self._public]
        found = [text[f.start : f.end] for f in find_personal(text) if f.key not in self._known]
        return list(dict.fromkeys([*map(" ".join, taken), *found]))


def _words(text: str) -> Words:
    return tuple(_WORD.findall(fold(text).text))


def _size(words: Sequence[str]) -> float:
    """In words. A Chinese one has about two characters."""
    return sum(0.5 if _UNSPACED.match(word) else 1 for word in words)


def _spans(words: Words) -> Iterator[Words]:
    """All stretches that are short enough to be one of the private pieces."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + 2 * _RUN, len(words)) + 1):
            yield words[start:end]


def _runs(text: str) -> Iterator[Words]:
    words, start, size = _words(text), 0, 0.0
    for end, word in enumerate(words, 1):
        size += _size([word])
        while size >= _RUN:
            yield words[start:end]
            size, start = size - _size([words[start]]), start + 1


def _wording(text: str) -> Iterator[Words]:
    yield from _runs(text)
    whole = (_words(text[start:end]) for start, end in sentences(text))
    yield from (words for words in whole if _SENTENCE <= _size(words) < _RUN)


def _addressed(text: str) -> Iterator[str]:
    """The names that a title or an introduction gives away. This needs no model."""
    for found in _ADDRESSED.finditer(text):
        yield from "".join(found.groups("")).split()
