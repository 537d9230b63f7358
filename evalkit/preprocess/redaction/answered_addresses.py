"""The address in a reply to "Where shall we send it?", which may lack capitals and a number."""

from collections.abc import Callable, Iterator

import regex

from evalkit.preprocess.redaction.addresses import address_key
from evalkit.preprocess.redaction.common_words import is_common, is_filler
from evalkit.preprocess.redaction.masks import Hit
from evalkit.text.folding import Span

_OPENER = regex.compile(
    r"""(?ix)(?:(?:it'?s|it[ ]is|that'?s|sure|yes|ok(?:ay)?|please|to|(?:send|ship|deliver)[ ]it
    |ja|klar|gerne?|bitte|nach|an(?:[ ]die)?(?![ ]de[mnr]))\b[ ,.:]*)*+"""
)
_PART = regex.compile(r"[^,;\n.!?(]{1,80}(?:(?<=\b(?:\d{1,2}|(?i:st|str|rd)))\.[^,;\n.!?(]{0,40})?")
_WORD = regex.compile(r"\S+")
_LINKS = frozenset(["the", "on", "upon", "in", "am", "an", "im", "der", "den", "dem", "zum", "zur"])
_PLACE = regex.compile(
    r"""(?ix)\b(?!the\b)\p{L}{3,30}[ ](?:street|st|road|rd|avenue|ave|lane|drive|close|crescent
        |terrace|court|square|gardens|grove|mews|cottages?|farm|lodge|manor|stra(?:ß|ss)e)\b
    | \p{L}{3}(?:stra(?:ß|ss)e|str|allee|gasse)\b | \p{L}{3}(?:weg|platz|ring|damm|hof)[ ]\d{1,3}\b
    | \b[a-z]{1,2}\d[a-z\d]?[ ]?\d[abd-hjlnp-uw-z]{2}\b
    | (?:^|\d[a-z]?[ ])\d{5}[ ]\p{L}{3}"""
)
_FIGURE = regex.compile(r"(?i)[$€£%█@]|\d{6}|\d[/:]\d\d|\d\.\d|\b(?:eur|euros?|dollars?|pounds?)\b")
_CHINESE_RUN = regex.compile(r"(?:(?![的了是在到我你您请给把吧就寄送改])[\p{Han}\dA-Z-]){5,80}")
_CHINESE_UNIT = regex.compile(
    r"(?<![超菜])市|[省县镇乡村屯路街巷弄栋幢园苑厦]|(?<![小市])区"
    r"|(?<=[\d一二三四五六七八九十])[组队号楼室]"
)
_CHINESE_REST = regex.compile(
    r"(?:\p{Han}{0,8}?(?:小区|花园|公寓|大厦|广场|苑|庄))?(?:\d{3,4}(?!\d))?"
)


def answered_addresses(
    text: str, known: list[tuple[Hit, str]], is_ordinary: Callable[[str], bool]
) -> list[tuple[Hit, str]]:
    """Each address with its street. One that is `known` in part keeps its street, and grows."""
    found = []
    for start, end in _spans(text, is_ordinary):
        parts = [(hit, street) for hit, street in known if hit.start < end and start < hit.end]
        street = parts[0][1] if parts else text[start:end]
        edges = [start, end, *(edge for hit, _ in parts for edge in (hit.start, hit.end))]
        found.append((Hit(min(edges), max(edges), "address", address_key(street)), street))
    return found


def _spans(text: str, is_ordinary: Callable[[str], bool]) -> Iterator[Span]:
    """The parts that a reply opens with, if one of them names a street, a house or a postcode."""
    opener = _OPENER.match(text)
    parts = list(_parts(text, opener.end() if opener else 0))
    places = [number for number, (a, b) in enumerate(parts) if _PLACE.search(text[a:b])]
    if places:
        last = places[-1]
        for start, end in parts[last + 1 :]:  # a town, and not "leave outside"
            if all(word.islower() and is_ordinary(word) for word in text[start:end].split()):
                break
            last += 1
        yield parts[0][0], parts[last][1]
    for run in _CHINESE_RUN.finditer(text):
        units = list(_CHINESE_UNIT.finditer(text, *run.span()))
        if len({unit[0] for unit in units}) > 1 and units[0].start() > run.start() + 1:
            rest = _CHINESE_REST.match(text, units[-1].end())
            yield run.start(), (rest or units[-1]).end()


def _parts(text: str, position: int) -> Iterator[Span]:
    """What stands between the commas, up to the first word that has no place in an address."""
    for _ in range(8):
        part = _PART.match(text, position)
        words = list(_WORD.finditer(text, *part.span())) if part else []
        taken = next((n for n, word in enumerate(words) if _is_a_remark(word[0])), len(words))
        is_whole = taken == len(words)
        while taken and words[taken - 1][0].lower() in _LINKS:
            taken -= 1
        if not part or not 0 < taken <= 10:
            return
        start, end = words[0].start(), words[taken - 1].end()
        if is_whole or _PLACE.search(text[start:end]):
            yield start, end
        if not is_whole or not text.startswith((",", "\n"), part.end()):
            return
        position = part.end() + 1


def _is_a_remark(word: str) -> bool:
    if word.lower() in (*_LINKS, "new", "old", "long", "alt", "neu", "weg", "hang"):
        return False
    return is_common(word) or (len(word) > 2 and is_filler(word)) or bool(_FIGURE.search(word))
