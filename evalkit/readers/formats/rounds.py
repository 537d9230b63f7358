"""A conversation that is kept round by round, each with the words of both sides."""

import re
from typing import Any

from evalkit.readers import structure
from evalkit.readers.base import Json
from evalkit.readers.columns import candidates, column_key, names_a_conversation
from evalkit.readers.formats.answers import answer_keys, is_plain_answer, single_answer
from evalkit.readers.hints import Hints
from evalkit.readers.message_shapes import is_message
from evalkit.readers.parsing.times import timestamp
from evalkit.readers.shapes import first, objects
from evalkit.readers.speakers import is_role_word
from evalkit.text.plain import as_text

_SAMPLE = 50
_CASES = re.compile("(?i)result|case|test|sample|example|eval")


def is_exchange(value: Any, hints: Hints) -> bool:
    """One round of a chat, such as `{"human": …, "assistant": …}`."""
    if not isinstance(value, dict) or is_message(value):
        return False
    return all(answer_keys(tuple(value), hints)) and is_plain_answer(value, hints)


def are_rounds(rows: list[Json], hints: Hints, *, cases: bool = False) -> bool:
    """Items whose keys say who speaks.

    Items of a `question` and an `answer` are more often separate `cases`.
    """
    if any(is_message(row) for row in rows[:5]):  # a message may have its reply beside it
        return cases and all(isinstance(first(row, "response", "reply"), str) for row in rows)
    if cases and any(is_exchange(row, hints) for row in rows[:5]):
        return True
    sides = _sides(rows, hints)
    return bool(sides) and (cases or not any(candidates("question", tuple(sides), Hints())))


def holds_rounds(record: Json, key: str, hints: Hints) -> bool:
    """Whether the questions and answers under `key` are one conversation, as `record` says."""
    rows = objects(record[key])[:5]
    named = any(map(names_a_conversation, record)) or (
        column_key(key) in ("interactions", "exchanges", "rounds") and first(record, "id", "name")
    )
    if not named or _CASES.search(key) or not any(is_exchange(row, hints) for row in rows):
        return False
    names = tuple(rows[0])
    ids = {str(row.get(name)) for name in filter(names_a_conversation, names) for row in rows}
    return len(ids) < 2 and not any(candidates(f, names, hints) for f in ("expected", "context"))


def messages_of(rows: list[Json], hints: Hints) -> list[Any]:
    """The messages of the rounds, the oldest first."""
    if time := structure.time_column(rows):
        times = [timestamp(row.get(time)) or 0 for row in rows]
        rows = rows[::-1] if times[0] > times[-1] and times == sorted(times)[::-1] else rows
    sides: dict[str, Any] = {}
    messages: list[Any] = []
    for row in rows:
        keyed = all(keys := answer_keys(tuple(row), hints))
        if keyed and (is_plain_answer(row, hints) or isinstance(first(row, *keys[0]), dict)):
            found = single_answer(row, hints)[0]
            asked = first(row, *keys[0])
            if isinstance(asked, dict) and found[0]["content"] == as_text(asked):
                # A request without words, such as the event that starts a chat.
                wordless = not any(" " in str(cell) for cell in structure.flat(asked).values())
                found[0]["role"] = "system" if wordless and as_text(asked).isascii() else "user"
            messages += found
            continue
        sides = sides or _sides(rows[:_SAMPLE], hints)
        cells = structure.flat(row).items()
        messages += (
            {"role": sides[k], "content": text} for k, text in cells if k in sides and text
        )
    return messages


def _sides(rows: list[Json], hints: Hints) -> dict[str, Any]:
    if all(len(row) == 1 and all(map(is_role_word, row)) for row in rows):
        return {key: key for row in rows for key in row}
    return dict(structure.side_columns([structure.flat(row) for row in rows[:_SAMPLE]], hints))
