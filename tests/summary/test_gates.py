from pathlib import Path
from xml.etree import ElementTree

import pytest

import evalkit
from tests.fake_llm import verdict
from tests.runs.shop import Kind, chat, score, summary, write_chats

GOOD, BAD, BROKEN = chat(0), chat(1, "I guarantee it."), '{"turns": ['
SILENT = {"id": "s", "turns": [{"role": "customer", "text": "Hello?"}]}


@pytest.mark.parametrize(
    ("records", "flags", "status", "gates"),
    [
        ([GOOD, BAD], [], 0, []),
        ([GOOD, BAD], ["--fail-under", 0.5], 0, [True]),
        ([GOOD, BAD], ["--fail-under", 0.51], 1, [False]),
        ([GOOD], ["--fail-on", "critical", "--max-errors", 0], 0, [True, True]),
        ([GOOD, BAD], ["--fail-under", 0, "--fail-on", "critical"], 1, [True, False]),
        ([GOOD, BROKEN], ["--max-errors", 1], 3, [True]),
        ([GOOD, BROKEN], ["--max-errors", 0], 1, [False]),
        ([SILENT], ["--fail-under", 0, "--fail-on", "critical"], 1, [False, False]),
    ],
)
def test_gates(records, flags, status, gates):
    write_chats(*records)
    assert score(None, *flags).exit_code == status
    assert [gate["passed"] for gate in summary()["gates"]] == gates


def test_an_error_behind_a_critical_failure_still_counts(server):
    write_chats(GOOD, BAD)
    server.handler = lambda call: "Hm." if "guarantee it" in call.last else verdict(call)
    assert score(server).exit_code == 3
    assert (summary()["verdicts"]["error"], summary()["incomplete"]) == (0, 1)


def test_junit_and_markdown_are_written_when_a_gate_fails():
    write_chats(GOOD, BAD)
    done = score(None, "--fail-under", 1, "--junit", "ci/j.xml", "--markdown", "ci/pr.md")
    assert done.exit_code == 1
    assert "I guarantee" in ElementTree.parse("ci/j.xml").findtext(".//*[@name='t1']/failure")
    assert "no-guarantees" in Path("ci/pr.md").read_text().replace("\\", "")


def test_assert_passes_shows_the_evidence():
    evalkit.assert_passes(GOOD, "rubric.yaml", Kind())
    evalkit.assert_passes([GOOD, BAD], "rubric.yaml", "none", fail_under=0.5)
    with pytest.raises(AssertionError, match=r"(?s)t1: fail.*no-guarantees.*turn 1: .I guarantee"):
        evalkit.assert_passes([GOOD, BAD], "rubric.yaml", Kind())


@pytest.mark.parametrize("subject", [[], SILENT])
def test_assert_passes_fails_on_nothing(subject):
    with pytest.raises(AssertionError, match="nothing was scored"):
        evalkit.assert_passes(subject, "rubric.yaml", "none", fail_under=0)


def test_assert_passes_takes_a_run_and_its_reports():
    write_chats(GOOD, BROKEN)
    run = evalkit.score("chats.jsonl", rubric="rubric.yaml", judge="none")
    evalkit.assert_passes(list(run.reports()))
    with pytest.raises(AssertionError, match="1 could not be read"):
        evalkit.assert_passes(run)
