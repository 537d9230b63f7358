"""From paths, folders, globs and `-` to the files to read."""

import glob
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from evalkit.readers.hints import Hints
from evalkit.readers.source import Source
from evalkit.support.errors import InputError

_OUTPUT_MARKS = ("run.db", "comparison.json")
_OUTPUTS = ("run.db", "results.", "evidence.csv", "summary.", "report.html", "comparison.")
_NOT_DATA = ("node_modules", "__pycache__", "__MACOSX")


class File(NamedTuple):
    path: Path
    named: bool
    """False if it only lies in a folder that was named, and so may be anything."""


def find(given: str | os.PathLike[str]) -> list[File]:
    """The files that one input means, in a fixed order. Raises if there are none."""
    name = os.fspath(given)
    if name == "-":
        return [File(Path(name), True)]
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises on an unknown user)
    if os.path.isdir(path) and name:  # noqa: PTH112 (Path's raises on a name that is too long)
        files = _inside(path)
    elif os.path.exists(path) and name:  # noqa: PTH110
        return [File(path, True)]
    elif any(character in name for character in "*?["):
        matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        found = [
            file
            for match in matches
            for file in (_inside(match) if match.is_dir() else [File(match, True)])
            if not _is_output(file.path) and not file.path.name.startswith("~$")
        ]
        files = list({file.path: file for file in found}.values())
        if not files:
            raise InputError(name, "no file matches")
    else:
        raise InputError(name, "there is no such file or folder")
    if not files:
        is_run = (path / "run.db").exists()
        raise InputError(name, "is a run's folder, not its input" if is_run else "holds no files")
    return files


def _inside(folder: Path) -> list[File]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".")
            and name not in _NOT_DATA
            and not _is_run(Path(parent, name))
        )
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        files += [File(path, False) for path in paths if path.is_file() and not _is_output(path)]
    return files


def _is_run(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _OUTPUT_MARKS)  # noqa: PTH110


def _is_output(path: Path) -> bool:
    """evalkit's own reports quote the transcripts, and would be read as more of them."""
    return path.name.startswith(_OUTPUTS) and _is_run(path.parent)


@contextmanager
def opened(path: Path, hints: Hints) -> Iterator[Source]:
    """A pipe is copied to a temporary file first, since recognising it takes more than one pass."""
    piped = str(path) == "-"
    if not piped and path.is_file():
        yield Source(path, hints)
        return
    name = "<stdin>" if piped else f"<{path}>"
    with ExitStack() as stack:
        try:
            copy = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="evalkit-")), "input"
            )
            pipe = sys.stdin.buffer if piped else stack.enter_context(path.open("rb"))
            with copy.open("wb") as file:
                shutil.copyfileobj(pipe, file)
        except OSError as error:
            raise InputError(name, f"cannot be read: {error.strerror}") from None
        yield Source(copy, hints, name)
