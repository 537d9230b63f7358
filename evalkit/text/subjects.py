"""What a figure is given for, as far as the words around it tell."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from evalkit.text.folding import UNSPACED, Span
from evalkit.text.sentences import sentences
from evalkit.text.vocabulary import COURTESY, GENERAL, ROLES, SERVICES, THINGS, Thing, words

_REACH = 160
"""How many characters to each side of a figure can still be about it."""

_BREAK = re.compile(
    r"[,;](?!\d)|[，；()（）—]| [-–] "
    r"|\b(?:and|but|while|whereas|although|because|which|if|when|unless|until|so(?= \w+ )"
    r"|und|aber|während|sowie|weil|wenn|falls|solange|bevor)\b",
    re.IGNORECASE,
)
_SHORT_UNIT = re.compile(r"(?:(?<=\d )|(?<=\d))[A-Za-z](?=\.)")  # "5 m." is no abbreviation
_WORD = re.compile(rf"[^\W\d_{UNSPACED}]{{3,}}|(?=([{UNSPACED}]{{2}}))")
_KEPT = words("kept held stored saved retained deleted stays? remains? bleibt *bewahrt 保存 保留")
_ARTICLE = r"(?:the|an?|your|our|de[mnrs]|die|das|eine?[mnrs]?|ihre?[mnrs]?|unsere?[mnrs]?)"
_CIRCUMSTANCE = re.compile(
    rf"\b(?:in|at|on|under|with|without|during|through|across|for|from|after) (?:{_ARTICLE} )?"
    rf"[^\W\d]+(?: (?!{_ARTICLE}\b)[^\W\d]+)?"
    rf"|\b(?:im|am|beim?|unter|mit|ohne|durch|auf|für|nach|vom|ab) (?:{_ARTICLE} )?"
    r"(?-i:[a-zäöü]+e[mnrs]? )?[^\W\d]+"
    rf"|[{UNSPACED}]{{0,40}}(?:时(?!间)|的话|期间|[况境件式置]下)|在[{UNSPACED}]{{1,8}}?[内里中下上]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Subject:
    """The words around one figure."""

    before: str
    after: str
    """The rest of its clause, up to the next figure of its kind."""
    lead: str
    """The clauses of its sentence that come before, back to one with such a figure."""
    sentence: str
    named: Thing | None
    """The thing that its own clause names."""
    thing: Thing | None
    """That, or else what the sentence has begun with: "As for the warranty, it is"."""
    roles: frozenset[str]
    """How a length of time is used: "every 6 months" and "two days ahead" do not last."""

    @property
    def clause(self) -> str:
        return f"{self.before} | {self.after}"


def subjects(
    text: str, figures: Sequence[Span], dimensions: Collection[str], asked: Collection[Thing]
) -> dict[Span, Subject]:
    """The subject of each of `figures`, which are all those of one kind in `text`.

    Where a clause names several features, one that was `asked` about is taken to be meant.
    """
    figures = sorted(figures)
    starts = [start for start, _ in sentences(_SHORT_UNIT.sub("§", text))] or [0]
    found = {}
    for index, (start, end) in enumerate(figures):
        at = max(bisect_right(starts, start) - 1, 0)
        following = bisect_left(starts, end)
        first = max(starts[at], start - _REACH)
        last = min(starts[following] if following < len(starts) else len(text), end + _REACH)
        earlier = figures[index - 1][1] if index else 0
        later = figures[index + 1][0] if index + 1 < len(figures) else len(text)
        *clauses, before = _BREAK.split(text[max(first, earlier) : start])
        lead = ", ".join(each for each in clauses[earlier > first :] if not COURTESY.search(each))
        after = _BREAK.split(text[end : min(last, later)])[0]
        roles = frozenset(_roles(before, text[end:last]) if "time" in dimensions else ())
        named = _meant(f"{before} | {after}", dimensions, asked)
        if named == THINGS["history"] and "every" in roles:
            named = THINGS["interval"]  # "new readings every minute"
        elif named == THINGS["interval"] and not roles and _KEPT.search(before):
            named = THINGS["history"]  # "each reading is held for 35 days"
        thing = named or _meant(lead, dimensions, asked)
        found[start, end] = Subject(before, after, lead, text[first:last], named, thing, roles)
    return found


def _meant(text: str, dimensions: Collection[str], asked: Collection[Thing]) -> Thing | None:
    """Of several, not the one in "after installation". A warranty counts wherever it stands."""
    things = things_in(text, dimensions)
    if len(things) > 1 and things[0] != THINGS["warranty"]:
        things = things_in(without_circumstances(text), dimensions) or things
    if things and things[0] not in SERVICES:
        things.sort(key=lambda thing: thing not in asked)
    return next(iter(things), None)


def _roles(before: str, after: str) -> Iterator[str]:
    return (
        role for role, (lead, tail) in ROLES.items() if lead.search(before) or tail.match(after)
    )


def things_in(text: str, dimensions: Collection[str]) -> list[Thing]:
    """The things that `text` names and that are measured in one of `dimensions`."""
    fitting = (thing for thing in THINGS.values() if thing.dimension in (None, *dimensions))
    return [thing for thing in fitting if thing.names.search(text)]


def without_circumstances(text: str) -> str:
    """`text` without phrases such as "in cold weather" and 报警时."""
    return _CIRCUMSTANCE.sub("|", text)


def particular(text: str, things: Collection[Thing] = ()) -> set[str]:
    """The stems of the words in `text` that are neither general nor go with one of `things`."""
    hits = [GENERAL, *(pattern for thing in things for pattern in (thing.names, thing.hints))]
    letters = list(text)
    for match in (match for pattern in hits for match in pattern.finditer(text)):
        letters[match.start() : match.end()] = "|" * len(match[0])
    return set(stems("".join(letters)))


def stems(text: str) -> Iterator[str]:
    """The first five letters of each word, and each pair of Chinese characters."""
    return ((word[1] or word[0])[:5].lower() for word in _WORD.finditer(text))
