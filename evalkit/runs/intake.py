"""A batch's input: its transcripts as they will be stored, its size and its default folder."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import PydanticSerializationError

from evalkit.evaluation.setup import Setup
from evalkit.readers.columns import column
from evalkit.readers.hints import Hints
from evalkit.readers.read import read
from evalkit.runs.sampling import draw
from evalkit.store.runs import FILE, RunStore, Scoring
from evalkit.support.errors import InputError, SetupError
from evalkit.support.quiet import quietly
from evalkit.transcript import Transcript, Turn

log = logging.getLogger("evalkit")

READING = ("map", "metadata", "agent", "readers")
"""The keywords of `score` that go to `read`."""

_UNREAD_KEPT = 50

_QUOTED = re.compile(r"""(?<!\w)(['"])(?![a-z_.]+\1).*\1|(?<!\w)[{\[].*|(?<=, not ).*""", re.DOTALL)

Admit = Callable[[Transcript], Transcript]
Stream = Iterator[tuple[Transcript, str]]
"""Transcripts as they are judged, each with the JSON that is stored of it."""


@dataclass(frozen=True)
class Intake:
    """What was given to read, and how."""

    inputs: Sequence[Any]
    reading: Mapping[str, Any]
    missing: Sequence[str] = ()
    """What should have been in the input and is not. Each counts as a record that was not read."""
    redacted: bool = False
    sample: int | None = None
    seed: int = 0

    def open(self, admit: Admit, state: Scoring) -> Stream:
        """Each transcript with its JSON. Broken records are counted in `state`.

        This reads up to the first transcript at once, so that wrong input touches no folder.
        """
        state.unread, state.unread_records = len(self.missing), list(self.missing[:_UNREAD_KEPT])
        state.text_ids = any(map(self._has_text_ids, self.inputs))
        stream = self._stream(admit, state)
        for first in stream:
            return chain([first], stream)
        broken = f": {state.unread} could not be read" if state.unread else " in the input"
        raise SetupError(f"no transcript to score{broken}")

    def count(self) -> int | None:
        """The number of transcripts, where the input can be read twice."""
        if not all(map(_can_be_read_twice, self.inputs)):
            return None
        with quietly():
            return sum(1 for _ in islice(self._read(lambda _: None), self.sample))

    def default_folder(self) -> Path:
        """`reports/<name of the first input>`."""
        first = self.inputs[0] if self.inputs else None
        if not isinstance(first, str | os.PathLike):
            return Path("reports", "transcripts")
        path = Path(os.path.normpath(Path(first).absolute()))
        if first == "-":
            return Path("reports", "stdin")
        if _is_store(first):
            return Path("reports", path.parent.name)
        if path.is_file():
            return Path("reports", Path(path.name.removesuffix(".gz")).stem or "transcripts")
        while not path.exists() and re.search(r"[*?\[]", str(path)):
            path = path.parent
        return Path("reports", path.name or "transcripts")

    def protect(self, outputs: Iterable[Path]) -> None:
        """Refuse to write over the input."""
        inputs: list[Any] = [*self.inputs, self.reading.get("metadata")]
        places = {Path(each).resolve() for each in inputs if _on_disk(each) and not _is_store(each)}
        for output in outputs:
            if output.resolve() in places:
                raise SetupError(
                    f"{output} is both input and output; choose another place to write"
                )

    def protect_own_run(self, folder: Path) -> None:
        """Refuse to put a sample of a run in its place, which may be the only whole copy."""
        own = (each for each in stored_runs(self.inputs) if each.folder == folder.resolve())
        if self.sample and any(self.sample < each.size for each in own):
            raise SetupError(
                f"a sample would replace the run in {folder}, and its other transcripts would be "
                "lost; give the sample another --out"
            )

    def _has_text_ids(self, given: Any) -> bool:
        if _is_store(given):
            return stored_runs([given])[0].state.text_ids
        record = given[0] if isinstance(given, list | tuple) and given else given
        if hasattr(record, "itertuples"):
            indexed = record.index.names != [None]
            top = record.head(1).reset_index(drop=not indexed, allow_duplicates=True)
            record = dict(zip(top.columns, next(top.itertuples(index=False), ()), strict=False))
        if not isinstance(record, Mapping):
            return isinstance(record, Transcript)
        cells = {str(name).strip(): value for name, value in record.items()}
        name = column("id", tuple(cells), Hints.of(self.reading.get("map"), None))
        return isinstance(cells.get(name or ""), str)

    def _read(self, on_error: Callable[[InputError], None]) -> Iterator[Transcript]:
        inputs = [_stored(Path(each)) if _is_store(each) else each for each in self.inputs]
        return read(*inputs, on_error=on_error, doubtful="error", **self.reading)

    def _stream(self, admit: Admit, state: Scoring) -> Stream:
        def unread(error: InputError) -> None:
            # The cause may quote a piece of the record, out of the context that redaction needs.
            cause = _QUOTED.sub("…", error.cause) if self.redacted else error.cause
            place, cause = (text.encode(errors="replace").decode() for text in (error.place, cause))
            masked = admit(Transcript(id=place, turns=[Turn(role="note", text=cause)]))
            note = f"{masked.id}: {masked.turns[0].text}"
            log.warning("%s", note)
            state.unread += 1
            if state.unread <= _UNREAD_KEPT:
                state.unread_records.append(note)

        transcripts: Iterable[Transcript] = self._read(unread)
        if len(self.inputs) == 1:  # A sample that is scored again is still one.
            state.sampled_from = next(
                (e.state.sampled_from for e in stored_runs(self.inputs)), None
            )
        if self.sample:
            transcripts, total = draw(transcripts, self.sample, self.seed)
            state.sampled_from = state.sampled_from or (total if total > self.sample else None)
        for given in transcripts:
            transcript = admit(given)
            try:
                stored = transcript.model_dump_json(exclude_defaults=True)
            except PydanticSerializationError as error:
                unread(InputError(f"transcript {transcript.id!r}", f"it is not JSON: {error}"))
            else:
                yield transcript, stored


class StoredRun(NamedTuple):
    """A run whose `run.db` is an input."""

    folder: Path
    setup: Setup
    state: Scoring
    size: int


def stored_runs(inputs: Iterable[Any]) -> list[StoredRun]:
    found = []
    for folder in (Path(each).parent for each in inputs if _is_store(each)):
        with RunStore(folder) as store:
            setup, (_, state) = store.setup(), store.scorings()[store.shown or 0]
            found.append(StoredRun(folder.resolve(), setup, state, store.count()))
    return found


def _is_store(given: Any) -> bool:
    return _on_disk(given) and Path(given).name == FILE


def _stored(path: Path) -> Iterator[Transcript]:
    """The transcripts of a run, so that one which grew by `--append` can be scored again."""
    with RunStore(path.parent) as store:
        for _, transcript in store.rows(store.keys(), transcripts=True):
            yield Transcript.model_validate_json(transcript)


def _can_be_read_twice(given: object) -> bool:
    if isinstance(given, str | os.PathLike):
        return given != "-" and (_on_disk(given) or not Path(given).exists())  # the last: a glob
    return isinstance(given, Sized)


def _on_disk(given: object) -> bool:
    if not isinstance(given, str | os.PathLike):
        return False
    return Path(given).is_file() or Path(given).is_dir()
