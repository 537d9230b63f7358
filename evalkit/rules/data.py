"""Checks on data: `state` and `json_schema`."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from evalkit.report import Evidence
from evalkit.rubric.checks import JsonSchemaSpec, StateSpec
from evalkit.rubric.path_words import in_words
from evalkit.rules.base import Finding
from evalkit.rules.differences import differences, same
from evalkit.rules.facts import Facts
from evalkit.rules.wording import show, some, stated
from evalkit.support.errors import CheckError

_FENCE = re.compile(r"\A```\w*\s(.*)```\Z", re.DOTALL)


class EndState:
    def __init__(self, spec: StateSpec) -> None:
        self.spec = spec

    def __call__(self, facts: Facts) -> Finding:
        faults = list(self._faults(facts))
        return Finding(not faults, some(faults, "; "))

    def _faults(self, facts: Facts) -> Iterator[str]:
        spec, path = self.spec, in_words(self.spec.path)
        given = facts.observe(spec.path)
        tests = (spec.equals, spec.same_set, spec.contains, spec.excludes, spec.count)
        equals, same_set, contains, excludes, count = map(facts.resolve, tests)
        if all(test is None for test in tests):
            yield from [] if facts.is_true(spec.path) else [stated(spec.path, given, show(given))]
        elif given is None and equals is None and not _items(same_set) + _items(contains):
            yield f"{path} is missing"  # or else a misspelt path would hold nothing, and pass
        if equals is not None:
            yield from differences(given, equals, path)
        # An object is a collection of its keys, unless it is itself the item that is asked for.
        asked = [*_items(same_set), *_items(contains), *_items(excludes)]
        by_key = isinstance(given, dict) and not any(isinstance(item, dict) for item in asked)
        items = list(given) if by_key else _items(given)
        for required in (same_set, contains):
            if missing := _without(_items(required), items):
                yield f"{path} lacks {some(map(show, missing))}"
        surplus = [] if same_set is None else _without(items, _items(same_set))
        surplus += [item for item in items if any(same(item, no) for no in _items(excludes))]
        if surplus:
            yield f"{path} should not hold {some(map(show, surplus))}"
        if count is not None and not re.fullmatch(r"\d+(?:\.0)?", str(count)):
            raise CheckError(f"the expected count is {show(count)}, which is no whole number")
        if count is not None and not same(len(items), count):
            yield f"{path} has {len(items)} item(s), expected {count}"


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _without(items: list[Any], others: list[Any]) -> list[Any]:
    texts = {other for other in others if isinstance(other, str)}
    unsure = (item for item in items if not (isinstance(item, str) and item in texts))
    return [item for item in unsure if not any(same(item, other) for other in others)]


class SchemaFit:
    def __init__(self, spec: JsonSchemaSpec) -> None:
        from evalkit.rubric.user_schema import validator_of  # jsonschema is slow to import

        self.spec = spec
        self.validator = validator_of(spec.schema_)

    def __call__(self, facts: Facts) -> Finding:
        faults: list[str] = []
        evidence: list[Evidence] = []
        for fault, place in self._faults(facts):
            faults.append(fault)
            evidence += [place] if place and place not in evidence[-1:] else []
        return Finding(not faults, some(faults, "; "), evidence)

    def _faults(self, facts: Facts) -> Iterator[tuple[str, Evidence | None]]:
        if self.spec.of == "state":
            yield from ((fault, None) for fault in self._misfits("state", facts.observe("state")))
        elif self.spec.of == "arguments":
            for call in facts.calls_of(self.spec.tools or ["*"]):
                yield from ((f, call.evidence) for f in self._misfits(call.tool, call.arguments))
        else:
            facts.unattributed("agent")
            answers = facts.turns("agent", "last" if self.spec.of == "answer" else "any")
            if not answers:
                yield "the agent gave no answer", None
            for index, turn in answers:
                try:
                    data = json.loads(_FENCE.sub(r"\1", turn.text.strip()), parse_constant=_refuse)
                except ValueError as error:
                    faults = [f"the answer is no JSON: {error}"]
                else:
                    faults = self._misfits("answer", data)
                yield from ((fault, Evidence.at(index, turn.text)) for fault in faults)

    def _misfits(self, name: str, data: Any) -> list[str]:
        try:
            errors = list(islice(self.validator.iter_errors(data), 20))
        except Exception as error:  # a schema can be wrong in ways that show only on some data
            cause = "a pattern took too long" if isinstance(error, TimeoutError) else error
            raise CheckError(f"the schema cannot be applied: {str(cause)[:200]}") from None
        return [f"{name}{error.json_path[1:]}: {error.message[:200]}" for error in errors]


def _refuse(constant: str) -> None:
    raise ValueError(f"it holds {constant}")
