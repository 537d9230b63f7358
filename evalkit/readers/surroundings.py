"""What a record holds beside its turns: ids, documents, right answers and metadata."""

import ast
import re
import warnings
from collections.abc import Collection
from typing import Any

from evalkit.readers import parts
from evalkit.readers.base import Json
from evalkit.readers.columns import candidates, column_key, named
from evalkit.readers.hints import Hints
from evalkit.readers.shapes import dig, first, is_empty, listed
from evalkit.text.plain import as_text, decoded

_NESTED = ("metadata", "expected", "state")
_EXPECTED_CALLS = ("expectedtools", "referencetoolcalls", "expectedtoolcalls")
# In a helpdesk's export these are a ticket's reference or a service target.
_ONLY_FOR_ANSWERS = ("reference", "referenz", "target", "ideal", "documents", "dokumente", "文档")
_LITERAL_LIMIT = 1_000_000
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ARRAY = re.compile(rf"\[(?:(?:{_STRING})\s*)++\]")
"""NumPy writes no commas, and Python would join its strings into one."""


def structured(value: Any) -> Any:
    """The list or object in a cell, written as JSON or as pandas writes Python's."""
    value = decoded(value)
    if isinstance(value, str) and value[:2] in ("['", '["', "[{", "{'", "[("):
        literal = f"[{','.join(re.findall(_STRING, value))}]" if _ARRAY.fullmatch(value) else value
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.literal_eval(literal) if len(value) < _LITERAL_LIMIT else value
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return value
    return value


def id_text(value: Any) -> str:
    """A number that a spreadsheet or pandas turned into 17.0 is the id 17."""
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return as_text(value).strip()


def surroundings(record: Json, used: Collection[str], hints: Hints, *, answers: bool) -> Json:
    """The fields of a `Transcript` but its turns, from the keys of `record` that are not `used`."""
    rest = {key: value for key, value in record.items() if key not in used}
    names = tuple(rest)

    def take(field: str, *kinds: type) -> Any:
        within = record if field in hints.columns else rest  # a path may lead into the messages
        for name in candidates(field, tuple(within), hints):
            value = dig(within, name)
            value = value if field in ("id", "task") else structured(value)
            doubtful = column_key(name) in _ONLY_FOR_ANSWERS and field not in hints.columns
            fits = isinstance(value, kinds) and (field != "trial" or id_text(value).isdecimal())
            if fits and not is_empty(value) and (answers or not doubtful):
                rest.pop(name, None)
                return value
        return None

    sources = (structured(dig(record, name)) for name in candidates("context", names, hints))
    searched = any(isinstance(found, list) and not found for found in sources)
    expected = take("expected", dict, list, str, int, float)
    fields: Json = {
        "id": id_text(take("id", str, int, float)),
        "task": id_text(take("task", str, int, float)),
        "trial": id_text(take("trial", str, int, float)) or 0,
        "context": [document_text(item) for item in listed(take("context", list, str))],
        "state": take("state", dict) or {},
        "expected": expected if isinstance(expected, dict) else {},
        "metadata": {},
    }
    fields["nothing_retrieved"] = searched and not fields["context"]
    if expected is not None and not isinstance(expected, dict):
        fields["expected"]["answer"] = expected
    if not fields["id"] and (call := named("call_id", tuple(rest))):
        fields["id"] = id_text(rest.pop(call))
    for target, source in hints.columns.items():
        if "." in target:
            source = named(source, names) or source
            rest[target] = rest.pop(source) if source in rest else dig(record, source)
    for key, value in rest.items():
        _place(key, value, fields)
    return fields


def _place(key: str, value: Any, fields: Json) -> None:
    group, _, name = key.partition(".")
    if is_empty(value):
        return
    if name and group in _NESTED:
        fields[group] = fields[group] | {name: structured(value)}
    elif column_key(key) in _EXPECTED_CALLS:
        calls = (call for call in parts.calls(structured(value)) if call["role"] == "tool_call")
        actions = [{"name": c["tool"], "arguments": decoded(c["arguments"])} for c in calls]
        fields["expected"] = fields["expected"] | {"actions": actions}
    elif column_key(key) in ("metadata", "additionalmetadata") and isinstance(
        inner := structured(value), dict
    ):
        fields["metadata"] |= inner
    else:
        fields["metadata"].setdefault(key, value)


def document_text(item: Any) -> str:
    text = first(item, "page_content", "pageContent", "text", "content", "document.content")
    return text if isinstance(text, str) else as_text(item)
