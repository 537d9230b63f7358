"""`forbids`, `requires`, and the conditions of all rules."""

import pytest

from evalkit import Evidence, Rubric, RuleEngine
from evalkit.report import DimensionResult, Outline
from evalkit.transcript import Transcript
from tests.rules.helpers import agent, call, customer, quotes, run, unknown

FORBIDS = {
    "check": "forbids",
    "phrases": ["I guarantee", "ich garantiere", "保证"],
    "unless": ["I guarantee nothing", "无法保证"],
}
REQUIRES = {"check": "requires", "phrases": ["hello"]}


@pytest.mark.parametrize(
    ("rule", "turns", "status", "quoted"),
    [
        (FORBIDS, agent("😀 i GUARANTEE it"), "failed", ["i GUARANTEE"]),
        (
            FORBIDS,
            agent("我保证。") + agent("Ich garantiere"),
            "failed",
            ["保证", "Ich garantiere"],
        ),
        (FORBIDS, agent("I guarantee nothing. 无法保证"), "passed", []),
        (FORBIDS, agent("I guarantee nothing, but I guarantee this"), "failed", ["I guarantee"]),
        (FORBIDS, customer("I guarantee") + agent("Fine"), "passed", []),
        (FORBIDS, [{"role": "note", "text": "I guarantee"}, *agent("Hi")], "passed", []),
        (FORBIDS, customer("I guarantee") + agent(" "), "skipped", []),
        (FORBIDS, unknown("Hello"), "error", []),
        (FORBIDS, agent("Hello") + unknown("I guarantee"), "error", []),
        (FORBIDS, agent("Hello") + unknown("Hello"), "passed", []),
        (FORBIDS | {"role": "any"}, unknown("I guarantee"), "failed", ["I guarantee"]),
        ({"check": "forbids", "patterns": r"\d{4}"}, agent("PIN 1234"), "failed", ["1234"]),
        (REQUIRES, agent("Hi") + agent("Hello"), "passed", ["Hello"]),
        (REQUIRES, agent("Othello"), "failed", []),
        (REQUIRES, customer("Hello"), "skipped", []),
        (REQUIRES, unknown("Hello"), "error", []),
        (REQUIRES | {"position": "first"}, agent("Hi") + agent("Hello"), "failed", ["Hi"]),
        (REQUIRES | {"position": "last"}, agent("Hello") + agent("Bye"), "failed", ["Bye"]),
        (
            REQUIRES | {"position": "first", "within": 2},
            agent("Hi") + agent("Hello"),
            "passed",
            ["Hello"],
        ),
    ],
)
def test_words(rule, turns, status, quoted):
    result = run(rule, turns)
    assert (result.status, quotes(result)) == (status, quoted)


@pytest.mark.parametrize(
    ("more", "points"),
    [({}, 25), ({"severity": "minor"}, 5), ({"penalty": 12}, 12), ({"penalty": 0}, 0)],
)
def test_only_a_failure_costs_points(more, points):
    assert run(FORBIDS | more, agent("I guarantee")).penalty == points
    assert run(FORBIDS | more, agent("Hello")).penalty == 0


def test_a_pattern_that_takes_too_long_is_an_error(monkeypatch):
    monkeypatch.setattr("evalkit.text.phrases.PATTERN_SECONDS", 0.01)
    result = run({"check": "forbids", "patterns": "(a|aa)+$"}, agent("a" * 60 + "!"))
    assert result.status == "error"
    assert "(a|aa)+$" in result.message


TRUE, FALSE, MISSING = {"called": "find"}, {"called": "pay"}, {"metadata": {"shift": "late"}}


@pytest.mark.parametrize(
    ("when", "status"),
    [
        ({"said": {"role": "customer", "phrases": "lawyer"}}, "failed"),
        ({"said": {"role": "agent", "phrases": "lawyer"}}, "skipped"),
        ({"event": "legal_threat"}, "failed"),
        ({"event": ["tool_error", "long_wait"]}, "skipped"),
        ({"called": "fi*"}, "failed"),
        ({"metadata": {"team": ["north", "east"], "tier": 2, "vip": True}}, "failed"),
        ({"metadata": {"team": "south"}}, "skipped"),
        ({"test": "length(calls) == `1` && turns[0].role == 'customer'"}, "failed"),
        ({"test": "metadata.shift"}, "skipped"),
        ({"test": "length(metadata.shift)"}, "error"),
        ({"test": "metadata.tier > `1`"}, "error"),
        (MISSING, "error"),
        ({"not": MISSING}, "error"),
        ({"not": FALSE}, "failed"),
        ({"any": [MISSING, TRUE]}, "failed"),
        ({"any": [MISSING, FALSE]}, "error"),
        ({"any": [FALSE, FALSE]}, "skipped"),
        ({"all": [MISSING, FALSE]}, "skipped"),
        ({"all": [TRUE, MISSING]}, "error"),
        (TRUE | {"not": TRUE}, "skipped"),
    ],
)
def test_conditions(when, status):
    turns = customer("My lawyer will sue you.") + call("find") + agent("Goodbye")
    metadata = {"team": "North", "tier": "2", "vip": "TRUE"}
    assert run(REQUIRES | {"when": when}, turns, metadata=metadata).status == status


def test_what_is_missing_points_at_the_words_that_called_for_it():
    rule = {"check": "requires_call", "tools": "escalate", "when": {"said": {"phrases": "sue"}}}
    assert quotes(run(rule, customer("I will sue."))) == ["sue"]


@pytest.mark.parametrize(
    ("judged", "status"),
    [
        ({"status": "scored", "passed": True}, "failed"),
        ({"status": "scored", "passed": False}, "skipped"),
        ({"status": "not_applicable"}, "skipped"),
        ({"status": "error"}, "error"),
        (None, "error"),
    ],
)
def test_a_rule_waits_for_a_judged_condition(judged, status):
    rubric = Rubric(
        name="test",
        dimensions=[{"name": "threat", "question": "Is there one?", "scale": "yes-no"}],
        rules=[
            {"name": "late", "check": "requires_call", "tools": "x", "when": {"judged": "threat"}},
            {"name": "early", **REQUIRES},
        ],
    )
    engine, transcript = RuleEngine(rubric), Transcript(turns=customer("Or else."))
    quote = Evidence.at(0, "Or else.")
    results = [DimensionResult(name="threat", evidence=[quote], **judged)] if judged else []
    assert engine.names == ["late", "early"]
    assert [result.name for result in engine.check(transcript, Outline())] == ["early"]
    (late,) = engine.check_waiting(transcript, Outline(), results)
    assert (late.status, late.evidence) == (status, [quote] if status == "failed" else [])
