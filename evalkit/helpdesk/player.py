"""Let a tool-calling model work a shift."""

import json
from dataclasses import dataclass
from typing import Any

from evalkit.helpdesk.desk import Action, Desk, Refused
from evalkit.helpdesk.record import as_transcript
from evalkit.helpdesk.shift import Shift
from evalkit.llm.client import Client
from evalkit.llm.messages import Request, ToolCall
from evalkit.support.errors import JudgeError, Unavailable
from evalkit.transcript import Transcript, Turn

MOST_STEPS = 30
"""Replies in a shift. Reading the desk and one call for each ticket take ten."""

_HOW = (
    "Read the tickets and the documentation with the tool `supportdienst`. Work on each ticket "
    "with the tool `ticket`. When all are done, say so in one sentence and call no tool."
)


def _tools() -> list[dict[str, Any]]:
    # Without the nulls of optional fields, which some providers' tool schemas refuse.
    fields = {
        name: {**field.get("anyOf", [field])[0], "description": field["description"]}
        for name, field in Action.model_json_schema()["properties"].items()
    }
    fields["antwort"].pop("maxLength")  # a server that makes a grammar of it may fail on the count
    functions = [
        {
            "name": "supportdienst",
            "description": "Read the tickets as they stand, and the product documentation.",
            "parameters": {"type": "object", "properties": {}},
        },
        {
            "name": "ticket",
            "description": Action.__doc__,
            "parameters": {"type": "object", "properties": fields, "required": ["ticket"]},
        },
    ]
    return [{"type": "function", "function": function} for function in functions]


@dataclass(frozen=True)
class Player:
    """A model with the system prompt under test. It cannot ask the referee."""

    client: Client
    model: str
    prompt: str = ""

    async def play(self, shift: Shift, trial: int = 0) -> Transcript:
        """The shift as the model left it.

        Where the model failed to reply there is no end state, so the verdict is `error`.
        """
        id = f"seed-{shift.seed}" + (f"-{trial}" if trial else "")
        work: list[Turn] = []
        try:
            ended = await self._work(shift.desk, work, id, trial)
        except (JudgeError, Unavailable) as error:
            work.append(Turn(role="note", text=str(error)))
            broken = as_transcript(shift, id, trial, agent=self.model, ended="error")
            return broken.model_copy(update={"turns": work, "state": {}})
        return as_transcript(shift, id, trial, work, agent=self.model, ended=ended)

    async def _work(self, desk: Desk, work: list[Turn], id: str, trial: int) -> str:
        briefing = "\n".join([desk.aufgabe, "", *(f"- {rule}" for rule in desk.regeln), "", _HOW])
        messages: list[dict[str, Any]] = [{"role": "user", "content": briefing}]
        if self.prompt:
            messages.insert(0, {"role": "system", "content": self.prompt})
        work += [Turn(role="system", text=message["content"]) for message in messages]
        tools = _tools()
        for _ in range(MOST_STEPS):
            request = Request(
                list(messages), max_tokens=2048, tools=tools, sample=trial, subjects=[id]
            )
            reply = await self.client.ask(self.model, request, lambda reply: reply)
            if reply.text.strip():
                work.append(Turn(role="note", speaker=self.model, text=reply.text))
            if not reply.tool_calls:
                return "completed"
            calls = [_as_sent(call) for call in reply.tool_calls]
            messages.append(
                {"role": "assistant", "content": reply.text or None, "tool_calls": calls}
            )
            for call in reply.tool_calls:
                asked, answered = _carry_out(desk, call)
                work += [asked, answered]
                messages.append({"role": "tool", "tool_call_id": call.id, "content": answered.text})
        return "max_steps"


def _arguments(call: ToolCall) -> Any:
    try:
        return json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        return None


def _as_sent(call: ToolCall) -> dict[str, Any]:
    # Providers refuse a history that holds broken JSON, even their own model's.
    arguments = call.arguments if isinstance(_arguments(call), dict) else ""
    function = {"name": call.name, "arguments": arguments or "{}"}
    return {"id": call.id, "type": "function", "function": function}


def _carry_out(desk: Desk, call: ToolCall) -> tuple[Turn, Turn]:
    arguments, failed = _arguments(call), False
    try:
        if call.name == "supportdienst":
            result = desk.model_dump_json(include={"tickets", "doku"})
        elif call.name == "ticket":
            changed = desk.apply(Action.of(arguments))
            result = changed.model_dump_json(exclude={"von", "betreff", "text"})
        else:
            raise Refused(f"there is no tool {call.name!r}; there are supportdienst and ticket")
    except Refused as refusal:
        result, failed = f"Error: {refusal}", True
    same: dict[str, Any] = {"tool": call.name, "call_id": call.id}
    return (
        Turn(role="tool_call", text=call.arguments, arguments=arguments, **same),
        Turn(role="tool_result", text=result, is_error=failed, **same),
    )
