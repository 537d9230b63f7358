"""One conversation out of spans that each repeat its history."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from evalkit.readers.doubts import is_mask
from evalkit.readers.messages import message_turns
from evalkit.readers.source import Origin
from evalkit.readers.traces.steps import Step
from evalkit.text.failures import reports_failure
from evalkit.text.plain import MAX_NESTING
from evalkit.transcript import SPOKEN, Turn, tool_results

_Key = tuple[str, str]
# Agents without native tool calls feed a tool's result back as if the user had said it.
_OBSERVATION = re.compile(r"\s*(Observation:|Call id:|<tool_response>)")
_ECHO_LENGTH = 40
_PROMPT_LENGTH = 1000
_RECENT = 50


class ConversationBuilder:
    """Takes a conversation's traces in order, and keeps each turn once."""

    def __init__(self, origin: Origin) -> None:
        self.turns: list[Turn] = []
        self.gap = ""
        """Why some of what was said is missing, if any is."""
        self._origin = origin
        self._counts: Counter[_Key] = Counter()
        self._latest: dict[_Key, int] = {}
        self._waiting: list[Turn] = []
        self._calls: dict[str, _Key] = {}
        self._trace_start = 0

    def add_trace(self, steps: list[Step]) -> None:
        self._trace_start = len(self.turns)
        by_id = {step.span.id: step for step in steps}
        above = {step.span.id: _ancestors(step, by_id) for step in steps}
        talking = [step for step in steps if step.kind == "model" and (step.asked or step.answered)]
        # Two layers of instrumentation record one call twice; the inner one saw the wire.
        wrappers = {
            outer.span.id for step in talking if step.asked for outer in above[step.span.id]
        }
        models = [step for step in talking if step.span.id not in wrappers]
        tools = [step for step in steps if step.kind == "tool" and not _twin(step, above)]
        outer = [step for step in steps if step.kind != "tool" and step.asked and step.answered]
        root = min(outer, key=lambda step: len(above[step.span.id]), default=None)
        if any(step.cut for step in models or filter(None, [root])):
            self.gap = (
                "its messages were cut off when they were recorded; raise the limits there "
                "(OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT, OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT)"
            )
        if root and not models:
            self._history(self._turns(root.asked), root.span.start)
        done = set()
        for step in sorted(models + tools, key=_order):
            content = json.dumps([step.asked, step.answered])
            if step.kind == "tool":
                self._tool(step)
            elif content not in done:
                self._model(step, inner=any(a.kind == "tool" for a in above[step.span.id]))
                done.add(content)
        if root and root not in models:
            self._frame(root, alone=not models)

    def _model(self, step: Step, *, inner: bool) -> None:
        """A model that a tool runs talks to the agent, and not to the customer."""
        if not inner:
            self._history(self._turns(step.asked), step.span.start)
        for turn in self._turns(step.answered):
            if inner and turn.role == "agent":
                turn.role = "note"
            self._add(turn, step.span.end)

    def _tool(self, step: Step) -> None:
        call = Turn(**step.asked[0])
        alike = [made for made in self._waiting if made.tool == call.tool]
        made = next(
            (made for made in self._waiting if call.call_id and made.call_id == call.call_id),
            next((made for made in alike if made.arguments == call.arguments), None),
        )
        if not (made := made or next(iter(alike), None)):
            self._add(made := call, step.span.start)
        for fields in step.answered:
            self._add(Turn(**fields | {"call_id": made.call_id}), step.span.end, made)

    def _history(self, turns: list[Turn], time: datetime | None) -> None:
        calls = {result: turns[call] for call, result in tool_results(turns).items()}
        seen: Counter[_Key] = Counter()
        previous: _Key | None = None
        inner = self._is_inner(turns)
        for index, turn in enumerate(turns):
            if turn.role == "customer" and previous and _OBSERVATION.match(turn.text):
                turn.role, turn.is_error = "tool_result", reports_failure(turn.text)
            last = index == len(turns) - 1
            key = self._key(turn, calls.get(index))
            seen[key] += 1
            again = last and self._said_again(turn, key, previous)
            previous = previous if turn.role == "system" else key
            if seen[key] <= self._counts[key] and not again:
                continue
            if self._is_echo(turn):
                self._counts[key] += 1
                continue
            self._add(turn, time if last else None, calls.get(index))
            if inner and turn.role == "customer":
                turn.role = "system"

    def _is_inner(self, turns: list[Turn]) -> bool:
        """Whether the "user" of this call is the application, prompting a planner or a helper."""
        if len(turns) == 1 and len(turns[0].text) > _PROMPT_LENGTH:
            return turns[0].text.startswith(("You are ", "Du bist ", "Sie sind ", "你是"))
        said = [t.text.strip() for t in self.turns[self._trace_start :] if t.role == "customer"]
        prompts = [self._key(turn, None) for turn in turns if turn.role == "system"]
        other_agent = bool(prompts) and not any(self._counts[key] for key in prompts)
        return bool(said) and other_agent and not any(said[0] in turn.text for turn in turns)

    def _said_again(self, turn: Turn, key: _Key, previous: _Key | None) -> bool:
        """Where the history is cut short, a second "yes" looks like the first."""
        if turn.role == "tool_result":
            return any(turn.call_id and call.call_id == turn.call_id for call in self._waiting)
        if turn.role != "customer":
            return False
        before = self._latest.get(key, -1)
        return self._latest.get(previous, -1) > before if previous else before < self._trace_start

    def _is_echo(self, turn: Turn) -> bool:
        """Some frameworks put the model's last answer or call into the history in other words."""
        if turn.role != "agent":
            return False
        said = (t.text.strip() for t in self.turns[-_RECENT:] if t.role == "agent")
        return any(len(text) > _ECHO_LENGTH and text in turn.text for text in said) or (
            turn.text.startswith(("Called Tool", "Calling tools")) and bool(self._calls)
        )

    def _frame(self, root: Step, *, alone: bool) -> None:
        """The outermost span has the customer's own words and the answer that they got."""
        questions = [t for t in self._turns(root.asked) if t.role == "customer"][-1:]
        asked = [t for t in self.turns[self._trace_start :] if t.role == "customer"]
        prompts = [t for t in asked if questions and questions[0].text.strip() in t.text]
        if not alone and not prompts:
            return
        for prompt in prompts:
            if prompt.text.strip() != questions[0].text.strip():
                prompt.role = "system"  # a template that the question was put into
        if prompts and all(prompt.role == "system" for prompt in prompts):
            questions[0].time = root.span.start
            self.turns.insert(self._trace_start, questions[0])
            self._counts[self._key(questions[0], None)] += 1
        said = "".join(t.text for t in self.turns[self._trace_start :] if t.role == "agent")
        for turn in self._turns(root.answered)[-1:]:
            if turn.role == "agent" and "".join(turn.text.split()) not in "".join(said.split()):
                self._add(turn, root.span.end)

    def _turns(self, messages: Iterable[Any]) -> list[Turn]:
        turns = [turn for message in messages for turn in message_turns(message, self._origin)]
        if any(is_mask(turn.text) for turn in turns if turn.role in SPOKEN):
            self.gap = "some of its messages were masked when they were recorded"
        return [
            turn
            for turn in turns
            if turn.role == "tool_result" or (turn.text.strip() and not is_mask(turn.text))
        ]

    def _key(self, turn: Turn, call: Turn | None) -> _Key:
        """A result is known by its call, since a span and the history spell it differently."""
        if turn.role == "tool_call":
            return turn.role, f"{turn.tool} {json.dumps(turn.arguments, sort_keys=True)}"
        key = self._key(call, None) if call else self._calls.get(turn.call_id or "")
        if turn.role == "tool_result" and key:
            return turn.role, key[1]
        return turn.role, turn.text.strip()

    def _add(self, turn: Turn, time: datetime | None, call: Turn | None = None) -> None:
        key = self._key(turn, call)
        turn.time = turn.time or time
        if turn.role == "tool_call":
            self._waiting = [*self._waiting[-_RECENT:], turn]
            self._calls[turn.call_id or f"#{len(self.turns)}"] = key
        elif turn.role == "tool_result":
            fitting = (
                i for i, made in enumerate(self._waiting) if self._key(made, None)[1] == key[1]
            )
            if (index := next(fitting, None)) is not None:
                del self._waiting[index]
        self._counts[key] += 1
        self._latest[key] = len(self.turns)
        self.turns.append(turn)


def _ancestors(step: Step, by_id: dict[str, Step]) -> list[Step]:
    found: dict[str, Step] = {}
    while (parent := step.span.parent) and parent in by_id and parent not in found:
        step = found[parent] = by_id[parent]
        if len(found) == MAX_NESTING:
            break
    return list(found.values())


def _twin(step: Step, above: dict[str, list[Step]]) -> bool:
    """Whether an outer span records the same call of a tool."""
    tool = step.asked[0]["tool"]
    return any(a.kind == "tool" and a.asked[0]["tool"] == tool for a in above[step.span.id])


def _order(step: Step) -> float:
    """A tool's result comes after whatever ran inside it."""
    time = (step.kind == "tool" and step.span.end) or step.span.start
    return time.timestamp() - 1e-6 * (step.kind == "tool") if time else 0
