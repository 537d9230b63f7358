"""The check `each_call`: an assertion on every call, over its arguments and earlier results."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from evalkit.report import Evidence
from evalkit.rubric import paths
from evalkit.rubric.call_checks import EachCallSpec, Lookup
from evalkit.rubric.path_words import in_words
from evalkit.rules.base import Finding
from evalkit.rules.differences import same
from evalkit.rules.facts import Call, Facts
from evalkit.rules.wording import show, some, stated
from evalkit.support.errors import CheckError


class _NotLookedUp(CheckError):
    """No earlier result is about the record that a call acts on."""


class CallAssertion:
    def __init__(self, spec: EachCallSpec) -> None:
        self.spec = spec

    def __call__(self, facts: Facts) -> Finding:
        faults: list[str] = []
        evidence: list[Evidence] = []
        undecided = None
        for call in facts.calls_of(self.spec.tools, self.spec.ignore_failed):
            scope = _Scope(self.spec.lookup, facts, call)
            try:
                fault = self._fault(scope)
            except CheckError as error:
                undecided = undecided or CheckError(f"{call.tool} in turn {call.index}: {error}")
                continue
            if fault:
                faults.append(f"{call.tool} in turn {call.index}: {fault}")
                evidence += [call.evidence, *scope.evidence]
        if undecided and not faults:  # one breach is enough, whatever the other calls did
            raise undecided
        return Finding(not faults, some(faults, "; ", 3), evidence)

    def _fault(self, scope: "_Scope") -> str | None:
        spec = self.spec
        try:
            if (spec.where and not scope.is_true(spec.where)) or scope.is_true(spec.assert_):
                return None
        except _NotLookedUp as missing:
            if spec.if_missing == "error":
                raise
            return str(missing) if spec.if_missing == "fail" else None
        return some(_values(scope, spec.assert_)) or f"it is not so that {in_words(spec.assert_)}"


def _values(scope: "_Scope", assertion: str) -> Iterator[str]:
    for operand in paths.operands(assertion):
        with suppress(CheckError):  # the assertion may have failed before it came to this one
            value = scope.search(operand)
            shown = show(round(value, 4) if isinstance(value, float) else value, 60)
            yield stated(operand, value, shown)


class _Scope:
    """What an assertion on one call can name. A lookup is made when it is first needed."""

    def __init__(self, lookups: dict[str, Lookup], facts: Facts, call: Call) -> None:
        self._lookups = lookups
        self._facts = facts
        self._call = call
        self._names: dict[str, Any] = {
            "tool": call.tool,
            "arguments": call.arguments,
            "result": call.result,
            "time": call.turn.time and call.turn.time.isoformat(),
        }
        self.evidence: list[Evidence] = []

    def search(self, path: str) -> Any:
        return self._facts.search(path, self._names_for(path))

    def is_true(self, path: str) -> bool:
        return self._facts.is_true(path, self._names_for(path))

    def _names_for(self, path: str) -> dict[str, Any]:
        for name, lookup in self._lookups.items():
            if name in paths.roots(path) and name not in self._names:
                self._names[name] = self._look_up(lookup)
        return self._names

    def _look_up(self, lookup: Lookup) -> Any:
        key, value = lookup.key, None
        if key:
            value = self.search(lookup.value) if lookup.value else self._call.argument(key)
            if value is None:
                raise _NotLookedUp(
                    f"there is no {in_words(lookup.value) if lookup.value else f'argument {key}'}"
                )
        answered = {
            earlier.result_index: earlier
            for earlier in self._facts.calls_of(lookup.tools, ignore_failed=True)
            if earlier.result_index is not None and earlier.result_index < self._call.index
        }
        for index, earlier in sorted(answered.items(), reverse=True):
            record = _record(earlier.result, key, value) if key else earlier.result
            if key and same(earlier.argument(key), value):
                record = earlier.result
            if record is not None:
                self.evidence.append(Evidence.at(index, self._facts.transcript.turns[index].text))
                return record
        about = f" for {key} {show(value)}" if key else ""
        raise _NotLookedUp(f"no earlier result of {some(lookup.tools, ' or ')}{about}")


def _record(result: Any, key: str, value: Any) -> Any:
    """The outermost object in `result` whose `key` is `value`."""
    queue = [result]
    for item in queue:
        if isinstance(item, dict) and same(item.get(key), value):
            return item
        if isinstance(item, dict | list):
            queue += item.values() if isinstance(item, dict) else item
    return None
