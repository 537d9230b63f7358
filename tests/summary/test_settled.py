"""What a person settled is the result, with the machine's figure beside it."""

import json
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import pytest

import evalkit
from evalkit.cli.terminal import describe_run
from tests.render.shop import SORRY, scored, talk
from tests.runs.shop import cli

CALL = {"role": "tool_call", "tool": "reset", "text": '{"what": "password"}'}
TALKS = [
    talk("good", metadata={"agent": "Ana"}),
    talk("curt", metadata={"agent": "Ana"}, score=1, confidence=0.3),
    talk("secret", metadata={"agent": "Ana"}, more=[CALL]),
    talk("broken", metadata={"agent": "Ben"}, error=True),
    talk("rude", metadata={"agent": "Ben"}, score=1, confidence=0.3),
    talk("promise", f"{SORRY} I guarantee it.", {"agent": "Ben"}),
]
GATES = {"fail_under": 0.8, "fail_on": "critical", "max_errors": 0}


def settle(run):
    """The machine passes 2 of 5. People pass two of its failures, and the one that it missed."""
    why = {"reviewer": "Kim", "reason": "I listened to it.", "time": datetime.now(UTC)}
    run.add_overrule(
        evalkit.Overrule(id="secret", kind="rule", name="no-secrets", passed=True, **why)
    )
    for id in ("curt", "broken"):
        for name, score in (("empathy", 4), ("solved", 1)):
            run.add_overrule(
                evalkit.Overrule(id=id, kind="dimension", name=name, score=score, **why)
            )
    run.write_reports()
    return run


@pytest.fixture
def run():
    return settle(scored("run", TALKS, **GATES))


def figures(totals):
    rate, empathy = totals["pass_rate"], totals["dimensions"][0]
    counts = [totals[key] for key in ("critical", "incomplete", "needs_review")]
    return rate["count"], rate["total"], *counts, empathy["passed"], totals["rules"][1]["failed"]


def test_the_stored_fields_stay_the_machines_and_final_has_every_total(run):
    stored = json.loads(Path("run/summary.json").read_bytes())
    assert figures(stored) == (2, 5, 1, 1, 2, 3, 1)
    assert figures(stored["final"]) == figures(run.summary.settled.model_dump())
    assert figures(stored["final"]) == (5, 6, 0, 0, 1, 5, 0)
    assert [(r.verdict, r.settled.verdict) for r in run.reports()][1:4] == [
        ("fail", "pass"),
        ("fail", "pass"),
        ("error", "pass"),
    ]


def test_gates_and_exports_follow():
    run = scored("run", TALKS, **GATES)
    assert [gate.passed for gate in run.summary.gates] == [False] * 3
    assert [gate.passed for gate in settle(run).summary.gates] == [True] * 3
    assert run.summary.gates[0].message == (
        "the pass rate, 83.3% (5 of 6), reaches 80%. "
        "Before overrules, the pass rate, 40.0% (2 of 5), is under 80%"
    )
    evalkit.assert_passes(run, fail_under=0.8)

    assert cli("report", "run", "--junit", "junit.xml", "--markdown", "pr.md").exit_code == 0
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert [test.get("name") for test in suite if len(test)] == ["rude"]
    assert (suite.get("failures"), suite.get("errors")) == ("1", "0")
    for text in (Path("pr.md").read_text(), run._repr_html_()):
        assert "83%" in text
        assert "With 3 transcripts overruled. The machine alone passed 2 of 5 (40%)." in text


def test_the_page_and_its_selections_follow(run):
    page = Path("run/report.html").read_text()
    assert '<b>83%</b> <span class="muted">5 of 6 pass' in page
    assert "The machine alone passed 2 of 5 (40%)." in page
    assert "3 of 3 · machine: 1 of 3" in page
    assert '<b>1</b></a> <span class="muted">of 6' in page
    assert "rule:no-secrets" not in page
    anas = run.write_selection({"agent": ["Ana"]}).read_text()
    assert '<b>100%</b> <span class="muted">3 of 3 pass' in anas
    assert "0 of 1 pass" in run.write_selection({"verdict": ["fail"]}).read_text()


def test_the_terminal_and_the_causes_follow(run):
    text = describe_run(run)
    assert "Pass rate     83.3% (5 of 6;" in text
    assert "Overruled     3 transcripts; the machine alone passed 2 of 5" in text
    assert "no-secrets" not in text
    assert "Not judged" not in text
    (cause,) = run.summary.causes
    assert (cause.count, cause.pass_rate_if_mended) == (1, (5 + cause.would_pass) / 6)


def test_a_comparison_follows(run):
    found = evalkit.compare(run, scored("other", TALKS), out="compared")
    assert (found.runs[0].pass_rate.count, found.runs[0].machine_pass_rate.count) == (5, 2)
    (comparison,) = found.comparisons
    assert (comparison.primary.baseline, comparison.primary.candidate) == (0.8, 0.4)
    assert {change.task for change in comparison.regressions} == {"curt", "secret"}
    assert "machine alone passed 2 of 5" in " ".join(comparison.warnings)
    assert "I listened to it." in Path("compared/comparison.html").read_text()
