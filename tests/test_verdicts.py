"""A pass is earned: `must_pass`, `undecided`, and what nobody checked."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

import evalkit
from evalkit import Judgement, Overrule, QualityInspector, Quote, ScoreFusion, Transcript
from evalkit.judges.reply import read_judgement
from evalkit.judges.reply_schema import reply_schema
from evalkit.render.overview import problems
from tests.inspecting import Scripted, chat, rubric

FIX = {"name": "fix", "must_pass": True}
SORRY = {"name": "no-sorry", "check": "forbids", "phrases": ["sorry"], "severity": "minor"}


class Unsure:
    """Gives each dimension its score, or else what the agent's last words say. `?` is undecided."""

    name = "unsure"

    def __init__(self, **scores):
        self.scores = scores

    async def judge(self, case):
        last = case.turns[-1]
        text = case.transcript.turns[last].text
        given = {d.name: self.scores.get(d.name, text) for d in case.dimensions}
        return {
            name: Judgement(
                None if score == "?" else float(score),
                0.9,
                [Quote(last, text)],
                undecided=score == "?",
            )
            for name, score in given.items()
        }


def run_of(folder, answers, dimension=FIX, **options):
    talks = [chat("Well?", answer, id=str(n)) for n, answer in enumerate(answers)]
    return evalkit.score(talks, rubric=rubric(dimension), judge=Unsure(), out=folder, **options)


@pytest.mark.parametrize(
    ("fix", "scores", "rules", "expected"),
    [
        (FIX, {"fix": 3, "tone": 5}, [], ("fail", 75, False)),
        (FIX, {"fix": 4, "tone": 3}, [], ("pass", 62.5, False)),
        (FIX, {"fix": "?", "tone": 5}, [], ("unscored", None, True)),
        (FIX, {"fix": "?", "tone": 5}, [SORRY], ("unscored", None, True)),
        (FIX, {"fix": "?", "tone": 1}, [], ("fail", 0, False)),
        (FIX, {"fix": "?", "tone": 5}, [SORRY | {"dimension": "fix"}], ("fail", 95, False)),
        (FIX, {"fix": "?", "tone": 5}, [SORRY | {"severity": "critical"}], ("fail", 0, False)),
        ({"name": "fix", "critical": True}, {"fix": "?", "tone": 5}, [], ("unscored", None, True)),
        ("fix", {"fix": "?", "tone": 5}, [], ("pass", 100, False)),
        ("fix", {"fix": "?", "tone": "?"}, [SORRY], ("unscored", None, True)),
    ],
)
def test_what_must_pass_decides(fix, scores, rules, expected):
    report = QualityInspector(rubric(fix, "tone", rules=rules), Unsure(**scores)).inspect(chat())
    assert (report.verdict, report.score, report.needs_review) == expected


@pytest.mark.parametrize("key", ["must_pass", "critical"])
def test_what_does_not_apply_does_not_fail(key):
    judge = Scripted({"fix": None, "tone": 5})
    report = QualityInspector(rubric({"name": "fix", key: True}, "tone"), judge).inspect(chat())
    assert (report.verdict, report.critical, report.unmet) == ("pass", [], [])


def test_a_reviewer_settles_what_was_undecided():
    inspector = QualityInspector(rubric(FIX), Unsure(fix="?"))
    who = {"id": "t1", "reviewer": "ana", "reason": "It worked.", "time": datetime.now(UTC)}
    decision = Overrule(**who, kind="dimension", name="fix", score=5)
    report = ScoreFusion(inspector.rubric).overrule(inspector.inspect(chat()), [decision])
    assert (report.verdict, report.final.verdict) == ("unscored", "pass")


def test_a_cascade_passes_on_what_is_undecided():
    inspector = QualityInspector(
        rubric(FIX | {"builtin": "empathy"}), Unsure(fix="?"), escalate_to="local"
    )
    assert inspector.inspect(chat()).dimensions[0].escalated


def test_an_undecided_part_keeps_the_worst_part_from_passing():
    each = rubric(FIX | {"scope": "answer", "merge": "worst"})
    verdicts = [
        QualityInspector(each, Unsure()).inspect(chat("Hi", first, "And?", "?")).verdict
        for first in ("5", "1")
    ]
    assert verdicts == ["unscored", "fail"]


@pytest.mark.parametrize("judge", ["none", Scripted(5)])
@pytest.mark.parametrize("agent", [[], [{"role": "agent", "text": " "}]])
def test_no_agent_turn_never_passes(judge, agent):
    talk = Transcript(turns=[{"role": "customer", "text": "Hello?"}, *agent])
    own = rubric("tone", rules=[{"name": "private", "check": "personal_data"}])
    reports = [QualityInspector(each, judge).inspect(talk) for each in (own, "support")]
    assert [(r.verdict, r.score) for r in reports] == [("unscored", None), ("fail", 0)]
    assert reports[0].needs_review


def test_the_totals_give_the_bounds_and_a_gate_counts_the_undecided(tmp_path):
    run = run_of(tmp_path, "55??1", fail_under=0.6)
    summary = run.summary
    assert (summary.pass_rate.count, summary.pass_rate.total, summary.undecided) == (2, 3, 2)
    assert summary.pass_rate_bounds == (0.4, 0.8)
    assert [(gate.passed, gate.value) for gate in summary.gates] == [(False, 0.4)]
    assert "between 40% and 80%" in (tmp_path / "report.html").read_text("utf-8")


def test_an_undecided_critical_dimension_fails_its_gate(tmp_path):
    run = run_of(tmp_path, "5?", {"name": "fix", "critical": True}, fail_on="critical")
    assert not run.summary.gates[0].passed


def test_passes_that_turn_undecided_are_a_regression(tmp_path):
    old, new = run_of(tmp_path / "old", "5" * 30), run_of(tmp_path / "new", "5" * 15 + "?" * 15)
    found = evalkit.compare(old, new, out=tmp_path / "both", fail_on_regression=True)
    assert not found.gates[0].passed


def test_a_condition_is_no_failure(tmp_path):
    both = rubric({"name": "threat", "scale": "yes-no", "weight": 0}, "tone")
    talks = [chat(id=str(n)) for n in range(20)]
    old, new = (
        evalkit.score(talks, rubric=both, judge=Unsure(threat=n, tone=5), out=tmp_path / str(n))
        for n in (1, 0)
    )
    assert problems(new.summary) == next(new.reports()).failed_dimensions == []
    assert evalkit.compare(old, new, out=tmp_path / "both", fail_on_regression=True).gates[0].passed


def test_a_model_may_leave_open_what_must_pass():
    fix, tone = rubric(FIX, "tone").dimensions
    assert ["undecided" in json.dumps(reply_schema([d], False)) for d in (fix, tone)] == [
        True,
        False,
    ]
    assert read_judgement({"fix": {"score": "undecided"}}, fix).undecided


@pytest.mark.parametrize(
    ("documents", "status"),
    [({"context": []}, "scored"), ({"retrieved_contexts": "[]"}, "scored"), ({}, "skipped")],
)
def test_an_empty_list_of_documents_supports_no_claim(documents, status):
    (talk,) = evalkit.read([{"question": "How long?", "answer": "It takes 30 days.", **documents}])
    stored = Transcript.model_validate_json(talk.model_dump_json(exclude_defaults=True))
    for form in (talk, stored, Transcript(**talk.model_dump())):
        report = QualityInspector("rag", Scripted(5)).inspect(form)
        assert report.dimensions[0].status == status
        assert report.verdict == ("fail" if documents else "pass")


def test_single_answers_are_compared_by_what_fails_but_pass_no_gate(tmp_path):
    old, new = run_of(tmp_path / "old", "1" * 20), run_of(tmp_path / "new", "?" * 19 + "1")
    found = evalkit.compare(old, new, out=tmp_path / "both", fail_on_regression=True)
    (comparison,) = found.comparisons
    assert (comparison.primary.name, comparison.conclusion) == ("not_failed", "better")
    assert not found.gates[0].passed


@pytest.mark.parametrize(("fix", "reviewed"), [(1, False), (5, True)])
def test_a_sure_failure_needs_no_review_of_the_other_dimensions(fix, reviewed):
    class Hesitant(Unsure):
        async def judge(self, case):
            found = await super().judge(case)
            return found | {"tone": replace(found["tone"], confidence=0.5)}

    report = QualityInspector(rubric(FIX, "tone"), Hesitant(fix=fix, tone=4)).inspect(chat())
    assert report.needs_review is reviewed


def test_a_judge_to_whom_nothing_applies_gives_no_pass():
    class Declining:
        name = "declining"

        async def judge(self, case):
            return {each.name: Judgement(None, 0.9) for each in case.dimensions}

    report = QualityInspector("support", Declining()).inspect(chat("Where is it?", "Here."))
    assert (report.verdict, report.score, report.needs_review) == ("unscored", None, True)
