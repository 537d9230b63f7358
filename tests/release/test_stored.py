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
from evalkit.helpdesk.record import as_transcript
from evalkit.helpdesk.served import Shifts
from evalkit.llm import stored
from evalkit.store.replies import open_cache

FIRST = Path(__file__).with_name("0.1")
TUNED = {"language": "de", "logprobs": True, "samples": 3, "self_check": True, "timeout": 9}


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


def test_no_stored_reply_is_bought_again(kept):
    """Nothing listens there: this is the address under which the replies were stored."""
    options = {"api_base": "http://127.0.0.1:38803/v1", "cache": kept / "replies.db"}
    rubric, transcripts = FIRST / "rubric.yaml", FIRST / "transcripts.jsonl"
    run = evalkit.score(
        transcripts, rubric=rubric, judge="openai/fake", out=kept / "new", **options
    )
    assert (run.summary.usage.calls, run.summary.usage.cached) == (0, 5)


@pytest.mark.parametrize(
    ("options", "judge", "empathy"),
    [
        ({}, "a6e4acf9276541a488cc3b7a530e10b8", "89624fd11492727ea1ef6ef7da09d3fb"),
        (TUNED, "c4d82ddb52bb42421ad58171218287af", "6cd8a68c2f810ef3efaa758785bd654a"),
    ],
)
def test_a_model_has_the_fingerprints_that_its_calibrations_hold(options, judge, empathy):
    setup = evalkit.QualityInspector(FIRST / "rubric.yaml", "openai/fake", **options).setup
    assert (setup.judges[0].fingerprint, setup.fingerprints["empathy"]) == (judge, empathy)


def test_a_served_shift_opens(kept):
    with Shifts(kept / "helpdesk.db") as shifts:
        ((_, shift),) = shifts.numbered()
    report = evalkit.QualityInspector("helpdesk", "none").inspect(as_transcript(shift, "shift"))
    assert [rule.status for rule in report.rules] == ["failed"] * 5


def test_a_newer_run_is_refused_and_left_as_it_is(kept):
    file = kept / "run/run.db"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    with pytest.raises(evalkit.EvalkitError, match="newer evalkit"):
        evalkit.Run(kept / "run")
    assert file.read_bytes() == before
