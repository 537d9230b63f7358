"""The check `tool_calls`: the calls that were made, against those that were expected."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from evalkit.rubric.call_checks import ToolCallsSpec
from evalkit.rules.base import Finding
from evalkit.rules.differences import differences, pair_up
from evalkit.rules.facts import Call, Facts, is_among
from evalkit.rules.wording import show, some
from evalkit.support.errors import CheckError
from evalkit.text.plain import decoded

Fault = tuple[str, str, Call | None]
"""Its kind with the tool, its message, and the call that shows it."""


class _Expected(NamedTuple):
    tool: str
    arguments: Any
    """None where any will do."""


class ExpectedCalls:
    def __init__(self, spec: ToolCallsSpec) -> None:
        self.spec = spec

    def __call__(self, facts: Facts) -> Finding:
        listed = decoded(facts.resolve(self.spec.expected))
        expected = map(_read, listed if isinstance(listed, list) else [listed])
        wanted = [item for item in expected if self._compares(item.tool)]
        made = [call for call in facts.calls if self._compares(call.tool)]
        failed = [call for call in made if call.failed and self.spec.ignore_failed]
        made = [call for call in made if not (call.failed and self.spec.ignore_failed)]
        faults = list(self._faults(wanted, made, failed))
        calls = [call for *_, call in faults if call] if faults else made
        message = some((fault for _, fault, _ in faults), "; ")
        first = faults[0][0] if faults else ""
        return Finding(not faults, message, [call.evidence for call in calls], first)

    def _compares(self, tool: str) -> bool:
        chosen = not self.spec.tools or is_among(tool, self.spec.tools)
        return chosen and not is_among(tool, self.spec.ignore_tools)

    def _differences(self, wanted: _Expected, call: Call) -> Iterator[str]:
        if wanted.arguments is not None and self.spec.arguments != "ignore":
            extra_keys = self.spec.arguments == "superset"
            yield from differences(call.arguments, wanted.arguments, "", extra_keys)

    def _fits(self, wanted: _Expected, call: Call) -> bool:
        return wanted.tool == call.tool and not any(self._differences(wanted, call))

    def _faults(
        self, wanted: list[_Expected], made: list[Call], failed: list[Call]
    ) -> Iterator[Fault]:
        match = self.spec.match
        pairs = pair_up(wanted, made, self._fits)
        missing = [item for index, item in enumerate(wanted) if index not in pairs]
        paired = set(pairs.values())
        surplus = [call for index, call in enumerate(made) if index not in paired]
        if match == "strict" and not missing and not surplus:
            for item, call in zip(wanted, made, strict=True):
                if not self._fits(item, call):
                    message = f"{_spell(call)} came where {_spell(item)} was expected"
                    yield f"order:{call.tool}", message, call
                    return
        # A call that is nearly an expected one is one fault, and the nearest are paired first.
        near = sorted(
            (len(list(self._differences(item, call))), one, other)
            for one, item in enumerate(missing)
            for other, call in enumerate(surplus)
            if item.tool == call.tool
        )
        open_wanted, open_made = dict(enumerate(missing)), dict(enumerate(surplus))
        for _, one, other in near:
            if one in open_wanted and other in open_made:
                item, call = open_wanted.pop(one), open_made.pop(other)
                message = f"{call.tool}: {some(self._differences(item, call), '; ', 3)}"
                yield f"arguments:{call.tool}", message, call
        for item in open_wanted.values() if match != "subset" else []:
            tried = next((call for call in failed if call.tool == item.tool), None)
            message = f"missing call {_spell(item)}" + (" (an attempt failed)" if tried else "")
            yield f"missing:{item.tool}", message, tried
        for call in open_made.values() if match != "superset" else []:
            yield f"unexpected:{call.tool}", f"unexpected call {_spell(call)}", call


def _spell(call: Call | _Expected) -> str:
    return call.tool if call.arguments is None else f"{call.tool} {show(call.arguments)}"


def _read(item: Any) -> _Expected:
    """A tool's name, or a call as evalkit, OpenAI, Anthropic, LangChain or DeepEval write it."""
    if isinstance(item, str) and item.strip():
        return _Expected(item, None)
    if isinstance(item, dict):
        call = item["function"] if isinstance(item.get("function"), dict) else item
        tool = call.get("name") or call.get("tool")
        keys = ("arguments", "args", "kwargs", "input", "parameters", "input_parameters")
        arguments = next((call[key] for key in keys if call.get(key) is not None), None)
        if isinstance(tool, str):
            return _Expected(tool, decoded(arguments))
    raise CheckError(f"the expected call {show(item)} has no name")
