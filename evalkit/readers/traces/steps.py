"""What a span says was asked and answered, by whichever convention it follows."""

import re
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json

from evalkit.readers import parts
from evalkit.readers.base import Json
from evalkit.readers.columns import candidates
from evalkit.readers.exchanges import answered, asked
from evalkit.readers.hints import Hints
from evalkit.readers.message_shapes import is_message
from evalkit.readers.shapes import dig, filled, first, is_empty, listed, objects
from evalkit.readers.surroundings import document_text, structured
from evalkit.readers.traces.spans import Span
from evalkit.text.plain import as_text, decoded, parse_json

_KIND = (
    *("openinference.span.kind", "langfuse.observation.type", "gen_ai.operation.name"),
    *("traceloop.span.kind", "llm.request.type"),
)
_MODEL = ("llm", "generation", "chat", "text_completion", "generate_content", "completion")
_TOOL = ("tool", "execute_tool")
_SILENT = ("embedding", "embeddings", "reranker", "guardrail", "evaluator", "event")
_INPUT = (
    *("gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages", "input.value"),
    *("gcp.vertex.agent.llm_request", "langfuse.observation.input", "traceloop.entity.input"),
)
_OUTPUT = (
    *("gen_ai.output.messages", "gen_ai.completion", "ai.response.text", "output.value"),
    *("gcp.vertex.agent.llm_response", "langfuse.observation.output", "traceloop.entity.output"),
)
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "ai.toolCall.args")
_RESULT = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result")
_PLAIN = ("question", "query", "input", "answer", "output", "response", "result", "message", "text")


class Step(NamedTuple):
    span: Span
    kind: Literal["model", "tool", "other"]
    asked: list[Any]
    answered: list[Any]
    documents: list[str] | None = None
    """What a retrieval found. None for any other step, and where that was not recorded."""
    cut: bool = False
    """Some of its messages were cut off or dropped when they were recorded."""


def step_of(span: Span) -> Step:
    attributes = span.attributes
    for name, fields in span.events:
        if name.startswith(("gen_ai.client.inference", "gen_ai.content.")):
            attributes = fields | attributes
    kind = str(first(attributes, *_KIND) or "").lower()
    given, got = _lookup(attributes, *_INPUT), _lookup(attributes, *_OUTPUT)
    before, after = _event_messages(span)
    if kind in _SILENT:
        return Step(span, "other", [], [])
    if kind in ("retriever", "retrieval"):
        found = _lookup(attributes, "retrieval.documents", "gen_ai.retrieval.documents") or got
        documents = list(map(document_text, listed(first(found, "documents") or structured(found))))
        recorded = documents or structured(found) in ([], {"documents": []})
        return Step(span, "other", [], [], documents if recorded else None)
    if kind in _TOOL or first(attributes, "ai.toolCall.name"):
        given = first(given, "inputs") or given or first(before, "0.content")
        return _tool_step(span, given, got if got is not None else first(after, "0.content"))
    inputs, outputs = _openinference(attributes, "input"), _openinference(attributes, "output")
    cut = span.dropped and not (asked(given) and answered(got))
    if span.dropped and not cut:  # the raw values are whole
        inputs, outputs = [], []
    if not inputs and (start := _start_of(given)) is not None:
        given, cut = start, True
    if not outputs and (start := _start_of(got)) is not None:
        got, cut = start, True
    inputs, outputs = inputs or asked(given) or before, outputs or answered(got) or after
    if calls := _lookup(attributes, "ai.response.toolCalls"):
        got = {"content": got, "tool_calls": calls}
    if not outputs and isinstance(got, dict) and first(got, "tool_calls", "toolCalls", "content"):
        outputs = [{"role": "assistant", "content": first(got, "content", "text"), **got}]
    is_model = kind in _MODEL or (not kind and bool(inputs) and _names_a_model(attributes))
    if is_model and all(map(_is_choice, outputs)):
        outputs = outputs[:1]
    if system := _lookup(attributes, "gen_ai.system_instructions"):
        inputs = [{"role": "system", "content": system}, *inputs]
    return Step(
        span,
        "model" if is_model else "other",
        [message for message in inputs if _is_said(message)] or _plain("user", given),
        outputs or _plain("assistant", got),
        cut=cut,
    )


def _start_of(value: Any) -> Any:
    """What there is of messages in JSON that a limit on an attribute's length has cut off."""
    if not isinstance(value, str) or not re.match(r'[\[{\s]+"[^\n]*?"?(role|parts|type)"', value):
        return None
    try:
        return from_json(value, allow_partial="trailing-strings")
    except ValueError:
        return []


def _is_choice(message: Any) -> bool:
    """One of several answers to the same request, and no step towards an answer."""
    kinds = {dig(part, "type") for part in listed(dig(message, "parts"))}
    return (
        bool(dig(message, "finish_reason")) and kinds <= {"text"} and not dig(message, "tool_calls")
    )


def _names_a_model(attributes: Json) -> bool:
    return any(key.startswith(("gen_ai.", "llm.", "ai.model")) for key in attributes)


def _is_said(message: Any) -> bool:
    """LangChain's integrations list the definitions of the tools among the messages."""
    return is_message(message) and dig(message, "content.type") != "function"


def _plain(role: str, value: Any) -> list[Json]:
    """A chain's input or output: a string, or an object that has one under a usual name."""
    if isinstance(value, dict):
        known = candidates("question" if role == "user" else "answer", tuple(value), Hints())
        value = first(
            value, *_PLAIN, *known, *(f"kwargs.{key}" for key in _PLAIN), "args.0", "0.content"
        )
    if isinstance(value, list):
        value = first(value, "0.content")
    return [{"role": role, "content": value}] if isinstance(value, str) and value else []


def _tool_step(span: Span, given: Any, got: Any) -> Step:
    attributes = span.attributes
    name = first(attributes, "gen_ai.tool.name", "tool.name", "ai.toolCall.name")
    call = {
        "name": name or first(attributes, "traceloop.entity.name") or span.name,
        "id": first(attributes, "gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id"),
    }
    arguments = _lookup(attributes, *_ARGUMENTS, "tool_arguments") or structured(given)
    output = _lookup(attributes, *_RESULT, "tool_response")
    output = got if output is None else output
    if isinstance(output, dict) and (is_message(output) or "isError" in output):  # LangChain, MCP
        output = output.get("data") or output.get("kwargs") or output
        call["id"] = call["id"] or output.get("tool_call_id")
        result = parts.result(output | call, output.get("content"))
    else:
        result = parts.result(call, output)
    if span.failed:
        cause = (first(fields, "exception.message") for _, fields in span.events)
        result |= {
            "is_error": True,
            "text": result["text"] or as_text(next(filter(None, cause), "")),
        }
    known = result["text"] or span.failed
    return Step(span, "tool", [parts.call(call | {"arguments": arguments})], [result] * bool(known))


def _event_messages(span: Span) -> tuple[list[Json], list[Json]]:
    """The convention up to version 1.36: an event for each message, and one for each choice."""
    before: list[Json] = []
    after: list[Json] = []
    logged = objects(decoded(span.attributes.get("events")))
    for name, fields in [*span.events, *((str(e.get("event.name")), e) for e in logged)]:
        if name == "gen_ai.choice" and not fields.get("index"):
            message = _lookup(fields, "message") or fields
            message = message if isinstance(message, dict) else {"content": message}
            after += _event_message("assistant", message)
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            before += _event_message(name.split(".")[1], fields)
    return before, after


def _event_message(role: str, fields: Json) -> list[Json]:
    content = decoded(fields.get("content"))
    content = content if objects(content) else fields.get("content")
    said = filled(content=content, tool_calls=_lookup(fields, "tool_calls"))
    return [{"role": role, "tool_call_id": fields.get("id"), **said}] if said else []


def _openinference(attributes: Json, side: str) -> list[Json]:
    messages = []
    for item in objects(_nested(structured(_lookup(attributes, f"llm.{side}_messages")))):
        message = item.get("message", item)
        calls = [call.get("tool_call", call) for call in objects(message.get("tool_calls"))]
        blocks = [
            block.get("message_content", block) | block.get("tool_call", {})
            for block in objects(message.get("contents"))
        ]
        if calls:  # Anthropic's instrumentation lists each call among the contents too
            blocks = [block for block in blocks if block.get("type") != "tool_use"]
        if name := message.get("function_call_name"):
            calls.append({"name": name, "arguments": message.get("function_call_arguments_json")})
        role = message.get("role") or ("user" if side == "input" else "assistant")
        content = message.get("content") or blocks
        messages.append(message | {"role": role, "content": content, "tool_calls": calls})
    return messages


def _lookup(attributes: Json, *names: str) -> Any:
    """An attribute, whether it is written as JSON text, nested, or flat as `name.0.role`."""
    for name in names:
        prefix = f"{name}."
        value = dig(attributes, name)
        if is_empty(value):
            value = _nested(
                {k[len(prefix) :]: v for k, v in attributes.items() if k.startswith(prefix)}
            )
        if isinstance(value, str) and value.startswith('"'):
            value = parse_json(value)
        if not is_empty(value := decoded(value)):
            return value
    return None


def _nested(flat: Any) -> Any:
    if isinstance(flat, list):
        return [_nested(item) for item in flat]
    if not isinstance(flat, dict):
        return flat
    tree: Json = {}
    for key, value in flat.items():
        head, _, rest = key.partition(".")
        if not rest:
            tree.setdefault(head, value)
        elif isinstance(branch := tree.setdefault(head, {}), dict):
            branch[rest] = value
    tree = {key: value if key == "arguments" else _nested(value) for key, value in tree.items()}
    if tree and all(key.isdecimal() for key in tree):
        return [tree[key] for key in sorted(tree, key=int)]
    return tree
