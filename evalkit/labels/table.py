"""People's labels, from a table with a row a label or with a column a dimension."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from evalkit.labels.cells import Ids, OffScale, answer_in, is_blank, score_in
from evalkit.labels.columns import FIELDS, ORIGINS, Layout, Names
from evalkit.labels.label import Label, answer_fields
from evalkit.readers.hints import name_key
from evalkit.readers.source import Source
from evalkit.readers.tables import Row, Table, tables
from evalkit.rubric.model import Dimension
from evalkit.support.errors import InputError, SetupError
from evalkit.text.folding import fold

Labels = str | os.PathLike[str] | Iterable[Any]
"""A file, a DataFrame, or dicts with the same names as a file's columns."""

_SHOWN = 5
_log = logging.getLogger("evalkit")


def read_labels(
    source: Labels,
    *,
    ids: Collection[str] | None = None,
    dimensions: Sequence[Dimension] | None = None,
    label_as: Mapping[str, str] | None = None,
    on_error: Callable[[InputError], None] | None = None,
    as_text: bool = False,
) -> list[Label]:
    """The labels in a CSV, TSV or xlsx file, a DataFrame, or dicts.

    Given `ids` and `dimensions`, labels are matched to those and checked against their scales;
    the ones for other transcripts and dimensions are left out with a warning. `label_as` says
    what a name in the table stands for. A label that cannot be read goes to `on_error`, or raises.
    With `as_text`, every cell is taken as the name of a choice.
    """
    names = Names(dimensions, label_as or {})
    for name, meaning in (label_as or {}).items():
        if meaning not in FIELDS and not names.dimension(name):
            known = ", ".join([*(names.dimensions or ()), *FIELDS])
            raise SetupError(f"--label-as {name}={meaning}: {meaning} is none of {known}")
    reading = _Reading(names, None if ids is None else Ids(ids), as_text)
    found = list(_tables(source, names))
    for table in [table for table in found if names.fits(table.columns)] or found[:1]:
        reading.add(table)
    reading.warn()
    for error in reading.errors:
        if on_error is None:
            raise error
        on_error(error)
    return reading.labels(found[0].place if found else str(source))


def warn_of(problems: Sequence[InputError], what: str) -> None:
    """Log the first few `problems`, and count the others."""
    for problem in problems[:_SHOWN]:
        _log.warning("%s", problem)
    if len(problems) > _SHOWN:
        _log.warning("%s", f"{len(problems) - _SHOWN:,} more {what}")


class _Reading:
    """The labels of one file, and what was wrong with the others."""

    def __init__(self, names: Names, ids: Ids | None, as_text: bool) -> None:
        self._as_text = as_text
        self.errors: list[InputError] = []
        self._names, self._ids = names, ids
        self._labels: dict[tuple[str, str, str], Label] = {}
        self._strangers: list[InputError] = []
        self._replaced: list[InputError] = []
        self._other_names: dict[str, None] = {}
        self._off_scale: Counter[str] = Counter()
        self._rater = cache(self._first_spelling)
        self._raters: dict[str, str] = {}
        self._unnamed: Counter[tuple[str, str]] = Counter()

    def add(self, table: Table) -> None:
        rows = list(table.rows)
        layout = Layout.of(table, rows, self._names, self._ids)
        self._other_names |= dict.fromkeys(layout.other_scores)
        for row in rows:
            try:
                self._add_row(row, layout)
            except ValueError as error:
                self.errors.append(InputError(row.place, str(error)))

    def warn(self) -> None:
        warn_of(self._strangers, "rows name transcripts that are not there")
        warn_of(self._replaced, "labels were given twice")
        if self._other_names:
            _log.warning("left out: %s", self._other_dimensions())

    def labels(self, place: str) -> list[Label]:
        """What was read, unless the file as a whole cannot be meant like this."""
        read = Counter(label.dimension for label in self._labels.values())
        for name, count in self._off_scale.items():
            if count >= 3 and 4 * count > read[name]:
                raise InputError(
                    place,
                    f"{count:,} of {count + read[name]:,} labels of {name} are off its scale, so "
                    "the others may not mean what they seem; move them all to the rubric's scale",
                )
        if not self._labels:
            why = self._other_dimensions() if self._other_names else "it holds no scores"
            why = "none of its ids names a transcript" if self._strangers else why
            raise InputError(
                place, f"no label could be read: {'see above' if self.errors else why}"
            )
        return list(self._labels.values())

    def _add_row(self, row: Row, layout: Layout) -> None:
        if row.fault:
            raise ValueError(row.fault)
        cells = {field: row.cells[column] for field, column in layout.fields.items()}
        given = {name: row.cells[column] for column, name in layout.scores.items()}
        if "dimension" in cells and cells["score"]:
            if not cells["dimension"]:
                raise ValueError("the dimension is missing")
            if name := self._names.dimension(cells["dimension"]):
                given[name] = cells["score"]
            else:
                self._other_names[cells["dimension"]] = None
        if not any(given.values()):
            return
        if not cells["id"]:
            raise ValueError("the id is missing")
        id = self._ids.find(cells["id"]) if self._ids else cells["id"]
        if id is None:
            cause = f"no transcript has the id {cells['id'][:80]!r}"
            self._strangers.append(InputError(row.place, cause))
            return
        origin = ORIGINS.get(name_key(cells["origin"])) if cells.get("origin") else "unknown"
        if origin is None:
            raise ValueError(f"the origin {cells['origin'][:60]!r} is neither random nor queue")
        known = {
            "id": id,
            "rater": self._rater(cells.get("rater", "")),
            "origin": origin,
            "note": cells.get("note", ""),
            "stale": "stale" in cells and bool(score_in(cells["stale"], None)),
        }
        for name, cell in given.items():
            dimension = (self._names.dimensions or {}).get(name)
            try:
                as_text = self._as_text and not is_blank(cell)
                answer = cell if as_text else answer_in(cell, dimension)
            except ValueError as error:
                self._off_scale[name] += isinstance(error, OffScale)
                self.errors.append(InputError(row.place, str(error)))
                continue
            if answer is not None:
                label = known | {"dimension": name} | answer_fields(answer, dimension)
                self._keep(Label.model_validate(label), row)

    def _first_spelling(self, rater: str) -> str:
        """A rater's name as it was first written. `Li` and `li.` are one person."""
        return self._raters.setdefault(fold(rater).text.rstrip("."), rater)

    def _keep(self, label: Label, row: Row) -> None:
        """Keep a label.

        Repeats without a name are different raters'. A named rater's last word counts.
        """
        if not label.rater:
            self._unnamed[label.id, label.dimension] += 1
            if (number := self._unnamed[label.id, label.dimension]) > 1:
                label.rater = f"#{number}"
        key = (label.id, label.dimension, label.rater)
        if (earlier := self._labels.get(key)) and earlier.answer != label.answer:
            said = earlier.choice or f"{earlier.score:g}"
            cause = f"{label.rater} also gave {said} for {label.dimension} of {label.id}"
            self._replaced.append(InputError(row.place, f"{cause}; the later score counts"))
        self._labels[key] = label

    def _other_dimensions(self) -> str:
        others, known = list(self._other_names), list(self._names.dimensions or ())
        return (
            f"the rubric has no dimension {', '.join(others[:_SHOWN])}; it has {', '.join(known)}. "
            f"To match two names: --label-as '{others[0]}=DIMENSION'"
        )


def _tables(source: Labels, names: Names) -> Iterator[Table]:
    if isinstance(source, str | os.PathLike):
        yield from tables(Source(Path(source).expanduser()), names.fits)
        return
    items: Any = source
    if hasattr(items, "to_dict"):
        frame = items.reset_index() if any(items.index.names) else items
        items = frame.astype(object).where(frame.notna(), None).to_dict("records")
    records = [
        {str(name): "" if value is None else str(value).strip() for name, value in dict(i).items()}
        for i in items
    ]
    empty = dict.fromkeys((name for record in records for name in record), "")
    rows = (Row(f"labels, row {n}", empty | record) for n, record in enumerate(records, 1))
    yield Table("labels", tuple(empty), rows)
