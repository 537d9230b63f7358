import csv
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


def test_the_report_gives_both_reasons_as_text_and_a_summary_gives_none(run):
    section = run.write_reports().read_text().partition('id="disagreements"')[2]
    section = section.partition("</section>")[0]

    assert "The quote shows it." in section
    assert "=1+1 &lt;script&gt;" in section
    assert 'href="#list&amp;case=far%20%26%20wide"' in section
    assert "about a parcel" not in run.write_selection(summary_only=True).read_text()
    assert "about a parcel" not in run.write_selection({"id": ["near"]}).read_text()


def test_the_tables_carry_the_labels(run):
    table = run.to_pandas().set_index("id")
    run.write_reports()
    with (run.folder / "results.csv").open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}

    split = table.loc["split", ["care.label", "care.agreement", "care.labels"]]
    assert list(split) == [pytest.approx(10 / 3), pytest.approx(2 / 3), "Ada: 5; Bo: 4; Cy: 1"]
    assert table.loc["far & wide", "care.notes"] == f"Ada: {NOTE}"
    assert list(table["why.label"].dropna()) == ["billing", "delivery"]
    assert (rows["near"]["care.label"], rows["none"]["care.label"]) == ("3.0", "")
    with (run.folder / "items.csv").open(encoding="utf-8-sig") as file:
        items = {(row["id"], row["item"]): row for row in csv.DictReader(file)}
    assert items["other", "why"]["notes"] == "Bo: about a parcel"
