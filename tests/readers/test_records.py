"""How data sets, evaluation tools and pandas arrange their records."""

import numpy as np
import pandas as pd
import pytest

from tests.readers.reading import HELLO, MESSAGES, load, said

COLUMNS = {"id": ["a", "b"], "question": ["Hi", "Hi"], "answer": ["Hello", "Hello"]}
CASE = {"input": "Hi", "actualOutput": "Hello"}
TWO = {
    "lists of cells": COLUMNS,
    "pandas": pd.DataFrame(COLUMNS).to_json(),
    "pandas, split": pd.DataFrame(COLUMNS).to_json(orient="split"),
    "by id": {"a": MESSAGES, "b": {"messages": MESSAGES}},
    "items": [{"id": name, "items": MESSAGES} for name in "ab"],
    "mixed messages": {"data": [{"thread_id": name, **m} for m in MESSAGES for name in "ab"]},
    "DeepEval": {"testRunData": {"testCases": [{"id": "a", **CASE}],
                                 "conversationalTestCases": [{"id": "b", "turns": MESSAGES}]}},
    "LangChain": [{"id": "a", "inputs": {"question": "Hi"}, "outputs": {"answer": "Hello"}},
                  {"id": "b", "query": "Hi", "result": "Hello"}],
    "lines": [{"id": name, "dialog": ["Customer: Hi", "Agent: Hello"]} for name in "ab"],
    "newest first": [{"id": name, "chat_messages": [
        MESSAGES[n] | {"created_at": 1772463900 + n} for n in (1, 0)]} for name in "ab"],
}  # fmt: skip


@pytest.mark.parametrize("content", TWO.values(), ids=TWO)
def test_two_conversations(content):
    assert [(t.id, said(t)) for t in load(content)] == [("a", HELLO), ("b", HELLO)]


def test_rounds_are_one_conversation_and_cases_are_several():
    rounds = [{"human": "Hi", "assistant": "Hello"}] * 2
    assert [said(t) for t in load({"conversation": rounds})] == [HELLO * 2]
    assert [said(t) for t in load({"conversations": rounds})] == [HELLO] * 2


def test_documents_as_numpy_writes_them():
    documents = ["It's one.", "two " * 30, "three"]
    frame = pd.DataFrame({"question": "Hi", "answer": "Hello", "contexts": [np.array(documents)]})
    assert load(frame.to_csv(index=False))[0].context == documents


def test_promptfoo_with_a_chat_prompt_and_a_call():
    prompt = '[{"role": "system", "content": "Be kind"}, {"role": "user", "content": "Hi"}]'
    output = [{"type": "function", "function": {"name": "find", "arguments": "{}"}}]
    (found,) = load({"prompt": {"raw": prompt}, "response": {"output": output}})
    assert said(found) == ["system: Be kind", "customer: Hi", "tool_call find: {}"]


USED = {"toolCallId": "1", "state": "result", "args": {}}


@pytest.mark.parametrize(
    "fields",
    [
        {"parts": [{"type": "tool-find", "output": "ok", **USED}, "Hello"]},
        {"parts": [{"type": "dynamic-tool", "toolName": "find", "output": "ok", **USED}, "Hello"]},
        {"content": "Hello", "toolInvocations": [{"toolName": "find", "result": "ok", **USED}]},
    ],
)
def test_stored_messages_of_the_vercel_sdk(fields):
    (found,) = load({"messages": [{"role": "assistant", **fields}]})
    assert said(found) == ["tool_call find: {}", "tool_result find: ok", "agent: Hello"]


def test_a_citation_does_not_break_the_sentence():
    cited = {"type": "text", "text": "30 days", "citations": [{"type": "char_location"}]}
    blocks = [{"type": "text", "text": "You have "}, cited, {"type": "text", "text": "."}]
    (found,) = load({"messages": [{"role": "assistant", "content": blocks}]})
    assert said(found) == ["agent: You have 30 days."]


def test_the_response_may_follow_a_tools_result():
    (found,) = load({"messages": [{"role": "tool", "content": "ok"}], "response": "Hello"})
    assert said(found) == ["tool_result: ok", "agent: Hello"]
