"""Sentence boundaries."""

import re

_CLOSERS = "\"'”’»«“)）」』*"
_END = re.compile(
    rf"(?:[。！？]+|(?<![.!?…])[.!?…]++(?=[\s{_CLOSERS}]|[^\x00-\u2fff]))[{_CLOSERS}]*|\n"
)
_ABBREVIATION = re.compile(
    r"(?:(?<![\w'’])(?:mr|mrs|ms|dr|prof|st|vs|approx|nr|bzw|ca|ggf|inkl|zzgl|evtl|bspw|hr|fr"
    r"|str|tel|[b-hj-z])|\b[a-z]\.[a-z])$",
    re.IGNORECASE,
)
_MONTH = re.compile(r" (?:Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez)")


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the spaces around it."""
    spans = []
    start = 0
    for end in [*(m.end() for m in _END.finditer(text) if _ends_sentence(text, m)), len(text)]:
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + piece.index(stripped[0])
            spans.append((first, first + len(stripped)))
        start = end
    return spans


def _ends_sentence(text: str, mark: re.Match[str]) -> bool:
    if mark[0] != ".":
        return True
    before = text[max(0, mark.start() - 8) : mark.start()]
    if before[-1:].isdigit():  # "am 3. Mai", or the "1." of a list
        numbers_a_list = len(line := before.rpartition("\n")[2].strip()) <= 2 and line.isdigit()
        return not (numbers_a_list or _MONTH.match(text, mark.end()))
    return not _ABBREVIATION.search(before)
