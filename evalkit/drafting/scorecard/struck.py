"""Text that is struck out in an xlsx file, as teams retire a question or change its points."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from evalkit.drafting.draft import Note
from evalkit.drafting.scorecard.layout import Row, tables
from evalkit.text.plain import plain_text, shortened


def struck_cells(page: Element, styles: Element, strings: Element) -> Iterator[tuple[str, str]]:
    """The address of each cell with struck text, and what still stands in it."""
    fonts = [_is_struck(font) for font in styles.iterfind("{*}fonts/{*}font")]
    struck_fonts = {str(number) for number, struck in enumerate(fonts) if struck}
    formats = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    struck_formats = {str(number) for number, xf in formats if xf.get("fontId") in struck_fonts}
    shared = {str(number): text for number, text in enumerate(strings.iterfind("{*}si"))}
    for cell in page.iterfind("{*}sheetData/{*}row/{*}c"):
        whole = cell.get("s") in struck_formats
        text = shared.get(cell.findtext("{*}v", "")) if cell.get("t") == "s" else cell.find("{*}is")
        runs = [] if text is None else text.findall("{*}r")
        # A run of text with a font of its own does not follow the cell's.
        kept = [
            run.findtext("{*}t", "")
            for run in runs
            if not (whole if (font := run.find("{*}rPr")) is None else _is_struck(font))
        ]
        if len(kept) < len(runs) or (whole and not runs):
            yield cell.get("r", ""), plain_text("".join(kept)).strip()


def _is_struck(font: Element) -> bool:
    return any(each.get("val") not in ("0", "false") for each in font.iterfind("{*}strike"))


def without_struck(
    rows: list[Row], standing: dict[int, dict[int, str]]
) -> tuple[list[Row], list[Note]]:
    """`rows` with what is `standing`, by row and column, and a note on each row that changes.

    A struck question takes its points and answers with it, but leaves its section's name.
    """
    found = (tables(rows)[1] or tables(rows, loosely=True)[1]) if standing else []
    table_of = {row.number: table for table in found for row in table.rows}
    kept, notes = [], []
    for row in rows:
        cells = [standing.get(row.number, {}).get(at, cell) for at, cell in enumerate(row.cells)]
        if changed := [at for at, cell in enumerate(cells) if cell != row.cells[at]]:
            table, at = table_of.get(row.number), changed[0]
            if table and table.question in changed and not cells[table.question]:
                at = table.question
                cells = [cell if i == table.section else "" for i, cell in enumerate(cells)]
            cause = "the struck-out part does not count" if cells[at] else "it is struck out"
            notes.append(Note(row.place, f"“{shortened(row.cells[at], 80)}”: {cause}"))
        if any(cells):
            kept.append(row._replace(cells=cells))
    return kept, notes
