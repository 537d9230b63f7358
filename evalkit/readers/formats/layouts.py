"""Tables of conversations: a row a turn, a row a conversation, or a row a single answer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from evalkit.readers.base import Item, Json, Record, Unrecognised, attempt
from evalkit.readers.columns import column, named
from evalkit.readers.formats.answers import answer_keys
from evalkit.readers.formats.chat_lines import Label, label_of
from evalkit.readers.formats.chat_speakers import labels_of, speakers_among, speaking_role
from evalkit.readers.formats.chats import is_chat
from evalkit.readers.formats.conversations import chat_key, to_transcript
from evalkit.readers.formats.message_lists import chat_text_key
from evalkit.readers.formats.records import RecordReader
from evalkit.readers.formats.row_layout import Layout, advice, are_exchanges, layout_of, sides_of
from evalkit.readers.formats.turn_rows import TurnRows
from evalkit.readers.hints import Hints
from evalkit.readers.message_shapes import is_message
from evalkit.readers.parsing.delimited import separator
from evalkit.readers.parsing.web_tables import is_web_table
from evalkit.readers.parsing.workbooks import is_workbook
from evalkit.readers.shapes import is_empty
from evalkit.readers.source import Origin, Source
from evalkit.readers.speakers import is_role_word, looks_like_name
from evalkit.readers.tables import PARAGRAPH, Row, Table, tables
from evalkit.readers.traces.spans import spans_in
from evalkit.readers.twin_columns import joined, twins_in
from evalkit.support.errors import InputError
from evalkit.text.plain import decoded

_SAMPLE = 50
_FIX = (
    "name them with --map: role= and text= for a row a turn, chat= for a chat in one cell, "
    "or question= and answer="
)


class TableReader:
    def __init__(self, records: RecordReader) -> None:
        self._records = records

    def recognises(self, source: Source) -> bool:
        if is_workbook(source) or is_web_table(source):
            return True
        table = next(_tables(source), None)
        if table is None:
            return False
        if not _is_header(table.columns, source.hints):
            start = list(islice(table.rows, _SAMPLE))
            sample: list[Json] = [dict(row.cells) for row in start]
            if _chat_column(sample, source.hints) in table.columns[1:]:
                return True
            return _is_regular(start, source) and _holds_speech(sample, source.hints)
        # A plain chat's title may be a column's name, but its lines do not fill the columns.
        rows = [[*filter(None, row.cells.values())] for row in islice(table.rows, _SAMPLE)]
        full = sum(len(cells) > 1 or any(is_chat(c, source.hints) for c in cells) for cells in rows)
        return 2 * full >= len(rows)

    def read(self, source: Source) -> Iterator[Item]:
        passed_over = []
        read = False
        for table in _tables(source):
            try:
                yield from self.transcripts(table, source)
                read = True
            except Unrecognised as error:
                passed_over.append(error)
        if not read:
            raise passed_over[0] if passed_over else Unrecognised(source.name, "is empty")
        for sheet in passed_over:
            name = sheet.place.removeprefix(f"{source.name}, ")
            source.warn(name, f"{name} was passed over: {sheet.cause}")

    def transcripts(self, table: Table, origin: Origin) -> Iterator[Item]:
        """Raises `Unrecognised` if the columns are not those of conversations."""
        start = list(islice(table.rows, _SAMPLE))
        if not start:
            raise Unrecognised(table.place, "has no rows below its header")
        if twins := twins_in(start, origin.hints):
            start = [joined(row, twins) for row in start]
            rows = (joined(row, twins) for row in table.rows)
            table = Table(table.place, tuple(start[0].cells), rows)
        text = column("text", table.columns, origin.hints)
        stored = text and all(is_message(decoded(row.cells[text])) for row in start)
        if not stored and (spans_in(start[0].cells) is None or origin.hints.columns):
            return _by_layout(table, start, origin)
        records = (
            _record(row, text if stored else None, origin) for row in chain(start, table.rows)
        )
        return self._records.convert(records, origin)


def _tables(source: Source) -> Iterator[Table]:
    by_name = replace(
        source.hints, columns={f: n for f, n in source.hints.columns.items() if not n.isdecimal()}
    )
    return tables(source, lambda names: _is_header(names, by_name), headless=True)


def _is_regular(start: list[Row], source: Source) -> bool:
    """Whether rows under no known names are a table's, and no lines of a chat that hold commas."""
    cells = ([cell for name, cell in row.cells.items() if name != PARAGRAPH] for row in start)
    if len(start) < 2 or any(sum(map(bool, row)) < 2 for row in cells):
        return False
    delimiter = separator(source)
    labels = labels_of([line for line in source.head.split("\n")[:_SAMPLE] if delimiter in line])
    speakers = speakers_among([la for la in labels if la and la.style != "dash"], source.hints)
    return len(speakers) < 2 and 10 * sum(bool(row.fault) for row in start) <= len(start)


def _holds_speech(sample: list[Json], hints: Hints) -> bool:
    return layout_of(sample, hints).is_turn or bool(sides_of(sample, hints))


def _record(row: Row, stored: str | None, origin: Origin) -> Record | InputError:
    """A span; or a message, which a chat's database has `stored` as JSON in one column."""
    if row.fault:
        return InputError(row.place, row.fault)
    if not stored:
        return Record(row.place, row.cells, origin)
    if not isinstance(message := decoded(row.cells[stored]), dict):
        return InputError(row.place, f"its cell {stored!r} holds no message in JSON")
    rest = {name: cell for name, cell in row.cells.items() if name != stored}
    return Record(row.place, rest | message, origin)


def _is_header(names: tuple[str, ...], hints: Hints) -> bool:
    """Names of columns are short; a line of a chat that holds a comma is not a header."""
    if any(len(name) > 200 for name in names) or ":" in names[0] or "：" in names[0]:
        return False
    several = sum(not name.startswith("column ") for name in names) > 1
    question = hints.columns.get("question")
    if _rounds(names, hints):
        return True
    if "context.trace_id" in names or (question and named(question, names)):
        return True
    return (several and all(answer_keys(names, hints))) or bool(
        (several or len(names) == 1)
        and (column("chat", names, hints) or column("text", names, hints))
    )


def _by_layout(table: Table, start: list[Row], origin: Origin) -> Iterator[Item]:
    hints = origin.hints
    shown = ", ".join(repr(name[:40]) for name in table.columns[:30] if name != PARAGRAPH)
    for field, name in hints.columns.items():
        if not named(name, table.columns):
            origin.warn(name, f"--map {field}={name}: there is no such column among {shown}")
    rows = chain(start, table.rows)
    sample: list[Json] = [dict(row.cells) for row in start]
    layout = layout_of(sample, hints)
    text = layout.fields.get("text")
    chats = [key for row in sample if (key := chat_key(row, hints)) and row[key]]
    if "chat" not in hints.columns and not any(
        _may_be_chat(row[k]) for row in sample for k in {*chats}
    ):
        chats = []
    questions, answers = answer_keys(table.columns, hints)
    if _hold_names((*questions[:1], *answers[:1]), sample, hints):
        questions = answers = ()
    mapped = {"question", "answer", "chat"} & hints.columns.keys()
    by_turn = layout.is_turn and not mapped
    sides = (questions[0], answers[0]) if questions and answers else None
    guessed = dict(layout.found)
    # Beside a whole chat, a column of roles says something else, such as who ended it.
    beside_chats = "role" in guessed and 2 * len(chats) > len(sample)
    by_name = layout.roles and "text" not in guessed and not beside_chats
    if by_turn and (by_name or not (chats or sides or _chat_column(sample, hints))):
        yield from _by_turn(rows, layout, origin)
    elif chats and not {"question", "answer"} & mapped:
        yield from _by_row(rows, origin, max(chats, key=chats.count))
    elif sides and are_exchanges(layout, sample, sides, hints):
        yield from _by_exchange(rows, layout, sides, origin)
    elif sides or mapped & {"question", "answer"}:
        yield from _by_row(rows, origin, None)
    elif rounds := _rounds(table.columns, hints):
        yield from _by_row((_with_messages(row, rounds) for row in rows), origin, "messages")
    elif chat := _chat_column(sample, hints):
        yield from _by_row(rows, origin, chat)
    elif found := sides_of(sample, hints):
        origin.account.found |= found
        told = origin.naming(found)
        for item in _by_layout(table, start, told):
            origin.format = told.format
            yield item
    elif text and all(_label(row[text], hints) for row in sample):
        layout = layout._replace(fields=layout.fields | {"speaker": "speaker"})
        yield from _by_turn((_with_speaker(row, text, hints) for row in rows), layout, origin)
    else:
        cause = f"its columns {shown} are not those of a chat; {_FIX}"
        raise Unrecognised(table.place, cause, advice(sample, hints))


def _chat_column(sample: list[Json], hints: Hints) -> str | None:
    """The column in which most rows have a whole chat, whatever it is called."""
    keys = [chat_text_key(row, hints) for row in sample[:10]]
    name = max(filter(None, keys), key=keys.count, default=None)
    filled = sum(bool(row[name]) for row in sample[:10]) if name else 0
    return name if 2 * keys.count(name) >= filled else None


def _may_be_chat(cell: object) -> bool:
    """A column `Conversation` may as well hold numbers."""
    return not isinstance(cell, str) or not re.fullmatch(r"[\w#.-]*", cell, re.ASCII)


def _rounds(names: tuple[str, ...], hints: Hints) -> dict[str, str]:
    """The role of each column in `Question 1, Answer 1, Question 2, …`, in the order of speech."""
    stems = {n: m for n in names if (m := re.fullmatch(r"(\D+?)[ _-]?(\d{1,3})", n))}
    questions, answers = answer_keys(tuple(dict.fromkeys(m[1] for m in stems.values())), hints)
    if not (questions and answers):
        return {}
    roles = {questions[0]: "customer", answers[0]: "agent"}
    ordered = sorted(stems, key=lambda name: int(stems[name][2]))
    return {name: roles[stems[name][1]] for name in ordered if stems[name][1] in roles}


def _with_messages(row: Row, rounds: dict[str, str]) -> Row:
    cells: Json = {name: cell for name, cell in row.cells.items() if name not in rounds}
    said = ((role, row.cells[name]) for name, role in rounds.items())
    cells["messages"] = [
        {"role": role, "content": text} for role, text in said if not is_empty(text)
    ]
    return row._replace(cells=cells)


def _label(cell: str, hints: Hints) -> Label | None:
    label = label_of(cell)
    return label if label and label.text and speaking_role(label.name, hints) else None


def _with_speaker(row: Row, text: str, hints: Hints) -> Row:
    """A row whose one cell is `Agent: Hello`."""
    label = _label(row.cells[text], hints)
    cells = {"speaker": label.name, text: label.text} if label else {}
    return row._replace(cells=row.cells | cells)


def _hold_names(columns: tuple[str, ...], sample: list[Json], hints: Hints) -> bool:
    """The columns `Customer` and `Agent` may hold what the two said, or who they are."""
    return any(
        is_role_word(name)
        and name not in hints.columns.values()
        and all(looks_like_name(str(row[name])) for row in sample if row[name])
        for name in columns
    )


def _by_turn(rows: Iterator[Row], layout: Layout, origin: Origin) -> Iterator[Item]:
    gathered = TurnRows(origin)
    text = layout.fields["text"]
    speaking = (*layout.roles, *layout.flags, layout.fields.get("speaker", ""), text)
    for place, cells, fault, overflow in rows:
        if overflow and text == next(name for name in reversed(cells) if name != PARAGRAPH):
            cells[text], fault = overflow, ""
            origin.warn("overflow", f"at {place}, cells beyond the last column were read as text")
        if all(is_empty(cells.get(name)) for name in speaking) and not fault:
            origin.warn("no turn", f"{place} has no speaker and no text, and was passed over")
        else:
            gathered.add(place, cells, layout, fault)
    return gathered.transcripts()


def _by_row(rows: Iterator[Row], origin: Origin, chat: str | None) -> Iterator[Item]:
    for place, cells, fault, _ in rows:
        if fault or (chat and is_empty(cells[chat])):
            yield InputError(place, fault or f"its cell {chat!r} is empty")
        else:
            yield attempt(place, to_transcript, cells, origin, chat)


def _by_exchange(
    rows: Iterator[Row], layout: Layout, sides: tuple[str, str], origin: Origin
) -> Iterator[Item]:
    gathered = TurnRows(origin)
    for place, cells, fault, _ in rows:
        gathered.add_exchange(place, cells, layout, sides, fault)
    return gathered.transcripts()
