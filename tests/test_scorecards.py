"""Choices and sections, from the rubric to the reports."""

import csv
import json
from datetime import UTC, datetime

import pytest

import evalkit
from evalkit.labels.table import read_labels
from evalkit.report import Overrule
from evalkit.support.errors import RubricError, SetupError
from tests.inspecting import Scripted, chat, rubric

REASON = {"name": "reason", "choices": ["billing", "delivery", "other"]}
VERIFIED = {"name": "verified", "choices": {"fully": 1, "partly": 0.5, "not at all": 0}}
CARD = rubric(
    REASON,
    VERIFIED | {"weight": 10, "section": "Opening"},
    {"name": "greeting", "scale": "yes-no", "weight": 5, "section": "Opening"},
    {"name": "refund", "scale": "yes-no", "weight": 20, "section": "Billing"},
    sections=[{"name": "Billing", "when": {"judged": {"reason": "billing"}}}],
    rules=[
        {"name": "no-promise", "check": "forbids", "phrases": "promise", "section": "Billing"},
    ],
)
ANSWERS = {"reason": "billing", "verified": "partly", "greeting": 1, "refund": 1}


def inspect(card=CARD, transcript=None, **answers):
    judge = Scripted(ANSWERS | answers)
    return evalkit.QualityInspector(card, judge).inspect(transcript or chat())


def subtotals(report):
    return {each.name: (each.score, each.points, each.possible) for each in report.sections}


def test_the_points_add_up_by_section():
    report = inspect()
    assert [(d.status, d.choice, d.score, d.passed) for d in report.dimensions[:2]] == [
        ("scored", "billing", None, None),
        ("scored", "partly", 0.5, False),
    ]
    assert subtotals(report) == {"Opening": (66.67, 10, 15), "Billing": (100, 20, 20)}
    assert (report.score, report.failed_dimensions) == (85.71, ["verified"])


def test_a_sections_condition_switches_its_rules_and_dimensions():
    promise = chat("Where is it?", "I promise it comes today.")
    assert subtotals(inspect(transcript=promise))["Billing"] == (75, 20, 20)
    report = inspect(transcript=promise, reason="delivery")
    assert (report.rules[0].status, report.dimensions[3].status) == ("skipped", "skipped")
    assert (subtotals(report)["Billing"], report.score) == ((None, 0, 0), 66.67)


def test_what_does_not_apply_leaves_the_denominator():
    assert subtotals(inspect(verified=None))["Opening"] == (100, 5, 5)


def test_a_flow_may_hold_its_own_conditions_and_the_question_that_opens_it():
    card = rubric(
        REASON | {"section": "Billing"},
        {"name": "asked", "scale": "yes-no", "weight": 0, "section": "Billing"},
        {"name": "refund", "scale": "yes-no", "section": "Billing", "when": {"judged": "asked"}},
        sections=[{"name": "Billing", "when": {"judged": {"reason": ["billing", "other"]}}}],
    )
    for answers, statuses in [
        ({"asked": 1}, ["scored", "scored", "scored"]),
        ({"asked": 0}, ["scored", "scored", "skipped"]),
        ({"asked": 1, "reason": "delivery"}, ["scored", "skipped", "skipped"]),
    ]:
        assert [d.status for d in inspect(card, **answers).dimensions] == statuses


def test_a_category_needs_no_agent():
    report = inspect(rubric(REASON), chat("I was charged twice."))
    assert (report.verdict, report.needs_review) == ("unscored", False)
    assert report.headline == "reason: billing"


def test_a_failed_rule_holds_a_choice_down_to_another_choice():
    rule = {"name": "asks", "check": "requires", "phrases": "birth", "dimension": "verified"}
    (result,) = inspect(rubric(VERIFIED, rules=[rule]), verified="fully").dimensions
    assert (result.choice, result.score, result.raw_choice) == ("partly", 0.5, "fully")


def test_an_answer_that_is_no_choice_is_an_error():
    result = inspect(reason="weather").dimensions[0]
    assert result.status == "error"
    assert "must be one of billing, delivery, other" in result.error


@pytest.mark.parametrize(
    ("dimension", "votes", "choice", "confidence"),
    [
        (REASON, ["other", "billing", "billing"], "billing", 0.6),
        (VERIFIED, ["fully", "not at all", "partly"], "partly", 0.3),
        (VERIFIED, ["fully", "partly"], "partly", 0.45),
    ],
)
def test_a_panel_elects_one_choice(dimension, votes, choice, confidence):
    panel = [Scripted(vote, name=f"judge{n}") for n, vote in enumerate(votes)]
    (result,) = evalkit.QualityInspector(rubric(dimension), panel).inspect(chat()).dimensions
    assert (result.choice, result.confidence) == (choice, pytest.approx(confidence))
    assert [opinion.choice for opinion in result.opinions] == votes


@pytest.mark.parametrize(
    ("merge", "choice"), [("worst", "not at all"), ("mean", "partly"), ("last", "fully")]
)
def test_the_choices_for_each_answer_are_merged(merge, choice):
    card = rubric(VERIFIED | {"scope": "answer", "merge": merge})
    judge = Scripted(lambda case: "fully" if case.turns == [3] else "not at all")
    report = evalkit.QualityInspector(card, judge).inspect(chat("A?", "First.", "B?", "Second."))
    assert report.dimensions[0].choice == choice


def test_an_overruled_category_switches_the_flow():
    def overruled(report, choice):
        who = {"id": "t1", "reviewer": "kim", "reason": "", "time": datetime.now(UTC)}
        decision = Overrule(kind="dimension", name="reason", choice=choice, **who)
        return evalkit.ScoreFusion(CARD).overrule(report, [decision]).settled

    assert subtotals(overruled(inspect(), "other"))["Billing"] == (None, 0, 0)
    assert overruled(inspect(reason="other"), "billing").dimensions[3].status == "undecided"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("choices: [a]", 4, "only one choice"),
        ("choices: [a, A]", 4, "two choices read 'a'"),
        ("choices: {a: 10, b: 0}", 4, "put the question's points in weight"),
        ("choices: {a: all, b: 0}", 4, "must be a number"),
        ("choices: a, b", 4, "must be a list"),
        ("choices: [a, b]\n    weight: 2", 5, "a category has no score; remove weight"),
        ("choices: [a, b]\n    scale: 1-5", 5, "remove scale"),
        ("choices: [a, b]\n    levels: {c: x}", 5, "c is no choice"),
        ("choices: [a, b]\n    examples: {good: x}", 5, "good is no choice"),
        (
            "choices: [a, b]\n  - {name: r, question: R, when: {judged: {q: c}}}",
            5,
            "there is no choice 'c'",
        ),
        ("choices: [a, b]\n  - {name: r, question: R, when: {judged: q}}", 5, "judged: {q: a}"),
        ("section: Close\nsections: [{name: Closing}]", 5, "no rule or dimension is in this"),
        ("section: Close\n  - {name: r, question: R, section: close}", 5, "also written 'Close'"),
    ],
)
def test_a_wrong_scorecard_gives_line_and_cause(tmp_path, text, line, cause):
    (tmp_path / "r.yaml").write_text(f"dimensions:\n  - name: q\n    question: Q\n    {text}")
    with pytest.raises(RubricError, match=f"line {line}: ") as error:
        evalkit.load_rubric(tmp_path / "r.yaml")
    assert cause in str(error.value)


def test_choices_are_text_however_they_look(tmp_path):
    (tmp_path / "r.yaml").write_text(
        "dimensions:\n"
        "  - {name: a, question: Q, choices: [1, no, true], levels: {1: x, no: y}}\n"
        "  - {name: b, question: Q, choices: {good: 1, bad: 0.2}, pass_at: bad,"
        " examples: {good: Fine.}}"
    )
    loaded = evalkit.load_rubric(tmp_path / "r.yaml")
    first, second = loaded.dimensions
    assert (first.choices, first.levels) == (["1", "no", "true"], {"1": "x", "no": "y"})
    assert (second.pass_at, second.examples) == (0.2, {"good": ["Fine."]})
    assert evalkit.Rubric.model_validate_json(loaded.model_dump_json()) == loaded


def scored(folder, billing=10, verified="partly", total=40):
    """The first transcripts are about billing, and the judge is sure of those."""

    class Judge(Scripted):
        async def judge(self, case):
            bills = int(case.transcript.id) < billing
            self.score = ANSWERS | {"reason": "billing" if bills else "other", "verified": verified}
            self.confidence = 0.95 if bills else 0.8
            return await super().judge(case)

    chats = [chat(id=str(n), metadata={"reason": "web"}) for n in range(total)]
    return evalkit.score(chats, rubric=CARD, judge=Judge(), out=folder)


def test_a_run_counts_choices_and_sections(tmp_path):
    run = scored(tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["dimensions"][0]["choices"] == {"billing": 10, "delivery": 0, "other": 30}
    assert [(s["name"], s["scored"], s["mean"]) for s in summary["sections"]] == [
        ("Opening", 40, 66.67),
        ("Billing", 10, 100),
    ]
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    columns = ("reason", "verified", "verified.choice", "section.Opening.points")
    assert [row[name] for name in columns] == ["billing", "0.5", "partly", "10.0"]
    assert "By reason" in (tmp_path / "report.html").read_text()
    part = run.write_selection(where={"reason": ["billing"], "metadata.reason": ["web"]})
    assert "10 transcripts" in part.read_text()


def test_a_comparison_has_sections_and_the_mix_of_a_category(tmp_path):
    runs = scored(tmp_path / "a"), scored(tmp_path / "b", billing=30, verified="fully")
    (found,) = evalkit.compare(*runs, out=tmp_path / "c").comparisons
    opening, billing = found.metric("Opening"), found.metric("reason: billing")
    assert (opening.kind, opening.candidate, opening.conclusion) == ("section", 100, "better")
    assert (billing.baseline, billing.candidate, billing.conclusion) == (0.25, 0.75, "more")
    assert found.metric("reason: other").conclusion == "less"
    assert "more often" in (tmp_path / "c/comparison.html").read_text()


def test_a_table_of_labels_names_a_choice_or_its_points():
    cells = ["Not at all ", "PARTLY.", "0,5", "10", "50%", "n/a", "partyl"]
    rows = [{"id": n, "dimension": "verified", "score": cell} for n, cell in enumerate(cells)]
    errors = []
    labels = read_labels(rows, dimensions=CARD.dimensions, on_error=errors.append)
    assert [(label.choice, label.score) for label in labels] == [
        ("not at all", 0),
        ("partly", 0.5),
        ("partly", 0.5),
        ("fully", 1),
        ("partly", 0.5),
    ]
    assert [str(e).split(": ", 1)[1] for e in errors] == [
        "'partyl' is no choice of verified; did you mean partly?"
    ]


def test_a_calibrated_choice_has_the_confidence_that_it_earns(tmp_path):
    run = scored(tmp_path / "run", billing=150, total=300)
    truth = ["billing" if n < 150 else ("other", "delivery")[n % 2] for n in range(300)]
    labels = [{"id": n, "reason": choice} for n, choice in enumerate(truth)]
    found = evalkit.calibrate(run, labels, tmp_path / "c.json", save_labels=True)
    findings = found.findings["reason"]
    assert (findings.raw.verdicts, findings.mix_ups) == (0.75, [("other", "delivery", 75)])
    assert found.dimensions["reason"].guarantee.kept.value == pytest.approx(0.5, abs=0.1)
    assert "same choice" in str(found)
    assert "mix-ups" in (tmp_path / "c.html").read_text()

    for stated, earned in ((0.95, 1), (0.8, 0.5)):
        judge = Scripted(ANSWERS, confidence=stated)
        inspector = evalkit.QualityInspector(CARD, judge, calibration=tmp_path / "c.json")
        result = inspector.inspect(chat()).dimensions[0]
        assert (result.choice, result.calibrated) == ("billing", True)
        assert result.confidence == pytest.approx(earned, abs=0.12)

    other = rubric(REASON | {"choices": ["billing", "other"]})
    with pytest.raises(SetupError, match="does not fit"):
        evalkit.QualityInspector(other, Scripted(), calibration=tmp_path / "c.json")
