"""`evalkit calibrate`, and scoring with what it wrote."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import evalkit
from evalkit.calibration.file import Calibration
from evalkit.cli.app import app
from evalkit.labels.label import Label
from evalkit.learning.calibrate import CalibrationReport
from evalkit.learning.examples import Examples
from evalkit.render.calibration.page import as_page
from evalkit.render.calibration.wording import Wording
from evalkit.support.errors import SetupError
from tests import inspecting
from tests.learning.world import TONE, Scripted, rubric, score, transcript, world
from tests.render import shop

TRANSCRIPTS, LABELS = world(300, raters=2)
RELEASED = Path(__file__).parents[1] / "release/0.1/calibration.json"


def cli(*arguments):
    return CliRunner().invoke(app, ["calibrate", *map(str, arguments)])


def table(path, labels):
    pd.DataFrame(labels).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A run, its labels, the calibration, and what the command printed."""
    folder = tmp_path_factory.mktemp("made")
    score(TRANSCRIPTS, folder / "run")
    labels = table(folder / "labels.csv", LABELS)
    result = cli(folder / "run", "--labels", labels, "--out", folder / "c.json")
    assert result.exit_code == 0, result.output
    (folder / "printed").write_text(" ".join(result.stdout.split()), encoding="utf-8")
    return folder


@pytest.fixture
def run(made, tmp_path):
    return evalkit.Run(shutil.copytree(made / "run", tmp_path / "run"))


def test_the_report_says_what_the_file_holds(made, run):
    saved = json.loads((made / "c.json").read_text(encoding="utf-8"))
    kept = saved["dimensions"]["tone"]["guarantee"]["kept"]["value"]
    promise = f"at least 85% of the time, at 90% confidence, and that is {kept:.0%} of the cases"
    for name in ("printed", "c.html"):
        text = (made / name).read_text(encoding="utf-8")
        assert promise in text
        assert "600 labels on 300 transcripts, taken as a random sample" in text
        assert f"{saved['findings']['tone']['after']['error']:.3f}" in text
    assert 'aria-label="Reliability of tone' in text
    assert "do not show that the judge" not in text
    assert run.labels() == []


def test_a_calibration_that_does_harm_says_so(tmp_path):
    scores = [1, 5] * 6
    run = score([transcript(f"t{i}", x) for i, x in enumerate(scores)], tmp_path)
    report = evalkit.calibrate(run, [{"id": f"t{i}", "tone": x} for i, x in enumerate(scores)])
    assert report.findings["tone"].after.confidence < 0.93  # a dozen labels prove no more
    assert "made the confidence worse" in str(report)


def test_a_guarantee_that_any_judge_would_earn_says_so(run):
    labels = [label | {"score": 1 if i % 20 else 5} for i, label in enumerate(LABELS[::2])]
    report = evalkit.calibrate(run, labels)
    assert report.review_below("tone")
    assert "commoner verdict agrees with a human 95%" in " ".join(str(report).split())


@pytest.mark.parametrize("pass_at", [3.5, 2.5])
def test_a_calibrated_run_does_just_what_was_tested(tmp_path, pass_at):
    shop = rubric(pass_at=pass_at)
    raw = score(TRANSCRIPTS, tmp_path / "raw", rubric=shop)
    entry = evalkit.calibrate(raw, LABELS, tmp_path / "c.json", agreement=0.88).dimensions["tone"]
    examples = Examples(shop, [Label(**label) for label in LABELS])
    for report in raw.reports():
        examples.add(report)
    run = score(TRANSCRIPTS, tmp_path / "run", rubric=shop, calibration=tmp_path / "c.json")
    seen = set()
    for example, report in zip(examples.by_dimension["tone"], run.reports(), strict=True):
        outcome, (result,) = entry.maps.outcome(example, shop.dimensions[0]), report.dimensions
        assert (result.score, result.passed) == (outcome.score, outcome.passed)
        assert (result.confidence, result.calibrated) == (outcome.confidence, True)
        assert result.raw_score == example.raw_score
        assert report.needs_review == (outcome.standing < entry.guarantee.review_below)
        seen.update(result.doubts)
    assert seen == {"low_confidence", "failed_quote", "at_odds_with_rule"}
    assert evalkit.calibrate(run, LABELS, agreement=0.88).dimensions["tone"] == entry


def test_the_order_of_the_labels_changes_nothing(made, run):
    saved = Calibration.load(made / "c.json").dimensions
    assert evalkit.calibrate(run, LABELS[::-1]).dimensions == saved


def test_without_a_guarantee_the_rubrics_threshold_holds(run, tmp_path):
    report = evalkit.calibrate(run, LABELS[:40], tmp_path / "c.json")
    more = report.dimensions["tone"].guarantee.more_labels
    assert "No guarantee of 85% agreement" in str(report)
    assert f"About {more} more randomly sampled" in str(report)
    for scored in score(TRANSCRIPTS[:60], run.folder, calibration=tmp_path / "c.json").reports():
        (result,) = scored.dimensions
        assert result.calibrated
        if not result.capped_by:
            assert ("low_confidence" in result.doubts) == (result.confidence < 0.7)


def test_queue_labels_support_no_guarantee_and_no_rate(run):
    queue = [label | {"origin": "queue"} for label in LABELS]
    report = evalkit.calibrate(run, queue)
    assert (report.review_below("tone"), report.corrected) == (None, [])
    assert "from the review queue" in str(report)
    sample, disputed = LABELS[:300], [label | {"score": 1} for label in queue[300:]]
    assert evalkit.calibrate(run, sample + disputed) == evalkit.calibrate(run, sample)


def test_saved_labels_correct_the_summary_and_change_no_score(run, made):
    before = (run.folder / "results.jsonl").read_bytes()
    labels = table(run.folder.parent / "some.csv", LABELS[:240])
    out = run.folder / "calibration.json"
    assert cli(run.folder, "--labels", labels, "--save-labels", "--out", out).exit_code == 0
    first = out.read_bytes()
    assert cli(run.folder, "--out", out).exit_code == 0
    assert out.read_bytes() == first
    assert (run.folder / "results.jsonl").read_bytes() == before
    verdicts, tone = json.loads((run.folder / "summary.json").read_bytes())["corrected"]
    assert (tone["dimension"], tone["labelled"], tone["total"]) == ("tone", 120, 300)
    truth = sum(label["score"] >= TONE.threshold for label in LABELS) / len(LABELS)
    assert tone["low"] < truth < tone["high"] < tone["judged"]
    assert verdicts["dimension"] is None
    assert verdicts["value"] < tone["value"]  # a broken rule costs people's passes too


def test_stale_labels_and_training_transcripts_are_left_out(tmp_path):
    old = [transcript(f"t{i}", 1 + i % 5, trained_on=i < 5) for i in range(30)]
    labels = [{"id": f"t{i}", "dimension": "tone", "score": 1 + i % 5} for i in range(30)]
    score(old, tmp_path).add_labels(Label(**label) for label in labels)
    edited = [transcript(f"t{i}", 1, "Let me look into that. Bye.") for i in range(27, 30)]
    run = score(old[:27] + edited, tmp_path)
    for report in (evalkit.calibrate(run), evalkit.calibrate(run, labels, save_labels=True)):
        assert report.findings["tone"].transcripts == report.corrected[-1].labelled == 22
        assert "text has changed since: 3." in str(report)
        assert "trained on those transcripts" in str(report)


def test_a_stand_ins_score_is_neither_fitted_nor_mapped(made, run):
    report = next(run.reports())
    report.dimensions[0].fallback = True
    examples = Examples(rubric(), [Label(**LABELS[0])])
    examples.add(report)
    assert examples.by_dimension == {"tone": []}
    assert examples.left_out == {"a stand-in gave the score": 1}
    assert not Calibration.load(made / "c.json").apply(report.dimensions[0], TONE).calibrated


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"judge": Scripted("other")}, "judge scripted.*tone: the judge, its prompt"),
        ({"samples": 3}, "the judge, its prompt or options"),
        ({"rubric": rubric(question="Was it quick?")}, "its question was 'Was the agent kind"),
        ({"rubric": rubric(levels={5: "Warm"})}, "the dimension's wording"),
        ({"rubric": rubric(pass_at=3)}, "it passed at 3.5 and passes at 3"),
        ({"rubric": rubric(scale="0-10")}, "its scale was 1-5 and is 0-10"),
        ({"rubric": rubric().model_copy(update={"rules": []})}, "the rules that cap it"),
    ],
)
def test_a_calibration_for_something_else_is_refused(made, tmp_path, changes, cause):
    with pytest.raises(SetupError, match=cause):
        score(TRANSCRIPTS[:1], tmp_path / "run", calibration=made / "c.json", **changes)


def test_a_changed_weight_keeps_the_calibration(made, tmp_path):
    run = score(TRANSCRIPTS[:1], tmp_path, rubric=rubric(weight=3), calibration=made / "c.json")
    assert next(run.reports()).dimensions[0].calibrated


def test_a_file_of_the_first_release_still_applies(tmp_path):
    run = score([transcript("a", 4.2)], tmp_path, calibration=RELEASED)
    (result,) = next(run.reports()).dimensions
    assert (result.score, result.passed, result.confidence) == (3.1807, False, 0.7031)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer evalkit"),
        (lambda text: text[:200], "not a whole calibration"),
        (lambda text: '{"turns": []}', "not a whole calibration"),
        (lambda text: text.replace('"points"', '"dots"'), "damaged .dimensions.tone.maps"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, damage, cause):
    (tmp_path / "c.json").write_text(damage(RELEASED.read_text(encoding="utf-8")))
    with pytest.raises(SetupError, match=cause):
        Calibration.load(tmp_path / "c.json")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out c.json", "has no labels"),
        ("--labels few.csv --out c.json", "no guarantee: 2 transcripts.*at least 23 more"),
        ("--labels gone.csv --out c.json", "gone.csv"),
        ("--labels few.csv --out c.json --agreement 85", "a share from 0.5"),
        ("--labels few.csv --out c.json --label-as tone", "NAME=DIMENSION"),
        ("--labels few.csv --out few.csv", "is not a calibration"),
        ("--labels few.csv --out run/report.json", "report.html exists"),
        ("--labels few.csv --out run", "is a folder"),
    ],
)
def test_what_cannot_be_done_is_explained(run, monkeypatch, arguments, cause):
    monkeypatch.chdir(run.folder.parent)
    table("few.csv", LABELS[:4])
    result = cli("run", *arguments.split())
    assert result.exit_code == 2
    assert re.search(cause, result.stderr)
    assert not Path("c.json").exists()


@pytest.mark.parametrize(
    ("how", "cause"),
    [({"judge": "none"}, "rules alone"), ({"escalate_to": "x/y", "escalate_below": 0}, "cascade")],
)
def test_only_one_judges_run_is_calibrated(tmp_path, how, cause):
    run = score(TRANSCRIPTS[1:3], tmp_path, **how)
    with pytest.raises(SetupError, match=cause):
        evalkit.calibrate(run, LABELS)


def test_unread_labels_give_status_3_and_a_calibration(run, tmp_path):
    labels = table(tmp_path / "labels.csv", [LABELS[0] | {"score": 7}, *LABELS[1:]])
    result = cli(run.folder, "--labels", labels, "--out", tmp_path / "c.json")
    assert result.exit_code == 3
    assert "labels.csv:2: '7' is not on the scale 1-5 of tone" in result.stderr
    assert Calibration.load(tmp_path / "c.json").review_below("tone")


def test_users_words_stay_text_on_the_page(tmp_path):
    markup = "<script>alert(1)</script>"
    run = score(TRANSCRIPTS[:20], tmp_path, Scripted(markup), rubric=rubric(question=markup))
    report = evalkit.calibrate(run, LABELS[:40], tmp_path / "c.json")
    page = (tmp_path / "c.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert "<script" not in page + report._repr_html_()


def test_what_calibrate_returns_scores_as_its_file_does(made, run, tmp_path):
    given = {"object": evalkit.calibrate(run, made / "labels.csv"), "file": made / "c.json"}
    by_object, by_file = (
        list(score(TRANSCRIPTS[:5], tmp_path / name, calibration=calibration).reports())
        for name, calibration in given.items()
    )
    assert by_object == by_file
    assert by_object[0].dimensions[0].calibrated
    with pytest.raises(SetupError, match="give a calibration file"):
        score(TRANSCRIPTS[:5], tmp_path / "wrong", calibration=run)


def test_labels_on_a_reversed_scale_are_called_out(made, run):
    labels = [label | {"score": 6 - label["score"]} for label in LABELS]
    assert "scale reversed" in " ".join(str(evalkit.calibrate(run, labels)).split())
    assert "scale reversed" not in (made / "printed").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("verdicts", "briers", "said"),
    [
        ((0.5, 0.92, 0.92), (0.3, 0.06), "The judge's verdicts are no better than a constant"),
        ((0.8, 0.8, 0.6), (0.15, 0.152), "Calibration improves neither"),
        ((0.8, 0.8, 0.6), (0.18, 0.15), ""),
    ],
)
def test_figures_that_show_no_gain_get_a_sentence(made, verdicts, briers, said):
    found = CalibrationReport.load(made / "c.json").findings["tone"]
    found.raw.verdicts, found.calibrated.verdicts, found.constant.verdicts = verdicts
    found.before.brier, found.after.brier = briers
    caution = Wording().caution(found)
    assert (caution.startswith(said), bool(caution)) == (True, bool(said))


@pytest.mark.parametrize(("declared", "corrected"), [(False, False), (True, True)])
def test_labels_of_unknown_origin_earn_no_guarantee(tmp_path, declared, corrected):
    picked = [label | {"origin": ""} for label in LABELS if label["id"] != LABELS[0]["id"]]
    report = evalkit.calibrate(score(TRANSCRIPTS, tmp_path), picked, agreement=0.6, random=declared)
    assert (report.review_below("tone") is not None, bool(report.corrected)) == (corrected,) * 2
    assert any("--random" in note for note in report.notes) != declared


def test_the_guarantee_is_told_apart_from_the_results_at_hand(made, run):
    passes = {(label["id"], label["rater"]): label["score"] >= 3.5 for label in LABELS}
    kept = [report for report in run.reports() if not report.needs_review]
    agreed = [passes[r.id, rater] == r.dimensions[0].passed for r in kept for rater in ("r0", "r1")]
    for name in ("printed", "c.html"):
        text = (made / name).read_text(encoding="utf-8")
        assert "once they are scored with this calibration" in text
        assert f"no guarantee: a human agrees with {sum(agreed) / len(agreed):.0%} of" in text


def test_labels_are_called_what_they_are_and_a_missing_rate_says_what_it_needs(run):
    labels = LABELS[:12] + [label | {"origin": "unknown"} for label in LABELS[12:40]]
    printed = " ".join(str(evalkit.calibrate(run, labels, save_labels=True)).split())
    assert "6 drawn at random" in printed
    assert "14 of unknown origin" in printed
    assert "queue" not in printed
    assert "needs random labels on 4 more transcripts" in printed
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    assert re.search(r"still to label for a corrected rate\s*(<[^>]+>\s*)+4<", page)


@pytest.mark.parametrize("language", ["de", "zh"])
def test_the_page_has_no_english_in_another_language(made, language):
    report = CalibrationReport.load(made / "c.json")
    report.language, report.notes = language, ["tone has no usable labels and stays uncalibrated."]
    page = re.sub(r"<style>.*?</style>|<[^>]*>", " ", as_page(report), flags=re.DOTALL)
    page = page.replace(report.dimensions["tone"].question, "")
    assert not re.findall(r"\b(?:the|of|and|judge|labels|rater|with)\b", page)


def test_labels_on_all_that_a_condition_lets_through_leave_nothing_out(tmp_path):
    given = [shop.talk(f"t{n}", metadata={"refund": n < 12}, score=1 + n % 5) for n in range(20)]
    asked = inspecting.rubric({"name": "tone", "when": {"test": "metadata.refund"}})
    labels = [{"id": f"t{n}", "tone": 1 + n % 4} for n in range(12)]
    report = evalkit.calibrate(shop.scored(tmp_path, given, rubric=asked), labels)
    assert "tone" in [each.dimension for each in report.corrected]


def test_labels_on_a_question_that_was_never_asked_are_not_random(tmp_path):
    given = [shop.talk(f"t{n}", score=1 + n % 5) for n in range(12)]
    asked = inspecting.rubric("tone", {"name": "refund", "when": {"test": "metadata.refund"}})
    labels = [{"id": f"t{n}", "tone": 1 + n % 4, "refund": 2 if n < 3 else ""} for n in range(12)]
    evalkit.calibrate(run := shop.scored(tmp_path, given, rubric=asked), labels, save_labels=True)
    origins = {(label.dimension, label.origin) for label in run.labels()}
    assert origins == {("tone", "random"), ("refund", "unknown")}
