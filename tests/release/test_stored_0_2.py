"""Files as 0.2 wrote them. Reply caches and shifts have the format of 0.1."""

import json
import shutil
from pathlib import Path

import pytest

import evalkit
from tests.release.test_stored import holds, lines

STORED = Path(__file__).with_name("0.2")
NOWHERE = "http://127.0.0.1:38803/v1"  # The replies were stored under this address.


@pytest.fixture
def kept(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "kept"))


def again(kept, judge, **options):
    """Score into the stored run. Nothing listens at the model's address."""
    given = {"rubric": kept / "rubric.yaml", "api_base": NOWHERE, "out": kept / "run"}
    run = evalkit.score(kept / "transcripts.jsonl", judge=judge, **given, **options)
    assert (run.summary.usage.calls, run.summary.incomplete) == (0, 0)
    return run


def test_a_run_opens_whole(kept):
    run = evalkit.Run(kept / "run")
    assert run.setup.rubric == evalkit.load_rubric(STORED / "rubric.yaml")
    assert (len(run.labels()), len(run.decisions())) == (28, 30)
    assert [(each.choice, each.reviewer) for each in run.overrules()] == [("fully", "two")]
    assert run.summary.topics

    run.write_reports()
    assert holds(lines(kept / "run/results.jsonl"), lines(STORED / "run/results.jsonl"))
    assert holds(*(json.loads((at / "run/summary.json").read_bytes()) for at in (kept, STORED)))


def test_a_calibration_applies_and_no_reply_is_bought_again(kept):
    run = again(kept, "openai/fake", calibration=kept / "calibration.json")
    assert all(report.dimensions[0].calibrated for report in run.reports())


def test_a_judge_on_top_of_a_model_opens(kept):
    run = again(kept, kept / "judge.json")
    assert {report.dimensions[0].status for report in run.reports()} == {"scored"}
