"""The spans in OTLP, Jaeger, Zipkin, console, Phoenix, Langfuse and LangSmith exports."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from evalkit.readers.base import Json
from evalkit.readers.parsing.times import moment
from evalkit.readers.shapes import dig, filled, first, objects
from evalkit.text.plain import as_text, decoded

_OTLP = ("resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs")
_TRACE_ID = ("traceId", "traceID", "trace_id", "context.trace_id", "spanContext.traceId")
_SPAN_ID = ("spanId", "spanID", "span_id", "context.span_id", "spanContext.spanId", "id")
_PARENT_ID = (
    *("parentSpanId", "parentSpanID", "parent_span_id", "parent_id", "parentId"),
    *("references.0.spanID", "parentSpanContext.spanId"),
)
_START = ("startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time", "timestamp")
_END = ("endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time")
_DROPPED = ("droppedAttributesCount", "dropped_attributes_count", "droppedEventsCount")
_EVENT_NAME = ("eventName", "event_name")
WHOLE_TRACE = "trace"
"""The id of the span that stands for a Langfuse trace itself, which has no span id."""


class Span(NamedTuple):
    trace: str
    id: str
    parent: str
    name: str
    start: datetime | None
    end: datetime | None
    attributes: Json
    events: list[tuple[str, Json]]
    failed: bool = False
    dropped: bool = False
    """The exporter left attributes or events out, since there were more than its limit."""


def spans_in(value: Json, day_first: bool | None = None) -> Iterator[Span] | None:
    """None if `value` is no part of a trace. Taking the spans may raise `AmbiguousDate`."""
    if "messages" in value or "turns" in value:
        return None
    if any(isinstance(value.get(key), list) for key in _OTLP) and (
        "batches" not in value or first(value, "batches.0.resource") is not None
    ):
        return (
            _span(span, day_first)
            for resource in objects(first(value, *_OTLP))
            for scope in objects(first(resource, *_SCOPES))
            for span in objects(first(scope, "spans", "logRecords", "log_records"))
        )
    if _is_score(value):
        return iter(())
    if "run_type" in value and "inputs" in value and first(value, "trace_id", "child_runs"):
        return _langsmith(value, as_text(first(value, "trace_id", "id")), "", day_first)
    if _is_langfuse(value):
        return _langfuse(value, day_first)
    for spans in (objects(value.get("spans")), [value]):
        if spans and _is_span(spans[0]):
            return (_span(span, day_first) for span in spans)
    return None


def _is_span(value: Json) -> bool:
    described = value.keys() & {"attributes", "operationName", "span_kind", "localEndpoint"}
    return bool(described) and first(value, *_TRACE_ID) is not None


def _span(span: Json, day_first: bool | None) -> Span:
    attributes = _attributes(first(span, "attributes", "tags")) | {
        key.removeprefix("attributes."): value
        for key, value in span.items()
        if key.startswith("attributes.") and value not in (None, "")
    }
    if kind := span.get("span_kind"):
        attributes.setdefault("openinference.span.kind", kind)
    start = _time(first(span, *_START), day_first)
    end = _time(first(span, *_END), day_first)
    if start and not end and isinstance(span.get("duration"), int | float):
        end = datetime.fromtimestamp(start.timestamp() + span["duration"] / 1e6, UTC)
    events = [_event(event) for event in objects(decoded(first(span, "events", "logs")))]
    if "body" in span or first(span, *_EVENT_NAME):  # a log record: an event of its span
        events, attributes = [_event(span)], {}
    status = first(span, "status.code", "status.status_code", "status_code")
    status = status or attributes.get("otel.status_code")
    return Span(
        trace=_id(first(span, *_TRACE_ID)),
        id=_id(first(span, *_SPAN_ID)),
        parent=_id(first(span, *_PARENT_ID)),
        name=as_text(first(span, "name", "operationName")),
        start=start or _time(first(span, "timeUnixNano", "observedTimeUnixNano"), day_first),
        end=end,
        attributes=attributes,
        events=events,
        failed=status == 2 or "ERROR" in str(status).upper() or "error.type" in attributes,
        dropped=any(int(span.get(key) or 0) for key in _DROPPED),
    )


def _event(event: Json) -> tuple[str, Json]:
    fields = _attributes(first(event, "attributes", "fields"))
    for body in (_value(event.get("body")), fields.get("gen_ai.event.content")):
        if isinstance(body := decoded(body), dict):
            fields |= body
    name = first(event, "name", *_EVENT_NAME) or first(fields, "event.name", "event")
    return as_text(name), fields


def _attributes(given: Any) -> Json:
    given = decoded(given)
    if isinstance(given, dict):
        return dict(given)
    return {str(item.get("key")): _value(item.get("value")) for item in objects(given)}


def _value(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict) or len(value) != 1:
        return value
    ((kind, inner),) = value.items()
    if kind in ("arrayValue", "array_value"):
        return [_value(item) for item in inner.get("values") or ()]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(inner.get("values"))
    if kind in ("intValue", "int_value"):
        return int(inner)
    return inner if re.fullmatch("(string|bool|double|bytes)(Value|_value)", kind) else value


def _id(value: Any) -> str:
    """In hex, as tracing tools show it. Protobuf's JSON has it in base 64."""
    text = as_text(value).removeprefix("0x")
    if text.endswith("=") and len(text) in (12, 24):
        with suppress(ValueError):
            return base64.b64decode(text, validate=True).hex()
    return text


def _time(value: Any, day_first: bool | None) -> datetime | None:
    if isinstance(value, list) and len(value) == 2:  # JavaScript's [seconds, nanoseconds]
        value = value[0] + value[1] / 1e9
    time = moment(value, day_first) if value else None
    return time.replace(tzinfo=time.tzinfo or UTC) if time else None


def _is_score(value: Json) -> bool:
    """A judgement of a trace, which every Langfuse export has beside the traces."""
    typed = "data_type" in value or "dataType" in value
    return typed and "value" in value and ("trace_id" in value or "traceId" in value)


def _langsmith(run: Json, trace: str, parent: str, day_first: bool | None) -> Iterator[Span]:
    """A run and those inside it. LangSmith's own `session_id` is the project's."""
    metadata = dig(decoded(run.get("extra")), "metadata")
    attributes = {
        "openinference.span.kind": run.get("run_type"),
        "input.value": run.get("inputs"),
        "output.value": run.get("outputs"),
        "session.id": first(metadata, "thread_id", "session_id", "conversation_id"),
        "llm.model_name": dig(metadata, "ls_model_name"),
        "tag.tags": run.get("tags"),
    }
    if run.get("run_type") == "tool":
        attributes["output.value"] = first(decoded(run.get("outputs")), "output") or run.get(
            "outputs"
        )
    yield Span(
        trace=trace,
        id=(own := as_text(run.get("id"))),
        parent=as_text(run.get("parent_run_id")) or parent,
        name=as_text(run.get("name")),
        start=_time(run.get("start_time"), day_first),
        end=_time(run.get("end_time"), day_first),
        attributes=filled(**attributes),
        events=[("exception", {"exception.message": run["error"]})] if run.get("error") else [],
        failed=bool(run.get("error")),
    )
    for child in objects(run.get("child_runs")):
        yield from _langsmith(child, trace, own, day_first)


def _is_langfuse(value: Json) -> bool:
    if isinstance(value.get("observations"), list) or "htmlPath" in value:
        return "id" in value or "trace" in value
    if "input" not in value and "output" not in value and "parentObservationId" not in value:
        return False
    observation = first(value, "traceId", "trace_id") and first(value, "startTime", "start_time")
    trace = {"id", "timestamp", "name"} <= value.keys() and value.keys() & {
        "sessionId",
        "projectId",
        "project_id",
    }
    return bool(trace or (observation and "type" in value))


def _langfuse(value: Json, day_first: bool | None) -> Iterator[Span]:
    """A trace becomes the root of its observations."""
    trace = value["trace"] if isinstance(value.get("trace"), dict) else value
    observations = objects(value.get("observations") or trace.get("observations"))
    name = as_text(first(trace, "traceId", "trace_id") or trace.get("id"))
    for item in [trace, *observations]:
        start = _time(first(item, *_START), day_first)
        inner = as_text(first(item, "parentObservationId", "parent_observation_id"))
        tool = first(decoded(item.get("metadata")), "attributes") or {}
        attributes = {
            "langfuse.observation.type": item.get("type"),
            "input.value": item.get("input"),
            "output.value": item.get("output"),
            "session.id": first(item, "sessionId", "session_id"),
            "user.id": first(item, "userId", "user_id"),
            "llm.model_name": first(item, "model", "provided_model_name"),
            "tag.tags": item.get("tags"),
            "ai.toolCall.name": dig(tool, "ai.toolCall.name"),
            "ai.toolCall.id": dig(tool, "ai.toolCall.id"),
        }
        own = as_text(item.get("id"))
        yield Span(
            trace=name,
            id=own if "type" in item else WHOLE_TRACE,
            parent=(inner or WHOLE_TRACE) if "type" in item else "",
            name=as_text(item.get("name")),
            start=start,
            end=_time(first(item, *_END), day_first),
            attributes=filled(**attributes),
            events=[],
            failed=item.get("level") == "ERROR",
        )
