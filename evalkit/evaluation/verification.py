"""Give each of a judge's quotes its place, or say that it has none."""

import re
from collections.abc import Iterator

from evalkit.judges.base import Case, Quote
from evalkit.report import Evidence
from evalkit.text.quotes import Quotable

# A judge may copy a line of its prompt whole, with the label and the JSON escapes.
_LABEL = re.compile(
    r"\s*(?:\[(\d+)\]\s*)?(?:(agent|customer|system|note|tool_\w+)[^:\n]{0,60}:)?", re.I
)
_ESCAPE = re.compile(r'\\([nt"\\]|u003c)')
_ESCAPED = {"n": "\n", "t": "\t", "u003c": "<"}


def verify(quote: Quote, case: Case) -> Evidence:
    """Look for `quote` in the turn that it names, then in the other turns and the documents."""
    claimed = quote.text

    def evidence(place: int | str, text: str, span: tuple[int, int], exact: bool) -> Evidence:
        return Evidence(
            turn=place if isinstance(place, int) else None,
            source=place if isinstance(place, str) else None,
            start=span[0],
            end=span[1],
            quote=text[slice(*span)],
            claimed=claimed,
            status="verified" if exact else "altered",
        )

    label = _LABEL.match(claimed)
    assert label is not None  # every part of it is optional
    bare = _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), claimed[label.end() :])
    readings = [(claimed, None), (bare, label[2])] if bare != claimed else [(claimed, None)]
    for wording, role in readings:
        for place, text in _places(quote.turn, case):
            if role and (
                isinstance(place, str) or case.transcript.turns[place].role != role.lower()
            ):
                continue
            if span := Quotable(text).find(wording):
                return evidence(place, text, span, exact=True)
    near = [
        (match, place, text)
        for place, text in _places(quote.turn, case)
        if (match := Quotable(text).nearest(bare))
    ]
    if not near:
        return Evidence(claimed=claimed, status="not_found")
    (_, span), place, text = max(near, key=lambda each: each[0][0])
    return evidence(place, text, span, exact=False)


def _places(named: int | None, case: Case) -> Iterator[tuple[int | str, str]]:
    """Where to look, likeliest first."""
    turns = case.transcript.turns
    if named is None:
        yield from case.documents.items()
    elif 0 <= named < len(turns):
        yield named, turns[named].text
    judged = set(case.turns)
    for index in sorted(range(len(turns)), key=lambda i: (i not in judged, abs(i - (named or 0)))):
        if index != named:
            yield index, turns[index].text
    if named is not None:
        yield from case.documents.items()
