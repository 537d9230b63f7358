"""How much memory a zipped workbook would take, measured before it is opened.

calamine holds a sheet as a full grid, with a copy of the text in each cell. So a small file can
take gigabytes, through one stray cell far away or one long text that many cells share.
"""

import io
import re
from collections import Counter
from typing import NamedTuple
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile, ZipInfo

from evalkit.readers import limits
from evalkit.readers.base import Unrecognised
from evalkit.support.errors import InputError

_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]{0,200}?\br=["']([A-Z]+)(\d+)["'][^>/]{0,200}>""")
_SHARED = re.compile(rb"""\bt=["']s["'][^>]{0,200}>\s*<(?:\w+:)?v>\s*(\d{1,9})""")


class _Size(NamedTuple):
    rows: int
    columns: int
    written: int
    """The cells that the file spells out."""
    text: int
    """The characters of the texts that are stored once, counted each time that they are used."""


def check_size(name: str, packed: io.BytesIO) -> None:
    """Raises an `InputError` if the workbook is over a limit."""
    limit = limits.unpacked_limit(len(packed.getbuffer()))
    with ZipFile(packed) as archive:
        members = archive.infolist()
        if not any(m.filename.startswith(("xl/", "xl\\", "content.xml")) for m in members):
            cause = "is an archive or a document, but no workbook; unpack it or save it as text"
            raise Unrecognised(name, cause)
        if sum(member.file_size for member in members) > limit:
            raise InputError(name, limits.too_large("unpacked, it", limit))
        shared = _shared_lengths(archive)
        for member in members:
            is_ods = member.filename == "content.xml"
            size = _ods_size(archive, member) if is_ods else _xlsx_size(archive, member, shared)
            if (limit := limit - size.text) < 0:
                whole = limits.unpacked_limit(len(packed.getbuffer()))
                cause = limits.too_large("with each repeated text written out, it", whole)
                raise InputError(name, f"{cause}; save it as CSV")
            most = max(limits.SPARSE_CELLS, limits.SPARSE_RATIO * size.written)
            if size.rows * size.columns > (most := min(most, limits.SHEET_CELLS)):
                raise InputError(
                    name,
                    f"a sheet reaches to row {size.rows:,} and column {size.columns:,}, which is "
                    f"more than the limit of {most:,} cells; delete the stray cells far outside "
                    "the table, or save it as CSV",
                )


def _shared_lengths(archive: ZipFile) -> list[int]:
    lengths: list[int] = []

    def start(tag: str, _: object) -> None:
        if tag == "si" or tag.endswith(":si"):
            lengths.append(0)

    def count(text: str) -> None:
        if lengths:
            lengths[-1] += len(text)

    for name in archive.namelist():
        if name.lower().endswith("sharedstrings.xml"):
            parser = ParserCreate()
            parser.StartElementHandler, parser.CharacterDataHandler = start, count
            with archive.open(name) as file:
                parser.ParseFile(file)
    return lengths


def _xlsx_size(archive: ZipFile, member: ZipInfo, shared: list[int]) -> _Size:
    rows = columns = written = text = 0
    with archive.open(member) as file:
        tail = b""
        while chunk := file.read(limits.MEGA):
            found = _CELL.findall(chunk := tail + chunk)
            rows = max([rows, *(int(row) for _, row in found)])
            columns = max([columns, *map(_column_number, {letters for letters, _ in found})])
            written += len(found)
            uses = Counter(map(int, _SHARED.findall(chunk)))
            text += sum(shared[index] * n for index, n in uses.items() if index < len(shared))
            tail = chunk[-500:]
    return _Size(rows, columns, written, text)


def _ods_size(archive: ZipFile, member: ZipInfo) -> _Size:
    """OpenDocument gives no addresses, but says how often a row or a cell repeats."""
    row = column = width = written = text = 0
    height = copies = 1
    largest = (0, 0)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width, written, height, copies, largest
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            height = int(attributes.get("table:number-rows-repeated", 1))
            row, column = row + height, 0
        elif tag.endswith("table-cell"):
            across = int(attributes.get("table:number-columns-repeated", 1))
            column, copies = column + across, across * height
            if "office:value-type" in attributes:
                width, written = max(width, column), written + 1
                largest = max(largest, (row, width), key=lambda size: size[0] * size[1])

    def count(characters: str) -> None:
        nonlocal text
        text += len(characters) * copies

    parser = ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, count
    with archive.open(member) as file:
        parser.ParseFile(file)
    return _Size(*largest, written, text)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters[-9:])))
