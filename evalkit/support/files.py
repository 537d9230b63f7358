"""Writing files so that a reader finds the old ones or the new ones, never half of either."""

import glob
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TextIO

from filelock import FileLock, Timeout

from evalkit.support.errors import SetupError

_DRAFTS = ".evalkit-drafts"


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text file that takes the place of `path` once it is complete."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            _remove_drafts_of(path)
            with draft.open("w", encoding=encoding, errors="replace", newline="") as file:
                yield file
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def together(folder: Path) -> Iterator[Path]:
    """A folder for drafts, which all take their places in `folder` at the end, or none does.

    Another process that does the same in `folder` waits for its turn.
    """
    drafts = folder / _DRAFTS
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with _drafting(folder):
            shutil.rmtree(drafts, ignore_errors=True)
            try:
                (drafts / "new").mkdir(parents=True)
                (drafts / "old").mkdir()
                yield drafts / "new"
                _swap(folder, drafts / "new", drafts / "old")
            finally:
                shutil.rmtree(drafts, ignore_errors=True)


def sweep(folder: Path, names: Iterable[str]) -> None:
    """Remove the drafts that a killed process left: its folder of them, and those of `names`."""
    if any(folder.glob(".*.tmp")) or (folder / _DRAFTS).exists():
        with suppress(Timeout, OSError), _drafting(folder).acquire(timeout=0):
            shutil.rmtree(folder / _DRAFTS, ignore_errors=True)
            for name in names:
                for draft in folder.glob(_draft_pattern(name)):
                    draft.unlink()


@contextmanager
def spool(folder: Path) -> Iterator[IO[bytes]]:
    """A nameless file for what waits to be written. The system's own folder may be memory."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as file:
            yield file


def _drafting(folder: Path) -> FileLock:
    return FileLock(folder / f"{_DRAFTS}.lock")


def _swap(folder: Path, new: Path, old: Path) -> None:
    """All old files leave before a new one comes, so that not even a kill can mix them."""
    names = sorted(path.name for path in new.iterdir())
    moves = [(folder / name, old / name) for name in names if (folder / name).is_file()]
    moves += [(new / name, folder / name) for name in names]
    with ExitStack() as undo:
        for source, target in moves:
            with _writing(folder / source.name):
                source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


def _draft_pattern(name: str) -> str:
    return f".{name}.[0-9a-f]*.tmp"


def _remove_drafts_of(path: Path) -> None:
    for draft in path.parent.glob(_draft_pattern(glob.escape(path.name))):
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if _DRAFTS in path.parts:
            path = Path(*path.parts[: path.parts.index(_DRAFTS)], path.name)
        locked = isinstance(error, PermissionError) and path.is_file()
        hint = "; is it open in another program?" if locked else ""
        raise SetupError(f"cannot write {path}: {error.strerror or error}{hint}") from error
