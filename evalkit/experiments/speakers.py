"""The agent and the customer of an experiment, played by a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import BaseModel

from evalkit.experiments.file import Speaker
from evalkit.judges.prompt import Prompts, quoted
from evalkit.llm.client import Client
from evalkit.llm.messages import InvalidReply, Reply, Request
from evalkit.transcript import Transcript, Turn

DONE = "[DONE]"
"""What the simulated customer writes to end the conversation."""

Message = dict[str, Any]


class Answer(BaseModel):
    """What an agent adds to a conversation before the customer speaks again."""

    turns: list[Turn]
    context: list[str] | None = None
    state: dict[str, Any] | None = None


class Agent(Protocol):
    @property
    def fingerprint(self) -> str | None:
        """Where the agent's calls are not stored for it: a hash to store its conversations by."""

    async def answer(self, so_far: Transcript) -> Answer:
        """Raises `JudgeError` where this conversation cannot go on."""


@dataclass(frozen=True)
class Voice:
    """A model with its parameters."""

    model: str
    spec: Speaker
    client: Client

    async def say(self, messages: list[Message], so_far: Transcript) -> str:
        request = Request(
            messages,
            self.spec.max_tokens,
            temperature=self.spec.temperature,
            sample=so_far.trial,
            subjects=[so_far.id],
        )
        return await self.client.ask(self.model, request, _spoken)


@dataclass(frozen=True)
class PromptedAgent:
    """A system prompt and a model."""

    voice: Voice
    prompt: str | None
    fingerprint: None = None

    async def answer(self, so_far: Transcript) -> Answer:
        recorded = [turn.text for turn in so_far.turns if turn.role == "system"]
        parts = recorded if self.prompt is None else [self.prompt.strip()]
        if so_far.context:
            parts += ["<documents>", *map(quoted, so_far.context), "</documents>"]
        system = [{"role": "system", "content": "\n".join(parts)}] if any(parts) else []
        text = await self.voice.say([*system, *_as_text(so_far.turns)], so_far)
        return Answer(turns=[Turn(role="agent", text=text)])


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
        messages = _merged([("user", "(The chat is open. Write your first message.)"), *heard])
        if messages[-1]["role"] != "user":
            messages.append({"role": "user", "content": "(The agent says nothing.)"})
        text = await self.voice.say(
            [{"role": "system", "content": instructions}, *messages], so_far
        )
        words, done, _ = text.partition(DONE)
        return words.strip(), bool(done)


def as_messages(turns: Sequence[Turn]) -> Iterator[Message]:
    """`turns` in OpenAI's form, without system prompts and internal notes."""
    calls: list[Message] = []
    for index, turn in enumerate(turns):
        if turn.role == "tool_call":
            function = {"name": turn.tool, "arguments": turn.text}
            calls.append({"id": turn.call_id, "type": "function", "function": function})
            if index + 1 == len(turns) or turns[index + 1].role != "tool_call":
                yield {"role": "assistant", "content": None, "tool_calls": calls}
                calls = []
        elif turn.role == "tool_result":
            yield {"role": "tool", "tool_call_id": turn.call_id, "content": turn.text}
        elif turn.role not in ("system", "note"):
            yield {"role": "assistant" if turn.role == "agent" else "user", "content": turn.text}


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


def _spoken(reply: Reply) -> str:
    """Without the thinking that some servers leave in front of it."""
    text = reply.text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if not text:
        raise InvalidReply("the reply holds no words for the other side")
    return text
