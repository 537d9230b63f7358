"""What leaves a run's folder, and what is left in it after `forget` and `--redact`."""

import shutil
from pathlib import Path

import pytest

import evalkit
from evalkit.render import cases
from evalkit.store.database import Database
from evalkit.support.errors import SetupError
from tests.runs.shop import Kind, chat, cli, holding, results, score, write_chats

MAIL = "jo.berg@example.org"
BROKEN = '{"id": "t77", "turns": ["Jo Berg, born in Ulm"]}'


def test_a_summary_shows_no_groups_about_customers():
    about = [{"requester": f"{name}@example.org", "subject": f"{name}'s divorce"} for name in "xy"]
    chats = [chat(n) for n in range(8)]
    for number, each in enumerate(chats):
        each["metadata"] |= about[number % 2] | {"shelf": f"shelf {number % 2}"}
    write_chats(*chats)
    score()
    cli("report", "run", "--summary-only", "--group", "Shelf")
    page = Path("run/report-summary.html").read_text()
    assert "By team" in page
    assert "shelf 1" in page
    assert "example.org" not in page
    assert "divorce" not in page


def test_redaction_prints_no_broken_record():
    write_chats(chat(0), BROKEN)
    assert "Jo Berg" in score().output
    output = score(None, "--redact").output
    assert "chats.jsonl" in output
    assert "Berg" not in output
    assert holding("Berg") == set()


def test_redacting_a_run_leaves_nothing_unmasked(server):
    write_chats(chat(0, f"I will write to {MAIL}. I guarantee it."), chat(1))
    score(server, "--junit", "junit.xml", "--markdown", "summary.md")
    cli("report", "run", "--where", "team=a")
    assert {"run.db", "report-team-a.html"} <= holding(MAIL)
    score(server, "--redact")
    assert holding(MAIL) == set()
    assert Path("junit.xml").exists()
    assert len(server.calls) == 3


@pytest.mark.parametrize("packed", [False, True])
def test_forget_reaches_a_page_of_an_earlier_input(monkeypatch, packed):
    if packed:
        monkeypatch.setattr(cases, "_PLAIN_UP_TO", 0)
    score()
    cli("report", "run", "--where", "team=a")
    write_chats(chat(1))
    score()
    assert cli("forget", "run", "--id", "t2").exit_code == 0
    assert not Path("run/report-team-a.html").exists()


@pytest.mark.parametrize("id", ["t77", "t0"])
def test_forget_reaches_unread_records(id):
    write_chats(chat(0), chat(1), BROKEN)
    score()
    assert "run.db" in holding("Jo Berg")
    cli("forget", "run", "--id", id)
    assert holding("Jo Berg") == set()


def test_forget_takes_the_id_behind_a_pseudonym():
    write_chats(chat(0) | {"id": MAIL}, chat(1))
    score(None, "--redact")
    assert cli("forget", "run", "--id", MAIL).exit_code == 0
    assert [each["id"] for each in results()] == ["t1"]
    assert holding("parcel 0") == set()


def test_forget_leaves_other_peoples_files_and_says_which_hold_the_words():
    score()
    Path("run/report-2025.html").write_text("<h1>Annual report</h1>")
    Path("run/notes.txt").write_text("She asked: Where is parcel 2?")
    shutil.copy("run/report.html", "run/report-may.html")
    output = cli("forget", "run", "--id", "t2").output
    assert Path("run/report-2025.html").exists()
    assert holding("parcel 2") == {"notes.txt", "report-may.html"}
    assert [name in output for name in ("notes.txt", "may.html", "2025")] == [True, True, False]


def test_forget_on_a_full_disk_says_what_it_did(monkeypatch):
    score()
    run = evalkit.Run("run")

    def full(*_):
        raise SetupError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "writing", full)
        assert cli("forget", "run", "--id", "t2").exit_code == 2
    assert len(results()) == len(run) == 6
    with monkeypatch.context() as patch:
        patch.setattr(Database, "scrub", full)
        assert "are erased and the reports removed" in cli("forget", "run", "--id", "t2").output
    cli("forget", "run", "--id", "t2")
    assert holding("parcel 2") == set()
    assert len(results()) == 5


@pytest.mark.parametrize(("carry", "left"), [(shutil.copytree, True), (shutil.move, False)])
def test_exports_belong_to_a_run_that_was_moved_and_not_to_its_copy(carry, left):
    score(None, "--junit", "junit.xml")
    carry("run", "other")
    output = cli("forget", "other", "--id", "t3").output
    assert ('"t3"' in Path("junit.xml").read_text(), "exports stay" in output) == (left, left)


def test_a_redacted_run_is_asked_by_the_original_ids():
    write_chats(*(chat(n) | {"id": f"c{n}@example.org"} for n in range(12)))
    run = evalkit.score("chats.jsonl", rubric="rubric.yaml", judge=Kind(), out="run", redact=True)
    ids = [report.id for report in run.reports()]
    assert set(cases.ids_in(run.write_selection({"id": "c3@example.org"}))) == {ids[3]}
    labels = [{"id": f"c{n}@example.org", "empathy": 1 + n % 5} for n in range(12)]
    evalkit.calibrate(run, labels, save_labels=True)
    assert [label.id for label in run.labels()] == ids


def test_masks_are_no_groups():
    chats = [chat(n) for n in range(8)]
    for number, each in enumerate(chats):
        name = ("Annabel Oberhauser", "Jonathan Berg")[number % 2]
        each["metadata"] |= {"customer_name": name, "zone": ("[EU]", "[US]")[number % 2]}
    write_chats(*chats)
    score(None, "--redact")
    page = Path("run/report.html").read_text()
    assert ("By zone" in page, "By customer_name" in page) == (True, False)
