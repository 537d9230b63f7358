"""The sheets of an Excel or OpenDocument workbook, with each cell as text."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta

from evalkit.readers.parsing.delimited import Cells
from evalkit.readers.parsing.workbook_size import check_size
from evalkit.readers.source import Source
from evalkit.support.errors import InputError

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(source: Source) -> bool:
    return source.magic.startswith((_ZIP, _OLE))


def sheets(source: Source) -> Iterator[tuple[str, Iterator[Cells]]]:
    """The name and rows of each sheet that is not hidden."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    packed = io.BytesIO(b"".join(source.chunks()))
    try:
        if source.magic.startswith(_ZIP):
            check_size(source.name, packed)
        packed.seek(0)
        book = CalamineWorkbook.from_filelike(packed)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in names:
            sheet = book.get_sheet_by_name(name)
            rows = sheet.iter_rows() if sheet.end else ()
            yield name, _rows(f"{source.name}, sheet {name}", rows, (sheet.end or (0, 0))[1] + 1)
    except (KeyboardInterrupt, SystemExit, GeneratorExit, InputError):
        raise
    except BaseException as error:  # a panic in calamine's Rust is no `Exception`
        raise _unreadable(source, error) from None


def _rows(sheet: str, rows: Iterable[Sequence[object]], width: int) -> Iterator[Cells]:
    """The rows that hold anything, each from column A on."""
    for number, row in enumerate(rows, 1):
        if row.count("") < len(row):
            yield Cells(f"{sheet}, row {number}", [""] * (width - len(row)) + [*map(_text, row)])


def _unreadable(source: Source, error: BaseException) -> InputError:
    fix = "if it has a password or is damaged, save it again from Excel"
    return InputError(source.name, f"cannot be opened as a workbook ({error}); {fix}")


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
