"""Labels, overrules and deletion requests."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

import evalkit
from evalkit.labels.label import Label
from evalkit.report import Overrule
from tests.runs.shop import RUBRIC, chat, cli, holding, results, score, summary, write_chats

SECRET = "Quixotania"
GUARANTEE = chat(1, f"I guarantee it, Mrs {SECRET}.")
OVERRULE = Overrule(
    id="t1",
    kind="rule",
    name="no-guarantees",
    passed=True,
    reviewer="Ana",
    reason=f"{SECRET} had a written offer",
    time=datetime(2026, 1, 1, tzinfo=UTC),
)


def label(id, score=4, **more):
    return Label(id=id, dimension="empathy", score=score, **more)


def test_labels_and_overrules_survive_and_go_stale():
    write_chats(chat(0), GUARANTEE)
    run = evalkit.score("chats.jsonl", rubric="rubric.yaml", judge="none", out="run")
    assert run.summary.final is None
    run.add_labels([label("t0", 1), label("t1"), label("t0", 2)])
    run.add_overrule(OVERRULE)
    assert (run.summary.pass_rate.value, run.summary.final.pass_rate.value) == (0.5, 1)

    write_chats(chat(5))
    score()
    write_chats(chat(0) | {"metadata": {"team": "new"}}, GUARANTEE)
    score()
    assert [(each.id, each.score, each.stale) for each in run.labels()] == [
        ("t1", 4, False),
        ("t0", 2, False),
    ]
    assert (results()[1]["verdict"], results()[1]["final"]["verdict"]) == ("fail", "pass")

    write_chats(chat(0), chat(1, "I guarantee something else."))
    score()
    assert [each.stale for each in run.labels()] == [True, False]
    assert (run.overrules(), run.get("t1")[1].final, summary()["final"]) == ([], None, None)


def test_labels_come_from_any_thread_and_need_a_transcript():
    score()
    run = evalkit.Run("run")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: run.add_labels([label("t0", rater=str(n))]), range(20)))
    run.remove_label("t0", "empathy", "7")
    with pytest.raises(evalkit.EvalkitError, match="'t9'"):
        run.add_labels([label("t1"), label("t9")])
    assert len(run.labels()) == 19


def test_forget_leaves_no_byte(server):
    write_chats(chat(0), GUARANTEE, chat(2), chat(3))
    flags = ["--cache", "cache.db", "--junit", "junit.xml", "--markdown", "pr.md"]
    score(server, *flags)
    Path("rubric.yaml").write_text(RUBRIC.replace("kind", "patient"))
    score(server, *flags)
    run = evalkit.Run("run")
    run.add_labels([label("t1", note=SECRET), label("t0")])
    run.add_overrule(OVERRULE)
    cli("report", "run", "--where", "team=b")
    Path("run/.results.jsonl.0000.tmp").write_text(SECRET)
    assert {"run.db", "cache.db", "results.jsonl", "evidence.csv"} <= holding(SECRET)

    abandoned = run.records()
    next(abandoned)
    with closing(sqlite3.connect("cache.db")) as other:  # keeps the write-ahead log in place
        other.execute("SELECT count(*) FROM replies").fetchall()
        assert cli("forget", "run", "--id", "t1", "t3").exit_code == 0
        assert not holding(SECRET)
    assert not list(Path("run").glob("report-*"))
    assert "t1" not in Path("junit.xml").read_text()
    assert ([each["id"] for each in results()], summary()["transcripts"]) == (["t0", "t2"], 2)
    assert [each.id for each in run.labels()] == ["t0"]

    server.calls.clear()
    score(server, *flags)
    assert len(server.calls) == 2


def test_forget_reaches_replies_that_came_under_another_id(server):
    write_chats(GUARANTEE | {"id": "first"})
    score(server, "--cache", "cache.db", "--out", "other")
    write_chats(chat(0), GUARANTEE)
    score(server, "--cache", "cache.db")
    evalkit.Run("run").forget("t1")
    assert SECRET.encode() not in Path("cache.db").read_bytes()


def test_forget_reaches_a_transcript_that_left_the_input(server):
    write_chats(GUARANTEE)
    score(server)
    write_chats(chat(0))
    score(server)
    assert holding(SECRET) == {"run.db"}
    assert cli("forget", "run", "--id", "t1").exit_code == 0
    assert not holding(SECRET)


def test_forget_changes_nothing_for_a_mistyped_id_and_spares_others_files():
    score(None, "--markdown", "pr.md")
    done = cli("forget", "run", "--id", "t0", "--id", "t77")
    assert (done.exit_code, len(results())) == (2, 6)
    assert "t77" in done.stderr
    Path("pr.md").write_text("my own notes")
    assert cli("forget", "run", "--id", *(f"t{n}" for n in range(6))).exit_code == 0
    assert (results(), Path("pr.md").read_text()) == ([], "my own notes")


def test_redact_keeps_personal_data_out_of_the_folder(server):
    write_chats(chat(0, "I wrote to ana.berg@example.com today."))
    score()
    score(server, "--redact")
    assert not holding("ana.berg")
    assert "ana.berg" not in server.calls[0].text
    score(server)
    score(server, "--redact")
    assert not holding("ana.berg")
