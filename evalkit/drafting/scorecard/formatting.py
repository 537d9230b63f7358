"""What a workbook shows beyond its cells' values: merged cells, drop-down lists, strike-through."""

import io
import re
import zipfile
from collections.abc import Iterator
from posixpath import basename
from xml.etree import ElementTree

from evalkit.drafting.draft import Note
from evalkit.drafting.scorecard.layout import Row
from evalkit.drafting.scorecard.struck import struck_cells, without_struck
from evalkit.readers.source import Source

Area = tuple[range, range]
"""Rows from 1, and columns from 0."""

_AREA = re.compile(r"([A-Z]{1,3})(\d*)(?::([A-Z]{1,3})(\d*))?")
_LAST_ROW = 2**20


class Formatting:
    """Of a workbook whose size has been checked, and whose values have been read."""

    def __init__(self, source: Source) -> None:
        from python_calamine import CalamineWorkbook

        self._packed = io.BytesIO(b"".join(source.chunks()))
        self._parts: dict[str, ElementTree.Element] = {}
        self._book = CalamineWorkbook.from_filelike(self._packed)

    def added_to(self, rows: list[Row], sheet: str) -> list[Row]:
        """`rows` with their `merged` and `lists`."""
        by_number = {row.number: row._replace(merged={}, lists={}) for row in rows}
        for (top, left), (bottom, _) in (
            self._book.get_sheet_by_name(sheet).merged_cell_ranges or []
        ):
            first = by_number.get(top + 1)
            for row in by_number.values():
                if first and first.number < row.number <= bottom + 1 and left < len(first.cells):
                    row.merged[left] = first.cells[left]
        for (numbers, columns), entries in self._lists(sheet):
            for row in by_number.values():
                if row.number in numbers:
                    row.lists[columns.start] = entries
        return list(by_number.values())

    def standing(self, rows: list[Row], sheet: str) -> tuple[list[Row], list[Note]]:
        """`rows` without what is struck out, and a note for each row that had any."""
        parts = self._page(sheet), self._part("styles.xml"), self._part("sharedStrings.xml")
        texts: dict[int, dict[int, str]] = {}
        for address, text in struck_cells(*parts):
            if area := _area(address):
                texts.setdefault(area[0].start, {})[area[1].start] = text
        return without_struck(rows, texts)

    def _part(self, name: str) -> ElementTree.Element:
        """One XML file of an xlsx workbook. It is empty where the workbook has no such file."""
        if name not in self._parts:
            self._parts[name] = self._parsed(name)
        return self._parts[name]

    def _parsed(self, name: str) -> ElementTree.Element:
        if zipfile.is_zipfile(self._packed):
            with zipfile.ZipFile(self._packed) as archive:
                for path in archive.namelist():
                    if basename(path) == name:
                        return ElementTree.fromstring(archive.read(path))
        return ElementTree.Element("none")

    def _page(self, sheet: str) -> ElementTree.Element:
        keys = [
            key
            for each in self._part("workbook.xml").iterfind(".//{*}sheet")
            for name, key in each.attrib.items()
            if each.get("name") == sheet and name.endswith("}id")
        ]
        links = (link for link in self._part("workbook.xml.rels") if link.get("Id") in keys)
        target = next((link.get("Target") for link in links), None)
        return self._part(basename(target)) if target else ElementTree.Element("none")

    def _lists(self, sheet: str) -> Iterator[tuple[Area, list[str]]]:
        book, page = self._part("workbook.xml"), self._page(sheet)
        named = {each.get("name"): each.text or "" for each in book.iterfind(".//{*}definedName")}
        for rule in page.iterfind(".//{*}dataValidation[@type='list']"):
            formula = "".join(text for f in rule.iterfind("{*}formula1") for text in f.itertext())
            formula = formula.strip().removeprefix("=")
            entries = self._entries(named.get(formula, formula), sheet)
            for address in (rule.get("sqref") or rule.findtext("{*}sqref") or "").split():
                if area := _area(address):
                    yield area, entries

    def _entries(self, formula: str, sheet: str) -> list[str]:
        """A list is written out, or stands in cells, often of a hidden sheet."""
        if formula.startswith('"'):
            return formula.strip('"').split(",")
        name, _, address = formula.rpartition("!")
        name = name.strip("'") or sheet
        if name not in self._book.sheet_names or not (area := _area(address)):
            return []
        rows = self._book.get_sheet_by_name(name).to_python(False, min(area[0].stop - 1, 1000))
        cells = (
            cell for row in rows[area[0].start - 1 :] for cell in row[area[1].start : area[1].stop]
        )
        return [
            f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in cells if cell != ""
        ]


def _area(address: str) -> Area | None:
    if not (found := _AREA.fullmatch(address.replace("$", ""))):
        return None
    left, right = (
        sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))
        for letters in (found[1], found[3] or found[1])
    )
    top, bottom = int(found[2] or 1), int(found[4] or found[2] or _LAST_ROW)
    return range(top, bottom + 1), range(left - 1, right)
