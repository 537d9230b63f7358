"""The name in a reply to a request for one, in any case and order: "lind, ada 04/07/1986"."""

from collections.abc import Iterator

import regex

from evalkit.preprocess.redaction.common_words import is_also_a_surname, is_carrier, is_filler
from evalkit.preprocess.redaction.german import is_german_word
from evalkit.preprocess.redaction.masks import BLANK
from evalkit.preprocess.redaction.ner import NameModel
from evalkit.preprocess.redaction.people import PARTICLES, WORD, Mention

_OPENER = regex.compile(
    r"""(?ix)(?:(?:it'?s|it[ ]is|that'?s|sure|yes|ok(?:ay)?|hi|hello|under|ja|klar|gerne?|hallo|auf
    |(?:sur|nach)?name(?:[ ]ist?)?|mrs?|ms|herr|frau)\b[ ,.:]*)*+"""
)
_FIGURES = regex.compile(
    r"(?:(?:[A-Z]{2,3} (?=\d{4})|[A-Za-z]{1,4}-?)?[\d█][\d█./-]*+(?:[ ,.]{1,2}|$)){1,3}"
)
_PART = regex.compile(r"(?:[ '-]?\p{Latin}[\p{Latin}\p{M}]{0,30}+){1,6}+(?![\p{Latin}\d@_]|-\d)")
_AFTER = regex.compile(r"(?i)and|und|here|hier|please|bitte|thanks|danke|born|dob|geb|geboren")
_ENDS = regex.compile(r" ?(?:[,.!;(/\n█，。–—-]|$)| \d")
_NEXT = regex.compile(r"[,/] ?")


def answered_names(text: str, model: NameModel) -> Iterator[Mention]:
    """The name that `text` opens with, perhaps after a date or a number."""
    opener = _OPENER.match(text)
    position = opener.end() if opener else 0
    figures = _FIGURES.match(text, position)
    start = figures.end() if figures else position
    end = _name_end(text, start, model, is_expected=BLANK not in text[:start])
    if end is None:
        return
    if " " not in text[start:end] and (comma := _NEXT.match(text, end)):  # the surname came first
        end = _name_end(text, comma.end(), model, is_expected=True) or end
    yield Mention(start, end, "speaker", sure=True)


def _name_end(text: str, start: int, model: NameModel, is_expected: bool) -> int | None:
    """Where the name at `start` ends. After a mask none `is_expected`, so the model decides."""
    part = _PART.match(text, start)
    words = list(WORD.finditer(text, *part.span())) if part else []
    count = next((n for n, word in enumerate(words) if _AFTER.fullmatch(word[0])), len(words))
    if not count or (count == len(words) and not _ENDS.match(text, words[-1].end())):
        return None
    end = words[count - 1].end()
    name = text[start:end]
    main = [word[0] for word in words[:count] if len(word[0]) > 2 and word[0] not in PARTICLES]
    if is_expected and is_also_a_surname(name):
        return end
    if any(map(is_filler, main)) or "n't" in name or is_carrier(name):
        return None
    is_word = [model.is_ordinary(word) or is_german_word(word, surely=True) for word in main]
    if is_expected and main and not any(is_word):
        return end
    is_german = bool(main) and all(is_german_word(word, surely=True) for word in main)
    return end if model.takes_for_name(name) and not is_german else None
