from datetime import UTC, datetime

import pytest

from evalkit import QualityInspector, ScoreFusion
from evalkit.calibration.maps import Example
from evalkit.report import Overrule
from evalkit.transcript import Transcript
from tests.inspecting import Scripted, chat, rubric


def forbids(**keys):
    return {"name": "no-sorry", "check": "forbids", "role": "agent", "phrases": ["sorry"], **keys}


def broken(case):
    raise ValueError("out of order")


@pytest.mark.parametrize(
    ("dimensions", "rules", "score", "expected"),
    [
        (["a"], [], 4, ("pass", 75)),
        (["a"], [], 3.4, ("pass", 60)),
        (["a"], [], 3, ("fail", 50)),
        (["a", {"name": "b", "weight": 3}], [], {"a": 1, "b": 5}, ("pass", 75)),
        (["a", "b"], [], {"a": 5, "b": None}, ("pass", 100)),
        (
            [{"name": "a", "scale": "0-10"}, {"name": "b", "scale": "yes-no"}],
            [],
            {"a": 4, "b": 1},
            ("pass", 70),
        ),
        (["a"], [forbids(severity="minor")], 5, ("pass", 95)),
        (["a"], [forbids(severity="major")], 4, ("fail", 50)),
        (["a"], [forbids(penalty=90)], 2, ("fail", 0)),
        (["a"], [forbids(severity="critical")], 5, ("fail", 0)),
        (["a"], [forbids(severity="minor", dimension="a")], 5, ("fail", 45)),
        ([{"name": "a", "critical": True}, "b"], [], {"a": 3, "b": 5}, ("fail", 0)),
        (
            [{"name": "a", "critical": True}],
            [forbids(severity="minor", dimension="a")],
            5,
            ("fail", 0),
        ),
        (["a"], [], broken, ("error", None)),
        (["a"], [], 9, ("error", None)),
        (["a"], [forbids(severity="critical")], broken, ("fail", 0)),
        (["a"], [], None, ("unscored", None)),
        ([{"name": "a", "weight": 0}, "b"], [], {"a": 1, "b": None}, ("unscored", None)),
        (["a"], [forbids(severity="major")], None, ("pass", 75)),
    ],
)
def test_verdict_and_score(dimensions, rules, score, expected):
    report = QualityInspector(rubric(*dimensions, rules=rules), Scripted(score)).inspect(chat())
    assert (report.verdict, report.score) == expected


def test_a_failed_rule_is_told_to_its_judge_and_caps_the_score():
    judge = Scripted(5)
    report = QualityInspector(rubric("a", "b", rules=[forbids(dimension="a")]), judge).inspect(
        chat()
    )
    a, b = report.dimensions
    assert [rule.name for rule in judge.cases[0].failed_rules] == ["no-sorry"]
    assert (a.score, a.raw_score, a.passed, a.capped_by) == (3, 5, False, ["no-sorry"])
    assert b.score == 5
    assert report.risk_flags == ["no-sorry"]
    assert report.review_reasons == ["a: the judge passed it, but the rule no-sorry failed"]


SHARES = {"fully": 1, "partly": 0.5, "barely": 0.25, "no": 0}


@pytest.mark.parametrize(
    ("keys", "answer", "cap"),
    [
        ({"scale": "yes-no"}, 1, 0),
        ({"scale": "yes-no", "pass_at": 1}, 1, 0),
        ({"pass_at": 3}, 3, 2),
        ({"pass_at": 2.5}, 5, 2),
        ({"scale": "0-10", "pass_at": 4}, 9, 3),
        ({"scale": "0-10"}, 9, 5),
        ({"choices": SHARES}, "fully", 0.5),
        ({"choices": SHARES, "pass_at": "partly"}, "partly", 0.25),
    ],
)
def test_no_dimension_passes_whose_rule_failed(keys, answer, cap):
    rules = [forbids(severity="minor", dimension="a")]
    critical = rubric({"name": "a", "critical": True} | keys, rules=rules)
    report = QualityInspector(critical, Scripted(answer)).inspect(chat())
    (a,) = report.dimensions
    assert (a.score, a.passed, report.verdict, report.critical) == (cap, False, "fail", ["a"])
    unjudged = QualityInspector(
        rubric({"name": "a", "must_pass": True} | keys, rules=rules), "none"
    )
    assert unjudged.inspect(chat()).unmet == ["a"]
    if "choices" not in keys:
        outcome = Example("", answer, 0.9, rule_failed=True).uncalibrated(critical.dimensions[0])
        assert (outcome.score, outcome.passed) == (cap, False)


def test_without_a_judge_dimensions_are_skipped():
    report = QualityInspector(rubric("a", rules=[forbids(severity="minor")]), "none").inspect(
        chat()
    )
    assert (report.verdict, report.score, report.dimensions[0].status) == ("pass", 95, "skipped")


@pytest.mark.parametrize(("role", "verdict"), [("customer", "unscored"), ("unknown", "error")])
def test_a_transcript_without_an_agent_does_not_pass(role, verdict):
    transcript = Transcript.model_validate({"turns": [{"role": role, "text": "Hello?"}]})
    judge = Scripted()
    assert QualityInspector(rubric("a"), judge).inspect(transcript).verdict == verdict
    assert not judge.cases


@pytest.mark.parametrize(
    ("decisions", "expected"),
    [
        ([{"kind": "rule", "name": "no-sorry", "passed": True}], ("pass", 100)),
        ([{"kind": "dimension", "name": "a", "score": 5}], ("pass", 75)),
        ([{"kind": "rule", "name": "no-parcel", "passed": False}], ("fail", 18)),
    ],
)
def test_an_overrule_gives_a_final_verdict_beside_the_machines(decisions, expected):
    rules = [forbids(dimension="a"), forbids(name="no-parcel", phrases=["parcel"], penalty=7)]
    inspector = QualityInspector(rubric("a", rules=rules), Scripted(5))
    who = {"id": "t1", "reviewer": "ana", "reason": "checked", "time": datetime.now(UTC)}
    overrules = [Overrule(**who, **decision) for decision in decisions]
    report = ScoreFusion(inspector.rubric).overrule(inspector.inspect(chat()), overrules)
    assert (report.verdict, report.score) == ("fail", 25)
    assert (report.final.verdict, report.final.score) == expected
    assert (report.settled.verdict, report.settled.score) == expected


def overruled(inspector, *decisions):
    who = {"id": "t1", "reviewer": "ana", "reason": "checked", "time": datetime.now(UTC)}
    overrules = [Overrule(**who, **decision) for decision in decisions]
    return ScoreFusion(inspector.rubric).overrule(inspector.inspect(chat()), overrules)


def test_the_settled_report_has_its_own_arithmetic_and_needs_no_person():
    inspector = QualityInspector(rubric("a", rules=[forbids(dimension="a")]), Scripted(5, 0.3))
    report = overruled(inspector, {"kind": "rule", "name": "no-sorry", "passed": True})
    assert [
        (r.base_score, r.risk_flags, r.dimensions[0].capped_by, r.needs_review)
        for r in (report, report.settled)
    ] == [(50, ["no-sorry"], ["no-sorry"], True), (100, [], [], False)]


@pytest.mark.parametrize("judge", ["none", Scripted(None), Scripted(broken)])
def test_a_dimension_that_the_judge_did_not_score_can_be_overruled(judge):
    waiting = {"name": "a", "when": {"judged": "asked"}}
    asked = {"name": "asked", "scale": "yes-no", "weight": 0}
    inspector = QualityInspector(rubric(asked, waiting, rules=[forbids(phrases=["x"])]), judge)
    scores = {"asked": 1, "a": 2}.items()
    report = overruled(
        inspector, *({"kind": "dimension", "name": n, "score": s} for n, s in scores)
    )
    assert (report.settled.verdict, report.settled.score) == ("fail", 25)


def test_a_condition_overruled_to_no_switches_off_what_waited_on_it():
    when = {"when": {"judged": "asked"}}
    parts = {"name": "asked", "scale": "yes-no", "weight": 0}, {"name": "a", **when}, "b"
    judge = Scripted({"asked": 1, "a": 1, "b": 5})
    inspector = QualityInspector(rubric(*parts, rules=[forbids(**when)]), judge)
    report = overruled(inspector, {"kind": "dimension", "name": "asked", "score": 0})
    assert (report.score, report.settled.score) == (25, 100)


def test_an_overrule_that_a_changed_scale_no_longer_has_is_not_applied():
    inspector = QualityInspector(rubric("a"), Scripted(2))
    assert overruled(inspector, {"kind": "dimension", "name": "a", "score": 9}).final is None
