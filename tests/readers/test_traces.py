"""One conversation, recorded by each convention and exported in each container."""

import json

import pandas as pd
import pytest

import evalkit
from tests.readers.reading import HELLO, load, said, salvage, write

CALL = {"id": "c", "function": {"name": "find", "arguments": '{"n": 1}'}}
HISTORY = [
    {"role": "system", "content": "Be brief"},
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "content": "sent"},
    {"role": "assistant", "content": "Hello"},
]
WOVEN = [
    "system: Be brief",
    HELLO[0],
    'tool_call find: {"n": 1}',
    "tool_result find: sent",
    HELLO[1],
]
CHAT = {"gen_ai.operation.name": "chat"}
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find"}
TOOL |= {"gen_ai.tool.call.arguments": '{"n":1}', "gen_ai.tool.call.result": "sent"}


def flat(value, prefix):
    if not isinstance(value, dict | list):
        return {prefix: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in flat(item, f"{prefix}.{key}").items()}


def as_parts(message):
    part = {"type": "text", "content": message.get("content")}
    if "tool_calls" in message:
        part = {"type": "tool_call", "id": "c", "name": "find", "arguments": {"n": 1}}
    elif "tool_call_id" in message:
        part = {"type": "tool_call_response", "id": "c", "response": "sent"}
    return {"role": message["role"], "parts": [part]}


def attributes(asked, answer):
    sides = {"input": asked, "output": [answer]}
    return CHAT | {
        f"gen_ai.{s}.messages": json.dumps([*map(as_parts, m)]) for s, m in sides.items()
    }, []


def indexed(asked, answer):
    return flat(asked, "gen_ai.prompt") | flat([answer], "gen_ai.completion"), []


def events(asked, answer):
    bodies = [(f"gen_ai.{m['role']}.message", m) for m in asked]
    bodies.append(("gen_ai.choice", {"index": 0, "message": answer}))
    return CHAT, [(name, {"gen_ai.event.content": json.dumps(body)}) for name, body in bodies]


def openinference(asked, answer):
    def wrap(m):
        return {"message": m | {"tool_calls": [{"tool_call": c} for c in m.get("tool_calls", ())]}}

    found = flat([*map(wrap, asked)], "llm.input_messages") | {"openinference.span.kind": "LLM"}
    return found | flat([wrap(answer)], "llm.output_messages"), []


def raw_values(asked, answer):
    values = {
        "input.value": {"messages": asked},
        "output.value": {"choices": [{"message": answer}]},
    }
    return {"openinference.span.kind": "LLM"} | {k: json.dumps(v) for k, v in values.items()}, []


def pairs(values):
    return [{"key": key, "value": {"stringValue": value}} for key, value in values.items()]


def otlp(spans, trace="t"):
    return {"resourceSpans": [{"scopeSpans": [{"spans": [
        {"traceId": trace, "spanId": f"{trace}{n}", "attributes": pairs(found),
         "startTimeUnixNano": f"{1772463900 + n}000000000",
         "events": [{"name": name, "attributes": pairs(fields)} for name, fields in logged]}
        for n, (found, logged) in reversed(list(enumerate(spans)))]}]}]}  # fmt: skip


def jaeger(spans):
    def tags(values):
        return [{"key": key, "type": "string", "value": value} for key, value in values.items()]

    return {"data": [{"traceID": "t", "spans": [
        {"traceID": "t", "spanID": str(n), "operationName": "x", "tags": tags(found), "duration": 9,
         "startTime": (1772463900 + n) * 10**6,
         "logs": [{"fields": tags({"event": name} | fields)} for name, fields in logged]}
        for n, (found, logged) in enumerate(spans)]}]}  # fmt: skip


def console(spans, trace="t"):
    return "\n".join(json.dumps(
        {"name": "x", "context": {"trace_id": f"0x{trace}", "span_id": f"0x{n}"},
         "attributes": found,
         "parent_id": found.get("parent"), "start_time": f"2026-03-02T09:00:{n:02}Z",
         "events": [{"name": name, "attributes": fields} for name, fields in logged]}, indent=4)
        for n, (found, logged) in enumerate(spans))  # fmt: skip


@pytest.mark.parametrize("tool_span", [[], [(TOOL, [])]], ids=["history", "tool span"])
@pytest.mark.parametrize("container", [otlp, jaeger, console])
@pytest.mark.parametrize("style", [attributes, indexed, events, openinference, raw_values])
def test_a_turn_appears_once(style, container, tool_span):
    spans = [style(HISTORY[:2], HISTORY[2]), *tool_span, style(HISTORY[:4], HISTORY[4])]
    assert [(t.id, said(t)) for t in load(container(spans))] == [("t", WOVEN)]


def test_zipkin():
    span = {"traceId": "t", "id": "1", "localEndpoint": {}, "timestamp": 1772463900 * 10**6}
    assert said(load([span | {"tags": attributes(HISTORY[:4], HISTORY[4])[0]}])[0]) == WOVEN


def test_messages_in_log_records_beside_the_spans():
    records = [
        {"traceId": "t", "spanId": "t0", "eventName": "gen_ai.user.message",
         "body": {"kvlistValue": {"values": pairs({"content": "Hi"})}}},
        {"traceId": "t", "spanId": "t0", "attributes": pairs({"event.name": "gen_ai.choice"}),
         "body": {"stringValue": json.dumps({"message": HISTORY[4]})}},
    ]  # fmt: skip
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
    for content in [(logs,), (logs, otlp([(CHAT, [])]))]:
        assert said(load(content)[0]) == HELLO


def exchange(*texts, **more):
    roles = (["user", "assistant"] * len(texts))[-len(texts) :]
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
    return attributes(messages[:-1], messages[-1])[0] | more, []


@pytest.mark.parametrize(
    "second", [("yes", "Sure?", "yes", "Done"), ("Sure?", "yes", "Done"), ("yes", "Done")]
)
def test_a_session_over_files_keeps_what_was_really_said_twice(second):
    session = {"session.id": "s"}
    write(otlp([exchange("yes", "Sure?", **session)], "a"), "a.json")
    write(otlp([exchange(*second, **session)], "b"), "b.json")
    (transcript,) = evalkit.read("*.json")
    assert (transcript.id, [t.text for t in transcript.turns]) == (
        "s",
        ["yes", "Sure?", "yes", "Done"],
    )


def test_a_chain_gives_the_question_and_its_retriever_the_documents():
    chain = {"openinference.span.kind": "CHAIN", "input.value": "Hi", "output.value": "Hello"}
    found = {
        "openinference.span.kind": "RETRIEVER",
        "retrieval.documents.0.document.content": "Doc",
    }
    spans = [(chain, []), (found, []), exchange("Use Doc for: Hi", "Hello", parent="0x0")]
    (transcript,) = load(console(spans))
    assert said(transcript) == [HELLO[0], "system: Use Doc for: Hi", HELLO[1]]
    assert transcript.context == ["Doc"]


def test_a_model_inside_a_tool_does_not_speak_to_the_customer():
    spans = [
        attributes(HISTORY[:2], HISTORY[2]),
        (TOOL, []),
        exchange("Dig", "Found", parent="0x1"),
    ]
    assert said(load(console(spans))[0]) == [*WOVEN[:4], "note: Found"]


def test_a_result_that_is_fed_back_as_the_user_is_no_speech():
    spans = [
        exchange("Hi", "Action: find"),
        exchange("Hi", "Action: find", "Observation: 7", "Hello"),
    ]
    assert said(load(otlp(spans))[0])[2] == "tool_result: Observation: 7"


def test_spans_without_content_say_how_to_record_it():
    read, (error,) = salvage(write(otlp([(CHAT, [])])))
    assert (read, "CAPTURE_MESSAGE_CONTENT" in error) == ([], True)


def test_phoenix_data_frame():
    row = {"context.trace_id": "t", "context.span_id": "1", "span_kind": "LLM", "name": "x"}
    for side, message in (("input", HISTORY[1]), ("output", HISTORY[4])):
        row[f"attributes.llm.{side}_messages"] = [flat(message, "message")]
    frame = pd.DataFrame([row])
    for given in (frame, write(frame.to_csv(index=False))):
        assert [said(transcript) for transcript in evalkit.read(given)] == [HELLO]


TRACE = {"id": "t", "name": "chat", "timestamp": "2026-03-02T09:00:00Z", "sessionId": None}
TRACE |= {"input": '"Hi"', "output": "Hello"}
OBSERVATIONS = [
    {"id": str(n), "traceId": "t", "startTime": f"2026-03-02T09:00:0{n}Z", "name": "find",
     "type": kind, "input": given, "output": got}
    for n, (kind, given, got) in enumerate([
        ("GENERATION", HISTORY[:2], HISTORY[2]), ("TOOL", {"n": 1}, "sent"),
        ("GENERATION", json.dumps({"messages": HISTORY[:4]}), "Hello")])
]  # fmt: skip


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"trace": TRACE, "observations": OBSERVATIONS[::-1]}, WOVEN),
        (TRACE | {"observations": OBSERVATIONS}, WOVEN),
        ({"data": OBSERVATIONS, "meta": {"page": 1}}, WOVEN),
        ({"data": [TRACE | {"observations": ["0", "1"]}]}, HELLO),
        ((TRACE,), HELLO),
    ],
)
def test_langfuse(content, expected):
    assert [(t.id, said(t)) for t in load(content)] == [("t", expected)]


def test_a_chains_own_names_for_question_and_answer():
    trace = TRACE | {"input": {"user_message": "Hi"}, "output": {"reply": "Hello"}}
    assert said(load(trace | {"observations": []})[0]) == ["customer: Hi", "agent: Hello"]


def test_hidden_content_is_not_speech():
    hidden = {"input.value": "__REDACTED__", "output.value": "__REDACTED__"}
    read, (error,) = salvage(write({"trace_id": "t", "span_kind": "LLM", "attributes": hidden}))
    assert (read, "hold no messages" in error) == ([], True)


def test_a_transcript_keeps_the_ids_of_its_traces_root_spans_and_session():
    spans = [exchange("Hi", "Hello", parent="0x1"), ({"session.id": "s"}, [])]
    write(console(spans, "a") + console([exchange("So?", "Yes", **{"session.id": "s"})], "b"))
    (found,) = evalkit.read("input")
    assert found.metadata == {"traces": ["a", "b"], "root_spans": ["1", "0"], "session": "s"}
    (found,) = load({"trace": TRACE, "observations": OBSERVATIONS[::-1]})
    assert found.metadata == {"traces": ["t"], "root_spans": ["0"]}


@pytest.mark.parametrize(("dates", "month"), [("day-first", 3), ("month-first", 2), (None, None)])
def test_a_date_that_could_be_two_orders_the_spans_but_is_not_guessed(dates, month, caplog):
    retyped = [
        each | {"startTime": f"02/03/2026 09:00:0{n}"} for n, each in enumerate(OBSERVATIONS)
    ]
    (found,) = load({"data": retyped[::-1]}, map={"dates": dates} if dates else {})
    assert said(found) == WOVEN
    assert {turn.time.month for turn in found.turns if turn.time} == ({month} - {None})
    assert ("could be two dates" in caplog.text) == (dates is None)
