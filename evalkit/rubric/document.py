"""YAML or JSON as plain data that remembers its lines.

Values are read as YAML 1.2 does, so `no`, `12:30`, `007` and dates stay text.
"""

import json
import re
from collections.abc import Iterator
from math import isfinite
from typing import Any

import yaml

from evalkit.rubric.fields import Place
from evalkit.text.plain import plain_text

MAX_DEPTH = 50
MAX_VALUES = 100_000
"""With each alias written out."""

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(?:(?:0|[1-9]\d{0,99})(\.\d+)?|(\.\d+))([eE][-+]?\d{1,3})?", re.ASCII)
_ODD_SPACE = "\xa0\u2002\u2003\u2009\u202f\u3000"
_PASTED_INDENT = re.compile(
    rf"^[ {_ODD_SPACE}-]*(?:\w+[{_ODD_SPACE}]*:[{_ODD_SPACE}]*)?", re.MULTILINE
)
_HINTS = [
    (r"^[ -]*\t", "indent with spaces, not tabs"),
    (r'"[^"]*\\[^"\\nt]', "a backslash needs single quotes, or in JSON a second backslash"),
    (r"^[\s-]*\w+：", "write a plain colon and a space in place of ："),
    (r"^[\s-]*\w+:[^\s]", "put a space after the colon"),
    (r"[“”„]", "use straight quotes"),
    (r"^[\s-]*\w+: +[^\s\"'\[{].*: |^[\s-]*\w+: +[*&!%@`]", "put the value in quotes"),
    (r"^[\s-]*\w+: +[\"'].*[\"'].*[\"'\w]", "put the whole value in one pair of quotes"),
    (r"[\[{]", "close each bracket, and put items that hold , : ? # [ ] { } in single quotes"),
    (r"", "check the indentation and the quotes here and on the line before"),
]


class Unreadable(Exception):
    """The text is no YAML."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause


class Document:
    """`data` is the file's value; `faults` are those that did not stop the reading."""

    def __init__(self, text: str) -> None:
        self.faults: list[tuple[int, str]] = []
        self.spellings: dict[Place, str] = {}
        """How each number or truth value was written, for where text is wanted: `1.10`."""
        self.unquoted: dict[Place, int] = {}
        """Over how many lines each text without quotes runs. It may be meant as a list."""
        self._lines: dict[Place, int] = {}
        self._anchors: dict[str, int] = {}
        self._values = 0
        text = _as_yaml(text)
        try:
            self.data = self._read(list(_events(text)))
        except yaml.MarkedYAMLError as error:
            raise _explain(error, text.split("\n")) from None
        except yaml.YAMLError:
            odd = yaml.reader.Reader.NON_PRINTABLE.search(text)
            line = text.count("\n", 0, odd.start() if odd else 0) + 1
            raise Unreadable(line, "here is a control character; save as plain text") from None

    def line(self, place: Place) -> int:
        """The line of `place`, or of the nearest part around it."""
        while place and place not in self._lines:
            place = place[:-1]
        return self._lines.get(place, 1)

    def _read(self, events: list[Any]) -> Any:
        self._events = events
        stream = iter(range(len(events)))
        values: list[Any] = []
        for at in stream:
            if isinstance(events[at], yaml.NodeEvent):
                value = self._value(at, stream, ())
                if values and value is not None:
                    raise Unreadable(_line(events[at]), "a second document begins; remove the ---")
                values += [] if value is None else [value]
        return values[0] if values else None

    def _value(self, at: int, stream: Iterator[int], place: Place, copy: bool = False) -> Any:
        event = self._events[at]
        self._lines.setdefault(place, _line(event))
        self._values += 1
        if self._values > MAX_VALUES:
            cause = f"with its aliases written out, the file holds over {MAX_VALUES:,} values"
            raise Unreadable(self.line(place[:1]), cause)
        if len(place) > MAX_DEPTH:
            raise Unreadable(_line(event), f"this is nested over {MAX_DEPTH} deep, or holds itself")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"no &{event.anchor} comes before; put text that begins with * in quotes"
                raise Unreadable(_line(event), cause)
            start = self._anchors[event.anchor]
            return self._value(start, iter(range(start + 1, len(self._events))), place, True)
        if event.anchor and not copy:
            self._anchors[event.anchor] = at
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise Unreadable(
                _line(event), "tags are not read; put text that begins with ! in quotes"
            )
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, place)
        if isinstance(event, yaml.SequenceStartEvent):
            items = enumerate(self._until_end(stream))
            return [self._value(item, stream, (*place, index), copy) for index, item in items]
        return self._mapping(stream, place, copy)

    def _until_end(self, stream: Iterator[int]) -> Iterator[int]:
        while not isinstance(self._events[at := next(stream)], yaml.CollectionEndEvent):
            yield at

    def _mapping(self, stream: Iterator[int], place: Place, copy: bool) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for at in self._until_end(stream):
            event = self._events[at]
            if not isinstance(event, yaml.ScalarEvent):
                raise Unreadable(_line(event), "a key must be plain text; put { and [ in quotes")
            key = event.value
            if key == "<<" and not event.style:
                parts = self._value(next(stream), stream, place, copy)
                for part in parts if isinstance(parts, list) else [parts]:
                    if not isinstance(part, dict):
                        raise Unreadable(_line(event), "<< takes the alias of a mapping")
                    merged = part | merged
                continue
            if key in own:
                cause = f"{key} was already given on line {self.line((*place, key))}"
                self.faults.append(
                    (_line(event), f"{cause}; remove one, or begin a new item with -")
                )
            self._lines[(*place, key)] = _line(event)
            own[key] = self._value(next(stream), stream, (*place, key), copy)
        return merged | own

    def _scalar(self, event: yaml.ScalarEvent, place: Place) -> Any:
        text = plain_text(event.value)
        value: float | None
        if event.style or event.tag:
            return text
        if text.lower() in _WORDS:
            value = _WORDS[text.lower()]
        elif (number := _NUMBER.fullmatch(text)) and isfinite(float(text)):
            value = float(text) if number.lastindex else int(text)
        else:
            self.unquoted[place] = _line(event, "end_mark") - _line(event) + 1
            return text
        if value is not None or (text and place and isinstance(place[-1], int)):  # the word "null"
            self.spellings[place] = text
        return value


def _line(event: Any, mark: str = "start_mark") -> int:
    return int(getattr(event, mark).line) + 1


def _events(text: str) -> Iterator[Any]:
    """The YAML parser's events, up to the limits.

    Stops early, since the parser slows down with the square of the depth.
    """
    depth = 0
    for event in yaml.parse(text, _PARSER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise Unreadable(_line(event), f"this is nested over {MAX_DEPTH} deep")
        yield event


def _as_yaml(text: str) -> str:
    """`text` without what YAML parsers stumble over in JSON and in text pasted from the web."""
    text = re.sub(r"\r\n?", "\n", text).lstrip("\ufeff").rstrip("\x1a\0")
    text = re.sub(r"\A(\s*)```\w*(\n.*\n)```\s*\Z", r"\1\2", text, flags=re.DOTALL)
    uncommented = re.sub(r"(?m)^[ \t]*//.*", "", text)
    if uncommented.lstrip().startswith("{"):
        text = re.sub(
            r"(?<!\\)((?:\\\\)*)(\\ud[89ab]\w\w\\ud[c-f]\w\w)",
            lambda pair: pair[1] + _character(pair[2]),
            uncommented.replace("\t", " "),
            flags=re.IGNORECASE,
        )
    text = re.sub(r"(?m)^[ \t]+(?=#|$)", lambda blank: blank[0].replace("\t", " "), text)
    return _PASTED_INDENT.sub(lambda indent: re.sub(f"[{_ODD_SPACE}]", " ", indent[0]), text)


def _character(escapes: str) -> str:
    try:
        return str(json.loads(f'"{escapes}"'))
    except ValueError:
        return escapes


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> Unreadable:
    mark = error.problem_mark
    if mark and "nesting depth" in str(error.problem):  # the parser looks ahead
        return Unreadable(mark.line + 1, f"this is nested over {MAX_DEPTH} deep")
    # The parser notices these only further down; their cause is where they began.
    if error.context_mark and re.search("flow|quoted|simple key", error.context or ""):
        mark = error.context_mark
    number = min(mark.line if mark else 0, len(lines) - 1)
    hint = next(hint for sign, hint in _HINTS if re.search(sign, lines[number]))
    return Unreadable(number + 1, f"this is not valid YAML or JSON ({error.problem}); {hint}")
