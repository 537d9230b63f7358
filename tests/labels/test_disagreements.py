from datetime import UTC, datetime

import pytest

import evalkit
from evalkit.labels.disagreements import Disagreements
from tests.fake_llm import FakeLLM, verdict

RUBRIC = evalkit.Rubric(
    name="desk",
    dimensions=[
        {"name": "care", "question": "Care?"},
        {"name": "why", "question": "Why?", "choices": ["billing", "delivery"]},
    ],
)
NOTE = "=1+1 <script>alert(1)</script>"
LABELS = [
    ("near", "care", 3, "Ada", ""),
    ("far & wide", "care", 1, "Ada", NOTE),
    ("same", "care", 4, "Ada", ""),
    ("same", "why", "billing", "Ada", ""),
    *(("split", "care", score, rater, "") for score, rater in ((5, "Ada"), (4, "Bo"), (1, "Cy"))),
    ("other", "why", "delivery", "Bo", "about a parcel"),
]


def labelled_run(folder):
    """The judge gives 5 and billing throughout."""
    said = [{"role": "user", "content": "Hello?"}, {"role": "assistant", "content": "Yes."}]
    chats = [{"id": id, "messages": said} for id in ("none", *{each[0]: 0 for each in LABELS})]
    with FakeLLM(verdict) as llm:
        run = evalkit.score(chats, rubric=RUBRIC, judge=llm.model, api_base=llm.url, out=folder)
    keys = ("id", "dimension", "score", "rater", "note")
    run.add_labels(evalkit.Label(**dict(zip(keys, each, strict=True))) for each in LABELS)
    return run


@pytest.fixture
def run(tmp_path):
    return labelled_run(tmp_path / "run")


def listed(run):
    found = Disagreements(RUBRIC)
    for report in run.reports():
        found.add(report, [label for label in run.labels() if label.id == report.id])
    return [[each.id for each in kind.largest] for kind in (found.with_judge, found.among_people)]


def test_the_widest_gaps_come_first_and_a_minority_is_listed_among_the_reviewers(run):
    assert listed(run) == [["far & wide", "other", "near"], ["split"]]


def test_an_overrule_is_its_reviewers_answer(run):
    given = {"kind": "dimension", "name": "care", "reason": "Curt.", "time": datetime.now(UTC)}
    run.add_overrule(evalkit.Overrule(id="same", score=2, reviewer="Ada", **given))

    assert listed(run) == [["far & wide", "other", "same", "near"], ["split"]]
