"""Find a quote in a text. Typography is forgiven; a changed word, number or negation is not."""

import re
from collections.abc import Iterator
from functools import cached_property

from rapidfuzz import fuzz

from evalkit.text.folding import MARKS, UNSPACED, Span, fold
from evalkit.text.sentences import sentences

_LETTER = rf"(?:[^\W\d_{UNSPACED}]|[{MARKS}])"
_ALNUM = rf"(?:[^\W_{UNSPACED}]|[{MARKS}])"
_WORD = re.compile(
    rf"(?:(?<!{_ALNUM})-(?=[$€£¥]?\d))"  # a minus sign
    rf"|(?:(?<![\w.])\.)?\d+(?:(?:[.,:/'*-]| - )\d+)*"
    rf"|{_LETTER}+(?:'{_LETTER}+)*"
    rf"|[{UNSPACED}$€£¥%°=+<>≤≥≠±×&]"
)
_EMOJI = re.compile("[\u2600-\u27bf\U0001f000-\U0001faff]")
_ELLIPSIS = re.compile(r"\[?\(?(?:\.\s?\.\s?\.+|…+)\)?\]?")

_NEGATION = (
    r"(?:\b(?:not|no|never|cannot|without|neither|nor|hardly|unable(?: to)?|nicht|nie|niemals"
    r"|ohne|(?:ca|wo|do|does|did|is|are|was|were|has|have|could|would|should)nt"
    r"|kein(?:e[mnrs]?|esfalls)?)|n't)"
)
_ZH_NEGATION = r"(?:[不没沒无無未勿莫非]|(?<![特分识区级类性个告差鉴])别)"
_IS_NEGATION = re.compile(rf"(?:{_NEGATION}|\bnein|{_ZH_NEGATION})$")
_NUMERAL = "[0-9零〇一二两三四五六七八九十百千万亿]"
_SCALE = "(?:hundred|thousand|million|billion|hundert|tausend|millionen|mio)"
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_ONES = "(?:one|two|three|four|five|six|seven|eight|nine)"

# Each is a bad place to cut, which ¦ marks in the folded text around it.
_CUTS_A_WORD = (
    rf"{_ALNUM}['-]?¦{_ALNUM}|{_ALNUM}¦['-]{_ALNUM}"
    rf"|\d[.,:/]¦\d|\d¦[.,:/]\d|\d ¦\d\d\d\b|\d¦ \d\d\d\b|{_NUMERAL}点?¦点?{_NUMERAL}"
    rf"|\b(?:{_ONES}|{_TENS}|ten|\w+teen)(?: ¦|¦ ){_SCALE}\b|\b{_TENS}(?: ¦|¦ ){_ONES}\b"
    rf"|\b{_SCALE}(?: and)?(?: ¦|¦ (?:and )?)(?:{_TENS}|{_ONES}\b|{_SCALE})"
)
_BAD_START = re.compile(
    rf"{_CUTS_A_WORD}|(?<!{_ALNUM})[-.]¦[$€£¥]?\d|-[$€£¥]¦\d|负¦{_NUMERAL}"
    rf"|{_NEGATION}(?: +(?:be|been|to|yet|really|very|ever|longer|able|going|mehr|sehr))*[ *_]*¦"
    rf"|{_ZH_NEGATION}(?:[会能可以法有太是要再予得用必需够])*[ *_]*¦"
)
_BAD_END = re.compile(
    rf"{_CUTS_A_WORD}|\d¦ +{_SCALE}\b|\w¦不[了到]"
    r"|\w¦[ *_]+(?:(?:leider|aber|gar) )*(?:nicht|nie|niemals|kein(?:e[mnrs]?)?)\b"
    r"|\b(?:will|would|can|could|shall|should|may|must|do|does|did|is|are|am|was|were|have|has)"
    r"¦[ *_]+(?:not|never|no)\b"
)


class _Words:
    """A text as its words, numbers and signs, so that spacing and punctuation do not count."""

    def __init__(self, text: str) -> None:
        self.folded = fold(text)
        self.matches = list(_WORD.finditer(self.folded.text))
        self.words = [match[0].replace(" ", "") for match in self.matches]

    def pause_after(self, index: int) -> bool:
        gap = self.folded.text[self.matches[index].end() : self.matches[index + 1].start()]
        return any(mark in gap for mark in ".,;:!?")

    def emoji_before(self, index: int) -> set[str]:
        """Those between word `index` and the one before it. Past the last word, those after it."""
        start = self.matches[index - 1].end() if index else 0
        end = self.matches[index].start() if index < len(self.matches) else len(self.folded.text)
        return set(_EMOJI.findall(self.folded.text, start, end))

    def places(self, quote: "_Words") -> Iterator[Span]:
        count = len(quote.words)
        # "No, refunds are possible" is not "No refunds are possible".
        negations = [i for i, word in enumerate(quote.words[:-1]) if _IS_NEGATION.search(word)]
        closing = quote.folded.text[quote.matches[-1].end() :].strip()
        # An emoji may be left out, but not changed: ✅ is not ❌.
        gaps = range(count + 1) if _EMOJI.search(quote.folded.text) else ()
        for first, word in enumerate(self.words):
            if word != quote.words[0] or self.words[first : first + count] != quote.words:
                continue
            if not all(quote.emoji_before(i) <= self.emoji_before(first + i) for i in gaps):
                continue
            if all(self.pause_after(first + i) == quote.pause_after(i) for i in negations):
                end = self.matches[first + count - 1].end()
                end += len(closing) if self.folded.text.startswith(closing, end) else 0
                yield self.folded.span(self.matches[first].start(), end)


class Quotable:
    """A text in which quotes are looked for."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _words(self) -> _Words:
        return _Words(self.text)

    def find(self, quote: str) -> Span | None:
        """Where the text says `quote`. An ellipsis in it may skip whole sentences."""
        if place := next(self._places(quote), None):
            return place
        parts = [part for part in _ELLIPSIS.split(quote) if _WORD.search(fold(part).text)]
        return self._find_in_order(parts) if len(parts) > 1 else None

    def nearest(self, quote: str) -> tuple[float, Span] | None:
        """The place that most resembles `quote`, and how much, if one comes close."""
        folded, wanted = fold(self.text), fold(quote).text.strip()
        if not _WORD.search(wanted):
            return None
        if len(wanted) >= len(folded.text):  # a partial match would find "Yes" in any invention
            likeness = fuzz.ratio(wanted, folded.text, score_cutoff=75)
            return (likeness, (0, len(self.text))) if likeness else None
        near = fuzz.partial_ratio_alignment(wanted, folded.text, score_cutoff=75)
        return (near.score, folded.span(near.dest_start, near.dest_end)) if near else None

    def _places(self, quote: str) -> Iterator[Span]:
        quote = quote.strip()
        has_words = _WORD.search(fold(quote).text)
        if has_words or _EMOJI.search(quote):
            start = self.text.find(quote)
            while start >= 0:
                if self._stands_alone(start, start + len(quote)):
                    yield start, start + len(quote)
                start = self.text.find(quote, start + 1)
        if has_words:
            places = self._words.places(_Words(quote))
            yield from (place for place in places if self._stands_alone(*place))

    def _stands_alone(self, start: int, end: int) -> bool:
        return not (self._cuts(_BAD_START, start) or self._cuts(_BAD_END, end))

    def _cuts(self, bad: re.Pattern[str], at: int) -> bool:
        if at in (0, len(self.text)):
            return False
        before, after = self.text[max(0, at - 30) : at], self.text[at : at + 24]
        # Folding makes a line break a space, but no word or negation reaches over one.
        before, after = before.rpartition("\n")[2], after.partition("\n")[0]
        around = f"{before.replace('¦', ' ')}¦{after.replace('¦', ' ')}".replace("—", " — ")
        return bool(bad.search(fold(around).text))

    def _find_in_order(self, parts: list[str]) -> Span | None:
        bounds = sentences(self.text)

        def is_bare(start: int, end: int) -> bool:
            return not _WORD.search(fold(self.text[start:end]).text)

        def opens(at: int) -> bool:
            return any(start <= at < end and is_bare(start, at) for start, end in bounds)

        def closes(at: int) -> bool:
            return any(start < at <= end and is_bare(at, end) for start, end in bounds)

        found: list[Span] = []
        for index, part in enumerate(parts):
            fitting = (
                (start, end)
                for start, end in sorted(self._places(part))
                if (index == 0 or (start >= found[-1][1] and opens(start)))
                and (index == len(parts) - 1 or closes(end))
            )
            if (place := next(fitting, None)) is None:
                return None
            found.append(place)
        return found[0][0], found[-1][1]
