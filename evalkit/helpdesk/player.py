"""Let a tool-calling model work a shift."""

from dataclasses import dataclass
from functools import partial

from evalkit.helpdesk.desk import Action, Desk, Refused
from evalkit.helpdesk.record import as_transcript
from evalkit.helpdesk.shift import Shift
from evalkit.llm.client import Client
from evalkit.llm.messages import Request
from evalkit.llm.tool_loop import Refusal, Tool, act, as_messages, as_turns
from evalkit.support.errors import JudgeError, Unavailable
from evalkit.transcript import Transcript, Turn

MOST_STEPS = 30
"""Replies in a shift. Reading the desk and one call for each ticket take ten."""

_HOW = (
    "Read the tickets and the documentation with the tool `supportdienst`. Work on each ticket "
    "with the tool `ticket`. When all are done, say so in one sentence and call no tool."
)


def _tools() -> list[Tool]:
    # Without the nulls of optional fields, which some providers' tool schemas refuse.
    fields = {
        name: {**field.get("anyOf", [field])[0], "description": field["description"]}
        for name, field in Action.model_json_schema()["properties"].items()
    }
    fields["antwort"].pop("maxLength")  # a server that makes a grammar of it may fail on the count
    return [
        Tool(
            "supportdienst",
            "Read the tickets as they stand, and the product documentation.",
            {"type": "object", "properties": {}},
        ),
        Tool(
            "ticket",
            Action.__doc__ or "",
            {"type": "object", "properties": fields, "required": ["ticket"]},
        ),
    ]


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
            return broken.model_copy(update={"turns": self._as_notes(work), "state": {}})
        return as_transcript(shift, id, trial, self._as_notes(work), agent=self.model, ended=ended)

    async def _work(self, desk: Desk, work: list[Turn], id: str, trial: int) -> str:
        briefing = "\n".join([desk.aufgabe, "", *(f"- {rule}" for rule in desk.regeln), "", _HOW])
        opening = [{"role": "user", "content": briefing}]
        if self.prompt:
            opening.insert(0, {"role": "system", "content": self.prompt})
        work += [Turn(role="system", text=message["content"]) for message in opening]
        tools = _tools()

        async def step() -> list[Turn]:
            request = Request(
                [*opening, *as_messages(work)],
                max_tokens=2048,
                tools=[tool.declaration for tool in tools],
                sample=trial,
                subjects=[id],
            )
            return await self.client.ask(self.model, request, as_turns)

        done = await act(work, step, tools, partial(_carry_out, desk), MOST_STEPS)
        return "completed" if done else "max_steps"

    def _as_notes(self, work: list[Turn]) -> list[Turn]:
        """What the model says between its calls reaches no customer."""
        note = {"role": "note", "speaker": self.model}
        return [turn.model_copy(update=note) if turn.role == "agent" else turn for turn in work]


async def _carry_out(desk: Desk, call: Turn) -> str:
    if call.tool == "supportdienst":
        return desk.model_dump_json(include={"tickets", "doku"})
    try:
        changed = desk.apply(Action.of(call.arguments))
    except Refused as refusal:
        raise Refusal(f"Error: {refusal}") from None
    return changed.model_dump_json(exclude={"von", "betreff", "text"})
