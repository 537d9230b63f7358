"""What rules and conditions can ask of a transcript: its calls, its words and its data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from evalkit.report import Evidence
from evalkit.rubric import paths
from evalkit.rubric.fields import source_of
from evalkit.rubric.path_words import in_words
from evalkit.support.errors import CheckError
from evalkit.text.plain import parse_json
from evalkit.transcript import SPOKEN, Transcript, Turn, tool_results


@dataclass
class Call:
    """A tool call with its result."""

    index: int
    turn: Turn
    result_index: int | None = None
    result_turn: Turn | None = None

    @property
    def tool(self) -> str:
        return self.turn.tool or ""

    @property
    def failed(self) -> bool:
        return bool(self.result_turn and self.result_turn.failed)

    @property
    def arguments(self) -> Any:
        return self.turn.arguments

    def argument(self, name: str) -> Any:
        return self.arguments.get(name) if isinstance(self.arguments, dict) else None

    @cached_property
    def result(self) -> Any:
        """The result as data where it is JSON, else as text."""
        return parse_json(self.result_turn.text) if self.result_turn else None

    @property
    def evidence(self) -> Evidence:
        return Evidence.at(self.index, self.turn.text)


def is_among(tool: str, names: Sequence[str]) -> bool:
    """Whether `tool` is one of `names`, which may hold `*`."""
    return tool in names or any(fnmatchcase(tool, name) for name in names if "*" in name)


class Facts:
    """One transcript. What is worked out for one rule is kept for the next."""

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript

    def turns(self, role: str, position: str = "any", within: int = 1) -> list[tuple[int, Turn]]:
        """The turns of a role that hold text, with their numbers."""
        roles = SPOKEN if role == "any" else (role,)
        turns = [
            (index, turn)
            for index, turn in enumerate(self.transcript.turns)
            if turn.role in roles and turn.text and not turn.text.isspace()
        ]
        if position == "any":
            return turns
        return turns[:within] if position == "first" else turns[-within:]

    def unattributed(self, role: str) -> list[tuple[int, Turn]]:
        """The turns that may be this role's. Raises `CheckError` if it has no others."""
        unknown = self.turns("unknown") if role in ("agent", "customer") else []
        if unknown and not self.turns(role):
            raise CheckError(f"the speakers are unknown, so the {role}'s words cannot be checked")
        return unknown

    @cached_property
    def calls(self) -> list[Call]:
        turns = self.transcript.turns
        results = tool_results(turns)
        return [
            Call(
                index, turn, results.get(index), turns[results[index]] if index in results else None
            )
            for index, turn in enumerate(turns)
            if turn.role == "tool_call"
        ]

    def calls_of(self, tools: Sequence[str], ignore_failed: bool = False) -> list[Call]:
        return [
            call
            for call in self.calls
            if is_among(call.tool, tools) and not (ignore_failed and call.failed)
        ]

    def search(self, path: str, names: Mapping[str, Any] | None = None) -> Any:
        """The value at a JMESPath expression, which may also start with one of `names`."""
        return paths.search(path, {**self._data(path), **(names or {})})

    def is_true(self, path: str, names: Mapping[str, Any] | None = None) -> bool:
        """As `search`, for a path that is a test."""
        return paths.is_true(path, {**self._data(path), **(names or {})})

    def observe(self, path: str) -> Any:
        """A value to be checked. One that the state lacks is None: the agent did not make it.

        Without any state, or where other data is missing, nothing is known: a `CheckError`.
        """
        roots = paths.roots(path)
        for root in sorted(roots & {"state", "expected"}):
            if not getattr(self.transcript, root):
                raise CheckError(f"this transcript has no {root}")
        found = self.search(path)
        if found is None and not roots & {"state", "calls", "turns"}:
            raise CheckError(f"this transcript has no {in_words(path)}")
        return found

    def resolve(self, value: Any) -> Any:
        """`value` with each `{from: path}` filled in. A missing one raises `CheckError`."""
        if path := source_of(value):
            if (found := self.search(path)) is None:
                raise CheckError(f"this transcript has no {in_words(path)}")
            return found
        if isinstance(value, dict):
            return {key: self.resolve(item) for key, item in value.items()}
        return [self.resolve(item) for item in value] if isinstance(value, list) else value

    def _data(self, path: str) -> dict[str, Any]:
        wanted = paths.roots(path)
        return {root: self._root(root) for root in paths.ROOTS if wanted & {root, "@"}}

    def _root(self, name: str) -> Any:
        if name == "turns":
            return self._turn_data
        return self._call_data if name == "calls" else getattr(self.transcript, name)

    @cached_property
    def _turn_data(self) -> list[dict[str, Any]]:
        return [turn.model_dump(mode="json") for turn in self.transcript.turns]

    @cached_property
    def _call_data(self) -> list[dict[str, Any]]:
        return [
            {"tool": c.tool, "arguments": c.arguments, "result": c.result, "failed": c.failed}
            for c in self.calls
        ]
