"""The ways in which APIs, pandas and data sets wrap many records in one JSON object."""

from collections.abc import Iterator
from typing import Any

from evalkit.readers.base import Json
from evalkit.readers.columns import candidates, names_a_conversation
from evalkit.readers.hints import Hints
from evalkit.readers.messages import is_message
from evalkit.readers.shapes import dig, objects

_WRAPPERS = (
    *("data", "results", "items", "item", "records", "rows", "conversations", "conversation"),
    *("transcripts", "chats", "dialogues", "dialogs", "threads", "sessions", "traces", "samples"),
    *("examples", "test_cases", "testCases", "conversationalTestCases", "testRunData", "goldens"),
    *("tests", "tickets", "trace", "values"),
)


def wrapping_keys(value: Json) -> list[str]:
    """The key under which an API or a tool put its records. DeepEval has two."""
    keys = [key for key in _WRAPPERS if isinstance(value.get(key), list | dict)]
    return [key for key in keys if key == keys[0] or key == "conversationalTestCases"]


def rows_of(value: Json, hints: Hints) -> list[Json] | None:
    """The rows of a table that was saved by its columns, or of the messages of several chats."""
    if "columns" in value and _is_split(value["columns"], value.get("data")):
        return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
    if len(value) > 1 and all(isinstance(cells, list | dict) for cells in value.values()):
        columns = list(_columns(value, hints))
        if len(columns) == len(value) and len(set(map(len, columns))) == 1:
            return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    for key in ("messages", *_WRAPPERS):
        messages = value.get(key)
        if isinstance(messages, list) and messages and _of_several_chats(messages):
            return messages
    return None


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


def _of_several_chats(messages: list[Any]) -> bool:
    names = messages[0] if isinstance(messages[0], dict) else ()
    key = next((name for name in map(str, names) if names_a_conversation(name)), None)
    if key is None or not is_message(messages[0]):
        return False
    return len({str(message[key]) for message in objects(messages) if message.get(key)}) > 1


def flattened(value: Json) -> Json:
    """A LangChain run with its question and its answer side by side, under their usual names."""
    inputs, outputs = value.get("inputs"), value.get("outputs")
    if isinstance(inputs, dict) and isinstance(outputs, dict):
        rest = {key: item for key, item in value.items() if key not in ("inputs", "outputs")}
        value = rest | inputs | outputs
    if "query" in value and isinstance(value.get("result"), str):
        value = {"answer" if key == "result" else key: item for key, item in value.items()}
    return value
