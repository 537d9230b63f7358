"""Whether the names in a rubric are unique and refer to something.

This works on plain data, so that these problems are found even beside others.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import ValidationError

from evalkit.rubric.fields import Place
from evalkit.rubric.scales import spelling
from evalkit.rubric.when import BUILT_IN_EVENTS, When, in_section

YES_NO = re.compile(r"yes[-/_ ]?no|ja[-/_ ]?nein|是[-/_ ]?否", re.IGNORECASE)

Part = dict[str, Any]


def reference_problems(rubric: Any) -> list[tuple[Place, str]]:
    parts = {key: _parts(rubric, key) for key in ("events", "sections", "rules", "dimensions")}
    events = [*BUILT_IN_EVENTS, *(_name(event) for event in parts.pop("events").values())]
    dimensions = {_name(dimension): dimension for dimension in parts["dimensions"].values()}
    problems: list[tuple[Place, str]] = []
    for key, items in parts.items():
        seen = set()
        for index, item in items.items():
            if (name := _name(item)) and name in seen:
                problems.append(((key, index, "name"), f"two {key} are named {name!r}; rename one"))
            seen.add(name)
            if key == "rules" and (cause := _cannot_cap(_name(item, "dimension"), dimensions)):
                problems.append(((key, index, "dimension"), cause))
            if when := _when(item):
                problems += _condition_problems(when, (key, index, "when"), events, dimensions)
    return [*problems, *_section_problems(parts), *_circles(parts)]


def _cannot_cap(name: str, dimensions: dict[str, Part]) -> str | None:
    if name and name not in dimensions:
        return _unknown("dimension", name, list(dimensions))
    if name and _choices(dimensions[name]) and isinstance(dimensions[name]["choices"], list):
        return f"{name} is a category, which has no score to cap; remove dimension"
    return None


def _section_problems(parts: dict[str, dict[int, Part]]) -> Iterator[tuple[Place, str]]:
    """What is wrong with the sections' names.

    A section's name that is spelt in two ways would leave an item without its condition.
    """
    declared = [_name(section) for section in parts["sections"].values()]
    used = {
        (key, index, "section"): _name(item, "section")
        for key in ("rules", "dimensions")
        for index, item in parts[key].items()
    }
    for index, section in parts["sections"].items():
        if (name := _name(section)) and name not in used.values():
            cause = f"no rule or dimension is in this section; give one section: {name}"
            yield ("sections", index, "name"), cause
    first = {spelling(name): name for name in reversed([*declared, *used.values()])}
    for place, name in used.items():
        if name and first[spelling(name)] != name:
            yield place, f"this section is also written {first[spelling(name)]!r}; choose one"


def _circles(parts: dict[str, dict[int, Part]]) -> Iterator[tuple[Place, str]]:
    sections = {_name(section): _when(section) for section in parts["sections"].values()}
    waits = {}
    for item in parts["dimensions"].values():
        when = in_section(_name(item), _when(item), sections.get(_name(item, "section")))
        waits[_name(item)] = when.waits_on if when else frozenset()
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        index = next(i for i, item in parts["dimensions"].items() if _name(item) == circle[0])
        cause = f"{' waits on '.join(circle)}, so it is never judged; remove one condition"
        yield ("dimensions", index, "when"), cause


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
        for name, wanted in part.answers.items():
            if name not in dimensions:
                yield (*place, "judged"), _unknown("dimension", name, list(dimensions))
            elif cause := _cannot_answer(name, wanted, dimensions[name]):
                yield (*place, "judged"), cause


def _cannot_answer(name: str, wanted: list[str] | None, dimension: Part) -> str | None:
    choices = _choices(dimension)
    if choices and not wanted:
        return f"say which choice is meant, as in judged: {{{name}: {choices[0]}}}"
    if wanted is not None and not choices:
        return f"{name} has no choices; for a yes-no dimension, write judged: {name}"
    if not choices and not YES_NO.fullmatch(_name(dimension, "scale")):
        return f"{name} is no yes-no dimension; give it scale: yes-no, or choices"
    unknown = (choice for choice in wanted or [] if choice not in choices)
    return next((_unknown("choice", choice, choices) for choice in unknown), None)


def _choices(dimension: Part) -> list[str]:
    choices = dimension.get("choices")
    return [str(name).strip() for name in choices] if isinstance(choices, list | dict) else []


def _unknown(kind: str, name: str, known: list[str]) -> str:
    if close := get_close_matches(name, known, 1):
        return f"there is no {kind} {name!r}; did you mean {close[0]}?"
    others = f", or use one of {', '.join(known)}" if known else ""
    return f"there is no {kind} {name!r}; add it under {kind}s{others}"
