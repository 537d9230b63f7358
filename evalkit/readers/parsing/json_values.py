"""The values in a JSON file, one at a time: JSON Lines, a list, or documents in a row.

The standard decoder does the parsing. Unlike the streaming parsers, it takes the NaN that Python
programs write and says on which line a fault is.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from evalkit.readers import limits
from evalkit.readers.base import Record
from evalkit.readers.source import Source
from evalkit.support.errors import InputError
from evalkit.text.plain import TOO_DEEP

_DECODER = json.JSONDecoder(strict=False)
_START = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\[|\]|"[^\n]*",)|[{\[]\s*$)')
_RECORD_LINE = re.compile(r'^\{\s*"[^\n]*\}[ \t]*$', re.MULTILINE)
_GAP = re.compile(r"[\s,\ufeff\x1a]*")
_TRIM = " \t\n,\ufeff\x1a\x1e"


def is_json(source: Source) -> bool:
    """Also when the first lines are broken, so that the others are still read."""
    if _START.match(source.head):
        return True
    lines = [line for line in source.head.split("\n", 20)[:20] if line.strip()]
    whole = sum(bool(_RECORD_LINE.match(line)) for line in lines)
    named = source.name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson"))
    return 2 * whole >= max(len(lines), 1) or (named and (whole > 0 or "{" in source.head[:9]))


def json_values(source: Source) -> Iterator[Record | InputError]:
    """Each line's value, each item of a top-level list, or each top-level object."""
    return _by_line(source) if _is_json_lines(source) else _Stream(source).records()


def _is_json_lines(source: Source) -> bool:
    pieces = (piece.strip(_TRIM) for piece in source.pieces(limits.RECORD + 1, by_line=True))
    lines = filter(None, pieces)
    start, second = next(lines, ""), next(lines, "")
    if not second or start == "[" or (start == "{" and second.startswith('"')):
        return False
    if len(start) > limits.RECORD:  # one huge record among others, or a document on one line
        return any(line.startswith('{"') and _is_value(line) for line in islice(lines, 20))
    if _is_value(start) or not _START.match(start):
        return True
    # A broken first line. In an indented document, no later line starts a whole object.
    if start.startswith("["):
        return not start.startswith(("[{", "[ {")) and second.startswith("{") and _is_value(second)
    return bool(_RECORD_LINE.search(source.head)) or (not start.endswith("[") and _is_value(second))


def _is_value(line: str) -> bool:
    try:
        return isinstance(_DECODER.decode(line), dict | list)
    except (ValueError, RecursionError):
        return False


def _by_line(source: Source) -> Iterator[Record | InputError]:
    pieces = source.pieces(limits.RECORD + 1, by_line=True)
    for number, line in enumerate(pieces, 1):
        place = source.at(number)
        if len(line) > limits.RECORD:
            yield InputError(place, limits.too_large("the line", limits.RECORD))
            while not line.endswith("\n"):
                line = next(pieces, "\n")
            continue
        line = line.strip(_TRIM)
        try:
            while line:  # files joined without a line break put two records on one line
                value, end = _DECODER.raw_decode(line)
                line = line[end:].lstrip(_TRIM)
                if line and line[0] not in "{[":
                    raise json.JSONDecodeError("Text after the value", "", end)
                yield Record(place, value, source)
        except (ValueError, RecursionError) as error:
            yield InputError(place, _cause(error))


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return TOO_DEEP if isinstance(error, RecursionError) else "a number has too many digits"


class _Stream:
    """A window on the text, which grows until it holds the next value."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._pieces = source.pieces()
        self._text = ""
        self._at = 0
        self._line = 1

    def records(self) -> Iterator[Record | InputError]:
        item = 0  # counts from 1 inside a top-level list
        previous = 0
        while character := self._next_character():
            if character == ("]" if item else "["):
                self._move(self._at + 1)
                item = 0 if item else 1
                continue
            place = self._source.at(self._line)
            if item and self._line == previous:
                place += f", item {item}"
            previous = self._line
            try:
                value = self._value(limits.RECORD if item else limits.DOCUMENT)
            except InputError as error:
                yield error
                return
            yield Record(place, value, self._source)
            item += bool(item)
        if item:
            yield InputError(self._source.at(self._line), "the file ends before its list does")

    def _value(self, limit: int) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                held = len(self._text) - self._at
                cut = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if cut and held > limit:
                    cause = limits.too_large("this JSON value", limit)
                    raise InputError(self._source.at(self._line), cause) from None
                line = self._line + self._text.count("\n", self._at, error.pos)
                if not (cut and self._grow(min(3 * held, limit + 1 - held))):
                    cause = f"{_cause(error)}; nothing after it could be read"
                    raise InputError(self._source.at(line), cause) from None
            except (ValueError, RecursionError) as error:
                raise InputError(self._source.at(self._line), _cause(error)) from None
            else:
                self._move(end)
                return value

    def _next_character(self) -> str:
        while True:
            gap = _GAP.match(self._text, self._at)
            self._move(gap.end() if gap else self._at)
            if self._at < len(self._text) or not self._grow(0):
                return self._text[self._at : self._at + 1]

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _grow(self, size: int) -> bool:
        more = list(islice(self._pieces, size // limits.MEGA + 1))
        if more:
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return bool(more)
