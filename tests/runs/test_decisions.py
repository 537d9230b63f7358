"""Labels and overrules belong to their text, and none takes another away."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

import evalkit
from evalkit import Label, Overrule
from tests.inspecting import rubric
from tests.render.shop import SORRY, scored, talk
from tests.runs.shop import holding

MAY, JUNE = (talk("1", f"{SORRY} It comes in {month}.") for month in ("May", "June"))


def overrule(reviewer="Ana", **more):
    about = {"id": "1", "kind": "dimension", "name": "empathy", "score": 1, "reason": "Cold."}
    return Overrule(reviewer=reviewer, time=datetime(2026, 5, 1, tzinfo=UTC), **about | more)


def decide(run, score, why):
    run.add_labels([Label(id="1", dimension="empathy", score=score, rater="Ana", note=why)])
    run.add_overrule(overrule(score=score, reason=why))


def decided(run):
    labels = [(each.score, each.note, each.stale) for each in run.labels()]
    return labels, [each.reason for each in run.overrules()]


def test_each_text_of_an_id_keeps_its_own_decisions():
    decide(scored("run", [MAY]), 1, "about May")
    run = scored("run", [JUNE])
    assert decided(run) == ([(1, "about May", True)], [])
    decide(run, 2, "about June")
    assert decided(run) == ([(2, "about June", False)], ["about June"])
    run.remove_overrule("1", "dimension", "empathy")
    assert decided(scored("run", [MAY])) == ([(1, "about May", False)], ["about May"])
    assert decided(scored("run", [JUNE])) == ([(2, "about June", False)], [])


def test_a_stale_label_is_not_moved_to_todays_text():
    decide(scored("run", [MAY]), 1, "about May")
    run = scored("run", [JUNE])
    run.add_labels(run.labels())
    assert [each.stale for each in run.labels()] == [True]


def test_forget_erases_the_decisions_on_earlier_texts_too():
    decide(scored("run", [MAY]), 1, "Quixotania in May")
    decide(run := scored("run", [JUNE, talk("2")]), 2, "Quixotania, first thought")
    decide(run, 3, "Quixotania in June")
    run.forget("1")
    assert not holding("Quixotania")
    assert decided(scored("run", [MAY])) == ([], [])


def test_an_earlier_reviewers_overrule_is_kept_and_counts_again():
    run = scored("run", [MAY])
    run.add_overrule(overrule("Ana"))
    run.add_overrule(overrule("Ben", score=4, reason="Warm enough."))
    assert [each.reviewer for each in run.get("1")[1].final.overrules] == ["Ben"]
    run.remove_overrule("1", "dimension", "empathy", reviewer="Ben")
    assert [each.reviewer for each in run.get("1")[1].final.overrules] == ["Ana"]
    assert [(d.person, d.given and d.given.reason, d.stands) for d in run.decisions()] == [
        ("Ana", "Cold.", True),
        ("Ben", "Warm enough.", False),
        ("Ben", None, False),
    ]
    assert all(each.time for each in run.decisions())


def test_a_changed_label_stays_in_the_record_and_a_repeated_one_adds_nothing():
    run = scored("run", [MAY])
    for score in (2, 2, 4):
        run.add_labels([Label(id="1", dimension="empathy", score=score)])
    assert [(d.given.score, d.stands) for d in run.decisions("1")] == [(2, False), (4, True)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"score": None, "passed": False}, "needs a score from 1 to 5"),
        ({"score": 9}, "needs a score from 1 to 5"),
        ({"name": "wit"}, "no such dimension. The run has: empathy, solved"),
        ({"kind": "rule"}, "no such rule"),
        ({"kind": "rule", "name": "no-secrets"}, "needs passed=True or passed=False"),
    ],
)
def test_an_overrule_that_would_be_ignored_is_refused(change, cause):
    run = scored("run", [MAY])
    with pytest.raises(evalkit.EvalkitError, match=cause):
        run.add_overrule(overrule(**change))
    assert run.overrules() == []


def test_the_decisions_of_the_first_release_are_in_the_record():
    run = evalkit.Run(shutil.copytree(Path(__file__).parents[1] / "release/0.1/run", "old"))
    label, rule = run.decisions()
    assert (label.given, rule.given) == (*run.labels(), *run.overrules())
    assert (label.person, rule.person, rule.time) == ("example", "example", rule.given.time)
    run.add_overrule(rule.given.model_copy(update={"reviewer": "Ben", "passed": False}))
    run.remove_overrule(rule.id, "rule", rule.name, reviewer="Ben")
    assert run.overrules() == [rule.given]


@pytest.mark.parametrize("scale", ["yes-no", "0-10"])
def test_an_answer_counts_only_on_the_scale_that_it_was_given_on(scale, caplog):
    decide(scored("run", [MAY]), 1, "the worst")
    run = scored("run", [MAY], rubric=rubric({"name": "empathy", "scale": scale}))
    assert decided(run) == ([(1, "the worst", True)], [])
    assert "given on another text or scale: 2" in caplog.text
    assert decided(scored("run", [MAY])) == ([(1, "the worst", False)], ["the worst"])


def test_the_same_answer_can_be_given_again_on_a_new_scale():
    decide(scored("run", [MAY]), 1, "so")
    run = scored("run", [MAY], rubric=rubric({"name": "empathy", "scale": "yes-no"}))
    decide(run, 1, "so")
    assert decided(run) == ([(1, "so", False)], ["so"])


def test_decisions_follow_their_text_into_its_masks_and_out_again():
    mail = "jo.berg@example.org"
    plain = [talk(mail, f"{SORRY} I will write to {mail}.")]
    run = scored("run", plain)
    run.add_labels([Label(id=mail, dimension="empathy", score=2, note=f"Ask {mail}")])
    run.add_overrule(overrule(id=mail, reason=f"{mail} was upset"))

    run = scored("run", plain, redact=True)
    ((score, note, stale),), (reason,) = decided(run)
    assert (score, stale, note[:10], reason[-9:]) == (2, False, "Ask [EMAIL", "was upset")
    assert [report.settled.verdict for report in run.reports()] == ["fail"]
    assert holding(mail) == set()

    assert [each.id for each in scored("run", plain).overrules()] == [mail]


def test_redaction_moves_no_decision_to_another_text():
    decide(scored("run", [MAY]), 1, "about May")
    assert decided(scored("run", [JUNE], redact=True)) == ([(1, "about May", True)], [])


def test_a_choice_is_taken_in_any_case():
    choices = rubric({"name": "solved", "choices": {"fully": 1, "not at all": 0}})
    run = scored("run", [MAY], rubric=choices, judge="none")
    run.add_overrule(overrule(name="solved", score=None, choice="Not  at all"))
    run.add_labels([Label(id="1", dimension="solved", choice="Fully")])
    assert (run.overrules()[0].choice, run.labels()[0].choice) == ("not at all", "fully")
    with pytest.raises(evalkit.EvalkitError, match="Label objects"):
        run.add_labels([{"id": "1"}])


def test_redaction_masks_a_reviewers_words_on_a_text_that_needs_no_mask():
    decide(scored("run", [MAY]), 1, "Ask jo.berg@example.org")
    (label,), (reason,) = decided(scored("run", [MAY], redact=True))
    assert (label[2], reason[:10]) == (False, "Ask [EMAIL")
    assert holding("jo.berg") == set()


@pytest.mark.parametrize("between", [[], [JUNE]], ids=["replaced now", "replaced before"])
def test_redaction_masks_a_reviewers_words_on_a_text_that_is_gone(between):
    decide(scored("run", [MAY]), 1, "Ask jo.berg@example.org")
    for text in between:
        scored("run", [text])
    scored("run", [JUNE], redact=True)
    assert holding("jo.berg") == set()
    (label,), (reason,) = decided(scored("run", [MAY], redact=True))
    assert (label[0], label[2], reason[:10]) == (1, False, "Ask [EMAIL")
