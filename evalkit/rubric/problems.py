"""pydantic's findings about a file, as a place, a cause and a likely fix."""

import json
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from evalkit.rubric.fields import Place, Problems
from evalkit.text.plain import shortened

_WANTED = {
    "string_type": "text",
    "int": "a whole number",
    "float": "a number",
    "finite_number": "a number",
    "bool": "true or false",
    "list_type": "a list",
    "dict_type": "keys with values",
    "model": "keys with values",
}


def explain(error: ValidationError, model: type[BaseModel], data: Any) -> list[tuple[Place, str]]:
    """Each problem that `model` has with `data`."""
    details = error.errors()
    problems: list[tuple[Place, str]] = []
    meant = set()
    for detail in details:
        place = place_of(detail, data)
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, Problems):
            problems += [((*place, *inner), text) for inner, text in cause.problems]
        elif detail["type"] == "extra_forbidden":
            keys = _keys(model, detail["loc"][:-1])
            problems.append((place, f"unknown key; {_fix(str(place[-1]), keys)}"))
            meant.add((*place[:-1], _closest(str(place[-1]), keys)))
        elif detail["type"] == "union_tag_invalid":
            key = detail["ctx"]["discriminator"].strip("'")
            problems.append(((*place, key), _not_a_choice(detail["ctx"], detail["input"][key])))
        elif detail["type"] != "missing":
            problems.append((place, _cause(detail)))
    for detail in details:
        place, key = place_of(detail, data), detail["loc"][-1:]
        if detail["type"] == "missing" and (*place, *key) not in meant:  # a typo is one problem
            problems.append((place, f"the key {key[0]} is missing; add it"))
    return problems


def place_of(detail: ErrorDetails, data: Any) -> Place:
    """Where in `data` a problem is. pydantic's own path also holds the tags of unions."""
    place: list[str | int] = []
    steps = detail["loc"][:-1] if detail["type"] == "missing" else detail["loc"]
    tagged = False
    for step in steps:
        if isinstance(data, dict) and not tagged and step == data.get("check"):
            tagged = True
        elif (isinstance(data, dict) and step in data) or (
            isinstance(data, list) and isinstance(step, int) and step < len(data)
        ):
            place.append(step)
            data, tagged = data[step], False  # type: ignore[index]
    return tuple(place)


def _cause(detail: ErrorDetails) -> str:
    kind, given, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    if kind == "union_tag_not_found":
        return f"the key {context['discriminator'].strip(chr(39))} is missing; add it"
    if given is None or kind == "string_too_short":
        return "the value is empty; give one, or remove the key"
    if kind == "literal_error":
        return _not_a_choice(context, given)
    shown = shortened(json.dumps(given, ensure_ascii=False, default=str), 60)
    wanted = _WANTED.get(kind) or _WANTED.get(kind.split("_")[0])
    if wanted is None:
        return f"{detail['msg'].replace('Input should', 'this must')}, not {shown}"
    fix = ""
    if wanted == "text" and isinstance(given, dict | list):
        fix = "; put text that holds a colon or brackets in quotes"
    elif "number" in wanted and re.fullmatch(r"-?\d+,\d+", str(given)):
        fix = f"; write {given.replace(',', '.')}"
    return f"this must be {wanted}, not {shown}{fix}"


def _not_a_choice(context: dict[str, Any], given: Any) -> str:
    choices = re.findall(r"'([^']*)'", context.get("expected") or context["expected_tags"])
    return f"{given!r} is unknown; {_fix(str(given), choices or [context['expected']])}"


def _closest(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word.lower(), choices, 1, 0.7)), None)


def _fix(word: str, choices: list[str]) -> str:
    close = _closest(word, choices)
    return f"did you mean {close}?" if close else f"use one of {', '.join(choices)}"


def _keys(model: type[BaseModel], steps: Place) -> list[str]:
    """The keys that are allowed at the end of pydantic's path."""
    models = [model]
    for step in steps:
        tagged = [m for m in models if "check" in m.model_fields and len(models) > 1]
        chosen = [m for m in tagged if step in get_args(m.model_fields["check"].annotation)]
        fields = [f for m in models for n, f in m.model_fields.items() if step in (n, f.alias)]
        models = chosen or [m for f in fields for m in _models(f.annotation)] or models
    names = (field.alias or name for m in models for name, field in m.model_fields.items())
    return sorted(set(names))


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    for part in get_args(annotation):
        yield from _models(part)
    if not get_args(annotation) and isinstance(annotation, type):
        yield from [annotation] if issubclass(annotation, BaseModel) else []
