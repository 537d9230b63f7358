"""The loop in which an agent calls tools and gets their results, until it calls none."""

import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evalkit.llm.messages import InvalidReply, Reply
from evalkit.text.plain import as_text
from evalkit.transcript import Turn, tool_results

Message = dict[str, Any]
Step = Callable[[], Awaitable[list[Turn]]]
"""Gives what the agent says and calls next."""


@dataclass(frozen=True)
class Tool:
    """What an agent is told about a tool."""

    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema of its arguments."""

    @property
    def declaration(self) -> Message:
        """In OpenAI's form."""
        function = {"name": self.name, "description": self.description}
        return {"type": "function", "function": {**function, "parameters": self.parameters}}


class Refusal(Exception):
    """A tool's error, word for word. The agent gets it as the call's result, and goes on."""


async def act(
    turns: list[Turn],
    step: Step,
    tools: Sequence[Tool],
    carry_out: Callable[[Turn], Awaitable[object]],
    max_steps: int,
) -> bool:
    """Add the agent's turns and its calls' results to `turns`. False if it never came to an end."""
    names = [tool.name for tool in tools]
    for _ in range(max_steps):
        turns += (added := await step())
        answered = tool_results(added)
        calls = [t for n, t in enumerate(added) if t.role == "tool_call" and n not in answered]
        if not (calls and tools):
            return True
        for call in calls:
            result = Turn(role="tool_result", tool=call.tool, call_id=call.call_id)
            try:
                if call.tool not in names:
                    raise Refusal(f"Error: there is no tool {call.tool!r}; use {', '.join(names)}")
                if not isinstance(call.arguments, dict):
                    raise Refusal("Error: the arguments could not be read; send an object in JSON")
                result.text = as_text(await carry_out(call))
            except Refusal as refusal:
                result.text, result.is_error = str(refusal), True
            turns.append(Turn.model_validate(dict(result)))
    return False


def as_turns(reply: Reply) -> list[Turn]:
    """A model's words and calls, without the thinking that some servers leave in front."""
    text = reply.text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if not (text or reply.tool_calls):
        raise InvalidReply("the reply holds no words for the other side")
    calls = [
        Turn(role="tool_call", tool=call.name, call_id=call.id, text=call.arguments)
        for call in reply.tool_calls
    ]
    return [Turn(role="agent", text=text), *calls] if text else calls


def as_messages(turns: Sequence[Turn]) -> list[Message]:
    """`turns` in OpenAI's form, without system prompts and internal notes.

    Providers refuse a history unless each call has an id of its own, arguments in JSON and its
    result right behind it. Logs often fall short of that, so a call without a result is left out.
    """
    results, ids = tool_results(turns), set[str]()
    paired, messages = set(results.values()), list[Message]()
    for together in _steps(turns):
        first = turns[together[0]]
        if first.role == "tool_result":
            if together[0] not in paired:
                text = json.dumps(first.text, ensure_ascii=False)
                messages.append({"role": "user", "content": f"(Your tool returned {text})"})
            continue
        role = "assistant" if first.role in ("agent", "tool_call") else "user"
        message: Message = {"role": role, "content": None}
        if first.role != "tool_call":
            message["content"] = first.text
        answers = []
        for index in filter(results.__contains__, together):
            call = turns[index]
            id = call.call_id if call.call_id and call.call_id not in ids else f"c{index:08}"
            ids.add(id)
            arguments = call.text if isinstance(call.arguments, dict) else ""
            function = {"name": call.tool, "arguments": arguments or "{}"}
            sent = {"id": id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(sent)
            text = turns[results[index]].text
            answers.append({"role": "tool", "tool_call_id": id, "content": text})
        if answers or message["content"]:
            messages += [message, *answers]
    return messages


def _steps(turns: Sequence[Turn]) -> Iterator[list[int]]:
    """The indexes of each message: the agent's words go with the calls that follow them."""
    step: list[int] = []
    for index, turn in enumerate(turns):
        if turn.role in ("system", "note"):
            continue
        if step and not (
            turn.role == "tool_call" and turns[step[0]].role in ("agent", "tool_call")
        ):
            yield step
            step = []
        step.append(index)
    if step:
        yield step
