"""Variants with tools."""

import json
import re
from pathlib import Path

import pytest

import evalkit
from tests.experiments.shop import (
    agent,
    call,
    calling,
    customer,
    experiment,
    results,
    transcript,
    write_log,
)
from tests.fake_llm import FakeLLM, completion

SHOP = '''
from __future__ import annotations
import datetime
from typing import Annotated, Literal
from pydantic import Field

Dollars = Annotated[float, Field(description="In dollars.")]

def refund(amount: Dollars, state, how: Literal["card", "cash"] = "card"):
    """Pay money back."""
    open("calls.txt", "a").write("x")
    if amount > 100:
        raise ValueError("too much")
    state["paid"].append(amount)
    return {"paid": sum(state["paid"])}

async def book(day: datetime.date, json, case):
    return f"{day:%A} {json} {case['id']} {'expected' in case}"

def crash():
    return {}["order"]

def owner():
    return {"email": "jo.lee@example.com"}

def bot(messages, tools):
    if messages[-1]["role"] == "tool":
        return messages + [{"role": "assistant", "content": "Done."}]
    function = {"name": tools[0]["function"]["name"], "arguments": '{"amount": 5}'}
    return messages + [{"role": "assistant", "tool_calls": [{"id": "1", "function": function}]}]

TOOLS = [refund, book, crash, owner]
'''
PAID = {"tools": "shop.py", "state": {"paid": []}}
LOOK = {"name": "look", "parameters": {"type": "object", "properties": {"id": {"type": "string"}}}}


@pytest.fixture(autouse=True)
def _shop(_in_scratch_folder):
    Path("shop.py").write_text(SHOP)


def replies(server):
    """Without the calls for one token, which test whether the server cuts prompts."""
    limits = ("max_tokens", "max_completion_tokens")
    return sum(1 not in map(request.body.get, limits) for request in server.calls)


def test_calls_results_and_the_end_state_reach_the_rules():
    rules = [
        {"name": "calls", "check": "tool_calls", "expected": ["refund", "refund"]},
        {"name": "state", "check": "state", "path": "state.paid", "equals": [7, 5, 6]},
    ]
    cases = [{"id": "c", "question": "Help.", "state": {"paid": [7]}}, {"question": "More."}]
    with FakeLLM(calling(("refund", {"amount": 5}), ("refund", {"amount": "6"}))) as server:
        for _ in range(2):
            result = experiment(server, rules={"rules": rules}, cases=cases, trials=2, **PAID)
            assert (result.exit_code, replies(server)) == (0, 24)
    assert results("c/1", "b") == ['{"paid": 12.0}', '{"paid": 18.0}']
    flags = [report.risk_flags for report in evalkit.Run("reports/shop/b").reports()]
    assert flags == [[], ["state"]] * 2
    told = server.calls[0].body["tools"][0]["function"]
    assert (told["description"], told["parameters"]["required"]) == ("Pay money back.", ["amount"])
    assert told["parameters"]["properties"] == {
        "amount": {"type": "number", "description": "In dollars."},
        "how": {"type": "string", "enum": ["card", "cash"], "default": "card"},
    }


def test_the_agent_is_told_of_its_wrong_calls_and_goes_on():
    calls = [
        ("refund", {"amount": 500}),
        ("refund", {"amount": "lots"}),
        ("refund", {"amount": 1, "state": {}}),
        ("refund", "{oops"),
        ("steal", {}),
        ("book", {"day": "2026-01-02", "json": 1}),
    ]
    with FakeLLM(calling(*calls)) as server:
        assert experiment(server, **PAID).exit_code == 0
    causes = ["too much", "valid number", "state: Extra", "object", "no tool", "Friday 1 c False"]
    assert all(cause in text for cause, text in zip(causes, results(), strict=True))
    assert (sum(turn.failed for turn in transcript().turns), transcript().state) == (
        5,
        {"paid": []},
    )


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        ([("crash", {})], r"crash: KeyError: 'order' \(shop.py, line \d+\)"),
        ([("owner", {})] * 9, "still calling tools, last owner, after 3 replies"),
    ],
)
def test_a_crashed_tool_and_an_endless_agent_are_never_a_score(calls, cause):
    cases = [{"id": "c", "question": "Help."}, {"id": "fine", "question": "Hello."}]
    with FakeLLM(lambda r: calling(*calls)(r) if "Help" in r.text else "Done.") as server:
        result = experiment(server, cases=cases, max_steps=3, **PAID)
    assert (result.exit_code, bool(re.search(cause, result.stderr))) == (3, True)
    assert [report.id for report in evalkit.Run("reports/shop/a").reports()] == ["fine"]


def test_declared_tools_take_their_results_from_the_case():
    given = [
        {"tool": "look", "result": "any"},
        {"tool": "look", "arguments": {"id": 1}, "error": "Busy"},
        {"tool": "look", "arguments": {"id": 1}, "result": {"total": 5}},
    ]
    calls = [("look", {"id": "2"}), *[("look", {"id": "1", "why": "x"})] * 3, ("pay", {"n": 1})]
    cases = [{"id": "c", "question": "Help.", "results": given}]
    with FakeLLM(calling(*calls)) as server:
        experiment(server, tools=[LOOK, {"name": "pay", "result": "ok"}], cases=cases)
    assert results() == ["any", "Busy", '{"total": 5}', '{"total": 5}', "ok"]
    assert [turn.text for turn in transcript().turns if turn.failed] == ["Busy"]


def test_a_call_without_a_result_is_reported_and_nothing_is_made_up():
    cases = [
        {
            "id": id,
            "question": id,
            "results": {"tool": "look", "arguments": {"id": id}, "result": 1},
        }
        for id in ("known", "other")
    ]
    with FakeLLM(calling(("look", {"id": "known"}))) as server:
        result = experiment(server, tools=LOOK, cases=cases)
    assert (result.exit_code, 'b, case other: look {"id": "known"}' in result.stderr) == (3, True)
    assert sum("other" in request.text for request in server.calls) == 2
    assert (
        'the call look {"id": "known"}' in evalkit.Run("reports/shop/b").summary.unread_records[0]
    )


LOOKS, PAYS, MAILS = ("look", {"id": "1"}), ("pay", {"id": "1", "note": None}), ("mail", {})


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([LOOKS, LOOKS], ["open", "open"]),
        ([LOOKS, PAYS, MAILS, LOOKS], ["open", "ok", "sent", "paid"]),
        ([MAILS, PAYS, LOOKS], ["sent", "ok", "paid"]),
        ([PAYS, LOOKS], None),
        ([("pay", {"id": "2"})], None),
        ([("pay", {"id": "1", "amount": 9})], None),
    ],
)
def test_a_recorded_result_is_replayed_only_where_it_holds(calls, expected):
    done = [*call("look", "open", id="1"), *call("pay", "ok", id="1"), *call("mail", "sent")]
    write_log({"c": [customer("Help."), *done, *call("look", "paid", id="1"), agent("Paid.")]})
    with FakeLLM(calling(*calls)) as server:
        result = experiment(server, tools="recorded", cases={"file": "log.jsonl"})
    assert results() == expected if expected else "no result is given or recorded" in result.stderr
    look, _, _ = (tool["function"] for tool in server.calls[0].body["tools"])
    assert look["parameters"] == {**LOOK["parameters"], "required": ["id"]}


def test_a_logs_calls_are_sent_as_providers_want_them_and_bring_the_state_up():
    first, second = call("refund", "ok", amount=1), call("refund", "ok", amount=2)
    turns = [customer("Hi"), agent("Wait."), first[0], second[0], first[1], second[1]]
    turns += [*call("refund", "Error: down", amount=3), call("owner", "")[0], customer("More.")]
    write_log({"c": turns})
    with FakeLLM(calling(("refund", {"amount": 4}))) as server:
        experiment(server, cases={"file": "log.jsonl"}, **PAID)
    assert transcript().state == {"paid": [1, 2, 4]}
    sent = server.calls[-1].messages
    roles = "system user assistant tool tool assistant tool user assistant tool"
    assert [message["role"] for message in sent] == roles.split()
    ids = [each["id"] for message in sent for each in message.get("tool_calls") or []]
    assert ids == [m["tool_call_id"] for m in sent if m["role"] == "tool"]
    assert len(set(ids)) == 4


@pytest.mark.parametrize(
    "declared",
    [
        [{"type": "function", "function": {**LOOK, "strict": True}}],
        [{"type": "function", **LOOK}],
        [{"name": "look", "input_schema": LOOK["parameters"]}],
        {"tools": [{"name": "look", "inputSchema": LOOK["parameters"]}], "nextCursor": None},
    ],
)
def test_tools_are_declared_in_each_providers_form(declared):
    Path("tools.json").write_text(json.dumps(declared), encoding="utf-8-sig")
    variants = [{"name": "a"}, {"name": "b", "tools": []}]
    with FakeLLM(calling()) as server:
        experiment(server, "--concurrency=1", tools="tools.json", variants=variants)
    offered = [request.body.get("tools") for request in server.calls]
    assert offered == [[{"type": "function", "function": {**LOOK, "description": ""}}], None]


def test_a_python_agents_open_calls_go_through_the_same_loop():
    variants = [{"name": name, "agent": "shop.py:bot"} for name in "ab"]
    variants[1]["tools"] = {"name": "pay", "result": "ok"}
    experiment(None, variants=variants, **PAID)
    roles = [turn.role for turn in transcript().turns]
    assert roles == ["customer", "tool_call", "tool_result", "agent"]
    assert (transcript().state, results(variant="b")) == ({"paid": [5]}, ["ok"])
    variants[1]["tools"]["result"] = "changed"
    experiment(None, variants=variants, **PAID)
    assert (Path("calls.txt").read_text(), results(variant="b")) == ("x", ["changed"])


def test_under_redact_no_result_brings_personal_data_to_the_model():
    def model(request):
        mask = request.messages[1]["content"].removeprefix("I am ")
        return calling(("look", {"id": mask}), ("owner", {}))(request)

    given = {"tool": "look", "arguments": {"id": "al.ng@example.com"}, "result": "found"}
    cases = {"id": "c", "question": "I am al.ng@example.com", "results": given}
    with FakeLLM(model) as server:
        experiment(server, tools=["shop.py:owner", LOOK], cases=cases, options={"redact": True})
    assert results()[0] == "found"
    assert "example.com" not in json.dumps([request.body for request in server.calls])


def test_a_dry_run_counts_each_step_and_calls_no_tool():
    with FakeLLM(lambda _: completion(None, tool_calls=[("refund", {"amount": 1})])) as server:
        planned = experiment(server, "--dry-run", max_steps=4, **PAID).stdout
        assert ("up to 8," in planned, server.calls, Path("calls.txt").exists()) == (
            True,
            [],
            False,
        )
        experiment(server, max_steps=4, **PAID)
    assert replies(server) == 8


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tools": "refund"}, "name a file such as"),
        ({"tools": "gone.py"}, "cannot load the tools gone.py"),
        ({"tools": "gone.json"}, "gone.json"),
        ({"tools": "shop.py:datetime"}, "cannot be a tool"),
        ({"tools": ["shop.py", "shop.py:refund"]}, "two tools have the name refund"),
        ({"tools": {"name": "look up"}}, "cannot call a tool named"),
        ({"tools": {"name": "a", "reslt": 1}}, "did you mean result"),
        ({"tools": {"name": "a", "parameters": {"id": "string"}}}, "write a JSON Schema"),
        ({"tools": "recorded"}, "no case has a recorded call"),
        ({"state": "gone.yaml"}, "gone.yaml"),
        ({"cases": {"question": "?", "results": {"tool": "look"}}}, "either result or error"),
        (
            {"tools": LOOK, "cases": {"question": "?", "results": {"tool": "lok", "result": 1}}},
            "results for lok",
        ),
    ],
)
def test_wrong_tools_are_explained_before_anything_is_spent(fields, cause):
    with FakeLLM() as server:
        result = experiment(server, **fields)
    assert (result.exit_code, server.calls, Path("reports").exists()) == (2, [], False)
    assert cause in result.stderr
