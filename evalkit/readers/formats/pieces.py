"""Conversations that come in pieces: an API's pages, a batch's two files, logged requests."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, zip_longest
from typing import Any, Literal, NamedTuple

from evalkit.readers.base import Item, Json, Record, attempt, doubted
from evalkit.readers.doubts import AS_IT_IS
from evalkit.readers.hints import name_key
from evalkit.readers.messages import time_of, to_turns
from evalkit.readers.scratch import Groups
from evalkit.readers.shapes import dig, first
from evalkit.readers.source import Origin
from evalkit.text.plain import as_text, plain
from evalkit.transcript import Transcript

_NEXT_PAGE = re.compile(r"hasmore|hasnext(page)?|next(page)?(token|cursor|link|ur[il])|nextpage")
MISSING_PAGES = f"it says that more pages follow, which are missing; export those too; {AS_IT_IS}"


class Piece(NamedTuple):
    kind: Literal["page", "request", "reply", "step"]
    id: str
    """The conversation's. Pages without one go together while each says that more follow."""
    messages: list[Any]
    fields: Json
    """Those of a `Transcript` but its turns."""
    more: bool | None = None
    """Whether another page follows; None if this one does not say."""
    shared: bool = False
    """Whether other conversations stand on its page."""


def more_pages(value: Json) -> bool | None:
    """Whether an API's answer says that another page follows; None if it is not paged."""
    holders = [
        value,
        *(h for key in ("meta", "response_metadata") if isinstance(h := value.get(key), dict)),
    ]
    marks = [
        v for holder in holders for k, v in holder.items() if _NEXT_PAGE.fullmatch(name_key(k))
    ]
    return False not in marks and any(marks) if marks else None


class Paging:
    """Which conversations may go on in a page that is not there."""

    def __init__(self) -> None:
        self._shared: dict[str, bool] = {}
        self._whole: set[str] = set()

    def add(self, name: str, more: bool | None, *, shared: bool) -> None:
        if more:
            self._shared[name] = shared or self._shared.get(name, False)
        else:
            self._whole.add(name)

    def is_cut(self, name: str) -> bool:
        """Where conversations share their pages, the last page need not hold them all."""
        if name not in self._shared or name in self._whole:
            return False
        return not (self._shared[name] and self._whole)


class Pieces:
    """The pieces wait on disk, since they may stand anywhere in the input."""

    def __init__(self) -> None:
        self._origins: dict[str, Origin] = {}
        self._chains: dict[str, int] = {}
        self._paging = Paging()

    @cached_property
    def _groups(self) -> Groups:
        return Groups()

    def add(self, piece: Piece, record: Record) -> None:
        origin = self._origins.setdefault(record.origin.name, record.origin)
        key = f"{piece.kind.replace('reply', 'request')} {piece.id}"
        if not piece.id:
            key = f"{origin.name} {self._chains.setdefault(origin.name, 0)}"
            self._chains[origin.name] += piece.shared or not piece.more
        if piece.kind == "page":
            self._paging.add(key, piece.more, shared=piece.shared)
        stored = piece._replace(messages=plain(piece.messages), fields=plain(piece.fields))
        self._groups.add(key, (stored, record.place, origin.name, record.origin.format))

    def transcripts(self) -> Iterator[tuple[Item, Origin]]:
        for key, found in self._groups if self._origins else ():
            _, place, file, format = found[0]
            origin = self._origins[file]
            origin.format = format
            if found[0][0].kind == "step":
                steps = [attempt(place, _step, piece, origin) for piece, place, *_ in found]
                yield from ((item, origin) for item in _furthest(steps))
                continue
            for pieces in _conversations([piece for piece, *_ in found]):
                item = attempt(place, _joined, pieces, origin)
                if isinstance(item, Transcript) and self._paging.is_cut(key):
                    item = doubted(item, place, MISSING_PAGES)
                yield item, origin


def _step(piece: Piece, origin: Origin) -> Transcript:
    return Transcript(turns=to_turns(piece.messages, origin), **piece.fields)


def _furthest(steps: list[Item]) -> list[Item]:
    """Logged requests that open alike, without those that a later one has as its history."""
    kept = dict(enumerate(steps))
    ends: dict[int, list[int]] = {}
    read = [(at, step) for at, step in kept.items() if isinstance(step, Transcript)]
    for at, step in sorted(read, key=lambda pair: len(pair[1].turns)):
        said = ((turn.role, turn.text) for turn in step.turns if turn.role != "note")
        *earlier, whole = accumulate(said, lambda before, turn: hash((before, turn)), initial=0)
        if history := next(filter(None, map(ends.get, reversed(earlier))), None):
            del kept[history.pop()]
        ends.setdefault(whole, []).append(at)
    return list(kept.values())


def _conversations(pieces: list[Piece]) -> list[list[Piece]]:
    """Two batches may use the same ids, so the n-th request goes with the n-th reply."""
    if pieces[0].kind == "page":
        return [pieces]
    sides = ([piece for piece in pieces if piece.kind == kind] for kind in ("request", "reply"))
    return [[piece for piece in pair if piece] for pair in zip_longest(*sides)]


def _joined(pieces: list[Piece], origin: Origin) -> Transcript:
    messages = [message for piece in pieces for message in piece.messages]
    fields: Json = {"metadata": {}}
    for piece in reversed(pieces):
        metadata = fields["metadata"] | piece.fields.get("metadata", {})
        fields |= {key: value for key, value in piece.fields.items() if value} | {
            "metadata": metadata
        }
    if pieces[0].kind == "page":
        messages = _in_order(_once(messages), "first_id" in fields["metadata"], origin)
    if not (turns := to_turns(messages, origin)):
        raise ValueError("it has no messages")
    return Transcript(turns=turns, **fields | {"id": pieces[0].id or origin.stem})


def _once(messages: list[Any]) -> list[Any]:
    """Pages may overlap, and a stream may deliver a message twice."""
    return list(
        {
            (as_text(dig(message, "id")) and as_text(message)) or index: message
            for index, message in enumerate(messages)
        }.values()
    )


def _in_order(messages: list[Any], newest_first: bool, origin: Origin) -> list[Any]:
    """By time. OpenAI's lists have the `newest_first` by default, and may have no times."""
    for keys in ([time_of(m) for m in messages], [first(m, "offset") for m in messages]):
        if all(isinstance(key, int | float) for key in keys) and len(set(keys)) > 1:
            order = list(range(len(keys)))[:: -1 if keys[0] > keys[-1] else 1]  # type: ignore[operator]
            return [messages[index] for index in sorted(order, key=keys.__getitem__)]  # type: ignore[arg-type]
    roles = [role for m in messages if (role := dig(m, "role")) in ("user", "assistant")]
    if newest_first and roles and (roles[0] == "assistant" or roles[-1] == "user"):
        fix = "to be sure, export it with order=asc"
        if roles[0] == roles[-1]:
            origin.warn("order", f"a list without times was read as newest first; {fix}")
        return messages[::-1]
    return messages
