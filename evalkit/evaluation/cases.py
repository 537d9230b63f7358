"""What a judge is shown: a dimension's parts and documents, and smaller parts where needed."""

import math
from collections.abc import Sequence
from dataclasses import replace

from evalkit.judges.base import Case
from evalkit.preprocess.retrieval import retrieve
from evalkit.report import Outline
from evalkit.rubric.model import Dimension
from evalkit.support.errors import CheckError
from evalkit.text.plain import as_text
from evalkit.text.sentences import sentences
from evalkit.transcript import Transcript

_LEAD_IN = 6  # turns shown before an answer
_RETRIEVED = 3  # turns retrieved for a part
_SMALLEST_PIECE = 200  # characters
_NOTHING_RETRIEVED = "Retrieval found no documents."


def agent_acts(transcript: Transcript, turns: Sequence[int]) -> bool:
    return any(transcript.turns[index].role in ("agent", "tool_call") for index in turns)


def documents_seen(dimension: Dimension, transcript: Transcript) -> dict[str, str]:
    """The texts that a dimension `sees`, by source. It needs all that do not end in `?`."""
    documents: dict[str, str] = {}
    for named in dimension.sees:
        source = named.removesuffix("?")
        if source == "context":
            found = {f"context[{n}]": text for n, text in enumerate(transcript.context)}
            if not found and transcript.nothing_retrieved:
                found = {"context": _NOTHING_RETRIEVED}
        else:
            value: object = {"expected": transcript.expected, "state": transcript.state}
            for key in source.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            found = {} if value is None or value == {} else {source: as_text(value)}
        if not found and source == named:
            raise CheckError(
                f"{dimension.name} sees {source}, which this transcript lacks; add it, or give "
                "the dimension a `when`"
            )
        documents |= found
    return documents


def parts(whole: Case, outline: Outline) -> list[Case]:
    """`whole` as its dimensions' scope has it: one case, or one for each segment or answer."""
    scope, transcript = whole.dimensions[0].scope, whole.transcript
    if scope == "answer":
        return [
            _answer(whole, outline, position)
            for position, index in enumerate(whole.turns)
            if transcript.turns[index].role == "agent" and transcript.turns[index].text.strip()
        ]
    if scope == "segment" and len(outline.segments) > 1:
        segments = [[i for i in whole.turns if a <= i < b] for a, b in outline.segments]
        return [_part(whole, outline, s) for s in segments if agent_acts(transcript, s)]
    return [whole]


def fewer(case: Case, count: int) -> list[Case]:
    """`count` cases that share the dimensions of `case` between them, evenly and in order."""
    size = math.ceil(len(case.dimensions) / count)
    starts = range(0, len(case.dimensions), size)
    return [case.only(case.dimensions[start : start + size]) for start in starts]


def smaller(case: Case, outline: Outline) -> list[Case]:
    """Cases that together judge all of `case`, each with less text. Empty if there are none."""
    if len(case.turns) > 1:
        cut = _best_cut(case, outline)
        return [_part(case, outline, turns) for turns in (case.turns[:cut], case.turns[cut:])]
    text = case.transcript.turns[case.turns[0]].text
    start, end = case.excerpt or (0, len(text))
    if _length(case.transcript, case.background) > end - start:
        longest = max(case.background, key=lambda index: len(case.transcript.turns[index].text))
        return [replace(case, background=[i for i in case.background if i != longest])]
    if end - start < 2 * _SMALLEST_PIECE:
        return []
    middle = (start + end) // 2
    openings = [start + first for first, _ in sentences(text[start:end])]
    near = [at for at in openings if abs(at - middle) < (end - start) / 4]
    cut = min(near, key=lambda at: abs(at - middle), default=middle)
    pieces = (start, cut), (cut, end)
    return [replace(case, excerpt=piece, summary=_summary(case, outline)) for piece in pieces]


def _best_cut(case: Case, outline: Outline) -> int:
    """The turn at which to split a case.

    Near the middle by length: between segments, else before a customer's turn.
    """
    turns = case.transcript.turns
    openings = {first for first, _ in outline.segments}
    total, before = _length(case.transcript, case.turns) or 1, 0
    costs = {}
    for position, index in enumerate(case.turns):
        if position:
            unnatural = 0 if index in openings else 0.2 if turns[index].role == "customer" else 0.3
            costs[position] = abs(before / total - 0.5) + unnatural
        before += len(turns[index].text)
    return min(costs, key=costs.__getitem__)


def _part(whole: Case, outline: Outline, turns: Sequence[int]) -> Case:
    query = " ".join(" ".join([d.question, *d.levels.values()]) for d in whole.dimensions)
    room = max(_length(whole.transcript, turns) // 3, _SMALLEST_PIECE)
    background = []
    for index in _retrieved(whole, query, turns):
        if (length := len(whole.transcript.turns[index].text)) <= room:
            background.append(index)
            room -= length
    return replace(
        whole, turns=turns, background=sorted(background), summary=_summary(whole, outline)
    )


def _answer(whole: Case, outline: Outline, position: int) -> Case:
    index = whole.turns[position]
    lead_in = whole.turns[max(0, position - _LEAD_IN) : position]
    # An answer is judged on what was known when it was given.
    hidden = [*lead_in, *range(index, len(whole.transcript.turns))]
    earlier = _retrieved(whole, whole.transcript.turns[index].text, hidden)
    case = replace(whole, turns=[index], background=sorted([*earlier, *lead_in]))
    return replace(case, summary=_summary(case, outline)) if position > _LEAD_IN else case


def _summary(case: Case, outline: Outline) -> str:
    """The summary, less the roles that the dimension hides and all that follows an answer."""
    dimension, turns = case.dimensions[0], case.transcript.turns
    last = case.turns[-1] if dimension.scope == "answer" else len(turns)
    lines = {int(line[1 : line.index("]")]): line for line in outline.summary.splitlines()}
    return "\n".join(
        line
        for index, line in lines.items()
        if index <= last and (not dimension.roles or turns[index].role in dimension.roles)
    )


def _retrieved(case: Case, query: str, exclude: Sequence[int]) -> list[int]:
    roles = case.dimensions[0].roles
    unseen = [i for i, turn in enumerate(case.transcript.turns) if roles and turn.role not in roles]
    return retrieve(case.transcript, query, {*exclude, *unseen}, _RETRIEVED)


def _length(transcript: Transcript, turns: Sequence[int]) -> int:
    return sum(len(transcript.turns[index].text) for index in turns)
