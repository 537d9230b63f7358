"""The sheets of an Excel or OpenDocument workbook, with each cell as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from xml.parsers.expat import ExpatError, ParserCreate

from evalkit.readers import limits
from evalkit.readers.base import Unrecognised
from evalkit.readers.parsing.delimited import Cells
from evalkit.readers.source import Source
from evalkit.support.errors import InputError

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]{0,200}?\br=["']([A-Z]+)(\d+)["'][^>/]{0,200}>""")


def is_workbook(source: Source) -> bool:
    return source.magic.startswith((_ZIP, _OLE))


def sheets(source: Source) -> Iterator[tuple[str, Iterator[Cells]]]:
    """The name and rows of each sheet that is not hidden."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    packed = io.BytesIO(b"".join(source.chunks()))
    if source.magic.startswith(_ZIP):
        _check_size(source, packed)
    try:
        packed.seek(0)
        book = CalamineWorkbook.from_filelike(packed)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in names:
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            yield name, _rows(f"{source.name}, sheet {name}", rows)
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is no `Exception`
        raise _unreadable(source, error) from None


def _rows(sheet: str, rows: Iterable[Iterable[object]]) -> Iterator[Cells]:
    for number, row in enumerate(rows, 1):
        yield Cells(f"{sheet}, row {number}", [_text(value) for value in row])


def _unreadable(source: Source, error: BaseException) -> InputError:
    fix = "if it has a password or is damaged, save it again from Excel"
    return InputError(source.name, f"cannot be opened as a workbook ({error}); {fix}")


def _check_size(source: Source, packed: io.BytesIO) -> None:
    """Before calamine, which takes all the memory that a file asks for."""
    limit = limits.unpacked_limit(len(packed.getbuffer()))
    try:
        with zipfile.ZipFile(packed) as archive:
            members = archive.infolist()
            if not any(m.filename.startswith(("xl/", "xl\\", "content.xml")) for m in members):
                cause = "is an archive or a document, but no workbook; unpack it or save it as text"
                raise Unrecognised(source.name, cause)
            left = limit - sum(member.file_size for member in members)
            for member in members:
                if left < 0:
                    raise InputError(source.name, limits.too_large("unpacked, it", limit))
                count = _ods_cells if member.filename == "content.xml" else _cells
                if count(archive, member) > limits.SHEET_CELLS:
                    cause = f"a sheet spans more than the limit of {limits.SHEET_CELLS:,} cells"
                    raise InputError(source.name, f"{cause}; delete the stray cells far outside it")
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
        ExpatError,
    ) as error:
        raise _unreadable(source, error) from None


def _cells(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    rows = columns = 0
    with archive.open(member) as file:
        tail = b""
        while chunk := file.read(limits.MEGA):
            found = _CELL.findall(tail + chunk)
            rows = max([rows, *(int(row) for _, row in found)])
            columns = max([columns, *map(_column_number, {letters for letters, _ in found})])
            tail = chunk[-500:]
    return rows * columns


def _ods_cells(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    """OpenDocument gives no addresses, but says how often a row or a cell repeats."""
    row = column = width = largest = 0

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width, largest
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                width = max(width, column)
                largest = max(largest, row * width)

    parser = ParserCreate()
    parser.StartElementHandler = count
    with archive.open(member) as file:
        parser.ParseFile(file)
    return largest


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters[-9:])))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    return str(value).replace("_x000D_", "").replace("\r\n", "\n")
