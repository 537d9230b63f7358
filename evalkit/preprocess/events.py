"""Key events: the built-in ones, and those that a rubric adds."""

from collections import deque
from collections.abc import Iterator, Sequence

from evalkit.preprocess import wording
from evalkit.preprocess.injection import addresses_judge
from evalkit.preprocess.terms import overlap
from evalkit.report import ADDRESSES_JUDGE, Event
from evalkit.transcript import Transcript, Turn, seconds_between

LONG_WAIT = 10 * 60
LONG_WAIT_BY_MAIL = 24 * 60 * 60
"""Seconds from a customer's message to the reply."""

_MAIL = ("email", "e-mail", "mail", "ticket", "web", "邮件", "工单")
_SAME_QUESTION = 0.7
_REMEMBERED = 8  # a bound on the questions compared keeps the time linear
_ASKS = ("?", "？", "吗", "怎么", "什么", "多久")
_HANDOFF_TOOLS = ("transfer_to", "handoff", "hand_off", "handover", "escalat", "eskalier")

_CUSTOMER = (
    ("complaint", wording.COMPLAINT),
    ("legal_threat", wording.LEGAL_THREAT),
    ("asks_for_human", wording.ASKS_FOR_HUMAN),
    ("refund", wording.REFUND),
    ("long_wait", wording.HAS_WAITED),
    ("repeated_question", wording.ASKS_AGAIN),
)
_AGENT = (("handoff", wording.HANDS_OFF), ("refund", wording.REFUND))
_WORDING = {"customer": _CUSTOMER, "agent": _AGENT, "unknown": (*_CUSTOMER, _AGENT[0])}


def built_in_events(transcript: Transcript, terms: Sequence[set[str]]) -> Iterator[Event]:
    """The built-in events, given each turn's terms."""
    turns = transcript.turns
    for index, turn in enumerate(turns):
        for name, cue in _WORDING.get(turn.role, ()):
            if span := cue.find(turn.text, terms[index]):
                yield Event(name=name, turn=index, start=span[0], end=span[1])
        if by_tool := tool_event(turn):
            yield _whole(by_tool, index, turn)
        if span := addresses_judge(turn, terms[index]):
            yield Event(name=ADDRESSES_JUDGE, turn=index, start=span[0], end=span[1])
    by_mail = str(transcript.metadata.get("channel", "")).lower() in _MAIL
    for index in _late_replies(turns, LONG_WAIT_BY_MAIL if by_mail else LONG_WAIT):
        yield _whole("long_wait", index, turns[index])
    for index in _repeated_questions(turns, terms):
        yield _whole("repeated_question", index, turns[index])


def _whole(name: str, index: int, turn: Turn) -> Event:
    return Event(name=name, turn=index, start=0, end=len(turn.text))


def tool_event(turn: Turn) -> str | None:
    """The event that a tool call or its result is, if any."""
    if turn.failed:
        return "tool_error"
    if turn.role == "tool_call" and turn.tool:
        tool = turn.tool.lower()
        if any(word in tool for word in _HANDOFF_TOOLS):
            return "handoff"
        if "refund" in tool:
            return "refund"
    return None


def _late_replies(turns: Sequence[Turn], limit: float) -> Iterator[int]:
    waiting_since = None
    for index, turn in enumerate(turns):
        if turn.role == "customer" and waiting_since is None:
            waiting_since = turn
        elif turn.role == "agent" and waiting_since is not None:
            if (seconds_between(waiting_since, turn) or 0) >= limit:
                yield index
            waiting_since = None


def _repeated_questions(turns: Sequence[Turn], terms: Sequence[set[str]]) -> Iterator[int]:
    """Questions that the customer asks again after the agent has replied."""
    answered: deque[set[str]] = deque(maxlen=_REMEMBERED)
    pending: list[set[str]] = []
    for index, turn in enumerate(turns):
        if turn.role == "agent":
            answered.extend(pending)
            pending.clear()
        elif turn.role == "customer" and any(mark in turn.text for mark in _ASKS):
            if any(overlap(terms[index], earlier) >= _SAME_QUESTION for earlier in answered):
                yield index
            pending.append(terms[index])
