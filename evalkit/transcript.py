"""A conversation, as every reader gives it and every check takes it."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from evalkit.support.digest import digest
from evalkit.text.failures import reports_failure
from evalkit.text.plain import as_text, decoded, plain

Role = Literal["customer", "agent", "tool_call", "tool_result", "system", "note", "unknown"]

SPOKEN: tuple[Role, ...] = ("customer", "agent", "unknown")
"""The roles whose turns are speech between the two sides."""

_CALLS_IN_FLIGHT = 500
"""How far back a result looks for its call, which keeps pairing linear."""

_Text = Annotated[str, BeforeValidator(plain)]
_Data = Annotated[dict[str, Any], BeforeValidator(plain)]


class Turn(BaseModel):
    """One message, tool call or tool result. Evidence points into its `text`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    role: Role
    text: _Text = ""
    speaker: _Text | None = None
    time: datetime | None = None
    offset: float | None = None
    """Seconds from the start of a recording."""
    tool: _Text | None = None
    call_id: _Text | None = None
    arguments: Any = None
    is_error: bool | None = None

    @model_validator(mode="after")
    def _complete_call(self) -> Self:
        """Fill in a call's missing form.

        A call has its arguments both as data and as text, whichever was given.
        """
        if self.role == "tool_call" and self.arguments is None:
            self.arguments = decoded(self.text or "{}")
        if self.arguments is not None:
            self.arguments = plain(decoded(self.arguments))
            self.text = self.text or as_text(self.arguments)
        return self

    @property
    def seconds(self) -> float | None:
        """When this was said, for differences between turns. A time without a zone is UTC."""
        if self.time is None:
            return self.offset
        return (self.time if self.time.tzinfo else self.time.replace(tzinfo=UTC)).timestamp()

    @property
    def failed(self) -> bool:
        """Whether this is a result that is marked as an error or, without a mark, reads as one."""
        if self.role != "tool_result":
            return False
        return reports_failure(self.text) if self.is_error is None else self.is_error


class Transcript(BaseModel):
    """The turns of one conversation, and what is known around it."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: _Text = ""
    """A hash of the content where none is given."""
    turns: list[Turn]
    task: _Text = ""
    """Pairs transcripts across runs; the id where none is given."""
    trial: int = Field(default=0, ge=0, lt=2**63)
    metadata: _Data = Field(default_factory=dict)
    context: list[_Text] = Field(default_factory=list)
    """The documents that the agent had."""
    nothing_retrieved: bool = False
    """`context` was given as an empty list, and is not just unknown."""
    expected: _Data = Field(default_factory=dict)
    """This case's right answers."""
    state: _Data = Field(default_factory=dict)
    """The world after the conversation."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.id:
            content = self.model_dump(
                mode="json", exclude={"nothing_retrieved"}, exclude_defaults=True
            )
            self.id = digest(content)[:16]
        self.task = self.task or self.id
        if self.model_fields_set & {"context", "nothing_retrieved"} == {"context"}:
            self.nothing_retrieved = not self.context
        return self

    @property
    def lacks_agent(self) -> bool:
        """Whether it is certain that no agent said or did anything."""
        return not any(
            turn.role == "tool_call" or (turn.role in ("agent", "unknown") and turn.text.strip())
            for turn in self.turns
        )

    def text_digest(self) -> str:
        """A hash of what was said. A label that was given to another text is stale."""
        return digest([(turn.role, turn.text) for turn in self.turns])


def seconds_between(earlier: Turn, later: Turn) -> float | None:
    """The time from one turn to another.

    None where the two turns are not timed by the same clock.
    """
    start, end = earlier.seconds, later.seconds
    if start is None or end is None or (earlier.time is None) != (later.time is None):
        return None
    return end - start


def tool_results(turns: Sequence[Turn]) -> dict[int, int]:
    """The index of each answered call, with the index of its result.

    A result belongs to the latest unanswered call with its id. One without an id belongs to the
    first unanswered call of its tool among the latest calls that were made together.
    """
    results: dict[int, int] = {}
    waiting: list[int] = []
    for index, turn in enumerate(turns):
        if turn.role == "tool_call":
            waiting.append(index)
        elif turn.role == "tool_result":
            call = _answered_by(turn, waiting[-_CALLS_IN_FLIGHT:], turns)
            if call is not None:
                del waiting[bisect_left(waiting, call)]
                results[call] = index
    return results


def _answered_by(result: Turn, waiting: list[int], turns: Sequence[Turn]) -> int | None:
    if result.call_id:
        for call in reversed(waiting):
            if turns[call].call_id == result.call_id:
                return call
        waiting = [call for call in waiting if not turns[call].call_id]
    fitting = [call for call in waiting if result.tool in (None, turns[call].tool)]
    if not fitting:
        return None
    start = fitting[-1]
    while start > fitting[0] and turns[start - 1].role == "tool_call":
        start -= 1
    return fitting[bisect_left(fitting, start)]
