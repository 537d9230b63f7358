"""Files as released versions wrote them. They are never made again: each must keep opening.

The calibration and the trained judge are opened by the tests of those parts.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import evalkit
from evalkit.helpdesk.store import Shifts
from evalkit.llm import stored
from evalkit.runs.replies import open_cache

FIRST = Path(__file__).with_name("0.1")


@pytest.fixture
def kept(tmp_path):
    return Path(shutil.copytree(FIRST, tmp_path / "kept"))


def holds(new, old):
    """Whether `new` has all that `old` had. Later versions may add fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_a_run_opens_whole(kept):
    run = evalkit.Run(kept / "run")
    transcripts = [transcript for transcript, _ in run.records()]
    assert transcripts == list(evalkit.read(FIRST / "transcripts.jsonl"))
    assert run.setup.rubric == evalkit.load_rubric(FIRST / "rubric.yaml")
    assert [(x.dimension, x.score, x.rater, x.origin, x.stale) for x in run.labels()] == [
        ("empathy", 4, "example", "queue", False)
    ]
    assert [(o.name, o.passed, o.reason) for o in run.overrules()] == [
        ("no-guarantees", True, "An example.")
    ]

    run.write_reports()
    assert holds(lines(kept / "run/results.jsonl"), lines(FIRST / "run/results.jsonl"))
    summaries = (json.loads((at / "run/summary.json").read_bytes()) for at in (kept, FIRST))
    assert holds(*summaries)


def test_stored_replies_can_still_be_read(kept):
    with open_cache(kept / "replies.db") as cache:
        replies = [stored.decode(text) for (text,) in cache.read("SELECT reply FROM replies")]
    assert [list(json.loads(reply.text)) for reply in replies] == [["empathy", "solution"]] * 5


def test_a_served_shift_opens(kept):
    with Shifts(kept / "helpdesk.db") as shifts:
        (shift,) = shifts.transcripts()
    report = evalkit.QualityInspector("helpdesk", "none").inspect(shift)
    assert [rule.status for rule in report.rules] == ["failed"] * 5


def test_a_newer_run_is_refused_and_left_as_it_is(kept):
    file = kept / "run/run.db"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    with pytest.raises(evalkit.EvalkitError, match="newer evalkit"):
        evalkit.Run(kept / "run")
    assert file.read_bytes() == before
