"""What is sent to a model and what comes back, without litellm's types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalkit.support.errors import JudgeError


@dataclass(frozen=True)
class Request:
    """One model call. The first message is the prefix that providers may cache."""

    messages: Sequence[Mapping[str, Any]]
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    """A JSON Schema for the reply, fit for OpenAI's strict mode."""
    temperature: float | None = None
    logprobs: bool = False
    tools: Sequence[Mapping[str, Any]] = ()
    sample: int = 0
    """The number of the sample or trial, which keeps repeats independent."""
    subjects: Sequence[str] = ()
    """The ids of the transcripts in the prompt, so that their replies can be erased."""
    questions: Sequence[str] = ()
    """A hash for each question in the prompt, under which `Client.recall` finds the reply."""


@dataclass(frozen=True)
class Token:
    """A token of the reply, with the log-probabilities of the likeliest ones in its place."""

    text: str
    alternatives: Mapping[str, float]


@dataclass(frozen=True)
class ToolCall:
    """A tool that the model calls. `arguments` is JSON as the model wrote it."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Reply:
    """A reply that was neither cut off nor refused."""

    text: str
    tokens: Sequence[Token] = ()
    tool_calls: Sequence[ToolCall] = ()


class InvalidReply(JudgeError):
    """Raised by a parser. The model is told the reason and asked again."""
