"""`read`: any input, as a stream of transcripts."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from evalkit.readers import limits
from evalkit.readers.account import Account
from evalkit.readers.advice import flags_for, is_sound, refuse_mail, unknown_format
from evalkit.readers.base import (
    MALFORMED,
    Doubtful,
    Format,
    Item,
    Reader,
    Record,
    Unrecognised,
    broken,
)
from evalkit.readers.checks import Read, checked
from evalkit.readers.files import File, find, opened
from evalkit.readers.formats.chats import ChatReader
from evalkit.readers.formats.layouts import TableReader
from evalkit.readers.formats.records import RecordReader
from evalkit.readers.formats.speech import SubtitleReader
from evalkit.readers.hints import Hints
from evalkit.readers.metadata_table import MetadataTable
from evalkit.readers.parsing.workbooks import is_workbook
from evalkit.readers.scratch import Tally
from evalkit.readers.source import Origin, Source
from evalkit.readers.tables import Row, Table
from evalkit.support.errors import InputError
from evalkit.support.quiet import quietly
from evalkit.text.plain import plain, plain_text
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")

_REPEATS_SHOWN = _DOUBTS_SHOWN = 5
_NOT_TEXT = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"ID3", b"PAR1", b"SQLite")


def read(
    *inputs: Any,
    map: Mapping[str, str] | Iterable[str] | None = None,
    metadata: str | PathLike[str] | None = None,
    agent: str | Iterable[str] | None = None,
    on_error: Callable[[InputError], object] | None = None,
    readers: Sequence[Reader] = (),
    doubtful: Literal["warn", "error", "keep"] = "warn",
    account: Account | None = None,
) -> Iterator[Transcript]:
    """The transcripts in files, folders, globs, `-`, DataFrames, or iterables of dicts.

    `map` names columns and speakers, `metadata` is a table to join by id, and `agent` names the
    speakers who are agents. A broken record goes to `on_error`, and raises without one. A path that
    is not there raises at once. `readers` are asked before the built-in ones.

    A transcript that may be misread is `doubtful`. It comes with a warning, and `score` refuses it;
    or it is an error like a broken record; or it is kept as if it were sound. An `account` is
    filled in as the reading goes on.
    """
    hints = Hints.of(map, agent)
    metadata_table = MetadataTable(metadata, hints) if metadata is not None else None
    found = [part for given in inputs for part in _expand(given)]
    if metadata is not None:
        table = Path(metadata).resolve()
        found = [
            f for f in found if not isinstance(f, File) or f.named or f.path.resolve() != table
        ]
    noted = account or Account()
    stream = _doubts(checked(_items(found, hints, readers, noted)), doubtful, noted)
    return _deliver(stream, metadata_table, on_error, account)


def _expand(given: Any) -> list[Any]:
    if isinstance(given, str | PathLike):
        return list(find(given))
    if isinstance(given, Transcript | Mapping):
        return [[given]]
    if (
        isinstance(given, list | tuple)
        and given
        and all(isinstance(g, str | PathLike) for g in given)
    ):
        return [file for path in given for file in find(path)]
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise InputError(f"<{type(given).__name__}>", "give paths, a DataFrame, or a list of dicts")
    return [given]


def _items(
    found: list[Any], hints: Hints, own: Sequence[Reader], account: Account
) -> Iterator[Read]:
    records = RecordReader()
    for given in found:
        origin = Origin("<records>", hints, account)
        try:
            if isinstance(given, File):
                with opened(given.path, hints) as source:
                    source.account = account
                    yield from _file(source, own, records, advise=given.named)
            elif hasattr(given, "columns") and hasattr(given, "itertuples"):
                origin = Origin("<DataFrame>", hints, account)
                for item in TableReader(records).transcripts(_frame(given), origin):
                    yield item, origin, origin.format
            else:
                for item in records.convert(_records(given, origin), origin):
                    yield item, origin, origin.format
        except InputError as error:
            if isinstance(error, Unrecognised) and isinstance(given, File) and not given.named:
                log.warning("passed over %s", error)
                account.left_out["a file without conversations"] += 1
            elif isinstance(given, File) or error.cause != "holds no records":
                yield error, origin, ""
    for item, origin in records.rest():
        yield item, origin, origin.format


def _file(
    source: Source, own: Sequence[Reader], records: RecordReader, *, advise: bool = False
) -> Iterator[Read]:
    source.format = Format.CUSTOM
    try:
        for item in _reader(source, own, records).read(source):
            yield item, source, source.format
    except Unrecognised as error:
        for advice in (each for each in error.advice if advise or "chat" in each):
            hints = replace(source.hints, columns=source.hints.columns | advice)
            found = _tried(Source(source.path, hints)) if hints != source.hints else []
            if "chat" in advice and is_sound(found):
                source.hints = hints
                source.account.found |= advice
                yield from _file(source, own, records)
                return
            if advise and (fix := flags_for(advice, found)):
                cause = f"{error.cause.rpartition('; ')[0]}; {fix}"
                raise Unrecognised(error.place, cause) from None
        raise


def _tried(source: Source) -> list[Item]:
    """The first of what `source` gives, as it comes out of the check."""
    try:
        with quietly():
            items = islice(_reader(source, (), RecordReader()).read(source), 5)
            return [item for item, *_ in checked((i, source, source.format) for i in items)]
    except InputError:
        return []


def _doubts(stream: Iterator[Read], doubtful: str, account: Account) -> Iterator[Read]:
    """One warning or error for each doubt, which may be about a whole file."""
    last: tuple[str, str] | None = None
    told = 0
    for item, origin, format in stream:
        if not isinstance(item, Doubtful):
            yield item, origin, format
            continue
        new, last = last != (item.place, item.cause), (item.place, item.cause)
        if doubtful == "keep":
            fields = {name: getattr(item, name) for name in Transcript.model_fields}
            yield Transcript.model_construct(**fields), origin, format
        elif doubtful == "error":
            yield from [(InputError(*last), origin, format)] * new
        else:
            account.doubtful += 1
            if new and (told := told + 1) <= _DOUBTS_SHOWN:
                log.warning("%s: %s", *map(plain_text, last))
            yield item, origin, format
    if told > _DOUBTS_SHOWN:
        log.warning("%d transcripts in all are doubtful, and will not be scored", account.doubtful)


def _reader(source: Source, own: Sequence[Reader], records: RecordReader) -> Reader:
    tables = TableReader(records)
    for reader in own:
        if reader.recognises(source):
            return reader
    if is_workbook(source):
        return tables
    if records.recognises(source):
        return records
    binary = source.head.count("\0") > max(len(source.head) / 50, 8)
    if binary or source.magic.startswith(_NOT_TEXT):
        raise Unrecognised(source.name, "is neither text nor a workbook")
    if not source.head.strip():
        if not any(piece.strip() for piece in source.pieces()):
            raise Unrecognised(source.name, "is empty")
        return records
    refuse_mail(source)
    named_table = source.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    built_in: tuple[Reader, ...] = (SubtitleReader(), tables, ChatReader())
    for reader in built_in:
        if reader.recognises(source):
            return reader
    if named_table or source.hints.columns:
        return tables  # which lists the columns that it found
    raise unknown_format(source)


def _records(values: Iterable[Any], origin: Origin) -> Iterator[Record | InputError]:
    for index, value in enumerate(values):
        place = f"{origin.name}[{index}]"
        try:
            record = Record(place, value if isinstance(value, Transcript) else plain(value), origin)
        except MALFORMED as error:
            yield broken(place, error)
        else:
            yield record


def _frame(frame: Any) -> Table:
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = tuple(str(name).strip() for name in frame.columns)

    def rows() -> Iterator[Row]:
        for index, values in enumerate(frame.itertuples(index=False, name=None)):
            place = f"<DataFrame>, row {index}"
            try:
                cells = dict(zip(names, plain(values), strict=True))
            except MALFORMED as error:
                yield Row(place, dict.fromkeys(names, ""), broken(place, error).cause)
            else:
                if any(value is not None for value in cells.values()):
                    yield Row(place, cells)

    return Table("<DataFrame>", names, rows())


def _deliver(
    items: Iterator[Read],
    metadata_table: MetadataTable | None,
    on_error: Callable[[InputError], object] | None,
    account: Account | None,
) -> Iterator[Transcript]:
    ids = Tally()
    repeats = 0
    for item, _, format in items:
        if isinstance(item, Transcript) and sum([len(t.text) for t in item.turns]) > limits.RECORD:
            item = InputError(f"transcript {item.id}", limits.too_large("its text", limits.RECORD))
        if isinstance(item, InputError):
            item = InputError(plain_text(item.place), plain_text(item.cause))
            if on_error is None:
                raise item
            if account:
                account.left_out["a record that could not be read"] += 1
            on_error(item)
            continue
        item = metadata_table.join(item) if metadata_table else item
        name = item.id
        if (count := ids.add(name)) > 1:
            while ids.add(name := f"{item.id}#{count}") > 1:
                count = ids.add(item.id)
        if name != item.id:
            if (repeats := repeats + 1) <= _REPEATS_SHOWN:
                log.warning("the id %r is repeated; this one is now %r", item.id, name)
            task = name if item.task == item.id else item.task
            item = item.model_copy(update={"id": name, "task": task})
        if account:
            account.count(item, format)
        yield item
    if repeats > _REPEATS_SHOWN:
        log.warning("%d repeated ids in all were numbered", repeats)
    if metadata_table:
        metadata_table.report()
