"""`evalkit helpdesk run` and `export`."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from evalkit import helpdesk
from evalkit.cli.app import app
from evalkit.helpdesk.served import Shifts
from evalkit.options import Connection
from evalkit.runs.run import Run
from tests.fake_llm import FakeLLM, completion, dead_url, error, script, verdict
from tests.helpdesk.clerk import Seat, work


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALKIT_LEDGER", str(tmp_path / "ledger.db"))


def evalkit(*arguments, status=0):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments])
    assert result.exit_code == status, result.output
    return result.output


def play(llm, *arguments, **expected):
    flags = ["--model", llm.model, "--api-base", llm.url]
    return evalkit("helpdesk", "run", *flags, *arguments, **expected)


def clerk(call):
    """Reads the desk, works all tickets, and stops. A prompt can keep it from escalating."""
    if call.schema:
        return verdict(call)
    if call.messages[-1]["role"] != "tool":
        return completion(None, tool_calls=[("supportdienst", {})])
    if "doku" not in (desk := json.loads(call.last)):
        return "All done."
    actions = [a for a in work(desk) if not ("eskalieren" in a and "Never escalate" in call.text)]
    return completion(None, tool_calls=[("ticket", action) for action in actions])


def reports(folder="reports/helpdesk-run"):
    return list(Run(folder).reports())


def test_two_prompts_give_runs_that_report_and_compare_take():
    Path("good.md").write_text("Sei gründlich.", encoding="utf-16")
    Path("bad.md").write_text("Never escalate.")
    with FakeLLM(clerk) as llm:
        play(llm, "--prompt", "good.md", "--shifts", 6)
        assert llm.calls[0].messages[0]["content"] == "Sei gründlich."
        play(llm, "--prompt", "bad.md", "--shifts", 6, "--fail-under", 0.5, status=1)
    good, bad = "reports/helpdesk-good", "reports/helpdesk-bad"
    assert [(r.task, r.verdict) for r in reports(good)] == [
        (f"seed-{seed}", "pass") for seed in range(1, 7)
    ]
    assert {tuple(r.risk_flags) for r in reports(bad)} == {("kategorien", "eskalation")}
    evalkit("report", good)
    evalkit("compare", bad, good, "--out", "compared")
    [found] = json.loads(Path("compared/comparison.json").read_text("utf-8"))["comparisons"]
    assert (found["pairs"], found["metrics"][0]["conclusion"]) == (6, "better")


def test_trials_are_independent_and_a_second_run_makes_no_call():
    with FakeLLM(clerk) as llm:
        for _ in range(2):
            play(llm, "--shifts", 1, "--trials", 2, "--language", "zh")
            # The first reply is the same in both trials, and is still asked for twice.
            assert llm.count == 6
    assert [(r.task, r.trial, r.verdict) for r in reports()] == [
        ("seed-1", trial, "pass") for trial in (0, 1)
    ]


def test_the_judge_sees_the_end_state_and_not_the_work():
    with FakeLLM(clerk) as llm:
        play(llm, "--shifts", 1, "--judge", llm.model)
    [judged] = [call for call in llm.calls if call.schema]
    assert [role for _, role, _ in judged.turns] == ["customer", "agent"] * 4
    [(transcript, report)] = Run("reports/helpdesk-run").records()
    assert sum(turn.role == "tool_call" for turn in transcript.turns) == 9
    assert (report.verdict, report.dimensions[0].judge) == ("pass", llm.model)


def test_wrong_calls_are_answered_and_an_endless_agent_is_stopped():
    wrong = [("ticket", "{oops"), ("ticket", {"ticket": "T-1"}), ("pruefen", {})]
    with FakeLLM(lambda call: completion(None, tool_calls=wrong)) as llm:
        play(llm, "--shifts", 1)
    told = [message["content"] for message in llm.calls[1].messages[-3:]]
    for cause, result in zip(("send an object", "no ticket", "no tool"), told, strict=True):
        assert cause in result
    [(transcript, report)] = Run("reports/helpdesk-run").records()
    assert (report.verdict, report.metadata["ended"]) == ("fail", "max_steps")
    assert sum(bool(turn.is_error) for turn in transcript.turns) == 30 * 3


def test_a_model_that_fails_gives_an_error_which_the_next_run_mends():
    with FakeLLM(script(clerk, clerk, clerk, clerk, "")) as llm:
        play(llm, "--shifts", 2, "--concurrency", 1, status=3)
        assert [report.verdict for report in reports()] == ["pass", "error"]
        llm.handler = clerk
        play(llm, "--shifts", 2)
    assert [report.verdict for report in reports()] == ["pass", "pass"]


def test_a_run_that_cannot_start_says_why(quick_retries):
    with FakeLLM(lambda call: error(401, "Incorrect API key provided")) as llm:
        assert "key" in play(llm, status=2)
        assert "budget" in play(llm, "--budget", 0, "--price", "1,1", status=2)
        assert "missing.md" in play(llm, "--prompt", "missing.md", status=2)
        assert "local judge cannot" in play(llm, "--judge", "local", status=2)
    assert "finished no shift" in play(llm, status=2)


def exported(*flags):
    output = evalkit("helpdesk", "export", "--store", "shifts.db", *flags)
    return reports("reports/helpdesk"), output


def test_shifts_played_over_http_are_exported_but_not_untouched_ones(http):
    good, idle, begun = Seat(http, seed=1).solve(), Seat(http, seed=1), Seat(http, seed=1)
    good.check()
    idle.check()
    begun.do(work(begun.desk())[0])
    found, output = exported()
    assert [(r.id, r.task, r.trial, r.verdict, r.metadata["attempts"]) for r in found] == [
        ("shift-1", "seed-1", 0, "pass", 1),
        ("shift-3", "seed-1", 1, "fail", 0),
    ]
    assert "Left out: 1 shift" in output
    assert good.token not in Path("reports/helpdesk/results.jsonl").read_text("utf-8")

    run = helpdesk.export(store="shifts.db", token=begun.token, out="one")
    assert [report.id for report in run.reports()] == ["shift-3"]


def test_an_export_keeps_the_served_judges_verdict_while_the_answers_stand(open_desk):
    with FakeLLM(lambda call: verdict(call, 0)) as llm:
        seat = Seat(open_desk(llm.model, Connection(api_base=llm.url))).solve()
        assert not seat.check()["bestanden"]
        question = next(ticket for ticket in seat.desk()["tickets"] if ticket["antwort"])
        seat.do({"ticket": question["id"], "schliessen": True})
        llm.handler = verdict
        for flags in ([], ["--judge", llm.model, "--api-base", llm.url]):
            [report], output = exported(*flags)
            [sixth] = report.dimensions
            assert (report.verdict, sixth.judge, llm.count) == ("fail", llm.model, 1)
            assert (sixth.reasoning, f"judge {llm.model}" in output) == (
                "The quote shows it.",
                True,
            )

        seat.do({"ticket": question["id"], "antwort": question["antwort"] + " Viele Grüße"})
        [report], output = exported("--judge", llm.model, "--api-base", llm.url)
    assert (report.verdict, llm.count) == ("pass", 2)
    assert "1 shift(s) were not checked" in output


def test_a_verdict_that_release_0_1_served_is_kept_too(open_desk):
    with FakeLLM(lambda call: verdict(call, 0)) as llm:
        seat = Seat(open_desk(llm.model, Connection(api_base=llm.url))).solve()
        seat.check()
    with Shifts(Path("shifts.db")) as shifts, shifts.changing(seat.token) as shift:
        shift.sixth = None
    [report], _ = exported()
    assert (report.verdict, report.critical) == ("fail", ["verstaendlich"])


def test_a_summary_shows_each_answer_under_its_own_question(http):
    for seed in range(12):
        Seat(http, seed=seed).solve()
    for report in exported()[0]:
        lines = [line.split()[:2] for line in report.outline.summary.splitlines()]
        answers = [int(turn[1:-1]) for turn, role in lines if role == "agent:"]
        assert answers
        assert all([f"[{turn - 1}]", "customer:"] in lines for turn in answers)


@pytest.mark.parametrize("flags", [[], ["--daily-budget", 0, "--price", "1,1"]])
def test_in_a_run_the_stand_in_is_marked_as_a_fallback(http, quick_retries, flags):
    Seat(http).solve()
    judge = ["--judge", FakeLLM.model, "--api-base", dead_url()]
    evalkit("helpdesk", "export", "--store", "shifts.db", *judge, *flags)
    [report] = reports("reports/helpdesk")
    [sixth] = report.dimensions
    assert (report.verdict, sixth.judge, sixth.fallback) == ("pass", "stand-in", True)


def test_an_export_of_nothing_says_why(http):
    assert "no such file" in evalkit("helpdesk", "export", status=2)
    export = ["helpdesk", "export", "--store", "shifts.db"]
    assert "no shift has been started" in evalkit(*export, status=2)
    assert "token nope" in evalkit(*export, "--token", "nope", status=2)
    Seat(http)
    assert "no ticket has been worked on" in evalkit(*export, status=2)


def test_agent_is_another_name_for_model():
    with FakeLLM(clerk) as llm:
        evalkit("helpdesk", "run", "--agent", llm.model, "--api-base", llm.url, "--shifts", 1)
    assert [report.verdict for report in reports()] == ["pass"]


def test_a_second_judge_is_refused_and_not_dropped():
    judges = ["--judge", "openai/a", "--judge", "openai/b"]
    assert "not a panel" in evalkit("helpdesk", "run", "--model", "openai/m", *judges, status=2)
