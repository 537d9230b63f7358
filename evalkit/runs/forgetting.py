"""Erase from a run: transcripts, for a deletion request, or what `--redact` came too late for."""

import json
import logging
import mmap
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from evalkit.render.cases import ids_in
from evalkit.render.own_files import REPORTS, is_own, selection_pages
from evalkit.runs import exports
from evalkit.store import groups
from evalkit.store.batches import Batches
from evalkit.store.replies import Replies, open_cache
from evalkit.store.runs import FILE, RunStore, locked
from evalkit.store.sent import servers_with
from evalkit.support.errors import SetupError
from evalkit.support.files import together
from evalkit.text.pseudonyms import pseudonymise
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")

_TELLING = re.compile(r"[^\"'\\<>&\x00-\x1f]{12,60}")  # These are spelt alike in every format.


class UnknownId(SetupError):
    """The folder holds no transcript with an id that is to be erased."""


class Erasure:
    """The erasing of some transcripts from one run. If it fails, it can be repeated."""

    def __init__(self, store: RunStore, ids: Sequence[str], caches: Sequence[Path]) -> None:
        self._store, self._folder = store, store.path.parent
        self._caches = _caches(store, caches)
        self._ids = _stored_ids(store, ids)
        self._phrases = self._telling_phrases()

    def erase_retests(self, forget: Callable[[Path, list[str]], list[Path]]) -> list[Path]:
        """Erase from the experiments that took their cases from this run, with `forget` for each
        variant's run. Gives what that leaves. It comes first: afterwards the ids are unknown."""
        left, ids = list[Path](), {*self._ids, *map(pseudonymise, self._ids)}
        copies = self._store.copies()
        for folder in sorted(path for kind, path, _ in copies if kind == exports.RETEST):
            if not folder.parent.is_dir():
                log.warning("%s is gone; if it was moved, run `forget` on it too", folder)
            elif (folder / FILE).is_file():
                with locked(folder.parent):  # The experiment may be running.
                    with RunStore(folder) as variant:
                        held = sorted({*_trials(variant.ids(), ids), *_mentioned(variant, ids)})
                    if held:
                        left += forget(folder, held)
                        log.info("Erased their copies from %s.", folder)
        for kind, path, _ in copies:
            if kind == exports.RETEST_REPLIES and path.is_file():
                with open_cache(path) as cache:
                    replies = Replies(cache)
                    replies.erase(_trials(replies.subjects(), ids))
                    cache.scrub()
        return left

    def erase(self) -> list[tuple[str, Path]]:
        """Erase from the store and the caches, and remove the reports. Gives the exports."""
        store, ids = self._store, self._ids
        written = exports.unchanged(store)
        with together(self._folder), ExitStack() as stack:  # No report is written meanwhile.
            for path in self._caches:
                cache = stack.enter_context(open_cache(path))
                Replies(cache).erase(ids)
                cache.scrub()
            Replies(store).erase(ids)
            for batch in Batches(store).holding(ids):
                log.warning(
                    "%s keeps their text in the batch %s, until `score --batch` collects that",
                    batch.model,
                    batch.shown,
                )
            for url in servers_with(store, ids):
                log.warning("their scores were exported to %s with quotes; delete them there", url)
            for folder in store.originals():
                log.warning(
                    "this run came from %s, whose exports stay; forget them there too", folder
                )
            if groups.unname(store, ids):
                log.info(
                    "A model named their topics or causes; `explain --judge` names them again."
                )
            store.erase(ids)
            store.cut_unread(ids)
            # The reports go before the scrubbing, which needs room on the disk.
            for path in (self._folder / name for name in REPORTS):
                if is_own(path):
                    path.unlink(missing_ok=True)
            _remove_copies(self._folder, written)
            try:
                store.scrub()
            except SetupError as error:
                raise unfinished(
                    error, f"traces may be left in {store.path} until you repeat this"
                ) from None
        return [(kind, path) for kind, path in written if kind != exports.DERIVED]

    def remains(self) -> list[Path]:
        """The files in the folder that evalkit may not touch, and that hold the erased words."""
        ours = {self._folder / name for name in REPORTS if is_own(self._folder / name)}
        ours |= set(self._folder.glob(f"{FILE}*"))
        others = (path for path in sorted(self._folder.rglob("*")) if path not in ours)
        return [path for path in others if path.is_file() and self._holds(path)]

    def _holds(self, path: Path) -> bool:
        if path.suffix == ".html" and is_own(path):
            return not ids_in(path).isdisjoint(self._ids)
        if not path.stat().st_size:
            return False
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return any(data.find(phrase) >= 0 for phrase in self._phrases)

    def _telling_phrases(self) -> set[bytes]:
        """A piece of each turn of the customer's, as text and as JSON spells it."""
        stored = map(Transcript.model_validate_json, self._store.transcripts_of(self._ids))
        said = (turn.text for each in stored for turn in each.turns if turn.role == "customer")
        phrases = {max(found, key=len) for text in said if (found := _TELLING.findall(text))}
        return {form.encode() for each in phrases for form in (each, json.dumps(each)[1:-1])}


def _trials(known: Collection[str], ids: Collection[str]) -> list[str]:
    """Those of `known` that are among `ids`, or an experiment's further trial of one."""
    return [id for id in known if id in ids or re.sub(r"/\d+$", "", id) in ids]


def unfinished(cause: SetupError, left: str) -> SetupError:
    return SetupError(f"{cause}. The transcripts are erased and the reports removed, but {left}")


def remove_unmasked(store: RunStore, masked_replies: Collection[str]) -> list[tuple[str, Path]]:
    """After a redacted scoring, remove what scorings without redaction left. Gives the exports."""
    written = exports.unchanged(store)
    with together(store.path.parent):
        _remove_copies(store.path.parent, written)
        Replies(store).keep_only(masked_replies)
        Batches(store).drop_items()
        groups.save(store, [])
        store.cut_unread(before=store.shown)
        store.scrub()
    for kind, path, _ in store.copies():
        if kind == "cache" and path.is_file():
            log.warning("other runs share %s, so its replies about unmasked text stay", path)
        elif kind == exports.RETEST and path.is_dir():
            log.warning("%s took cases from this run before, and keeps them unmasked", path)
    return [(kind, path) for kind, path in written if kind != exports.DERIVED]


def _remove_copies(folder: Path, written: Sequence[tuple[str, Path]]) -> None:
    for path in selection_pages(folder):
        path.unlink()
        log.info("Removed %s; `evalkit report` writes it again.", path)
    for kind, path in written:
        path.unlink(missing_ok=True)
        if kind == exports.DERIVED:
            log.info("Removed %s, which was made from this run.", path)


def _stored_ids(store: RunStore, ids: Sequence[str]) -> list[str]:
    """`ids` and their pseudonyms. One that the folder has never heard of is refused."""
    known = store.ids()
    redacted = any(setup.redacted for setup, _ in store.scorings().values())
    names = {id: {id, pseudonymise(id) if redacted else id} for id in ids}
    if any(known.isdisjoint(each) for each in names.values()):
        known |= set(_mentioned(store, set().union(*names.values())))
    if unknown := [id for id, each in names.items() if known.isdisjoint(each)]:
        names_given = ", ".join(map(repr, unknown))
        raise UnknownId(f"{store.path.parent} holds nothing under the id {names_given}")
    asked = set().union(*names.values())
    for id in sorted(known - asked):
        original, _, number = id.rpartition("#")
        if original in asked and number.isdigit():
            log.warning("%s had the same id in the input, and stays unless you name it too", id)
    return sorted(asked)


def _mentioned(store: RunStore, ids: Collection[str]) -> Iterator[str]:
    """Those of `ids` that only pages, exports or notes on unread records still hold."""
    folder = store.path.parent
    pages = [*selection_pages(folder), *folder.glob("report.html")]
    yield from (id for page in pages for id in ids_in(page) if id in ids)
    texts = [note for _, state in store.scorings().values() for note in state.unread_records]
    texts += [path.read_text("utf-8", "replace") for _, path in exports.unchanged(store)]
    yield from (id for id in ids if re.search(rf"(?<!\w){re.escape(id)}(?!\w)", "\n".join(texts)))


def _caches(store: RunStore, named: Sequence[Path]) -> list[Path]:
    for path in named:
        if not path.is_file():
            raise SetupError(f"{path}: there is no such cache. Nothing was erased")
    used = [path for kind, path, _ in store.copies() if kind == "cache"]
    for path in used:
        if not path.is_file() and not named:
            log.warning("the cache %s is gone; if it was moved, its replies were not erased", path)
    return [*named, *(path for path in used if path.is_file())]
