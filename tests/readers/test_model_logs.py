"""Messages as providers, frameworks, benchmarks and other evaluation tools write them."""

import pytest

from evalkit import Turn
from evalkit.transcript import tool_results
from tests.readers.reading import HELLO, MESSAGES, load, said, salvage, write

USER, ASSISTANT = MESSAGES
ARGS, ARGS_TEXT = {"n": 1}, '{"n": 1}'
LOOKUP = ["customer: Hi", 'tool_call find: {"n": 1}', "tool_result find: sent", "agent: Hello"]
OPENAI_CALL = {"id": "c", "type": "function", "function": {"name": "find", "arguments": ARGS_TEXT}}


def lc(kind, **kwargs):
    return {"lc": 1, "type": "constructor", "id": ["langchain", "messages", kind], "kwargs": kwargs}


WITH_TOOLS = {
    "evalkit": {"turns": [
        {"role": "customer", "text": "Hi"},
        {"role": "tool_call", "tool": "find", "call_id": "c", "arguments": ARGS},
        {"role": "tool_result", "call_id": "c", "text": "sent"},
        {"role": "agent", "text": "Hello"},
    ]},
    "openai": {"messages": [
        USER, {"role": "assistant", "content": None, "tool_calls": [OPENAI_CALL]},
        {"role": "tool", "tool_call_id": "c", "content": "sent"}, ASSISTANT,
    ]},
    "openai functions": {"messages": [
        USER, {"role": "assistant", "function_call": OPENAI_CALL["function"]},
        {"role": "function", "name": "find", "content": "sent"}, ASSISTANT,
    ]},
    "responses": {
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": "Hi"}]},
            {"type": "reasoning", "id": "r", "summary": []},
            {"type": "function_call", "id": "f", "call_id": "c", **OPENAI_CALL["function"]},
            {"type": "function_call_output", "call_id": "c", "output": "sent"},
        ],
        "output": [{"type": "message", "role": "assistant",
                    "content": [{"type": "output_text", "text": "Hello"}]}],
    },
    "anthropic": {"messages": [
        USER,
        {"role": "assistant",
         "content": [{"type": "tool_use", "id": "c", "name": "find", "input": ARGS}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c",
                                      "content": [{"type": "text", "text": "sent"}]}]},
        ASSISTANT,
    ]},
    "gemini": {"contents": [
        {"role": "user", "parts": [{"text": "Hi"}]},
        {"role": "model", "parts": [{"functionCall": {"name": "find", "args": ARGS}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": "sent"}}]},
        {"role": "model", "parts": [{"text": "Hello"}]},
    ]},
    "bedrock": {"messages": [
        {"role": "user", "content": [{"text": "Hi"}]},
        {"role": "assistant",
         "content": [{"toolUse": {"toolUseId": "c", "name": "find", "input": ARGS}}]},
        {"role": "user",
         "content": [{"toolResult": {"toolUseId": "c", "content": [{"text": "sent"}]}}]},
        ASSISTANT,
    ]},
    "vercel": {"messages": [
        USER,
        {"role": "assistant",
         "content": [{"type": "tool-call", "toolCallId": "c", "toolName": "find", "input": ARGS}]},
        {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "c",
                                      "output": {"type": "text", "value": "sent"}}]},
        ASSISTANT,
    ]},
    "sharegpt": {"conversations": [
        {"from": "human", "value": "Hi"},
        {"from": "function_call", "value": '{"name": "find", "arguments": {"n": 1}}'},
        {"from": "observation", "value": "sent"}, {"from": "gpt", "value": "Hello"},
    ]},
    "hermes": {"conversations": [
        {"from": "human", "value": "Hi"},
        {"from": "gpt",
         "value": '<tool_call>\n{"name": "find", "arguments": {"n": 1}}\n</tool_call>'},
        {"from": "tool", "value": "sent"}, {"from": "gpt", "value": "Hello"},
    ]},
    "langchain dicts": [
        {"type": "human", "data": {"content": "Hi", "type": "human", "name": None}},
        {"type": "ai", "data": {"content": "",
                                "tool_calls": [{"name": "find", "args": ARGS, "id": "c"}]}},
        {"type": "tool", "data": {"content": "sent", "tool_call_id": "c", "status": "success"}},
        {"type": "ai", "data": {"content": "Hello"}},
    ],
    "langchain dumps": [
        lc("HumanMessage", content="Hi"),
        lc("AIMessage", content="", additional_kwargs={"tool_calls": [OPENAI_CALL]}),
        lc("ToolMessage", content="sent", tool_call_id="c"),
        lc("AIMessageChunk", content="Hello"),
    ],
    "langchain model_dump": [
        {"type": "human", "content": "Hi", "id": "1"},
        {"type": "ai", "content": "", "id": "2",
         "tool_calls": [{"name": "find", "args": ARGS, "id": "c"}]},
        {"type": "tool", "content": "sent", "name": "find", "tool_call_id": "c", "id": "3"},
        {"type": "ai", "content": "Hello", "id": "4"},
    ],
    "a list of messages": [
        USER, {"role": "assistant", "content": None, "tool_calls": [OPENAI_CALL]},
        {"role": "tool", "tool_call_id": "c", "name": "find", "content": "sent"}, ASSISTANT,
    ],
    "a list of items": [
        USER, {"type": "function_call", "call_id": "c", **OPENAI_CALL["function"]},
        {"type": "function_call_output", "call_id": "c", "output": "sent"}, ASSISTANT,
    ],
    "session log": (
        {"type": "summary", "summary": "A parcel", "leafUuid": "x"},
        {"type": "user", "sessionId": "s", "uuid": "1", "message": USER},
        {"type": "assistant", "sessionId": "s", "uuid": "2", "message": {
            "id": "m", "type": "message", "role": "assistant",
            "content": [{"type": "tool_use", "id": "c", "name": "find", "input": ARGS}]}},
        {"type": "user", "sessionId": "s", "uuid": "3", "message": {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "c", "content": "sent"}]}},
        {"type": "assistant", "sessionId": "s", "uuid": "4", "message": ASSISTANT},
    ),
    "deepeval": {"input": "Hi", "actual_output": "Hello",
                 "tools_called": [{"name": "find", "input_parameters": ARGS, "output": "sent"}]},
    "ragas": {"user_input": [
        {"type": "human", "content": "Hi"},
        {"type": "ai", "content": "", "tool_calls": [{"name": "find", "args": ARGS}]},
        {"type": "tool", "content": "sent"}, {"type": "ai", "content": "Hello"},
    ]},
}  # fmt: skip


@pytest.mark.parametrize("content", WITH_TOOLS.values(), ids=WITH_TOOLS)
def test_every_spelling_of_a_tool_call_reads_the_same(content):
    (transcript,) = load(content)
    assert said(transcript) == LOOKUP
    _, call, result, _ = transcript.turns
    assert (call.arguments, result.is_error) == (ARGS, False)
    assert call.call_id == result.call_id is not None


COMPLETION = {"id": "x", "object": "chat.completion", "choices": [{"message": ASSISTANT}]}
GREETINGS = {
    "request and response": {"request": {"messages": [USER]}, "response": COMPLETION},
    "messages and choices": {"messages": [USER], **COMPLETION},
    "messages and a reply as text": {"messages": [USER], "response": "Hello"},
    "a batch's request": {"custom_id": "a", "body": {"model": "m", "messages": MESSAGES}},
    "responses with text": {"model": "m", "input": "Hi", "output": [ASSISTANT]},
    "a graph's state": {"inputs": {"messages": [USER]}, "outputs": {"messages": MESSAGES}},
    "an API's list": {"object": "list", "data": [{"messages": MESSAGES}]},
    "an API's list of messages": {"object": "list", "data": MESSAGES},
    "wrapped conversations": {"conversations": [{"id": 1, "messages": MESSAGES}]},
    "a list on each line": (MESSAGES,),
    "pairs of role and text": {"messages": [["human", "Hi"], ["ai", "Hello"]]},
    "pairs of question and answer": {"history": [["Hi", "Hello"]]},
    "messages of which some have ids": [USER, ASSISTANT | {"id": "m"}],
    "a model and a prompt beside the answer":
        {"model": "m", "prompt": "v2", "question": "Hi", "answer": "Hello"},
    "messages and their answer again": {"messages": MESSAGES, "question": "Hi", "answer": "Hello"},
    "promptfoo vars": {"vars": {"question": "Hi"}, "output": "Hello"},
    "a ticket with its chat":
        {"id": 1, "requester_id": 2, "subject": "Late", "chat": "Customer: Hi\nAgent: Hello"},
    "alpaca": {"instruction": "Hi", "input": "", "output": "Hello"},
    "turns in other words": {"turns": [{"speaker": "Kunde", "text": "Hi"},
                                       {"role": "Agent", "text": "Hello"}]},
    "German keys": {"Nachrichten": [{"Rolle": "Kunde", "Text": "Hi"},
                                    {"Rolle": "Agent", "Text": "Hello"}]},
    "a chat as text": {"transcript": "Customer: Hi\nAgent: Hello"},
    "a line a turn":
        tuple({"chat_id": 7, "sender": m["role"], "body": m["content"]} for m in MESSAGES),
    "promptfoo results": {"evalId": "e", "results": {"version": 3, "results": [
        {"vars": {"query": "Hi"}, "prompt": {"raw": "Answer: Hi"},
         "response": {"output": "Hello"}}]}},
}  # fmt: skip


@pytest.mark.parametrize("content", GREETINGS.values(), ids=GREETINGS)
def test_envelopes(content):
    assert [said(transcript) for transcript in load(content)] == [HELLO]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"content": [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {}}]},
         ["agent: See\n[image]"]),
        ({"content": [{"type": "hologram", "data": "AAAA"}]}, ["agent: [hologram]"]),
        ({"content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Yes"}]},
         ["note: Hm", "agent: Yes"]),
        ({"content": None, "refusal": "I cannot."}, ["agent: I cannot."]),
        ({"content": 42}, ["agent: 42"]),
        ({"content": {"total": 42}}, ['agent: {"total": 42}']),
        ({"tool_calls": [{"function": {"name": "f", "arguments": "{cut"}}]}, ["tool_call f: {cut"]),
        ({"role": "tool", "content": "Error: no seat"}, ["tool_result!: Error: no seat"]),
        ({"role": "tool", "content": '{"error": "no"}'}, ['tool_result!: {"error": "no"}']),
        ({"role": "tool", "content": '{"error": null}'}, ['tool_result: {"error": null}']),
        ({"role": "tool", "content": "Error: x", "is_error": False}, ["tool_result: Error: x"]),
        ({"role": "tool", "content": [{"type": "tv", "n": 1}]},
         ['tool_result: [{"type": "tv", "n": 1}]']),
        ({"role": "tool", "content": "[]"}, ["tool_result: []"]),
        ({"role": "tool", "content": []}, ["tool_result: []"]),
        ({"role": "developer", "content": "Be brief"}, ["system: Be brief"]),
    ],
)  # fmt: skip
def test_parts_of_a_message(message, expected):
    assert said(load({"messages": [{"role": "assistant"} | message]})[0]) == expected


@pytest.mark.parametrize(
    ("turns", "pairs"),
    [
        ("call:a call:b result:b result:a", {0: 3, 1: 2}),
        ("call:a result:a call:a result:a", {0: 1, 2: 3}),
        ("call:a call:a result:a", {1: 2}),
        ("call: call: result: result:", {0: 2, 1: 3}),
        ("call:a result:b", {}),
    ],
)
def test_a_result_belongs_to_the_latest_unanswered_call_with_its_id(turns, pairs):
    words = [word.split(":") for word in turns.split()]
    assert tool_results([Turn(role=f"tool_{r}", call_id=i or None) for r, i in words]) == pairs


@pytest.mark.parametrize(
    "names",
    [
        ("input", "actual_output", "expected_output", "retrieval_context"),
        ("input", "actualOutput", "expectedOutput", "retrievalContext"),
        ("question", "answer", "ground_truth", "contexts"),
        ("user_input", "response", "reference", "retrieved_contexts"),
        ("query", "output", "__expected", "context"),
    ],
)
def test_single_answers(names):
    values = ("Hi", "Hello", "Hey", ["one", "two"])
    (transcript,) = load((dict(zip(names, values, strict=True)) | {"team": "north"},))
    assert said(transcript) == HELLO
    assert transcript.context == ["one", "two"]
    assert (transcript.expected, transcript.metadata) == ({"answer": "Hey"}, {"team": "north"})


def test_map_names_nested_keys():
    record = {"case": {"q": "Hi"}, "said": "Hello", "gold": 3}
    names = {"question": "case.q", "answer": "said", "expected.total": "gold"}
    (transcript,) = load((record,), map=names)
    assert (said(transcript), transcript.expected) == (HELLO, {"total": 3})
    record = {"messages": [{"who": "user", "says": "Hi"}, {"who": "bot", "says": "Hello"}]}
    assert said(load((record,), map=["role=who,text=says"])[0]) == HELLO


def test_map_warns_of_a_key_that_is_not_there(caplog):
    load({"messages": MESSAGES}, map={"id": "ticket"})
    assert "--map id=ticket: the record at input:1 has no such key" in caplog.text


def test_a_logs_bookkeeping_is_no_metadata():
    lines = tuple(
        m | {"app": "shop", "parent": n, "usage": {"n": n}} for n, m in enumerate(MESSAGES)
    )
    assert load(lines)[0].metadata == {"app": "shop"}


def test_a_role_that_is_not_known_is_not_guessed():
    record = {"messages": [{"role": "Ana", "content": "Hi"}, {"role": "Ben", "content": "Hello"}]}
    assert "--agent" in salvage(write(record))[1][0]
    assert said(load(record, agent="ben")[0]) == HELLO


@pytest.mark.parametrize(("grade", "ended"), [({"reward": 1}, "completed"), (None, "max_steps")])
def test_tau_bench(grade, ended):
    task = {"actions": [{"name": "find", "kwargs": ARGS}], "outputs": ["23"]}
    run = {"task_id": 4, "trial": 2, "reward": 1.0, "traj": WITH_TOOLS["openai"]["messages"]}
    (transcript,) = load([run | {"info": {"task": task, "reward_info": grade}}])
    assert (transcript.id, transcript.task, transcript.trial) == ("4-2", "4", 2)
    assert transcript.expected == {
        "actions": [{"name": "find", "arguments": ARGS}],
        "outputs": ["23"],
    }
    assert (said(transcript), transcript.metadata) == (LOOKUP, {"ended": ended, "reward": 1.0})


def test_tau2_keeps_the_customers_own_tools_apart():
    actions = [{"name": "find", "arguments": ARGS}, {"name": "reboot", "requestor": "user"}]
    messages = [
        {"role": "user", "content": None, "tool_calls": [{"id": "u", "name": "reboot"}]},
        {"role": "tool", "id": "u", "content": "done", "requestor": "user"},
        {"role": "assistant", "tool_calls": [{"id": "c", "name": "find", "arguments": ARGS}]},
        {"role": "tool", "id": "c", "content": "no", "error": True, "requestor": "assistant"},
    ]
    run = {"task_id": "a", "trial": 0, "termination_reason": "max_steps", "messages": messages}
    tasks = [{"id": "a", "evaluation_criteria": {"actions": actions, "communicate_info": ["4"]}}]
    (transcript,), errors = salvage(write({"tasks": tasks, "simulations": [run, {"task_id": "b"}]}))
    assert said(transcript) == ["note: reboot()", "note: done", LOOKUP[1], "tool_result find!: no"]
    assert transcript.expected == {"actions": actions[:1], "outputs": ["4"]}
    assert transcript.metadata == {"ended": "max_steps"}
    assert errors == ["input:1, simulations[1]: its task b is not among the file's tasks"]
