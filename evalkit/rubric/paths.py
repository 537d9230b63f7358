"""JMESPath, by which a rubric points at the data of a transcript."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import lru_cache
from math import prod
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, ParseError
from jmespath.functions import Functions, signature
from jmespath.lexer import Lexer
from jmespath.visitor import TreeInterpreter

from evalkit.support.errors import CheckError

ROOTS = (
    *("id", "task", "trial", "metadata", "context", "nothing_retrieved"),
    *("expected", "state", "turns", "calls"),
)
"""The names that a path may start with."""

# In these nodes only the first child sees the root; the others see what it gave.
_CHAINS = {"subexpression", "index_expression", "pipe", "flatten"}
_OPERATORS = {"and", "or", "not", "eq", "ne", "lt", "lte", "gt", "gte", "eof"}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,99})(?:\.\d+)?", re.ASCII)
_NO = {"", "false", "no", "0", "falsch", "nein", "否"}


class _Functions(Functions):
    """What policies need and JMESPath lacks."""

    @signature({"types": ["string"]})
    def _func_lower(self, text: str) -> str:
        return text.lower()

    @signature({"types": ["array-number"]})
    def _func_product(self, numbers: list[float]) -> float:
        return prod(numbers)

    @signature({"types": ["array"]}, {"types": ["array"]})
    def _func_is_subset(self, some: list[Any], all_: list[Any]) -> bool:
        return all(item in all_ for item in some)

    @signature({"types": ["string"]}, {"types": ["string"]})
    def _func_hours_between(self, earlier: str, later: str) -> float:
        first, second = (datetime.fromisoformat(time) for time in (earlier, later))
        first, second = (time.replace(tzinfo=time.tzinfo or UTC) for time in (first, second))
        return (second - first).total_seconds() / 3600

    @signature({"types": ["array"]}, {"types": ["expref"]}, {"types": ["expref"]})
    def _func_to_object(self, items: list[Any], key: Any, value: Any) -> dict[str, Any]:
        return {
            str(key.visit(key.expression, item)): value.visit(value.expression, item)
            for item in items
        }


class _Interpreter(TreeInterpreter):
    """An interpreter that refuses to compare with a missing value.

    JMESPath compares with a missing value silently, so ``!(fee > `50`)`` would pass.

    Here that is an error, except inside a filter, where it only leaves the item out.
    """

    def visit_comparator(self, node: Any, value: Any) -> Any:
        if isinstance(value, _Root):
            left, right = (self.visit(child, value) for child in node["children"])
            literal = any(child["type"] == "literal" for child in node["children"])
            if node["value"] in ("eq", "ne"):
                if left is None and right is None and not literal:
                    raise ValueError("both sides of a comparison are missing")
                if _spells(left, right) or _spells(right, left):
                    return node["value"] == "eq"
            elif left is None or right is None:
                raise ValueError("a value that it compares is missing")
            elif not (
                type(left) is type(right) is str or {type(left), type(right)} <= {int, float}
            ):
                raise ValueError("it compares values of different types; to_number() reads text")
        return super().visit_comparator(node, value)


def _spells(text: Any, value: Any) -> bool:
    """Whether `text` is how a table's cell holds a number or a truth value."""
    if not isinstance(text, str) or not isinstance(value, int | float):
        return False
    if isinstance(value, bool):
        return text.lower() == str(value).lower()
    return bool(_NUMBER.fullmatch(text)) and (float(text) if "." in text else int(text)) == value


# JMESPath's functions tell an object by the name of its class.
_Root = type("dict", (dict,), {})
_INTERPRETER = _Interpreter(jmespath.Options(custom_functions=_Functions()))


@lru_cache(maxsize=1024)
def tree_of(path: str) -> Any:
    return _negated_whole(jmespath.compile(path).parsed)


def _negated_whole(node: Any) -> Any:
    """The expression with `!` applied to whole paths.

    JMESPath reads `!order.paid` as `(!order).paid`, which is always null. Nobody means that.
    """
    if not isinstance(node, dict):
        return node
    children = [_negated_whole(child) for child in node["children"]]
    goes_on = node["type"] in _CHAINS - {"pipe"} or node["type"].endswith("projection")
    if goes_on and children[0]["type"] == "not_expression":
        whole = {**node, "children": children[0]["children"] + children[1:]}
        return {**children[0], "children": [_negated_whole(whole)]}
    return {**node, "children": children}


def search(path: str, data: Mapping[str, Any]) -> Any:
    """The value at `path`, or None. Data of the wrong shape raises `CheckError`."""
    return _work_out(_INTERPRETER.visit, path, data)


def is_true(path: str, data: Mapping[str, Any]) -> bool:
    """As `search`, for a path that is a test."""
    return bool(_work_out(_holds, path, data))


def _holds(node: Any, root: Any) -> bool:
    """Whether a value counts as true.

    Unlike in JMESPath, 0 is false. So is the text FALSE, where metadata came from a table.
    """
    if node["type"] == "not_expression":
        return not _holds(node["children"][0], root)
    if node["type"] in ("and_expression", "or_expression"):
        decide = all if node["type"] == "and_expression" else any
        return decide(_holds(child, root) for child in node["children"])
    value = _INTERPRETER.visit(node, root)
    if isinstance(value, str) and set(_roots(node)) == {"metadata"}:
        return value.strip().lower() not in _NO
    return bool(value)


def _work_out(visit: Callable[[Any, Any], Any], path: str, data: Mapping[str, Any]) -> Any:
    try:
        return visit(tree_of(path), _Root(data))
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise CheckError(f"cannot work out {path}: {str(error)[:200]}") from None


@lru_cache(maxsize=1024)
def roots(path: str) -> frozenset[str]:
    """The top-level names that `path` reads. `@` stands for all of them."""
    return frozenset(_roots(tree_of(path)))


def _roots(node: Any) -> Iterator[str]:
    kind = node["type"]
    if kind in ("field", "current", "identity"):
        yield node.get("value", "@")
    elif kind in _CHAINS or kind.endswith("projection"):
        yield from _roots(node["children"][0])
    elif kind not in ("expref", "slice"):
        for child in node["children"]:
            yield from _roots(child)


def operands(path: str) -> list[str]:
    """What an expression compares, as written and without literals, to show their values."""
    groups: list[list[Any]] = [[]]
    opened: list[bool] = []  # for each open bracket, whether it only groups
    for token in Lexer().tokenize(path):
        kind, at_top = token["type"], all(opened)
        if kind in ("lparen", "lbracket", "filter", "lbrace"):
            opened.append(at_top and kind == "lparen" and not groups[-1])
            ends_operand = opened[-1]
        elif kind in ("rparen", "rbracket", "rbrace"):
            ends_operand = opened.pop()
        else:
            ends_operand = at_top and kind in _OPERATORS
        groups[-1].append(token)
        if ends_operand:
            groups.append([])
    texts = (
        # The lexer places an operator of two signs at its second.
        path[group[0]["start"] : group[-1]["start"]].rstrip("&|<>=! \n")
        for group in groups
        if len(group) > 1 and group[0]["type"] != "literal"
    )
    return [text for text in dict.fromkeys(texts) if _stands_alone(text)]


def _stands_alone(text: str) -> bool:
    try:
        return bool(roots(text))
    except JMESPathError:
        return False


def _nodes(node: Any) -> Iterator[Any]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)


def validate(path: str, names: Collection[str] = ROOTS) -> str:
    """`path`, if it can work; else a `ValueError` with the likely fix.

    JMESPath answers null for a misspelt name, so these are caught here.
    """
    try:
        tree = tree_of(path)
    except (JMESPathError, RecursionError) as error:
        where = f" near character {error.lex_position + 1}" if isinstance(error, ParseError) else ""
        raise ValueError(
            f"{path!r} is no JMESPath expression{where}; write numbers as `3`, text as 'text', "
            'names with other signs than a-z, 0-9 and _ as "name", and ==, &&, || and !'
        ) from None
    for node in _nodes(tree):
        if node["type"] == "function_expression":
            _validate_call(node["value"], len(node["children"]))
        elif node["type"] == "field" and node["value"] in ("true", "false", "null"):
            raise ValueError(f"{node['value']} is read as a name in {path!r}; put it in backticks")
    for name in sorted(roots(path) - {*names, "@"}):
        close = get_close_matches(name, names, 1, 0.75)
        fix = f"did you mean {close[0]}?" if close else f"start with one of {', '.join(names)}"
        if f'"{name}"' in path:
            fix = f"double quotes make a name; write text as '{name}'"
        raise ValueError(f"{path!r} reads {name!r}, which a transcript does not have; {fix}")
    return path


def _validate_call(name: str, count: int) -> None:
    table: dict[str, Any] = _Functions.FUNCTION_TABLE
    if name not in table:
        raise ValueError(f"there is no function {name}(); known: {', '.join(sorted(table))}")
    takes = table[name]["signature"]
    if count < len(takes) or (count > len(takes) and not takes[-1].get("variadic")):
        raise ValueError(f"{name}() takes {len(takes)} argument(s), not {count}")
