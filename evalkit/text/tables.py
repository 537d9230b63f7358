"""Tables of text for a terminal."""

from collections.abc import Iterator

Table = list[list[str]]
"""The first row and the first column are headings."""


def aligned(table: Table) -> Iterator[str]:
    """A line a row: its name to the left, and its cells to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *cells in table:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        yield "  ".join([name.ljust(max(first, 23)), *padded])
