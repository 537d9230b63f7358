"""Writing a file so that a reader finds the old one or the new one, never half of either."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TextIO

from evalkit.support.errors import SetupError


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text file that takes the place of `path` once it is complete."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("w", encoding=encoding, errors="replace", newline="") as file:
                yield file
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def spool(folder: Path) -> Iterator[IO[bytes]]:
    """A nameless file for what waits to be written. The system's own folder may be memory."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as file:
            yield file


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        locked = isinstance(error, PermissionError) and path.is_file()
        hint = "; is it open in another program?" if locked else ""
        raise SetupError(f"cannot write {path}: {error.strerror or error}{hint}") from error
