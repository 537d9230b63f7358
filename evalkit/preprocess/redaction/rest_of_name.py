"""A name that was found in part goes on: "gloria nunez" without capitals, or 吐尔逊·买买提."""

import regex

from evalkit.preprocess.redaction.common_words import is_also_a_surname, is_filler
from evalkit.preprocess.redaction.german import is_german_word
from evalkit.preprocess.redaction.ner import NameModel

_UNCASED = regex.compile(r" (?:(?:el|al|van|de|da|di|bin) )?(\p{Ll}{3,25})(?![\w'@-])")
_INFLECTED = regex.compile(r"(?:ed|ing|ly|n?s)$")
_DOTTED = regex.compile(r"(?:[·•・‧]\p{Han}{2,4}(?!\p{Han}))+")


def rest_of_name(text: str, start: int, end: int, model: NameModel) -> int:
    """Where the name ends that `text[start:end]` begins."""
    if dotted := _DOTTED.match(text, end):
        return dotted.end()
    for _ in range(2 if text[start:end].islower() else 0):
        match = _UNCASED.match(text, end)
        if not match or is_filler(word := match[1]):
            break
        is_word = model.is_ordinary(word) or model.is_ordinary(_INFLECTED.sub("", word))
        if (is_word or is_german_word(word)) and not is_also_a_surname(word):
            break
        end = match.end()
    return end
