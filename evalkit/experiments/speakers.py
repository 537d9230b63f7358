"""The agent and the customer of an experiment, played by a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import BaseModel

from evalkit.experiments.file import Speaker
from evalkit.judges.prompt import Prompts, quoted
from evalkit.llm.client import Client
from evalkit.llm.messages import Request
from evalkit.llm.tool_loop import Message, Tool, as_messages, as_turns
from evalkit.transcript import Transcript, Turn

DONE = "[DONE]"
"""What the simulated customer writes to end the conversation."""
_OPEN = "(The chat is open. Write your first message.)"


class Answer(BaseModel):
    """What an agent adds to a conversation. It may end in calls that are still to be made."""

    turns: list[Turn]
    context: list[str] | None = None
    state: dict[str, Any] | None = None


class Agent(Protocol):
    @property
    def fingerprint(self) -> str | None:
        """Where the agent's calls are not stored for it: a hash to store its conversations by."""

    async def answer(self, so_far: Transcript, tools: Sequence[Tool]) -> Answer:
        """Raises `JudgeError` where this conversation cannot go on."""


@dataclass(frozen=True)
class Voice:
    """A model with its parameters."""

    model: str
    spec: Speaker
    client: Client

    async def say(
        self, messages: list[Message], so_far: Transcript, tools: Sequence[Tool] = ()
    ) -> list[Turn]:
        request = Request(
            messages,
            self.spec.max_tokens,
            temperature=self.spec.temperature,
            tools=[tool.declaration for tool in tools],
            sample=so_far.trial,
            subjects=[so_far.id],
        )
        return await self.client.ask(self.model, request, as_turns)


@dataclass(frozen=True)
class PromptedAgent:
    """A system prompt and a model."""

    voice: Voice
    prompt: str | None
    fingerprint: None = None

    async def answer(self, so_far: Transcript, tools: Sequence[Tool]) -> Answer:
        recorded = [turn.text for turn in so_far.turns if turn.role == "system"]
        parts = recorded if self.prompt is None else [self.prompt.strip()]
        if so_far.context:
            parts += ["<documents>", *map(quoted, so_far.context), "</documents>"]
        system = [{"role": "system", "content": "\n".join(parts)}] if any(parts) else []
        said = as_messages(so_far.turns) if tools else _as_text(so_far.turns)
        said = said or [{"role": "user", "content": _OPEN}]
        return Answer(turns=await self.voice.say([*system, *said], so_far, tools))


@dataclass(frozen=True)
class SimulatedCustomer:
    """A model that pursues a goal. It sees only what a customer would."""

    voice: Voice
    prompts: Prompts

    async def speak(self, goal: str, so_far: Transcript) -> tuple[str, bool]:
        """The customer's next words, which may be none, and whether they are the last."""
        instructions = self.prompts.render("experiment-customer.md", goal=goal, done=DONE)
        roles = {"customer": "assistant", "agent": "user"}
        heard = [(roles[turn.role], turn.text) for turn in so_far.turns if turn.role in roles]
        messages = _merged([("user", _OPEN), *heard])
        if messages[-1]["role"] != "user":
            messages.append({"role": "user", "content": "(The agent says nothing.)"})
        said = await self.voice.say(
            [{"role": "system", "content": instructions}, *messages], so_far
        )
        words, done, _ = said[0].text.partition(DONE)
        return words.strip(), bool(done)


def _as_text(turns: Sequence[Turn]) -> list[Message]:
    """For a model without tools, which some providers do not let see tool messages."""
    said = []
    for turn in turns:
        if turn.role == "tool_result":
            said.append(("user", f"(Your tool {turn.tool} returned {quoted(turn.text)})"))
        elif turn.role in ("customer", "agent", "unknown"):
            said.append(("assistant" if turn.role == "agent" else "user", turn.text))
    return _merged(said)


def _merged(said: Sequence[tuple[str, str]]) -> list[Message]:
    """Some chat templates want the two roles to alternate."""
    messages: list[Message] = []
    for role, text in said:
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += f"\n\n{text}"
        elif text.strip():
            messages.append({"role": role, "content": text})
    return messages
