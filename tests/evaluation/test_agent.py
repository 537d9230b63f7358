import asyncio

import pytest

from evalkit import QualityInspector
from evalkit.support.errors import BudgetSpent, SetupError, TooLong
from tests.inspecting import APOLOGY, Scripted, chat, rubric


def judged(judge, dimension="a", transcript=None, **options):
    report = QualityInspector(rubric(dimension), judge, **options).inspect(transcript or chat())
    return report, report.dimensions[0]


@pytest.mark.parametrize(
    ("quotes", "confidence", "check", "doubts"),
    [
        ([APOLOGY], 0.9, "passed", []),
        ([], 0.45, "failed", ["no_quote", "low_confidence"]),
        ([APOLOGY, "We pay for it all."], 0.45, "failed", ["failed_quote", "low_confidence"]),
        (["Invented.", "Also made up."], 0.45, "failed", ["failed_quote", "low_confidence"]),
    ],
)
def test_a_failed_quote_halves_the_confidence_once(quotes, confidence, check, doubts):
    report, result = judged(Scripted(quotes=quotes))
    assert (result.confidence, result.raw_confidence) == (confidence, confidence)
    assert (result.score, result.hallucination_check, result.doubts) == (4, check, doubts)
    assert report.needs_review == bool(doubts)
    assert len(report.review_reasons) == len(doubts)


@pytest.mark.parametrize(("confidence", "review"), [(0.69, True), (0.7, False)])
def test_low_confidence_needs_review(confidence, review):
    assert judged(Scripted(confidence=confidence))[0].needs_review == review


@pytest.mark.parametrize(("merge", "score"), [("worst", 1), ("mean", 3), ("last", 3)])
def test_each_answer_is_judged_and_the_parts_merge(merge, score):
    judge = Scripted(lambda case: {1: 5, 3: 1, 5: 3}[case.turns[0]])
    dimension = {"name": "a", "scope": "answer", "merge": merge}
    _, result = judged(judge, dimension, chat("q1", "a1", "q2", "a2", "q3", "a3"))
    assert result.score == score
    assert [(o.turns, o.score) for o in result.opinions] == [([1], 5), ([3], 1), ([5], 3)]
    assert list(judge.cases[1].background) == [0, 1, 2]


def test_segments_are_judged_apart():
    transcript = chat("My parcel?", "On its way.", "My invoice?", "Attached.")
    for turn, offset in zip(transcript.turns, [0, 10, 90000, 90010], strict=True):
        turn.offset = offset
    _, result = judged(Scripted(), {"name": "a", "scope": "segment"}, transcript)
    assert [opinion.turns for opinion in result.opinions] == [[0, 1], [2, 3]]


def test_one_case_holds_all_dimensions_unless_each_gets_a_call():
    for per_dimension, sizes in ((False, [2]), (True, [1, 1])):
        judge = Scripted()
        QualityInspector(rubric("a", "b"), judge, per_dimension=per_dimension).inspect(chat())
        assert [len(case.dimensions) for case in judge.cases] == sizes


def test_a_dimension_sees_only_its_documents_and_roles():
    judge = Scripted()
    dimension = {"name": "a", "sees": ["context", "expected.range"], "roles": ["agent"]}
    transcript = chat(context=["Manual."], expected={"range": "1.5 km", "secret": 1})
    judged(judge, dimension, transcript)
    assert judge.cases[0].documents == {"context[0]": "Manual.", "expected.range": "1.5 km"}
    assert judge.cases[0].turns == [1]


def test_a_missing_document_is_an_error_not_a_score():
    report, result = judged(Scripted(), {"name": "a", "sees": ["context"]})
    assert report.verdict == "error"
    assert "sees context" in result.error


@pytest.mark.parametrize(("threat", "statuses"), [(1, ["failed", "scored"]), (0, ["skipped"] * 2)])
def test_rules_and_dimensions_wait_on_a_judged_condition(threat, statuses):
    when = {"judged": "threat"}
    rule = {"name": "hand-over", "check": "requires", "phrases": ["legal team"], "when": when}
    dimensions = [
        {"name": "calm", "when": when},
        {"name": "threat", "scale": "yes-no", "weight": 0},
    ]
    judge = Scripted({"threat": threat, "calm": 5})
    report = QualityInspector(rubric(*dimensions, rules=[rule]), judge).inspect(chat())
    assert [report.rules[0].status, report.dimensions[0].status] == statuses


def with_room(characters):
    def score(case):
        shown = [
            case.transcript.turns[i].text[slice(*case.excerpt or (0, None))] for i in case.turns
        ]
        if sum(map(len, shown)) > characters:
            raise TooLong("too long")
        judge.seen += shown
        return 4

    judge = Scripted(score)
    judge.seen = []
    return judge


def test_a_long_transcript_is_judged_in_parts_and_nothing_is_cut():
    texts = [f"Message {n} is about the parcel and its delay. " * 4 for n in range(12)]
    texts[5] = " ".join(f"Line {n} of a very long answer." for n in range(100))
    judge = with_room(700)
    _, result = judged(judge, transcript=chat(*texts))
    assert "".join(judge.seen) == "".join(texts)
    assert (result.status, result.score) == ("scored", 4)
    assert sorted({turn for opinion in result.opinions for turn in opinion.turns}) == list(
        range(12)
    )
    assert all(case.summary for case in judge.cases[1:])


def test_a_prompt_that_can_never_fit_fails_after_few_calls():
    judge = with_room(0)
    _, result = judged(judge, transcript=chat(*["Some words about a parcel."] * 256))
    assert "larger context" in result.error
    assert len(judge.cases) < 20


def test_a_panel_is_weighted_by_confidence_and_disagreement_lowers_it():
    _, agreed = judged([Scripted(5, 0.9, name="x"), Scripted(5, 0.7, name="y")])
    assert (agreed.score, agreed.confidence, agreed.judge) == (5, 0.8, "x + y")
    report, split = judged([Scripted(5, 0.9, name="x"), Scripted(1, 0.3, name="y")])
    assert split.score == 4
    assert split.confidence < 0.35
    assert [opinion.judge for opinion in split.opinions] == ["x", "y"]
    assert "a: the judges or samples disagree" in report.review_reasons


def test_samples_are_numbered_and_a_majority_decides_what_applies():
    judge = Scripted(lambda case: [4, None, None][case.sample])
    _, result = judged(judge, samples=3)
    assert sorted(case.sample for case in judge.cases) == [0, 1, 2]
    assert (result.status, result.score) == ("not_applicable", None)


def spent(case):
    raise BudgetSpent("the budget is spent")


def test_a_stand_in_takes_over_and_says_so():
    _, result = judged(Scripted(spent), fallback=Scripted(2, name="stand-in"))
    assert (result.score, result.judge, result.fallback) == (2, "stand-in", True)
    assert judged(Scripted(spent))[1].status == "error"


def test_a_wrong_option_is_named():
    with pytest.raises(SetupError, match="unknown option sample"):
        QualityInspector(rubric("a"), "none", sample=3)


def test_both_forms_work_inside_a_running_loop():
    inspector = QualityInspector(rubric("a"), Scripted())

    async def notebook_cell():
        return inspector.inspect(chat()), await inspector.ainspect(chat())

    first, second = asyncio.run(notebook_cell())
    assert first == second
    assert first.score == 75


def test_an_answer_is_shown_nothing_that_came_later_and_no_hidden_role():
    judge = Scripted()
    texts = [f"Message {n} about the parcel." for n in range(20)]
    judged(judge, {"name": "a", "scope": "answer", "roles": ["agent"]}, chat(*texts))
    (late,) = [case for case in judge.cases if case.turns == [17]]
    assert "agent" in late.summary
    assert "customer" not in late.summary
    assert "Message 19" not in late.summary
    assert all(index % 2 and index < 17 for index in late.background)


def test_an_event_pattern_that_takes_too_long_is_that_transcripts_error(monkeypatch):
    monkeypatch.setattr("evalkit.text.phrases.PATTERN_SECONDS", 0.01)
    slow = rubric("a", events=[{"name": "slow", "patterns": ["(a|aa)+$"]}])
    report = QualityInspector(slow, Scripted()).inspect(chat("a" * 80 + "b", "a" * 80 + "b"))
    assert report.verdict == "error"
    assert "took over" in report.rules[0].message
