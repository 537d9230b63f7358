"""Turn a transcript into its outline: segments, a summary and key events. No model is used."""

from collections.abc import Iterator

from evalkit.preprocess.events import built_in_events
from evalkit.preprocess.segments import segments
from evalkit.preprocess.summary import summarise
from evalkit.preprocess.terms import terms
from evalkit.report import Event, Outline
from evalkit.rubric.model import Rubric
from evalkit.transcript import SPOKEN, Transcript


class Preprocessor:
    """Outlines transcripts, with the events that `rubric` adds to the built-in ones."""

    def __init__(self, rubric: Rubric) -> None:
        self._added = [(spec, spec.matcher) for spec in rubric.events]

    def outline(self, transcript: Transcript) -> Outline:
        """Raises `CheckError` where one of the rubric's patterns takes too long."""
        turns = transcript.turns
        turn_terms = [terms(turn.text) for turn in turns]
        once: dict[tuple[int, str], Event] = {}
        for event in (*built_in_events(transcript, turn_terms), *self._added_events(transcript)):
            once.setdefault((event.turn, event.name), event)
        events = sorted(once.values(), key=lambda event: (event.turn, event.start))
        parts = segments(turns, turn_terms)
        summary = summarise(turns, turn_terms, parts, events)
        return Outline(segments=parts, summary=summary, events=events)

    def _added_events(self, transcript: Transcript) -> Iterator[Event]:
        for spec, matcher in self._added:
            roles = SPOKEN if spec.role == "any" else (spec.role,)
            for index, turn in enumerate(transcript.turns):
                if turn.role in roles and (hits := matcher.find(turn.text)):
                    yield Event(name=spec.name, turn=index, start=hits[0][0], end=hits[0][1])
