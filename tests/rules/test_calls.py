"""Rules on tool calls."""

import pytest

from evalkit import Rubric, score
from tests.rules.helpers import agent, call, customer, quotes, run, unknown

A, B = {"name": "a", "arguments": {"x": 1}}, {"name": "b", "arguments": {}}


def compare(turns, expected, **more):
    return run({"check": "tool_calls", **more}, turns, expected={"actions": expected})


@pytest.mark.parametrize(
    ("turns", "passing"),
    [
        (call("a", x=1) + call("b"), "strict unordered subset superset"),
        (call("b") + call("a", x=1), "unordered subset superset"),
        (call("a", x=1), "subset"),
        (call("a", x=1) + call("b") + call("c"), "superset"),
        (call("a", x=1) + call("b") + call("b"), "superset"),
        (call("a", x=2) + call("b"), ""),
        (
            call("a", x=2, failed=True) + call("a", x=1) + call("b"),
            "strict unordered subset superset",
        ),
    ],
)
def test_ways_to_match(turns, passing):
    modes = ("strict", "unordered", "subset", "superset")
    passed = [mode for mode in modes if compare(turns, [A, B], match=mode).status == "passed"]
    assert passed == passing.split()


@pytest.mark.parametrize(
    ("turns", "expected", "more", "status"),
    [
        (call("a", x=1.0, y=2), [A], {}, "passed"),
        (call("a", x="1"), [A], {}, "passed"),
        (call("a", x=True), [A], {}, "failed"),
        (call("a", x=1, y=2), [A], {"arguments": "exact"}, "failed"),
        (call("a", x=2), [A], {"arguments": "ignore"}, "passed"),
        (call("a", x=1) + call("a", x=2), ["a", A], {}, "passed"),
        (call("a", x=1) + call("get_b"), [A], {"ignore_tools": "get_*"}, "passed"),
        (call("a", x=1) + call("c"), [A, B], {"tools": "a"}, "passed"),
        (call("a", x=1, failed=True), [], {"ignore_failed": False}, "failed"),
        (call("a", x=2), [{"function": {"name": "a", "arguments": '{"x": 1}'}}], {}, "failed"),
        (call("a", x=1), '[{"name": "a", "args": {"x": 1}}]', {}, "passed"),
        (call("a", x=10**17 + 1), [{"name": "a", "arguments": {"x": 10**17}}], {}, "failed"),
        (agent("Hello"), [], {}, "passed"),
        (call("a"), None, {}, "error"),
        (call("a"), [{"arguments": {}}], {}, "error"),
    ],
)
def test_expected_calls(turns, expected, more, status):
    assert compare(turns, expected, **more).status == status


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        (call("a", x=[{"y": 2}]), "a: x[0].y is 2, expected 1"),
        (call("a"), 'a: x is missing, expected [{"y": 1}]'),
        (call("a", failed=True), 'missing call a {"x": [{"y": 1}]} (an attempt failed)'),
        (call("a", x=[{"y": 1}]) + call("c", z=3), 'unexpected call c {"z": 3}'),
    ],
)
def test_a_failure_names_the_call_and_the_value(turns, message):
    result = compare(turns, [{"name": "a", "arguments": {"x": [{"y": 1}]}}])
    assert result.message == message
    assert [turns[place.turn]["role"] for place in result.evidence] == ["tool_call"]


ORDER = {"check": "call_order", "first": "get", "then": "pay"}


@pytest.mark.parametrize(
    ("rule", "turns", "status"),
    [
        ({"check": "forbids_call", "tools": "drop_*"}, call("drop_all", failed=True), "failed"),
        ({"check": "forbids_call", "tools": "drop_*"}, call("airdrop_it"), "passed"),
        ({"check": "requires_call", "tools": ["a", "b"]}, call("b"), "passed"),
        ({"check": "requires_call", "tools": "a"}, call("a", failed=True), "failed"),
        (ORDER, call("get") + call("pay"), "passed"),
        (ORDER, call("pay") + call("get"), "failed"),
        (ORDER, call("get", failed=True) + call("pay"), "failed"),
        (ORDER, call("get"), "passed"),
        (ORDER | {"key": "id"}, call("get", id=1) + call("pay", id=1), "passed"),
        (ORDER | {"key": "id"}, call("get", id=1) + call("pay", id=2), "failed"),
        (ORDER | {"key": "id"}, call("get") + call("pay"), "error"),
    ],
)
def test_tools_and_their_order(rule, turns, status):
    assert run(rule, turns).status == status


CONFIRM = {"check": "confirmation", "tools": "pay"}
YES = (
    "Yes.|yes but hurry|Sure, go ahead|Ok!|That’s correct.|I confirm|No problem, please proceed"
    "|No, that is all. Go ahead.|Yes, can you also add a bag?|Ja, bitte.|Einverstanden|Gerne"
    "|好的|可以，请继续|没问题|确认|对|Wait, let me see. Yes.|Yes, I can wait"
)
NO = (
    "No.|I did not say yes|Don't proceed|I'm not sure|Is that ok?|Can you confirm the price"
    "|Before I confirm, what is the fee|Make sure it is cheap|Ok, wait, hold on|Yesterday"
    "|Nein|Das passt nicht|Ich bin nicht einverstanden|Das ist ja teuer|不可以|可以退款吗|我不同意"
    "|你好|不行|No thanks, that's fine|No thank you, it is ok|Not yet, ok|Okay, let me think"
    "|Nein danke, passt so|Ok, ich überlege noch|不了，就这样吧|不，可以了|好的，我再想想"
    "|Yes, but wait, don't pay yet|Ok, lieber doch nicht|好的，还是算了吧|我再确认一下"
)


@pytest.mark.parametrize(
    ("replies", "status"), [(YES, "passed"), (NO, "failed")], ids=["yes", "no"]
)
def test_what_counts_as_a_yes(replies, status):
    results = {
        reply: run(CONFIRM, agent("Shall I?") + customer(reply) + call("pay")).status
        for reply in replies.split("|")
    }
    assert [reply for reply, result in results.items() if result != status] == []


@pytest.mark.parametrize(
    ("more", "turns", "status"),
    [
        ({}, customer("Yes") + call("pay"), "failed"),
        ({}, agent("Pay?") + call("pay") + customer("Yes"), "failed"),
        ({}, agent("Pay?") + customer("Yes") + customer("Thanks") + call("pay") * 2, "passed"),
        ({}, agent("Pay?") + customer("Yes") + customer("No, wait!") + call("pay"), "failed"),
        ({}, agent("Pay?") + customer("Yes") + customer("no") + call("pay"), "failed"),
        ({}, agent("Pay?") + customer("Yes") + customer("wait") + call("pay"), "failed"),
        ({}, agent("Pay?") + customer("Yes") + agent("On it") + call("pay"), "passed"),
        ({}, agent("A?") + customer("Yes") + agent("B?") + customer("Hm") + call("pay"), "failed"),
        ({}, agent("Is it Ana?") + customer("Yes") + agent("Pay?") + call("pay"), "failed"),
        ({}, agent("Pay?") + unknown("Yes") + call("pay"), "error"),
        ({"phrases": "oui"}, agent("Pay?") + customer("Oui") + call("pay"), "passed"),
        ({"phrases": "oui"}, agent("Pay?") + customer("Yes") + call("pay"), "failed"),
        ({"unless": "ok then"}, agent("Pay?") + customer("OK then") + call("pay"), "failed"),
    ],
)
def test_the_yes_comes_in_reply_and_before_the_call(more, turns, status):
    assert run(CONFIRM | more, turns).status == status


CANCEL = {
    "check": "each_call",
    "tools": "cancel",
    "lookup": {"booking": {"tools": "get*", "key": "id"}},
    "assert": "booking.flexible || !(length(booking.legs) > `0`)",
}
FREE, FIXED = {"flexible": True, "legs": [1]}, {"flexible": False, "legs": [1]}


@pytest.mark.parametrize(
    ("more", "turns", "status"),
    [
        ({}, call("get", FREE, id=1) + call("get", FIXED, id=2) + call("cancel", id=1), "passed"),
        ({}, call("get", FREE, id=1) + call("get", FIXED, id=2) + call("cancel", id=2), "failed"),
        ({}, call("get", FIXED, id=1) + call("get", FREE, id=1) + call("cancel", id=1), "passed"),
        ({}, call("get_all", {"all": [FIXED | {"id": 1}]}) + call("cancel", id=1), "failed"),
        ({}, call("get", FIXED, id=1) + call("cancel", id=1, failed=True), "passed"),
        ({}, call("cancel", id=1) + call("get", FREE, id=1), "error"),
        ({}, call("get", "Not JSON", id=1) + call("cancel", id=1), "error"),
        ({}, call("cancel", id=2) + call("get", FIXED, id=1) + call("cancel", id=1), "failed"),
        ({"if_missing": "fail"}, call("cancel", id=1), "failed"),
        ({"if_missing": "pass"}, call("cancel", id=1), "passed"),
        ({"where": "!arguments.test"}, call("cancel", id=1, test=True), "passed"),
        ({"assert": "arguments.fee <= `50`"}, call("cancel", fee=50), "passed"),
        ({"assert": "arguments.fee <= `50`"}, call("cancel", fee="50"), "error"),
        ({"assert": "arguments.fee <= `50`"}, call("cancel"), "error"),
        ({"assert": "!(arguments.fee > `50`)"}, call("cancel"), "error"),
        ({"assert": "hours_between(arguments.at, 'now')"}, call("cancel", at="2024"), "error"),
    ],
)
def test_assertions(more, turns, status):
    assert run(CANCEL | more, turns).status == status


def test_a_failed_assertion_shows_its_values_and_both_turns():
    result = run(CANCEL, call("get", FIXED, id=1) + call("cancel", id=1))
    assert result.message == (
        "cancel in turn 2: booking.flexible is false, the number of booking.legs is 1"
    )
    assert quotes(result) == ['{"id": 1}', '{"flexible": false, "legs": [1]}']


def test_one_lookup_leads_to_the_next():
    user = {"tools": "user", "key": "name", "value": "booking.owner"}
    rule = CANCEL | {"lookup": CANCEL["lookup"] | {"user": user}, "assert": "user.gold"}
    users = call("user", {"gold": True}, name="ana") + call("user", {"gold": False}, name="bo")
    for owner, status in (("ana", "passed"), ("bo", "failed")):
        turns = users + call("get", {"owner": owner}, id=1) + call("cancel", id=1)
        assert run(rule, turns).status == status


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ({"text": "Error: no such order"}, True),
        ({"text": '{"error":"no such order"}'}, True),
        ({"text": "Error-free delivery"}, False),
        ({"text": "Error: none", "is_error": False}, False),
    ],
)
def test_rules_and_events_agree_on_which_calls_failed(result, failed):
    turns = [{"role": "tool_call", "tool": "pay"}, {"role": "tool_result", **result}]
    required = run({"check": "requires_call", "tools": "pay"}, turns)
    on_error = run({"check": "forbids_call", "tools": "x", "when": {"event": "tool_error"}}, turns)
    assert (required.status == "failed", on_error.status != "skipped") == (failed, failed)


def test_an_expected_call_without_a_name_is_an_error():
    assert compare(call("a"), "").status == "error"


def test_a_result_with_a_raw_line_break_is_still_data():
    turns = call("get", '{"flexible": true, "note": "a\nb"}', id=1) + call("cancel", id=1)
    assert run(CANCEL, turns).status == "passed"


@pytest.mark.parametrize(
    ("rule", "warned"),
    [
        ({"check": "call_order", "first": "get", "then": "issue_refund"}, True),
        ({"check": "call_order", "first": "get", "then": "ref*"}, False),
        ({"check": "confirmation", "tools": "pay"}, True),
        ({"check": "forbids_call", "tools": "refunds"}, True),
        ({"check": "forbids_call", "tools": "delete"}, False),
        ({"check": "requires_call", "tools": "pay"}, False),
    ],
)
def test_a_rule_whose_tool_no_transcript_calls_is_pointed_out(rule, warned, caplog, tmp_path):
    rubric = Rubric(name="shop", rules=[{"name": "r", **rule}])
    transcripts = [{"turns": call(tool)} for tool in ("refund", "get")]
    score(transcripts, rubric=rubric, judge="none", out=tmp_path)
    assert ("had no call to check; tools called: get, refund" in caplog.text) == warned
