"""Names in the Latin alphabet, as the model finds them, checked against a German dictionary."""

from collections.abc import Iterator, Sequence

import regex

from evalkit.preprocess.redaction.common_words import german_lead, is_common
from evalkit.preprocess.redaction.german import is_german_word
from evalkit.preprocess.redaction.ner import NameModel, Tagged
from evalkit.preprocess.redaction.people import PARTICLES, Mention
from evalkit.text.folding import Span
from evalkit.text.sentences import sentences

_SURE = 0.9
_LIKELY = 0.5
_POSSIBLE = 0.03
"""The model learnt from English. In German it doubts names, and takes many nouns for names."""

_HAN = regex.compile(r"\p{Han}")
_LATIN_RUN = regex.compile(r"\p{Latin}[\p{Latin}\p{M}\d ,.'-]*")
_INITIAL = regex.compile(r"(?r)\b\p{Lu}\p{Ll}+ \p{Lu}\.$")
_WITHIN_A_NAME = regex.compile(rf"[-' ]|(?: (?:\p{{Lu}}\.?|{'|'.join(PARTICLES)})){{1,2}}[ -]")
_ARTICLE = regex.compile(
    r"(?ir)\b(?:d(?:er|ie|as|e[mns])|(?:k?ein|[msd]ein|ihr|unser|dies|jed)(?:e[mnrs]?)?|[ai]m|zu[mr]"
    r"|beim|vom|ins)(?: \p{Ll}+e[mnrs]?)? $"
)


def tagged_names(texts: Sequence[str], model: NameModel) -> Iterator[list[Mention]]:
    """The names that the model finds in each text."""
    places = [list(_pieces(text)) for text in texts]
    pieces = [text[a:b] for text, spans in zip(texts, places, strict=True) for a, b in spans]
    tagged = zip(pieces, model.words(pieces), strict=True)
    for text, spans in zip(texts, places, strict=True):
        lead = german_lead(text)
        yield [
            Mention(at + start, at + end, "other")
            for at, _ in spans
            for start, end in _names(*next(tagged), lead, model)
        ]


def _pieces(text: str) -> Iterator[Span]:
    """The sentences. The model reads no Chinese, so it gets only the Latin words within that."""
    begun = None
    for start, end in sentences(text):
        start, begun = start if begun is None else begun, None
        if _HAN.search(text, start, end):
            yield from (run.span() for run in _LATIN_RUN.finditer(text, start, end))
        elif _INITIAL.search(text, max(start, end - 40), end) and text[end : end + 2].istitle():
            begun = start  # "Hanne I." goes on
        else:
            yield start, end


def _names(sentence: str, words: list[Tagged], lead: int, model: NameModel) -> Iterator[Span]:
    """Each likely word, with those beside it that can be the rest of the name."""
    lead = german_lead(sentence) or lead

    def is_likely(word: Tagged) -> bool:
        text = sentence[word.start : word.end]
        if lead < 0:
            return word.chance >= _LIKELY
        least = _POSSIBLE if lead and text[0].isupper() and not text.isupper() else _LIKELY
        return word.chance >= least and not is_german_word(text)

    def fits(word: Tagged, first: bool) -> bool:
        text = sentence[word.start : word.end]
        if lead >= 0 and is_german_word(text, surely=not first):
            if first and not model.knows_as_name(text):  # "Rückruf Lehmann"
                return False
            return text.istitle() and word.chance >= _SURE  # "Petra Zimmer"
        return word.chance >= _LIKELY or (text.istitle() and not model.is_ordinary(text))

    for run in _runs(sentence, [word for word in words if _can_be_a_name(sentence, word)]):
        name: list[Tagged] = []
        for word in [*run, None]:
            if word and (is_likely(word) or fits(word, first=not name)):
                name.append(word)
                continue
            if any(map(is_likely, name)):
                start, end = name[0].start, name[-1].end
                if len(name) > 1 or not _ARTICLE.search(sentence, max(0, start - 40), start):
                    yield start, end
            name = []


def _can_be_a_name(sentence: str, word: Tagged) -> bool:
    text = sentence[word.start : word.end]
    return len(text) > 1 and text[0].isalpha() and text not in PARTICLES and not is_common(text)


def _runs(sentence: str, words: list[Tagged]) -> list[list[Tagged]]:
    """The words in groups, within which only a space, an initial or a "von" stands between two."""
    runs: list[list[Tagged]] = []
    for word in words:
        if not (runs and _WITHIN_A_NAME.fullmatch(sentence, runs[-1][-1].end, word.start)):
            runs.append([])
        runs[-1].append(word)
    return runs
