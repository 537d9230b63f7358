"""A Python function as a tool. Its signature and docstring are what the agent is told."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import ConfigDict, Field, ValidationError, create_model

from evalkit.experiments.own_agent import case_of
from evalkit.experiments.user_code import Raised, UserCode, cause_of
from evalkit.llm.tool_loop import Refusal, Tool
from evalkit.support.errors import JudgeError, SetupError
from evalkit.text.plain import plain
from evalkit.transcript import Transcript

_GIVEN = ("state", "case")
"""The parameters that evalkit fills, and of which the agent learns nothing."""


class Function:
    """One such tool."""

    def __init__(self, function: Callable[..., Any], code: UserCode) -> None:
        self._function, self._code = function, code
        name = getattr(function, "__name__", type(function).__name__)
        try:
            self._takes = inspect.signature(function, eval_str=True).parameters
            self._arguments = create_model(
                name, __config__=ConfigDict(extra="forbid"), **self._fields()
            )
            schema = self._arguments.model_json_schema()
        except Exception as error:
            raise SetupError(f"{code.file}: {name} cannot be a tool: {cause_of(error)}") from None
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)
        self.tool = Tool(name, inspect.getdoc(function) or "", schema)

    @property
    def has_state(self) -> bool:
        return "state" in self._takes

    async def call(self, arguments: dict[str, Any], talk: Transcript) -> Any:
        """Its result. It may change `talk.state`. Raises `Refusal`, or `JudgeError` for a crash."""
        try:
            checked = self._arguments.model_validate(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise Refusal(f"Error: {'; '.join(faults)}") from None
        names = {key: field.alias or key for key, field in self._arguments.model_fields.items()}
        values = {names[key]: value for key, value in checked}
        given = {"state": talk.state, "case": case_of(talk)}
        values |= {name: given[name] for name in _GIVEN if name in self._takes}
        try:
            result = await self._code.call(self.tool.name, partial(self._function, **values))
        except Raised as raised:
            if isinstance(raised.error, ValueError):
                raise Refusal(f"Error: {raised.error}") from None
            raise JudgeError(f"the tool {raised}; to refuse a call, raise ValueError") from None
        try:
            return plain(result)
        except ValueError as error:
            raise JudgeError(f"the result of the tool {self.tool.name}: {error}") from None

    def _fields(self) -> dict[str, Any]:
        """Under aliases, since a parameter may be called `json` or `_id`, and a field may not."""
        fields: dict[str, Any] = {}
        for name, each in self._takes.items():
            if name in _GIVEN or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                continue
            kind = Any if each.annotation is each.empty else each.annotation
            default = ... if each.default is each.empty else each.default
            fields[f"argument_{name}"] = kind, Field(default, alias=name)
        return fields
