"""Traces as transcripts: one for each session, or for each trace that names none."""

from collections.abc import Iterator
from functools import cached_property

from evalkit.readers.base import Format, Item, Record, attempt, doubted
from evalkit.readers.doubts import AS_IT_IS
from evalkit.readers.messages import finished
from evalkit.readers.parsing.times import AmbiguousDate
from evalkit.readers.scratch import Groups
from evalkit.readers.shapes import filled, first
from evalkit.readers.source import Origin, log
from evalkit.readers.traces.conversation import ConversationBuilder
from evalkit.readers.traces.spans import WHOLE_TRACE, Span, spans_in
from evalkit.readers.traces.steps import step_of
from evalkit.text.plain import as_text, decoded, plain
from evalkit.transcript import Transcript

_SESSION = (
    *("gen_ai.conversation.id", "session.id", "langfuse.session.id", "gcp.vertex.agent.session_id"),
    *("traceloop.association.properties.session_id", "ai.telemetry.metadata.sessionId"),
)
_METADATA = {
    "model": ("gen_ai.request.model", "llm.model_name", "ai.model.id"),
    "agent": ("gen_ai.agent.name", "agent.name"),
    "user": ("user.id", "langfuse.user.id", "enduser.id"),
    "tags": ("tag.tags", "langfuse.trace.tags"),
}
_ABOUT_MODELS = ("gen_ai", "llm", "openinference", "langfuse", "ai.", "input", "traceloop")


class Traces:
    """A trace's spans may come in any order and in several files, so they wait on disk."""

    def __init__(self) -> None:
        self._origins: dict[str, Origin] = {}
        self._undated: set[str] = set()
        """The files with a date that could be two, whose times only put the spans in order."""

    @cached_property
    def _spans(self) -> Groups:
        return Groups()

    def takes(self, record: Record) -> bool:
        spans = spans_in(record.value, record.origin.hints.day_first)
        if spans is None:
            return False
        origin = self._origins.setdefault(record.origin.name, record.origin)
        try:
            found = list(spans)
        except AmbiguousDate as error:
            origin.warn("dates", str(error))
            self._undated.add(origin.name)
            found = list(spans_in(record.value, day_first=False) or ())
        if not found:
            origin.account.left_out["a record of a trace without spans, such as a score"] += 1
        for span in found:
            span = span._replace(attributes=plain(span.attributes))
            self._spans.add(span.trace, (record.origin.name, span))
        return True

    def transcripts(self) -> Iterator[tuple[Item, Origin]]:
        sessions = Groups()
        unrelated = 0
        for trace, found in self._spans:
            spans = _merged([span for _, span in found])
            if any(map(_is_about_models, spans)):
                sessions.add(_session(spans) or trace, (found[0][0], spans))
            else:
                unrelated += 1
                self._origins[found[0][0]].account.left_out["a trace without a model"] += 1
        if unrelated:
            log.warning("%d traces hold no call of a model, and were passed over", unrelated)
        for name, traces in sessions:
            origin = self._origins[traces[0][0]]
            origin.format = Format.TRACES
            place = f"{origin.name}, trace {traces[0][1][0].trace}"
            item = attempt(place, _transcript, name, [spans for _, spans in traces], origin)
            if isinstance(item, Transcript) and any(file in self._undated for file, _ in traces):
                for turn in item.turns:
                    turn.time = None
            yield item, origin


def _merged(spans: list[Span]) -> list[Span]:
    """Each span once, with the events that were logged apart from it."""
    by_id: dict[str, Span] = {}
    for index, span in enumerate(spans):
        known = by_id.setdefault(span.id or str(index), span)
        if known is not span and not (known.attributes and span.attributes):
            fuller = span if span.attributes else known
            by_id[span.id] = fuller._replace(events=known.events + span.events)
    return list(by_id.values())


def _is_about_models(span: Span) -> bool:
    names = (*span.attributes, *(name for name, _ in span.events))
    return any(name.startswith(_ABOUT_MODELS) for name in names)


def _transcript(name: str, traces: list[list[Span]], origin: Origin) -> Transcript:
    builder = ConversationBuilder(origin)
    searches: list[list[str]] = []
    traces.sort(key=lambda spans: min((s.start.timestamp() for s in spans if s.start), default=0))
    for spans in traces:
        steps = [step_of(span) for span in spans]
        builder.add_trace(steps)
        searches += [step.documents for step in steps if step.documents is not None]
    if not builder.turns:
        raise ValueError(
            "its spans hold no messages; turn on the capture of content where it was recorded "
            "(for OpenTelemetry, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT)"
        )
    attributes = [span.attributes for spans in traces for span in spans]
    metadata = {
        key: decoded(next(filter(None, (first(found, *names) for found in attributes)), None))
        for key, names in _METADATA.items()
    }
    transcript = Transcript(
        id=name,
        turns=finished(builder.turns, origin),
        context=list(dict.fromkeys(document for found in searches for document in found)),
        nothing_retrieved=bool(searches) and not any(searches),
        metadata=filled(
            **metadata,
            traces=[spans[0].trace for spans in traces],
            root_spans=[_root(spans) for spans in traces],
            session=_session([span for spans in traces for span in spans]),
        ),
    )
    place = f"{origin.name}, transcript {name}"
    return doubted(transcript, place, f"{builder.gap}; {AS_IT_IS}") if builder.gap else transcript


def _session(spans: list[Span]) -> str:
    return as_text(next(filter(None, (first(s.attributes, *_SESSION) for s in spans)), None))


def _root(spans: list[Span]) -> str:
    """The id of the outermost span that was exported; the earliest, if there are several."""
    ids = {span.id for span in spans} - {"", WHOLE_TRACE}
    roots = [span for span in spans if span.id in ids and span.parent not in ids]
    roots.sort(key=lambda span: (bool(span.parent), span.start.timestamp() if span.start else 0))
    return roots[0].id if roots else ""
