"""The ways in which APIs, pandas and data sets wrap many records in one JSON object."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from evalkit.readers import structure
from evalkit.readers.base import Json
from evalkit.readers.columns import candidates, names_a_conversation
from evalkit.readers.formats.message_lists import is_message_list
from evalkit.readers.formats.pieces import more_pages
from evalkit.readers.hints import Hints
from evalkit.readers.shapes import dig, first, objects
from evalkit.readers.speakers import named_in, role_of, words_in

Holds = Callable[[Any], bool]
"""Whether a value is a conversation."""
_ANSWERS = ("data", "results", "items")
"""Beside these, an API's answer may repeat its records in another form."""
_DEPTH = 5


def wrapping_keys(value: Json, holds: Holds, depth: int = _DEPTH) -> list[str]:
    """The keys under which conversations stand, however deep."""
    keys = [key for key in value if _wraps(opened(value, key), holds, depth)]
    return [key for key in keys if key in _ANSWERS][:1] or keys


def _wraps(value: Any, holds: Holds, depth: int) -> bool:
    if not depth or not isinstance(value, list | dict):
        return False
    if isinstance(value, list):
        return any(holds(item) or _wraps(item, holds, depth - 1) for item in value[:10])
    if holds(value):  # a page's labels may be called `question` and `answer` too
        return any(isinstance(v, list | dict) or structure.prose(v) > 15 for v in value.values())
    return any(_wraps(inner, holds, depth - 1) for inner in islice(value.values(), 50))


def opened(value: Json, key: str) -> Any:
    """What stands under `key`. One conversation takes along what is said of it from around it."""
    inner = value[key]
    if not isinstance(inner, dict):
        return inner
    around = [name for name, item in value.items() if named_in({name: item}, Hints())]
    if not candidates("id", tuple(inner), Hints()):
        around += (*candidates("id", tuple(value), Hints())[:1], "metadata")
    return {name: value[name] for name in around if name in value and name != key} | inner


def is_empty_page(value: Json) -> bool:
    paged = more_pages(value) is not None and [] in value.values()
    return paged or any(value.get(key) == [] for key in _ANSWERS)


def by_their_ids(value: Json, holds: Holds) -> dict[str, Json]:
    """The conversations in an object that has each under its id, now with the id inside."""
    if not value or not all(isinstance(chat, list | dict) for chat in value.values()):
        return {}
    numbered = all(any(map(str.isdigit, name)) for name in value)
    known = sum(map(holds, islice(value.values(), 10)))
    if not (known if numbered else len(value) > 1 and known == min(len(value), 10)):
        return {}
    return {
        name: {"id": name} | (chat if isinstance(chat, dict) else {"messages": chat})
        for name, chat in value.items()
    }


def rows_of(value: Json, hints: Hints) -> list[Json] | None:
    """The rows of a table that was saved by its columns, or of the messages of several chats."""
    if "columns" in value and _is_split(value["columns"], value.get("data")):
        return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
    if len(value) > 1 and all(isinstance(cells, list | dict) for cells in value.values()):
        columns = list(_columns(value, hints))
        if len(columns) == len(value) and len(set(map(len, columns))) == 1:
            return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    lists = (items for items in value.values() if isinstance(items, list))
    found = next((items for items in lists if of_several_chats(items, hints)), None)
    return found if found and more_pages(value) is None else None


def _is_split(names: Any, rows: Any) -> bool:
    """pandas' `orient="split"`."""
    if not isinstance(names, list) or not isinstance(rows, list):
        return False
    sized = all(isinstance(row, list) and len(row) == len(names) for row in rows)
    return sized and all(isinstance(name, str) for name in names)


def _columns(value: Json, hints: Hints) -> Iterator[list[Any]]:
    """pandas numbers the cells of each column; Ragas lists them."""
    spoken = [key for f in ("question", "text") for key in candidates(f, tuple(value), hints)]
    texts = dig(value, spoken[0]) if spoken else None
    lists = isinstance(texts, list) and bool(texts) and all(isinstance(t, str) for t in texts)
    for cells in value.values():
        if isinstance(cells, dict) and cells and all(str(key).isdecimal() for key in cells):
            yield list(cells.values())
        elif isinstance(cells, list) and lists:
            yield cells


def of_several_chats(items: list[Any], hints: Hints) -> bool:
    """Whether `items` are messages that name their conversations, and not all the same one."""
    if not items or not isinstance(items[0], dict) or len(items[0]) < 3:
        return False
    key = conversation_key(objects(items[:300]), hints)
    names = {str(name) for item in objects(items) if key and (name := first(item, key))}
    return len(names) > 1 and is_message_list(items, hints)


def conversation_key(rows: list[Json], hints: Hints) -> str | None:
    """The key by which messages name their conversation. An event among them may lack it."""
    names = dict.fromkeys(str(name) for row in rows[:10] for name in row)
    key = hints.columns.get("id") or next(filter(names_a_conversation, names), None)
    return key or (_customers_key(rows, hints) if rows else None)


def _customers_key(rows: list[Json], hints: Hints) -> str | None:
    """A key such as `user_id`, if both sides speak under each of its values."""
    others = [k for k in rows[0] if "customer" not in (role_of(w, hints) for w in words_in(k))]
    if len(others) == len(rows[0]) or not (role := structure.role_column(rows, hints, changing=0)):
        return None
    taken = {key for row in rows for key in row} - (rows[0].keys() - others)
    return structure.id_column(rows, [str(row.get(role)) for row in rows], taken)


def flattened(value: Json) -> Json:
    """A LangChain run with its question and its answer side by side, under their usual names."""
    inputs, outputs = value.get("inputs"), value.get("outputs")
    if isinstance(inputs, dict) and isinstance(outputs, dict):
        rest = {key: item for key, item in value.items() if key not in ("inputs", "outputs")}
        value = rest | inputs | outputs
    if "query" in value and isinstance(value.get("result"), str):
        value = {"answer" if key == "result" else key: item for key, item in value.items()}
    return value
