"""The user's own agent: a Python function from the messages so far to the answer."""

import copy
import inspect
from collections.abc import Sequence
from functools import partial
from typing import Any

from evalkit.experiments.speakers import Answer
from evalkit.experiments.user_code import UserCode
from evalkit.llm.tool_loop import Tool, as_messages
from evalkit.readers.messages import to_turns
from evalkit.support.digest import digest
from evalkit.support.errors import JudgeError, SetupError
from evalkit.text.plain import plain
from evalkit.transcript import Transcript, Turn

_RETURNS = "return text, a list of messages, or a dict with messages and optionally context, state"


class OwnAgent:
    """Calls `name`, which is `file.py:function` or `module:function`."""

    def __init__(self, name: str, version: str | None, code: UserCode) -> None:
        self._name, self._code = name, code
        self._function, source = code.load(name, "the agent")
        try:
            self._takes = inspect.signature(self._function).parameters
        except (TypeError, ValueError):
            raise SetupError(f"{code.file}: the agent {name} is no function") from None
        self.fingerprint = digest(source, name.rpartition(":")[2], version)

    async def answer(self, so_far: Transcript, tools: Sequence[Tool]) -> Answer:
        call = partial(self._function, as_messages(so_far.turns))
        if "case" in self._takes:
            call = partial(call, case=case_of(so_far))
        if "tools" in self._takes:
            call = partial(call, tools=copy.deepcopy([tool.declaration for tool in tools]))
        returned = await self._code.call(self._name, call)
        try:
            return _answer(returned, so_far.turns)
        except (ValueError, TypeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise JudgeError(f"{self._name}: {cause}; {_RETURNS}") from None


def case_of(talk: Transcript) -> dict[str, Any]:
    """What the user's code may know of a case. `expected` holds the right answers, and is not."""
    known = {"id", "task", "trial", "context", "metadata"}
    return talk.model_dump(include=known | {"state"} if talk.state else known)


def _answer(returned: object, given: Sequence[Turn]) -> Answer:
    if hasattr(returned, "model_dump"):  # a message of OpenAI's or Anthropic's library
        returned = returned.model_dump(exclude_none=True)
    extras: dict[str, Any] = {}
    if isinstance(returned, dict) and "messages" in returned:
        extras = {key: plain(copy.deepcopy(returned.get(key))) for key in ("context", "state")}
        returned = returned["messages"]
    if isinstance(returned, str):
        returned = [{"role": "assistant", "content": returned}] if returned.strip() else []
    if not isinstance(returned, list | tuple | dict):
        raise TypeError(f"it returned {type(returned).__name__}")
    messages = [returned] if isinstance(returned, dict) else returned
    turns = to_turns(
        m.model_dump(exclude_none=True) if hasattr(m, "model_dump") else m for m in messages
    )
    if any(turn.role == "customer" for turn in turns):
        # Many frameworks hand back the whole conversation.
        had = _since_customer(to_turns(as_messages(given)))
        turns = _since_customer(turns)[len(had) :]
    if not turns:
        raise ValueError("it returned no answer")
    return Answer(turns=turns, **extras)


def _since_customer(turns: list[Turn]) -> list[Turn]:
    asked = max((n for n, turn in enumerate(turns) if turn.role == "customer"), default=-1)
    return turns[asked + 1 :]
