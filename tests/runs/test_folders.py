"""Where a run goes, and that its folder loses nothing."""

import errno
import re
import subprocess
import sys
from pathlib import Path

import pytest

import evalkit
from evalkit.render import report_page
from evalkit.render.cases import ids_in
from tests.runs.shop import chat, cli, results, score, summary, write_chats

GOOD = [chat(n) for n in range(4)]
BAD = [chat(n, "I guarantee it.") for n in range(4)]


def scored(chats, **options):
    return evalkit.score(chats, rubric="rubric.yaml", judge="none", **options)


def reports():
    return {p.name: p.read_bytes() for p in Path("run").iterdir() if p.suffix != ".db"}


@pytest.mark.parametrize("given", [list, iter])
def test_other_input_gets_a_folder_of_its_own(given):
    old, new = scored(given(GOOD)), scored(given(BAD))
    assert (old.summary.pass_rate.value, new.summary.pass_rate.value) == (1, 0)
    assert [run.folder.name for run in (old, new)] == ["transcripts", "transcripts-2"]
    assert scored(given(BAD)).folder == new.folder
    assert scored(given(GOOD[:2])).folder.name == "transcripts-3"
    assert scored(given(GOOD)).folder == old.folder


def test_a_grown_input_resumes():
    first = scored(GOOD)
    longer = chat(0)
    longer["turns"].append({"role": "customer", "text": "Thanks."})
    closed = chat(1) | {"metadata": {"status": "closed"}}
    grown = scored([chat(9), longer, closed, *GOOD[2:]])
    assert (grown.folder, len(grown), grown.summary.reused) == (first.folder, 5, 2)


def test_an_edited_input_buys_only_the_new_replies(server):
    judge = ["--judge", server.model, "--api-base", server.url]
    words = ["score", "chats.jsonl", "--rubric", "rubric.yaml", *judge]
    cli(*words)
    write_chats(chat(0, "Soon."), *map(chat, range(1, 6)))
    assert re.search(r"[Cc]alls +1\b", cli(*words, "--dry-run").output)
    cli(*words)
    assert len(server.calls) == 7
    assert [summary(f"reports/{name}")["transcripts"] for name in ("chats", "chats-2")] == [6, 6]


def test_a_named_folder_says_what_is_replaced(caplog):
    scored(GOOD, out="run")
    scored(GOOD, out="run")
    assert "replaces" not in caplog.text
    scored([BAD[0], GOOD[1]], out="run")
    assert "run: 2 no longer in the input; 1 whose transcript has changed." in caplog.text


def test_a_reader_sees_all_of_one_state_or_an_error():
    many = [chat(n) for n in range(500)]
    run = scored(many, out="run")
    same, other = run.records(), run.records()
    next(same), next(other)
    scored(many, out="run")
    assert len(list(same)) == 499
    scored([chat(n, "I guarantee it.") for n in range(500)], out="run")
    with pytest.raises(evalkit.EvalkitError, match="while it was being read"):
        list(other)


def test_reports_show_one_state_while_the_run_changes(monkeypatch):
    run = scored(GOOD, out="run")
    start = report_page.ReportPage.__init__

    def meanwhile(*arguments):
        with evalkit.store.runs.RunStore(run.folder) as store:
            store.erase(["t3"])
        start(*arguments)

    monkeypatch.setattr(report_page.ReportPage, "__init__", meanwhile)
    run.write_reports()
    assert summary()["transcripts"] == len(results()) == 4


@pytest.mark.parametrize("step", ["writing", "moving"])
def test_a_failure_leaves_all_the_earlier_reports(monkeypatch, step):
    scored(GOOD, out="run")
    before, move = reports(), Path.replace

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def locked(source, target):
        return (
            full()
            if source.parent.name == "new" and target == Path("run/results.csv")
            else move(source, target)
        )

    if step == "writing":
        monkeypatch.setattr(report_page.ReportPage, "write", full)
    else:
        monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(evalkit.EvalkitError, match="No space left"):
        scored(BAD, out="run")
    assert reports() == before


def test_a_kill_mixes_no_reports_and_its_drafts_go_with_the_next_command():
    score()
    before = reports()
    write_chats(*BAD)
    program = (
        "import os, evalkit; from evalkit.render.report_page import ReportPage;"
        "ReportPage.write = lambda *_: os._exit(9);"
        "evalkit.score('chats.jsonl', rubric='rubric.yaml', judge='none', out='run')"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    Path("run/.report.html.0a1b2c3d.tmp").write_text("a draft")
    evalkit.Run("run")
    assert reports() == before


@pytest.mark.parametrize("name", ["results.csv", "report.html", "summary.json", "results.jsonl"])
def test_other_peoples_files_are_not_replaced(name):
    for folder in ("run", "reports/chats"):
        Path(folder).mkdir(parents=True)
        Path(folder, name).write_text("id,mine\n")
    refused = score()
    assert refused.exit_code == 2
    assert f"{name} was not written by evalkit" in refused.output
    assert scored("chats.jsonl").folder.name == "chats-2"
    for folder in ("run", "reports/chats"):
        assert [(p.name, p.read_text()) for p in Path(folder).iterdir()] == [(name, "id,mine\n")]


def test_a_comparison_replaces_no_one_elses_file():
    old, new = scored(GOOD), scored(BAD)
    for _ in range(2):
        evalkit.compare(old, new, out="both")
    Path("both/comparison.csv").write_text("mine")
    with pytest.raises(evalkit.EvalkitError, match="not written by evalkit"):
        evalkit.compare(old, new, out="both")
    assert Path("both/comparison.csv").read_text() == "mine"


@pytest.mark.parametrize("missing", [1, 100, 4096, 5000])
def test_a_short_store_is_called_damaged(missing):
    score()
    store = Path("run/run.db")
    store.write_bytes(store.read_bytes()[:-missing])
    result = cli("report", "run")
    assert result.exit_code == 2
    assert "run.db: the file is damaged" in result.output


def test_a_selection_takes_one_value_or_several():
    run = evalkit.score("chats.jsonl", rubric="rubric.yaml", judge="none", out="run")
    assert set(ids_in(run.write_selection({"id": "t1"}))) == {"t1"}
    assert set(ids_in(run.write_selection({"id": ["t1", "t2"]}))) == {"t1", "t2"}
    with pytest.raises(evalkit.EvalkitError, match="where takes a dict"):
        run.write_selection("id=t1")
