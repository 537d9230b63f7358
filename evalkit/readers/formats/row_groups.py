"""Which rows are one conversation: those with one id, one chain of replies, or one customer."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from evalkit.readers import structure
from evalkit.readers.base import Json
from evalkit.readers.columns import ROW_NUMBERS, column_key, names_a_conversation
from evalkit.readers.scratch import Groups
from evalkit.readers.shapes import dig
from evalkit.readers.source import Origin
from evalkit.readers.surroundings import id_text
from evalkit.readers.tables import PARAGRAPH

_SAMPLE = 300


class Row(NamedTuple):
    place: str
    message: Json
    rest: Json
    """The cells that are no part of the message."""
    id: tuple[str | None, Any]
    """The column whose name says that it holds the id, and its value."""
    fault: str = ""
    customer: str = ""
    """Who wrote or was written to, where the rows name their recipients."""
    number: int = 0
    """Its position among the file's rows."""
    kind: tuple[str, str] | None = None
    """The type that it states, and the role that this would give it."""


class RowGroups:
    """The first rows decide what joins them. The rows of one conversation need not be adjacent."""

    def __init__(self, origin: Origin, *, table: bool) -> None:
        self._origin, self._table = origin, table
        self._start: list[Row] | None = []
        self._groups = Groups()
        self._id = ""
        self._column: str | None = None
        self._links: tuple[str, str] | None = None
        self._parents: dict[str, str] = {}
        self._all_named = self._bare = True
        self._by_customer = False
        self._sides: set[str] = set()
        self.threaded = False
        """As in Slack: a message that names no thread is the channel's own."""

    def add(self, row: Row) -> None:
        if self._start is None:
            self._place(row)
        else:
            self._start.append(row)
            if len(self._start) == _SAMPLE:
                self._decide()

    def __iter__(self) -> Iterator[tuple[str, list[Row]]]:
        """Each conversation's id and rows. The id is empty where nothing parts the rows."""
        self._decide()
        if self._links:
            yield from self._threads()
            return
        groups = self._groups
        numbered = self._bare and not self._column and "id" not in self._origin.hints.columns
        # A bare `id` that never repeats, or that some messages lack, is the message's own.
        if numbered and not (groups.repeats and self._all_named) and len(self._sides) > 1:
            yield from self._without_ids([row for _, rows in groups for row in rows])
            return
        for _, alike in groupby(groups, lambda group: group[0].casefold()):
            for name, rows in self._rejoined(list(alike)):
                yield from [(name, rows)] if name else self._without_ids(rows)

    def _rejoined(self, alike: list[tuple[str, list[Row]]]) -> list[tuple[str, list[Row]]]:
        """Neighbours whose ids differ only in case, as one if a stray row was typed that way.

        Some systems do tell ids apart by their case, so whole conversations are never joined.
        """
        if len(alike) == 1 or sum(len(rows) > 1 for _, rows in alike) > 1:
            return alike
        spellings = " and ".join(repr(name) for name, _ in alike)
        self._origin.warn("case", f"the ids {spellings} were taken as one")
        name, _ = max(alike, key=lambda group: len(group[1]))
        return [(name, sorted((r for _, rows in alike for r in rows), key=lambda r: r.number))]

    def _decide(self) -> None:
        rows, self._start = self._start or [], None
        column = next((row.id[0] for row in rows if row.id[0]), None)
        ids = [id_text(row.id[1]) for row in rows]
        said = names_a_conversation(column or "")
        self.threaded = column == "thread_ts"
        gaps = not all(ids) and (said or self._table)
        repeats = any(ids) and (gaps or len(set(ids)) < 0.8 * len(ids))
        if rows and not repeats and "id" not in self._origin.hints.columns:
            cells = [structure.flat(_cells(row)) for row in rows]
            speakers = [str([row.message.get(key) for key in ("role", "speaker")]) for row in rows]
            roles = [str(row.message.get("role")) for row in rows]
            # In a log with times, an empty line parts nothing.
            taken = [PARAGRAPH] if rows[0].message.get("time") else []
            found = structure.id_column(cells, roles if len(set(roles)) > 1 else speakers, taken)
            if found and found != column:
                self._column = self._origin.account.found["id"] = found
            elif links := structure.reply_columns(cells):
                self._links = links
                self._origin.account.found["replies"] = links[1]
            else:
                self._by_customer = len({row.customer for row in rows} - {""}) > 1
        for row in rows:
            self._place(row)

    def _place(self, row: Row) -> None:
        column, value = row.id
        if self._links:
            own, parent = (id_text(dig(_cells(row), name)) for name in self._links)
            self._parents[own] = parent
            self._groups.add(own, row)
            return
        if self._by_customer:
            column, value = "customer", row.customer
        elif self._column:
            column, value = self._column, dig(_cells(row), self._column)
            row.rest.pop(column, None)
        name = "" if isinstance(value, list | dict) else id_text(value)
        row.rest.pop(PARAGRAPH, None)
        if column == PARAGRAPH:
            name = f"{self._origin.stem or 'conversation'}-{name}"
        # Merged cells, and people, write the id on a conversation's first row only.
        self._id = name if self.threaded else name or self._id
        self._all_named &= bool(name) or self._table
        if column and self._bare:
            self._bare = column_key(column) in ("id", "uuid", "编号", *ROW_NUMBERS)
        self._sides.add(str(row.message.get("role")))
        self._groups.add(self._id, row)

    def _threads(self) -> Iterator[tuple[str, list[Row]]]:
        """Each chain of replies under the id of its first message, with parents before replies."""
        threads = Groups()
        places: dict[str, tuple[str, int]] = {}
        for name, rows in self._groups:
            path: dict[str, None] = {}
            at = name
            while at not in places and at not in path and self._parents.get(at):
                path[at], at = None, self._parents[at]
            root, depth = places.setdefault(at, (at, 0))
            for steps, below in enumerate(reversed(path), 1):
                places.setdefault(below, (root, depth + steps))
            for row in rows:
                threads.add(root, (places[name][1], row))
        several = len({root for root, _ in places.values()}) > 1
        for root, found in threads:
            name = root if several else self._origin.stem or root
            yield name, [row for _, row in sorted(found, key=lambda pair: pair[0])]

    def _without_ids(self, rows: list[Row]) -> Iterator[tuple[str, list[Row]]]:
        """Where the turns' numbers start again, so does a conversation."""
        numbers = [id_text(row.message.get("order")) for row in rows]
        starts = [
            index
            for index, number in enumerate(numbers)
            if number in ("0", "1") and number == numbers[0] and numbers[index - 1] != number
        ]
        if len(starts) < 2 or starts[0]:
            yield "", rows
            return
        for count, (start, end) in enumerate(zip(starts, [*starts[1:], len(rows)], strict=True), 1):
            yield f"{self._origin.stem or 'conversation'}-{count}", rows[start:end]


def _cells(row: Row) -> Json:
    column, value = row.id
    return {column: value, **row.rest} if column else row.rest
