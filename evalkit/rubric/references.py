"""Whether the names in a rubric are unique and refer to something.

This works on plain data, so that these problems are found even beside others.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from evalkit.rubric.fields import Place
from evalkit.rubric.when import BUILT_IN_EVENTS, When

YES_NO = re.compile(r"yes[-/_ ]?no|ja[-/_ ]?nein|是[-/_ ]?否", re.IGNORECASE)

Part = dict[str, Any]


def reference_problems(rubric: Any) -> list[tuple[Place, str]]:
    parts = {key: _parts(rubric, key) for key in ("events", "rules", "dimensions")}
    events = [*BUILT_IN_EVENTS, *(_name(event) for event in parts.pop("events").values())]
    dimensions = {_name(dimension): dimension for dimension in parts["dimensions"].values()}
    problems: list[tuple[Place, str]] = []
    for key, items in parts.items():
        seen = set()
        for index, item in items.items():
            if (name := _name(item)) and name in seen:
                problems.append(((key, index, "name"), f"two {key} are named {name!r}; rename one"))
            seen.add(name)
            capped = _name(item, "dimension")
            if key == "rules" and capped and capped not in dimensions:
                cause = _unknown("dimension", capped, list(dimensions))
                problems.append(((key, index, "dimension"), cause))
            if when := _when(item):
                problems += _condition_problems(when, (key, index, "when"), events, dimensions)
    return problems


def _parts(rubric: Any, key: str) -> dict[int, Part]:
    items = rubric.get(key) if isinstance(rubric, dict) else None
    listed = items if isinstance(items, list) else [items]
    return {index: item for index, item in enumerate(listed) if isinstance(item, dict)}


def _name(part: Part, key: str = "name") -> str:
    return part[key].strip() if isinstance(part.get(key), str) else ""


def _when(part: Part) -> When | None:
    try:
        return When.model_validate(part["when"]) if part.get("when") else None
    except ValidationError:
        return None


def _condition_problems(
    when: When, at: Place, events: list[str], dimensions: dict[str, Part]
) -> Iterator[tuple[Place, str]]:
    for place, part in when.walk(at):
        for event in part.event:
            if event not in events:
                yield (*place, "event"), _unknown("event", event, events)
        if (name := part.judged) is None:
            continue
        place = (*place, "judged")
        if name not in dimensions:
            yield place, _unknown("dimension", name, list(dimensions))
        elif not YES_NO.fullmatch(_name(dimensions[name], "scale")):
            yield place, f"{name} is no yes-no dimension; give it scale: yes-no"
        elif (own := _when(dimensions[name])) and own.waits_on:
            yield place, f"{name} waits on a judged dimension itself; name one that does not"


def _unknown(kind: str, name: str, known: list[str]) -> str:
    if close := get_close_matches(name, known, 1):
        return f"there is no {kind} {name!r}; did you mean {close[0]}?"
    others = f", or use one of {', '.join(known)}" if known else ""
    return f"there is no {kind} {name!r}; add it under {kind}s{others}"
