"""Files outside a run's folder that hold its words. The store lists them, for `forget`."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from evalkit.render.own_files import REPORTS
from evalkit.render.results import Results
from evalkit.store.database import is_database
from evalkit.store.runs import FILE, RunStore
from evalkit.support.errors import SetupError

DERIVED = "derived"
RETEST, RETEST_REPLIES = "retest", "retest replies"
"""The run of an experiment's variant whose cases came from this run, and the replies behind it."""


def check_exports(folders: Iterable[Path], paths: Iterable[Path]) -> None:
    """Refuse a place where an export of these runs, which replaces what is there, would do harm."""
    own = {(folder / name).resolve() for folder in folders for name in (FILE, *REPORTS)}
    for path in paths:
        if path.resolve() in own:
            raise SetupError(f"{path} is one of the run's own files; choose another name")
        if path.parent == Path("/dev") or (path.exists() and not path.is_file()):
            raise SetupError(f"{path} is a folder or a device; --junit and --markdown take a file")
        if is_database(path):
            raise SetupError(f"{path} is a database, which would be lost; choose another name")


def export(run: Results, **paths: Path | None) -> None:
    """Write `junit` XML, or the `markdown` summary for a pull request, where a path is given."""
    from evalkit.render.junit import write_junit
    from evalkit.render.markdown import write_markdown

    check_exports([run.folder], filter(None, paths.values()))
    for kind, path in paths.items():
        if path:
            {"junit": write_junit, "markdown": write_markdown}[kind](run, path)
            with RunStore(run.folder) as store:
                store.note_copy(kind, path, _content(path))


def note_derived(folder: Path, path: Path) -> None:
    """List a file made from the run in `folder`, which `forget` can only remove."""
    with RunStore(folder) as store:
        store.note_copy(DERIVED, path, _content(path))


def unchanged(store: RunStore) -> list[tuple[str, Path]]:
    """The exports that are still as this run wrote them. Any other file is someone else's now."""
    return [(kind, path) for kind, path, was in store.copies() if was and _content(path) == was]


def _content(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
