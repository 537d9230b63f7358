"""An extractive summary: a few of the conversation's own sentences, in order."""

from collections.abc import Sequence

from evalkit.report import ADDRESSES_JUDGE, Event
from evalkit.text.plain import shortened
from evalkit.text.sentences import sentences
from evalkit.transcript import SPOKEN, Turn

MOST_LINES = 6
_LONGEST = 200
_READ = 1000  # characters of a long turn among which its sentence is chosen
_TELLING = ("legal_threat", "handoff", "complaint")


def summarise(
    turns: Sequence[Turn],
    terms: Sequence[set[str]],
    segments: Sequence[tuple[int, int]],
    events: Sequence[Event],
) -> str:
    """The request, the main answer, the last word, and what else stood out: a line each."""
    # The summary is shown to the judge again with every part, so it repeats no planted text.
    planted = {event.turn for event in events if event.name == ADDRESSES_JUDGE}
    spoken = [
        index
        for index, turn in enumerate(turns)
        if turn.role in SPOKEN and index not in planted and turn.text and not turn.text.isspace()
    ]
    if not spoken:
        return ""
    asked = [index for index in spoken if turns[index].role != "agent"] or spoken
    answers = [index for index in spoken if turns[index].role == "agent"] or spoken
    request = next((index for index in asked if len(terms[index]) > 1), asked[0])
    topic = set().union(*(terms[index] for index in asked))
    to_others = _answers_to_others(turns, spoken, request)
    answers = [index for index in answers if index not in to_others] or [request]
    answer = max(answers, key=lambda index: (len(terms[index] & topic), len(terms[index])))

    last = spoken[-1]
    marks: dict[int, int | None] = dict.fromkeys([request, answer, last, to_others.get(last, last)])
    for name in _TELLING:
        event = next((e for e in events if e.name == name and e.turn not in planted), None)
        if event and event.turn != request and marks.get(event.turn) is None:
            marks[event.turn] = event.start
    for start, _ in segments[1 : MOST_LINES + 1]:
        if start not in planted:
            marks.setdefault(start, None)
    return "\n".join(
        f"[{index}] {turns[index].role}: {_extract(turns[index].text, marks[index])}"
        for index in sorted(list(marks)[:MOST_LINES])
    )


def _answers_to_others(turns: Sequence[Turn], spoken: list[int], request: int) -> dict[int, int]:
    """The agent's turns that follow another customer's message, each with that message."""
    found, asked = {}, request
    for index in spoken:
        if turns[index].role == "customer":
            asked = index
        elif turns[asked].speaker and turns[request].speaker not in (None, turns[asked].speaker):
            found[index] = asked
    return found


def _extract(text: str, mark: int | None) -> str:
    """A short turn whole; of a long one, the sentence at `mark` or else the longest."""
    if len(text) > _LONGEST:
        offset = max(0, (mark or 0) - _READ // 2)
        text = text[offset : offset + _READ]
        spans = sentences(text)
        if mark is not None:
            spans = [span for span in spans if span[1] > mark - offset][:1]
        text = max((text[start:end] for start, end in spans), key=len, default="")
    return shortened(" ".join(text.split()), _LONGEST)
