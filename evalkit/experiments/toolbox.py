"""A variant's tools: what the agent is told about them, and where their results come from."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from evalkit.experiments.file import RECORDED, DeclaredTool, ToolFile, beside
from evalkit.experiments.functions import Function
from evalkit.experiments.opening import Opening
from evalkit.experiments.replay import NoResult, exchanges, result_for
from evalkit.experiments.user_code import UserCode
from evalkit.llm.tool_loop import Refusal, Tool
from evalkit.rubric.loading import load_yaml
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError
from evalkit.text.plain import as_text
from evalkit.transcript import Transcript, Turn


class Toolbox:
    """The tools that an experiment lists under `tools`. Making it checks them, and calls none."""

    def __init__(
        self,
        listed: Sequence[str | DeclaredTool],
        recorded: Sequence[Tool],
        code: UserCode,
        admit: Callable[[Transcript], Transcript],
    ) -> None:
        self._code, self._admit = code, admit
        self._sources: list[str] = []
        self._functions: dict[str, Function] = {}
        self._standing: dict[str, str] = {}
        """The result of a declared tool that has one for all calls."""
        tools: dict[str, Tool] = {}
        for tool in (tool for each in listed if each != RECORDED for tool in self._load(each)):
            if not re.fullmatch(r"[A-Za-z0-9_.:-]{1,128}", tool.name):
                raise SetupError(
                    f"{code.file}: models cannot call a tool named {tool.name!r};"
                    " use the letters a to z, digits, - and _"
                )
            if tools.setdefault(tool.name, tool) is not tool:
                raise SetupError(f"{code.file}: two tools have the name {tool.name}")
        if RECORDED in listed:
            tools |= {tool.name: tool for tool in recorded if tool.name not in tools}
        self.tools = list(tools.values())
        declarations = [tool.declaration for tool in self.tools]
        self.fingerprint = digest(declarations, self._sources, self._standing)

    @property
    def declared(self) -> set[str]:
        """The tools that are no functions."""
        return {tool.name for tool in self.tools} - self._functions.keys()

    async def catch_up(self, talk: Transcript) -> None:
        """Bring the state to where `talk` is, by running the calls that it has made so far."""
        for call, result in exchanges(talk.turns):
            function = self._functions.get(call.tool or "")
            if function and function.has_state and not result.failed:
                with suppress(Refusal):
                    await function.call(call.arguments, talk)

    async def carry_out(self, call: Turn, talk: Transcript, opening: Opening) -> str:
        """The result of `call`. Raises `Refusal` for the agent, or `JudgeError` for the user."""
        try:
            return self._masked(await self._result(call, talk, opening))
        except Refusal as refusal:
            raise Refusal(self._masked(str(refusal))) from None

    async def _result(self, call: Turn, talk: Transcript, opening: Opening) -> str:
        if function := self._functions.get(call.tool or ""):
            return as_text(await function.call(call.arguments, talk))
        made = [each.call for each in exchanges(talk.turns)]
        if result := result_for(call, made, opening.given, exchanges(opening.recording)):
            if result.failed:
                raise Refusal(result.text)
            return result.text
        if call.tool not in self._standing:
            raise NoResult(call)
        return self._standing[call.tool]

    def _masked(self, result: str) -> str:
        """Under `redact`, what a function has fetched must not reach the model either."""
        alone = Transcript(id="result", turns=[Turn(role="tool_result", text=result)])
        return self._admit(alone).turns[0].text

    def _load(self, entry: str | DeclaredTool) -> Iterator[Tool]:
        if isinstance(entry, DeclaredTool):
            if "result" in entry.model_fields_set:
                self._standing[entry.name] = as_text(entry.result)
            yield Tool(entry.name, entry.description, entry.parameters)
        elif entry.lower().endswith((".json", ".yaml", ".yml")):
            for each in load_yaml(beside(self._code.file, entry), ToolFile).tools:
                yield from self._load(each)
        else:
            name = f"{entry}:TOOLS" if entry.endswith(".py") else entry
            found, source = self._code.load(name, "the tools")
            self._sources.append(source)
            for one in found if isinstance(found, list | tuple) else [found]:
                function = Function(one, self._code)
                self._functions[function.tool.name] = function
                yield function.tool
