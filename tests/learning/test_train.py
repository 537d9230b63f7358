"""`evalkit train`, and scoring with what it writes."""

import json
import pickle
import random
import re
from itertools import product
from pathlib import Path

import pytest
from typer.testing import CliRunner

import evalkit
from evalkit import QualityInspector
from evalkit.cli.app import app
from evalkit.labels.label import Label
from evalkit.support.errors import RubricError, SetupError
from tests.inspecting import Scripted, chat, rubric

# What is to be learnt here is in no rubric's examples: whether the agent names the voucher.
OPENINGS = [
    "My Zyxquor lamp is late.",
    "Die Rechnung fehlt.",
    "我的订单有问题。",
    "Hi!",
    "Any news?",
]
WITH = ["Here is a voucher.", "I have added a gift voucher.", "Take this voucher code."]
WITHOUT = ["The depot is in Leeds.", "It is on the van.", "The system shows Friday."]
TALKS = [
    chat(opening, f"Hello. {answer}", id=f"t{n}", metadata={"voucher": answer in WITH})
    for n, (opening, answer) in enumerate(product(OPENINGS, WITH + WITHOUT))
]
UNSEEN = chat("Where is my chair?", "Hello. Please accept a voucher.")
UNSEEN_WITHOUT = chat("Where is my chair?", "Hello. It left the depot.")


def labels(name="gesture", high=5, low=1):
    return [
        {"id": talk.id, "dimension": name, "score": high if talk.metadata["voucher"] else low}
        for talk in TALKS
    ]


def result(judge, transcript, *rubric):
    return QualityInspector(*rubric, judge=judge).inspect(transcript).dimensions[0]


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    out = tmp_path_factory.mktemp("trained") / "judge.json"
    evalkit.train(TALKS, labels=labels(), out=out)
    return out


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("talks.jsonl").write_text("\n".join(t.model_dump_json() for t in TALKS), encoding="utf-8")
    rows = [f"{row['id']},gesture,{row['score']}" for row in labels()]
    Path("labels.csv").write_text("\n".join(["id,dimension,score", *rows, ""]))


def test_train_then_score_on_a_dimension_that_no_rubric_names(here):
    trained = command("train", "talks.jsonl", "--labels", "labels.csv", "--out", "j.json")
    assert trained.exit_code == 0, trained.output
    assert "gesture: 30 transcripts" in trained.stdout
    assert "scale 1-5" in trained.stderr
    assert command("score", "talks.jsonl", "--judge", "j.json", "--out", "run").exit_code == 0
    for talk, report in evalkit.Run("run").records():
        (found,) = report.dimensions
        assert (found.name, found.judge, found.trained_on) == ("gesture", "j.json", True)
        assert found.passed == talk.metadata["voucher"]
        assert report.rules


def test_it_quotes_what_moved_the_score_and_the_moves_add_up(file):
    found = result(file, UNSEEN)
    assert (found.passed, found.calibrated, found.trained_on) == (True, True, False)
    assert found.evidence[0].quote == "Please accept a voucher."
    moves = map(float, re.findall(r"[+-]?\d\.\d+", found.reasoning))
    assert sum(moves) == pytest.approx(found.score, abs=0.07)
    assert not result(file, UNSEEN_WITHOUT).passed


def test_the_file_holds_no_transcript_text_and_is_repeatable(file, tmp_path):
    text = file.read_text(encoding="utf-8")
    assert not any(word in text for word in ("Zyxquor", "voucher", "Leeds", "订单有问题"))
    evalkit.train(TALKS[::-1], labels=labels(), out=tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text(encoding="utf-8") == text


def test_agreement_is_measured_on_held_out_transcripts():
    draw = random.Random(1)
    noise = [row | {"dimension": "noise", "score": draw.randint(1, 5)} for row in labels()]
    training = evalkit.train(TALKS, labels=labels() + noise)
    assert training.held_out["gesture"].spearman > 0.8 > 0.3 > training.held_out["noise"].spearman
    assert str(training).count("No better than a constant") == 1


@pytest.mark.parametrize(
    ("name", "high", "low", "scale"),
    [
        ("gesture", "yes", "no", "yes-no"),
        ("gesture", 4, 2, "1-5"),
        ("gesture", 9, 0, "0-10"),
        ("gesture", 2, -2, "-2-2"),
        ("gesture", 90, 15, "0-100"),
        ("empathy", 1, 0, "yes-no"),
    ],
)
def test_the_scale_follows_the_labels(name, high, low, scale):
    judge = evalkit.train(TALKS, labels=labels(name, high, low)).judge
    assert judge.file.heads[0].dimension.scale == scale
    assert [result(judge, talk).passed for talk in (TALKS[0], TALKS[-1])] == [True, False]


def test_a_row_of_totals_does_not_stretch_the_scale():
    total = {"id": "Total", "dimension": "gesture", "score": 3}
    judge = evalkit.train(TALKS, labels=[*labels(high=1, low=0), total]).judge
    assert judge.file.heads[0].dimension.scale == "yes-no"


def test_a_rubric_gives_the_scale_and_keeps_its_other_dimensions():
    tone = {"name": "tone", "examples": {"bad": ["Go away."]}}
    own = rubric({"name": "gesture", "scale": "0-10", "pass_at": 3, "scope": "answer"}, tone)
    judge = evalkit.train(TALKS, labels=labels("Gesture"), rubric=own).judge
    inspector = QualityInspector(own, pickle.loads(pickle.dumps(judge)))
    found = inspector.inspect(UNSEEN).dimensions
    assert [(r.passed, r.calibrated) for r in found] == [(True, True), (True, False)]
    assert inspector.setup.judges[0].unchecked == ["tone"]


def test_a_learnt_dimension_of_the_default_rubric_stands_beside_the_others():
    judge = evalkit.train(TALKS, labels=labels("solution") + labels()).judge
    names = [dimension.name for dimension in QualityInspector(judge=judge).rubric.dimensions]
    assert names == ["empathy", "solution", "compliance", "gesture"]


def test_confidence_for_another_pass_line_is_not_called_calibrated(file):
    assert not result(file, UNSEEN, rubric({"name": "gesture", "pass_at": 2})).calibrated


@pytest.mark.parametrize(
    ("dimensions", "message"),
    [
        (["tone"], "has none of these"),
        ([{"name": "gesture", "scale": "0-10"}], "its scale is 0-10"),
        (["gesture", "tone"], "learnt only gesture.*dimension tone"),
    ],
)
def test_a_rubric_that_does_not_fit_is_refused(file, dimensions, message):
    with pytest.raises(RubricError, match=message):
        QualityInspector(rubric(*dimensions), file)


def test_a_teacher_is_learnt_but_does_not_count_as_people(tmp_path, caplog):
    teacher = Scripted(lambda case: 5 if case.transcript.metadata["voucher"] else 1)
    run = evalkit.score(TALKS, rubric=rubric("gesture"), judge=teacher, out=tmp_path / "run")
    changed = chat("Another text.", "Altogether.", id=TALKS[0].id)
    training = evalkit.train([changed, *TALKS[1:]], teacher=run.folder)
    assert training.held_out["gesture"].transcripts == 29
    assert "1 transcripts whose text" in caplog.text
    found = result(training.judge, UNSEEN)
    assert (found.passed, found.calibrated) == (True, False)
    assert QualityInspector(judge=training.judge).setup.judges[0].unchecked == ["gesture"]


@pytest.mark.parametrize("arguments", [["run"], ["talks.jsonl", "--labels", "run"]])
def test_labels_come_from_a_runs_store(here, arguments):
    run = evalkit.score(TALKS, rubric=rubric("gesture"), judge=Scripted(), out="run")
    assert "has no labels" in command("train", *arguments, "--out", "j.json").stderr
    run.add_labels(Label(**row) for row in labels())
    assert command("train", *arguments, "--out", "j.json").exit_code == 0
    assert result("j.json", UNSEEN).passed


def test_a_slip_in_the_labels_is_reported_and_does_not_stretch_the_scale(here):
    with Path("labels.csv").open("a") as labels:
        labels.write("t1,gesture,44\n")
    trained = command("train", "talks.jsonl", "--labels", "labels.csv", "--out", "j.json")
    assert trained.exit_code == 3
    assert re.search(r"labels.csv\D+32: '44' is not on the scale 1-5", trained.stderr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"labels": None}, "either --labels"),
        ({"teacher": "run"}, "either --labels"),
        ({"labels": labels()[:9]}, "labels on 9 transcripts and needs 10"),
        ({"labels": labels(high=3, low=3)}, "are the same"),
        ({"labels": [row | {"id": "other"} for row in labels()]}, "none of its ids"),
        ({"labels": "missing.csv"}, "missing.csv"),
        ({"out": "labels.csv"}, "is not a trained judge"),
        ({"out": "."}, "is a folder"),
    ],
)
def test_what_cannot_be_trained_is_refused(here, arguments, message):
    with pytest.raises(evalkit.EvalkitError, match=message):
        evalkit.train(TALKS, **{"labels": labels(), **arguments})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: json.dumps(data | {"version": 99}), "newer evalkit"),
        (lambda data: json.dumps(data | {"encoder": "other"}), "another encoder"),
        (lambda data: json.dumps(data | {"hints": []}), "weights of gesture are missing"),
        (lambda data: json.dumps(data | {"heads": []}), "damaged"),
        (lambda data: json.dumps(data)[:5000], "not a whole trained judge"),
        (lambda data: "[]", "not a whole trained judge"),
    ],
)
def test_a_wrong_file_is_refused(file, tmp_path, spoil, message):
    (tmp_path / "j.json").write_text(spoil(json.loads(file.read_bytes())))
    with pytest.raises(SetupError, match=message):
        QualityInspector(judge=tmp_path / "j.json")


@pytest.mark.parametrize(
    ("talk", "score"),
    [
        (UNSEEN, 4.3),
        (
            chat(
                "我的订单有问题，已经等了一个星期了。",
                "非常抱歉给您添麻烦了，我们送您一张优惠券。",
                "好的，谢谢！",
            ),
            2.4,
        ),
    ],
)
def test_a_file_of_the_first_format_gives_the_scores_that_it_gave(talk, score):
    found = result(Path(__file__).parents[1] / "release/0.1/judge.json", talk)
    assert found.score == pytest.approx(score, abs=0.06)  # processors round 8-bit sums differently


def test_what_train_returns_can_judge():
    assert result(evalkit.train(TALKS, labels=labels()), UNSEEN).passed


def test_an_untrained_judge_that_is_better_is_kept(tmp_path):
    tone = rubric({"name": "gesture", "examples": {"good": WITH, "bad": WITHOUT}})
    local = evalkit.score(TALKS[:12], rubric=tone, out=tmp_path / "run")
    rows = [{"id": report.id, "gesture": report.dimensions[0].score} for report in local.reports()]
    training = evalkit.train(local, labels=rows, out=tmp_path / "j.json")
    assert "worse than the untrained judge, so that one is kept" in str(training)
    assert result(tmp_path / "j.json", UNSEEN).score == result("local", UNSEEN, tone).score
