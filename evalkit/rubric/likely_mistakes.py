"""What is valid in a rubric file but hardly meant, since it switches a check off."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

from evalkit.rubric.document import Document
from evalkit.rubric.fields import Place
from evalkit.rubric.model import Rubric

_WORDS = ("phrases", "unless")
_LISTS = (*_WORDS, "allow", "tools", "ignore_tools", "first", "then", "called")
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[，、]")
_TIGHT_DASH = re.compile(r"(?:^| )-[^\W\d]")
_CHINESE_LIST = re.compile(r"[，、]|^[【［].*[】］]$")
_SLASHED = re.compile(r"/(.+)/([gimsux]+)")
_PATH = re.compile(r"[$ {]*((?:expected|metadata|state)\.[\w.]+)[} ]*")
_VALUES = ("value", "equals", "same_set", "contains", "excludes", "expected")
_WILDCARD = re.compile(r"[^*]*\w\*")


def likely_mistakes(rubric: Rubric, document: Document) -> Iterator[tuple[Place, str]]:
    """Each with its place, and the likely fix."""
    if 0 < rubric.pass_mark <= 1:
        mark = rubric.pass_mark
        yield ("pass_mark",), f"pass_mark is {mark:g} of 100 points; did you mean {100 * mark:g}?"
    for place, text in _texts(document.data, ()):
        alone = isinstance(place[-1], str)
        key = place[-1] if alone else place[-2]
        lines = document.unquoted.get(place, 0)
        several = (lines > 1 or _COMMA.search(text)) if alone else False
        if key in _LISTS and lines and (several or _TIGHT_DASH.search(text)):
            fix = f"for several, write {key}: [a, b], or begin each line with a dash and a space"
            yield place, f"{text!r} is one item; {fix}; for one, put it in quotes"
        elif key in _WORDS and _WILDCARD.fullmatch(text):
            fix = f"for any ending, write patterns: ['(?i){re.escape(text[:-1])}']"
            yield place, f"the * of {text!r} is searched for as written; {fix}"
        elif key in _LISTS and lines and _CHINESE_LIST.search(text) and _is_only(place, document):
            fix = f"for several, write {key}: [a, b] with plain brackets and commas"
            yield place, f"{text!r} is one item; {fix}; for one, put it in quotes"
        elif key in ("patterns", "unless_patterns") and (slashed := _SLASHED.fullmatch(text)):
            fix = f"write '{'(?i)' * ('i' in slashed[2])}{slashed[1]}'"
            yield place, f"the slashes of {text!r} are searched for as written; {fix}"
        elif key in _VALUES and (path := _PATH.fullmatch(text)):
            fix = f"for the transcript's value, write {{from: {path[1]}}}"
            yield place, f"{text!r} is taken as written; {fix}"


def _is_only(place: Place, document: Document) -> bool:
    """Whether the text is all that its key holds, and on the key's line."""
    if isinstance(place[-1], str):
        return True
    items = reduce(getitem, place[:-1], document.data)
    return len(items) == 1 and document.line(place) == document.line(place[:-1])


def _texts(value: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(item, (*place, step))
