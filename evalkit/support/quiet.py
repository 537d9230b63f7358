"""Looking at an input before the real reading, which gives the warnings."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quietly() -> Iterator[list[str]]:
    """Hold evalkit's log back, and collect what it would have said."""
    log, held = logging.getLogger("evalkit"), list[str]()

    def hold(record: logging.LogRecord) -> bool:
        held.append(record.getMessage())
        return False

    log.addFilter(hold)
    try:
        yield held
    finally:
        log.removeFilter(hold)
