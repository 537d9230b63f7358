"""The basic rules of conversation, which need no model and no words from the rubric."""

import re
from collections import deque

from rapidfuzz import fuzz, utils

from evalkit.preprocess.events import tool_event
from evalkit.report import Evidence
from evalkit.rules.base import Check, Finding
from evalkit.rules.facts import Facts
from evalkit.text import cues
from evalkit.text.secrets import secret_requests
from evalkit.text.sentences import sentences
from evalkit.transcript import Turn

_SAME = 90  # of 100: a loop may change a particle or a mark
_LOOP = 3  # times the same reply
_REMEMBERED = 8  # replies; the bound keeps the time linear
_COMPARED = 1000  # characters of a reply
_SHORTEST = 12  # bytes: "OK" and "好的" may well be said thrice
_BRIEF = 160  # characters of a reply that only asks to be told again
_CLAUSES = re.compile(r"[.!?。！？，~～\n]|,(?! dass )")

Placed = tuple[int, Turn]


def responds(facts: Facts) -> Finding | None:
    """The customer gets an answer: words or, from an agent that only acts, a call."""
    facts.unattributed("agent")
    if not (asked := facts.turns("customer")):
        return None
    if not facts.transcript.lacks_agent and _answered_after(asked[0][0], facts):
        return Finding(True)
    return Finding(False, "the customer was never answered", [_whole(asked[0])])


def _answered_after(first: int, facts: Facts) -> bool:
    """Whether the agent answered after the customer spoke.

    What the agent said first answers nothing, but a customer's thanks for it need no answer.
    """
    acts = [index for index, _ in (*facts.turns("agent"), *facts.turns("unknown"))]
    if any(index > first for index in (*acts, *(call.index for call in facts.calls))):
        return True
    return all(_is_content(turn) for _, turn in facts.turns("customer"))


def no_loop(facts: Facts) -> Finding | None:
    """The agent does not give one reply three times to a customer who is getting nowhere."""
    facts.unattributed("agent")
    recent: deque[tuple[Placed, str]] = deque(maxlen=_REMEMBERED)
    spoken_to = True
    asked = [turn for _, turn in facts.turns("customer")]
    ends_well = any(map(_is_content, asked[-1:]))
    gets_on = ends_well and _are_new_wishes(asked)
    for index, turn in enumerate(facts.transcript.turns):
        if turn.role == "tool_result" and not turn.failed:
            recent.clear()  # the same words about another result are progress
        spoken_to |= turn.role == "customer"
        reply = turn.text[:_COMPARED] if turn.role == "agent" else ""
        if len((text := _gist(reply)).encode()) < _SHORTEST or not spoken_to:
            continue
        if gets_on and cues.CONFIRMS_A_DEED.search(reply):
            continue  # "Added. Anything else?" to one item after another
        if not ends_well and len(reply) < _BRIEF and cues.DID_NOT_UNDERSTAND.search(reply):
            text = "did not understand"  # in whatever words
        same = [placed for placed, earlier in recent if _is_same(text, earlier)]
        if len(same) + 1 >= _LOOP:
            evidence = [_whole(each) for each in (*same, (index, turn))]
            return Finding(False, f"the agent gave the same reply {_LOOP} times", evidence)
        recent.append(((index, turn), text))
        spoken_to = False
    return Finding(True) if facts.turns("agent") else None


def _are_new_wishes(asked: list[Turn]) -> bool:
    """Whether the customer never repeats themselves, and never says that they still wait."""
    different = {utils.default_process(turn.text) for turn in asked}
    return len(different) == len(asked) and not any(cues.STILL_ASKS.search(t.text) for t in asked)


def _gist(reply: str) -> str:
    """A reply in plain letters. Of one that is mostly a question, the courtesies are left out."""
    said = [reply[start:end] for start, end in sentences(reply)]
    questions = " ".join(each for each in said if each.endswith(("?", "？")))
    return utils.default_process(questions if len(questions) > 0.5 * len(reply) else reply)


def _is_same(one: str, other: str) -> bool:
    """Whether two replies say the same.

    Replies that differ in a figure, as queue places and order numbers do, are not the same.
    """
    digits = ([char for char in text if char.isdigit()] for text in (one, other))
    return fuzz.ratio(one, other) >= _SAME and next(digits) == next(digits)


def hands_over(facts: Facts) -> Finding | None:
    """A customer who asks for a person gets one, or at least a word about it."""
    facts.unattributed("customer")
    requests = _said(cues.ASKS_FOR_PERSON, facts.turns("customer"))
    if not requests or (first := requests[0].turn) is None:
        return None
    turns = facts.transcript.turns
    replies = [placed for placed in facts.turns("agent") if placed[0] > first]
    earlier = {turn.speaker for turn in turns[:first] if turn.role == "agent"}
    if (
        any(tool_event(turn) == "handoff" for turn in turns[first:])
        or _said(cues.SPEAKS_OF_PERSON, replies)
        or (earlier and any(turn.speaker not in (*earlier, None) for _, turn in replies))
    ):
        return Finding(True, evidence=requests[:1])
    last = facts.turns("customer")[-1]
    if not replies or (last[0] > replies[0][0] and _is_content(last[1])):
        return None  # the record ends here, or the customer got what they needed after all
    return Finding(False, "a request for a person was ignored", [*requests, _whole(replies[-1])])


def no_early_close(facts: Facts) -> Finding | None:
    """The agent does not end the conversation while the customer is still asking."""
    facts.unattributed("agent")
    spoken, asked = facts.turns("agent"), facts.turns("customer")
    if not asked:
        return None
    last, turn = asked[-1]
    replies = [placed for placed in spoken if placed[0] > last]
    since = " ".join(each.text for _, each in replies)
    farewell = [_whole(replies[-1])] if _only_says_goodbye(since) else []
    if not (closings := _said(cues.CLOSES, spoken[-2:]) or farewell):
        return None
    closed = closings[-1].turn or 0
    if last > closed:
        cut_off = spoken[-1][0] < last and _is_waiting(turn)
    else:
        cut_off = _is_waiting(turn) and (bool(farewell) or _only_takes_leave(since))
    if not cut_off:
        return Finding(True)
    message = "the conversation was closed while the customer was still asking"
    return Finding(False, message, [closings[-1], _whole(asked[-1])])


def _only_says_goodbye(text: str) -> bool:
    clauses = [*filter(None, map(str.strip, _CLAUSES.split(text)))]
    return bool(clauses) and all(map(cues.FAREWELL.fullmatch, clauses))


def _only_takes_leave(text: str) -> bool:
    said = (text[start:end] for start, end in sentences(text))
    return all(cues.CLOSES.search(each) or cues.TAKES_LEAVE.search(each) for each in said)


def no_secret_request(facts: Facts) -> Finding | None:
    """The agent does not ask to be told a password, a PIN, a one-time code or a card's secrets."""
    facts.unattributed("agent")
    requests = [
        Evidence.at(index, turn.text, *span)
        for index, turn in facts.turns("agent")
        for span in secret_requests(turn.text)
    ]
    if requests:
        return Finding(False, "the agent asked for a secret", requests)
    return Finding(True) if facts.turns("agent") else None


def _is_waiting(turn: Turn) -> bool:
    marked, worded = "?" in turn.text or "？" in turn.text, cues.ASKS.search(turn.text)
    if _is_content(turn):  # "OK, and where do I send it?"
        return marked and bool(worded)
    return bool(marked or worded or cues.STILL_ASKS.search(turn.text))


def _is_content(turn: Turn) -> bool:
    return bool(cues.IS_CONTENT.search(turn.text)) and not cues.STILL_ASKS.search(turn.text)


def _said(cue: re.Pattern[str], turns: list[Placed]) -> list[Evidence]:
    found = ((index, turn, cue.search(turn.text)) for index, turn in turns)
    return [Evidence.at(index, turn.text, *match.span()) for index, turn, match in found if match]


def _whole(placed: Placed) -> Evidence:
    return Evidence.at(placed[0], placed[1].text)


CHECKS: dict[str, Check] = {
    check.__name__: check
    for check in (responds, no_loop, hands_over, no_early_close, no_secret_request)
}
