"""A JMESPath expression in plain words, for the message of a failed rule."""

import json
from typing import Any

from evalkit.rubric.paths import tree_of

_COMPARISONS = {
    "eq": "is",
    "ne": "is not",
    "lt": "is under",
    "lte": "is at most",
    "gt": "is over",
    "gte": "is at least",
}
_FUNCTIONS = {
    "length": "the number of {0}",
    "min": "the lowest {0}",
    "max": "the highest {0}",
    "avg": "the mean {0}",
    "sort": "{0}",
    "sort_by": "{0} by {1}",
    "max_by": "the {0} with the highest {1}",
    "min_by": "the {0} with the lowest {1}",
    "lower": "{0}",
    "to_number": "{0}",
    "to_string": "{0}",
    "contains": "{0} holds {1}",
    "starts_with": "{0} starts with {1}",
    "ends_with": "{0} ends with {1}",
    "hours_between": "the hours from {0} to {1}",
    "is_subset": "each {0} is among {1}",
}


def in_words(path: str) -> str:
    """Such as `the id of state.tickets with open`. A plain `order.items[0]` stays as it is."""
    return _words(tree_of(path))


def is_test(path: str) -> bool:
    """Whether its words are a statement, and not the name of a value."""
    node = tree_of(path)
    if node["type"] == "function_expression":
        return node["value"] in ("contains", "starts_with", "ends_with", "is_subset")
    return node["type"] in ("comparator", "and_expression", "or_expression", "not_expression")


def _words(node: Any) -> str:
    kind, value = node["type"], node.get("value")
    if kind == "field":
        return str(value)
    if kind == "literal":
        return json.dumps(value, ensure_ascii=False)
    if kind == "index":
        return f"[{value}]"
    if kind == "slice":
        return f"[{':'.join('' if n is None else str(n) for n in node['children'][:2])}]"
    parts = [_words(child) for child in node["children"]]
    match kind:
        case "subexpression":
            if " " in parts[0]:
                return _of(".".join(parts[1:]), parts[0])
            return ".".join(filter(None, parts))
        case "index_expression":
            return _of("".join(parts[1:]), parts[0]) if " " in parts[0] else "".join(parts)
        case "filter_projection":
            items, picked, test = parts
            stated = node["children"][2]["type"] in ("comparator", "function_expression")
            return _of(picked, f"{items} {'where' if stated else 'with'} {test}")
        case "projection" | "value_projection" | "pipe":
            return _of(parts[1], parts[0])
        case "comparator":
            return f"{parts[0] or 'it'} {_COMPARISONS[value]} {parts[1]}"
        case "not_expression":
            return f"not {parts[0]}"
        case "or_expression":
            return " or ".join(parts)
        case "function_expression" if value in _FUNCTIONS:
            form = _FUNCTIONS[value]
            first = parts[0] if form.startswith("{") else parts[0].removeprefix("the ")
            return form.format(first or "items", *parts[1:])
        case "function_expression":
            return _of(value.replace("_", " "), " and ".join(filter(None, parts)))
    return " and ".join(parts)


def _of(part: str, whole: str) -> str:
    if not part or not whole:
        return part or whole
    if part.startswith("["):
        item = {"[0]": "the first", "[-1]": "the last"}.get(part, f"item {part}")
        return f"{item} of {whole}"
    return f"{'' if part.startswith('the ') else 'the '}{part} of {whole}"
