"""Cut a conversation at long pauses and changes of topic."""

from collections.abc import Sequence

from evalkit.preprocess.terms import overlap
from evalkit.preprocess.wording import NEW_TOPIC
from evalkit.transcript import SPOKEN, Turn, seconds_between

LONG_PAUSE = 30 * 60
"""Seconds of silence after which the customer's next message starts a segment."""

_WINDOW = 4  # spoken turns compared on each side of a cut, and the shortest unannounced topic
_SAME_TOPIC = 0.08
_ENOUGH_TERMS = 4  # "yes, please" shares no words with anything, and opens no topic


def segments(turns: Sequence[Turn], terms: Sequence[set[str]]) -> list[tuple[int, int]]:
    """Ranges that cover all turns. None parts a question from its answer."""
    spoken = [index for index, turn in enumerate(turns) if turn.role in SPOKEN]
    starts, opened = [0], 0
    for place in range(1, len(spoken)):
        index, previous = spoken[place], spoken[place - 1]
        if turns[index].role == "agent" or turns[previous].role == "customer":
            continue
        if (
            (seconds_between(turns[previous], turns[index]) or 0) >= LONG_PAUSE
            or _announces_topic(turns[index].text, terms[index])
            or (
                place - opened >= _WINDOW
                and not turns[previous].text.rstrip().endswith(("?", "？"))
                and _words_change(
                    [terms[i] for i in spoken[place - _WINDOW : place]],
                    [terms[i] for i in spoken[place : place + _WINDOW]],
                )
            )
        ):
            starts.append(index)
            opened = place
    return list(zip(starts, [*starts[1:], len(turns)], strict=True)) if turns else []


def _announces_topic(text: str, terms: set[str]) -> bool:
    span = NEW_TOPIC.find(text, terms)
    return span is not None and span[0] < 80


def _words_change(before: list[set[str]], after: list[set[str]]) -> bool:
    if len(after) < 3 or len(after[0]) < _ENOUGH_TERMS:
        return False
    return overlap(set().union(*before), set().union(*after)) < _SAME_TOPIC
