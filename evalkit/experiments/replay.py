"""The results of declared tools: given in a case, or replayed from its recording."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evalkit.llm.tool_loop import Tool
from evalkit.rules.differences import same
from evalkit.support.errors import JudgeError
from evalkit.text.plain import shortened
from evalkit.transcript import Turn, tool_results

_TYPES = {
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    list: "array",
    dict: "object",
}


class NoResult(JudgeError):
    """A declared tool was called in a way for which the case has no result."""

    def __init__(self, call: Turn) -> None:
        self.call = f"{call.tool} {shortened(json.dumps(call.arguments, ensure_ascii=False), 300)}"
        super().__init__(f"no result is given or recorded for the call {self.call}")


class Exchange(NamedTuple):
    """A call with its result."""

    call: Turn
    result: Turn


def exchanges(turns: Sequence[Turn]) -> list[Exchange]:
    """The answered calls, in the order in which they were made."""
    return [Exchange(turns[c], turns[r]) for c, r in sorted(tool_results(turns).items())]


def result_for(
    call: Turn, made: Sequence[Turn], given: Sequence[Exchange], recorded: Sequence[Exchange]
) -> Turn | None:
    """The result of `call`, which follows the calls `made`.

    One that is given for these arguments comes first, then the recording, then one that is given
    for any arguments.
    """
    fitting = [each for each in given if _is_like(call, each.call, extra_keys=True)]
    exact = [each for each in fitting if each.call.arguments]
    if not exact and (replayed := _replayed(call, made, recorded)):
        return replayed
    if not (chosen := exact or fitting):
        return None
    like = chosen[0].call
    series = [each.result for each in chosen if each.call.arguments == like.arguments]
    return series[min(sum(_is_like(each, like, True) for each in made), len(series) - 1)]


def _replayed(call: Turn, made: Sequence[Turn], recorded: Sequence[Exchange]) -> Turn | None:
    """A call that was recorded twice may have had two results, as before a refund and after it.

    The later one holds once the calls between them have been made. After only some of those,
    neither is known to hold.
    """
    places = [n for n, each in enumerate(recorded) if _is_like(call, each.call)]
    if not places:
        return None
    repeats, found = sum(_is_like(call, each) for each in made), recorded[places[0]].result
    for number, place in enumerate(places[1:], 1):
        if recorded[place].result.text == found.text:
            continue
        between = [each.call for each in recorded[places[number - 1] + 1 : place]]
        done = [any(_is_like(each, other) for other in made) for each in between]
        if not any(done or [repeats >= number]):
            break
        if not all(done):
            return None
        found = recorded[place].result
    return found


def _is_like(call: Turn, other: Turn, extra_keys: bool = False) -> bool:
    return call.tool == other.tool and same(_set(call), _set(other), extra_keys)


def _set(call: Turn) -> Any:
    """Its arguments. One that is null counts as left out."""
    if not isinstance(call.arguments, dict):
        return call.arguments
    return {name: value for name, value in call.arguments.items() if value is not None}


def tools_of(calls: Iterable[Turn]) -> list[Tool]:
    """The tools behind recorded calls, as far as their arguments tell."""
    arguments = defaultdict(list)
    for call in calls:
        if call.tool:
            arguments[call.tool].append(call.arguments if isinstance(call.arguments, dict) else {})
    return [Tool(name, "", _schema(seen)) for name, seen in sorted(arguments.items())]


def _schema(values: Sequence[Any]) -> dict[str, Any]:
    """Of the commonest type among `values`. A key that each object has is required."""
    kinds = Counter(_TYPES[type(value)] for value in values if value is not None)
    kind = max(kinds, key=kinds.__getitem__, default="string")
    values = [value for value in values if _TYPES.get(type(value)) == kind]
    if kind == "array":
        return {"type": kind, "items": _schema([item for value in values for item in value])}
    if kind != "object":
        return {"type": kind}
    keys = dict.fromkeys(key for value in values for key in value)
    return {
        "type": kind,
        "properties": {key: _schema([value.get(key) for value in values]) for key in keys},
        "required": [key for key in keys if all(value.get(key) is not None for value in values)],
    }
