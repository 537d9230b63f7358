"""How much input is taken. Each limit is far above real use; docs/inputs.md lists them."""

MEGA = 1024 * 1024

RECORD = 32 * MEGA
"""Characters in one line, cell, list item or transcript."""
DOCUMENT = 256 * MEGA
"""Characters in one JSON object that wraps many records, and so is read whole."""
UNPACKED = 256 * MEGA
"""Bytes that any packed file may grow to. A larger one may grow `PACKING_RATIO`-fold."""
PACKING_RATIO = 200
SHEET_CELLS = 50_000_000
"""Rows times columns of a sheet, which is held in memory with its empty cells."""
SPARSE_CELLS = 5_000_000
"""The same for a sheet in which fewer than one cell in `SPARSE_RATIO` is written out."""
SPARSE_RATIO = 20


def too_large(what: str, limit: int) -> str:
    return f"{what} is larger than the limit of {limit // MEGA} MB"


def unpacked_limit(packed: int) -> int:
    return max(UNPACKED, PACKING_RATIO * packed)
