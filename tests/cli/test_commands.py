import asyncio
import gzip
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import typer

import evalkit
from evalkit.cli.app import app
from evalkit.options import RunOptions
from tests.runs.shop import Kind, chat, cli, results, score, summary, write_chats

REPORTS = ("summary.json", "results.jsonl", "results.csv", "evidence.csv", "report.html")


def test_init_gives_what_score_takes_and_overwrites_nothing():
    assert cli("init", "new").exit_code == 0
    done = cli("score", "new/transcripts.jsonl", "--rubric", "new/rubric.yaml", "--judge", "none")
    assert done.exit_code == 0, done.output
    assert all(Path("reports/transcripts", name).is_file() for name in REPORTS)
    Path("new/rubric.yaml").write_text("mine")
    assert "Kept" in cli("init", "new").stdout
    assert Path("new/rubric.yaml").read_text() == "mine"


def test_a_broken_record_is_named_and_the_rest_are_scored():
    write_chats(chat(0), '{"turns": [', chat(1, "I guarantee it."))
    done = score()
    assert done.exit_code == 3
    assert "chats.jsonl" in done.stderr
    assert "50.0% (1 of 2;" in done.stdout
    assert "no-guarantees (critical): 1 of 2" in done.stdout
    assert [(each["id"], each["verdict"]) for each in results()] == [("t0", "pass"), ("t1", "fail")]
    assert summary()["unread"] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--fail-under", "80"], "--fail-under"),
        (["--fail-under", "nan"], "--fail-under"),
        (["--concurrency", "0"], "--concurrency"),
        (["--budget", "-1"], "--budget"),
        (["--price", "cheap"], "0.15,0.6"),
        (["--price", "-1,1"], "--price"),
        (["--workers", "2", "--scheduler", "tcp://127.0.0.1:1"], "only one"),
        (["--rubric", "nowhere.yaml"], "nowhere.yaml"),
        (["--plugin", "nowhere.py"], "nowhere.py"),
        (["--out", "rubric.yaml"], "is a file"),
        (["--junit", "chats.jsonl"], "both input and output"),
        (["--markdown", "."], "is a folder"),
        (["--junit", "run/run.db"], "run's own files"),
        (["missing.jsonl"], "missing.jsonl"),
    ],
)
def test_a_wrong_command_is_explained_and_writes_nothing(flags, message):
    done = score(None, *flags)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert not Path("run").exists()


@pytest.mark.parametrize("content", ["", '{"turns": 5}\n{"turns": 6}\n'])
def test_no_readable_input_is_nothing_done(content):
    Path("chats.jsonl").write_text(content)
    assert score().exit_code == 2
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("given", "folder"), [("in/june.jsonl.gz", "june"), ("in", "in"), ("in/*.gz", "in")]
)
def test_the_default_folder_is_named_after_the_input(given, folder):
    Path("in").mkdir()
    Path("in/june.jsonl.gz").write_bytes(gzip.compress(Path("chats.jsonl").read_bytes()))
    run = evalkit.score(given, rubric="rubric.yaml", judge="none")
    assert (run.folder, len(run)) == (Path("reports", folder), 6)


def test_every_option_is_a_flag():
    flags = {flag.name for flag in typer.main.get_command(app).commands["score"].params}
    assert set(RunOptions.model_fields) <= flags


def test_help_loads_no_heavy_library():
    program = "import sys, evalkit.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"pydantic", "rich", "numpy", "litellm", "asyncio"} & set(loaded)


def test_a_plugins_rule_runs_each_time():
    rule = "class R:\n name = 'own'\n severity = 'critical'\n def check(self, t): return {}\n"
    for outcome, passes in (("True", 6), ("t.id == 't0'", 1)):
        Path("own.py").write_text(rule.format(outcome) + "RULES = [R()]")
        assert score(None, "--plugin", "own.py").exit_code == 0
        assert summary()["verdicts"]["pass"] == passes


def test_report_writes_the_same_again_and_selections_beside_it():
    score()
    before = results(), summary()
    for name in REPORTS:
        Path("run", name).unlink()
    assert cli("report", "run").exit_code == 0
    assert (results(), summary()) == before
    page = Path(cli("report", "run", "--where", "team=a").stdout.strip())
    assert page.name != "report.html"
    assert page.is_file()
    assert cli("report", "run", "--where", "team").exit_code == 2


def change(statement):
    with closing(sqlite3.connect("run/run.db")) as database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: Path("run/run.db").unlink(), "not a run"),
        (lambda: Path("run/run.db").write_text("text " * 500), "not one of evalkit's"),
        (lambda: change("PRAGMA application_id = 7"), "not an evalkit run"),
        (lambda: change("PRAGMA user_version = 99"), "newer evalkit"),
    ],
)
def test_a_store_that_cannot_be_used_is_refused(damage, message):
    score()
    damage()
    done = cli("report", "run")
    assert done.exit_code == 2
    assert message in done.stderr


def test_a_bug_gives_no_traceback_and_not_a_gates_status(monkeypatch):
    monkeypatch.setattr("evalkit.runs.scoring.carry_out", lambda plan: 1 / 0)
    done = score()
    assert done.exit_code == 2
    assert "ZeroDivisionError" in done.stderr


def test_users_text_cannot_steer_the_terminal():
    write_chats(*[chat(0) | {"id": "\x1b[2J"}] * 2)
    assert "\x1b" not in score().output


def test_score_works_inside_a_running_loop_and_on_objects():
    async def notebook_cell():
        return evalkit.score([chat(0), chat(1)], rubric="rubric.yaml", judge=Kind(), out="run")

    table = asyncio.run(notebook_cell()).to_pandas()
    assert list(table["id"]) == ["t0", "t1"]
    assert list(table["score"]) == [100, 100]


def test_hints_can_be_followed():
    write_chats({"turns": [{"role": "unknown", "text": "Who says this?"}]})
    done = cli("score", "chats.jsonl", "--rubric", "rubric.yaml", "--judge", "none", "--out", "a b")
    assert (done.exit_code, "tries them again" in done.stdout) == (3, False)
    assert "`evalkit review 'a b'`" in cli("train", "a b", "--out", "judge.json").stderr
