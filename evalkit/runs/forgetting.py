"""Erase transcripts from a run, for a customer's deletion request."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from evalkit.render.tables import GERMAN_TABLES
from evalkit.render.write import REPORTS
from evalkit.runs import exports
from evalkit.store.replies import Replies, open_cache
from evalkit.store.runs import RunStore, locked
from evalkit.support.errors import SetupError

log = logging.getLogger("evalkit")


def erase(folder: Path, ids: Sequence[str], caches: Sequence[Path]) -> list[tuple[str, Path]]:
    """Erase `ids` from the store, from each cache that the run used, and from `caches`.

    The store's own rows go last, so an attempt that fails on the way can be repeated.
    Gives the exports to write again.
    """
    with RunStore(folder) as store, locked(folder), ExitStack() as stack:
        _check(store, ids)
        shared = [stack.enter_context(open_cache(path)) for path in _caches(store, caches)]
        for cache in shared:
            Replies(cache).erase(ids)
            cache.scrub()
        written = exports.unchanged(store)
        _remove_reports(folder)
        for kind, path in written:
            path.unlink()
            if kind == exports.DERIVED:
                log.info("Removed %s, which was made from this run.", path)
        Replies(store).erase(ids)
        store.erase(ids)
        store.scrub()
        return [(kind, path) for kind, path in written if kind != exports.DERIVED]


def _check(store: RunStore, ids: Sequence[str]) -> None:
    known = store.ids()
    if unknown := [id for id in ids if id not in known]:
        store.scrub()  # in case an earlier attempt got no further than deleting the rows
        raise SetupError(
            f"{store.path.parent} holds nothing under the id {', '.join(map(repr, unknown))}. "
            "Nothing was changed"
        )
    asked = set(ids)
    for id in sorted(known - asked):
        original, _, number = id.rpartition("#")
        if original in asked and number.isdigit():
            log.warning("%s had the same id in the input, and stays unless you name it too", id)


def _caches(store: RunStore, named: Sequence[Path]) -> list[Path]:
    for path in named:
        if not path.is_file():
            raise SetupError(f"{path}: there is no such cache. Nothing was erased")
    used = [path for kind, path, _ in store.copies() if kind == "cache"]
    for path in used:
        if not path.is_file() and not named:
            log.warning("the cache %s is gone; if it was moved, its replies were not erased", path)
    return [*named, *(path for path in used if path.is_file())]


def _remove_reports(folder: Path) -> None:
    """Remove selections, and the drafts that a killed process left, as well as the reports."""
    for pattern in (*REPORTS, *GERMAN_TABLES, "report-*.html", ".*.tmp"):
        for path in folder.glob(pattern):
            path.unlink()
            if pattern == "report-*.html":
                log.info("Removed %s; `evalkit report` writes it again.", path)
