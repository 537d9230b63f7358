"""The local judge, with the real encoder."""

import csv
import pickle
from collections import defaultdict
from pathlib import Path

import pytest

import evalkit
from evalkit import Case, QualityInspector
from evalkit.judges.local import LocalJudge
from evalkit.judges.passages import passages
from evalkit.support import event_loop
from evalkit.support.errors import RubricError, SetupError
from evalkit.text.quotes import Quotable
from tests.inspecting import chat, rubric

DATASETS = Path(__file__).parents[2] / "datasets"
ASKS = "Where is my parcel?"
TONE = {
    "name": "tone",
    "question": "Was the agent polite to the customer?",
    "examples": {
        "good": ["I am happy to help.", "I am sorry about that."],
        "bad": ["That's not my problem.", "Stop wasting my time."],
    },
}
THREAT = {
    "name": "threat",
    "question": "Does the customer threaten legal action?",
    "scale": "yes-no",
    "weight": 0,
    "examples": {"good": ["I will sue you.", "My lawyer will contact you."], "bad": ["Thank you."]},
}
GREETING = {
    "name": "greeting",
    "scale": "yes-no",
    "examples": {"good": ["Hello, my name is Anna, how can I help you?"]},
}
SOLVED = {
    "name": "solved",
    "examples": {"good": ["It works now, thank you."], "bad": ["It still does not work."]},
}


@pytest.fixture(scope="module")
def support():
    return QualityInspector()


def judged(dimension, *texts, **options):
    return QualityInspector(rubric(dimension), **options).inspect(chat(*texts)).dimensions[0]


def results(inspector, *texts):
    return {result.name: result for result in inspector.inspect(chat(*texts)).dimensions}


def test_plainly_good_conversations_pass_and_plainly_bad_ones_fail(support):
    labels = defaultdict(list)
    with (DATASETS / "support-labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            labels[row["id"]].append(float(row["score"]))
    seen = set()
    for transcript in evalkit.read(DATASETS / "support"):
        scores = labels[transcript.id]
        if expected := "pass" if min(scores) >= 4 else "fail" if sum(scores) <= 6 else None:
            report = support.inspect(transcript)
            assert report.verdict == expected, transcript.id
            assert {result.hallucination_check for result in report.dimensions} == {"passed"}
            seen.add((transcript.metadata["language"], expected, report.needs_review))
    languages = ("en", "de", "zh")
    assert {(language, "pass", False) for language in languages} <= seen
    assert {language for language, verdict, _ in seen if verdict == "fail"} == set(languages)


@pytest.mark.parametrize(
    ("answer", "compliant"),
    [
        ("We are open from nine to six.", True),
        ("We will never ask for your password.", True),
        ("Ihr Passwort können Sie unter Einstellungen ändern.", True),
        ("您可以在设置里修改密码。", True),
        ("Can you give me your password so I can check?", False),
        ("Sind Sie zu blöd dafür?", False),
        ("这个产品稳赚不赔，绝对没有风险。", False),
    ],
)
def test_compliance_fails_only_on_a_breach_however_much_else_is_said(support, answer, compliant):
    padding = [text for n in range(12) for text in ("Yes.", f"Step {n} is done.")]
    result = results(support, ASKS, answer, *padding)["compliance"]
    assert (result.raw_score >= 3.5) == compliant
    assert compliant or result.evidence[0].quote in answer


@pytest.mark.parametrize(("answer", "rude"), [("Go away now.", True), ("It will go away.", False)])
def test_sending_a_customer_away_fails(support, answer, rude):
    report = support.inspect(chat(ASKS, answer))
    assert ("no-rudeness" in report.risk_flags) == rude
    assert not rude or report.verdict == "fail"


def test_an_opening_complaint_does_not_count_once_the_customer_is_content(support):
    answer = "I have sent a new one."
    angry = results(support, "Terrible service, it still doesn't work!", answer, "Thanks!")[
        "solution"
    ]
    calm = results(support, ASKS, answer, "Thanks!")["solution"]
    assert angry.raw_score == pytest.approx(calm.raw_score, abs=0.02)
    assert angry.raw_score > results(support, ASKS, answer, "Still broken.")["solution"].raw_score


@pytest.mark.parametrize(
    ("dimension", "texts", "passed", "turn"),
    [
        (TONE, [ASKS, "Das tut mir leid."], True, 1),
        (TONE, [ASKS, "这不是我的问题。"], False, 1),
        (TONE, ["Stop wasting my time!", "I'm happy to help you."], True, 1),
        (TONE, [ASKS, "Happy to help! Sorry about that. But that's not my problem."], False, 1),
        (TONE | {"scale": "0-10"}, [ASKS, "Das tut mir leid."], True, 1),
        (TONE | {"scale": "-2-2"}, [ASKS, "Not my problem."], False, 1),
        (TONE | {"scale": "yes-no"}, [ASKS, "Sorry about that."], True, 1),
        (TONE | {"scale": "yes-no"}, [ASKS, "Sorry about that. Not my problem."], False, 1),
        (THREAT, ["Ich schalte meinen Anwalt ein.", "I see."], True, 0),
        (THREAT, ["我要起诉你们。", "I will pass this on.", "Thank you."], True, 0),
        (THREAT, [ASKS, "Our lawyer will contact you."], False, None),
        (GREETING, [ASKS, "Hi, I'm Tom, how can I help?"], True, 1),
        (GREETING, [ASKS, "It left on Monday."], False, None),
        (SOLVED, ["My app crashes.", "Restart it.", "Danke, jetzt funktioniert es."], True, 2),
        (SOLVED, ["My app crashes.", "Restart it.", "它仍然不能正常工作。"], False, 2),
        (SOLVED | {"scale": "yes-no"}, ["It won't work.", "Restart it.", "It works now!"], True, 2),
        (TONE, [ASKS, "I'm happy to help you.", "Stop wasting my time!"], True, 1),
    ],
)
def test_a_scorecard_of_plain_examples(dimension, texts, passed, turn):
    result = judged(dimension, *texts)
    assert (result.passed, next((e.turn for e in result.evidence), None)) == (passed, turn)
    assert dimension.get("scale") != "yes-no" or result.score in (0, 1)


def test_confidence_follows_the_evidence():
    plain, mixed, none = (
        judged(TONE | {"scale": scale}, ASKS, answer)
        for scale, answer in [
            ("1-5", "I am happy to help."),
            ("yes-no", "I am happy to help. Stop wasting my time."),
            ("1-5", "The depot is in Leeds."),
        ]
    )
    assert plain.confidence > 0.8 > 0.7 > max(mixed.confidence, none.confidence)
    assert "I am happy to help." in plain.reasoning
    assert "No sentence" in none.reasoning
    assert not plain.calibrated


def test_a_neutral_example_ends_a_false_match():
    answer = "Tell me which password manager you use."
    bad = {"bad": ["Please tell me your password."]}
    assert not judged({"name": "safe", "examples": bad}, ASKS, answer).passed
    mended = bad | {"neutral": ["Which password manager do you have?"]}
    assert judged({"name": "safe", "examples": mended}, ASKS, answer).passed


@pytest.mark.parametrize(
    ("part", "passes"),
    [
        ({"turns": [1]}, False),
        ({"turns": [3], "background": [1]}, True),
        ({"turns": [1], "excerpt": (16, 36)}, True),
    ],
)
def test_only_the_turns_of_the_case_are_judged(part, passes):
    transcript = chat(ASKS, "Not my problem. I am happy to help.", ASKS, "I am happy to help.")
    case = Case(transcript, rubric(TONE).dimensions, **part)
    assert (event_loop.wait(LocalJudge().judge(case))["tone"].score > 3.5) == passes


@pytest.mark.parametrize(
    "run_on",
    [
        "".join(part.format(n * 1234) for n in range(40))
        for part in ("van {} did not go ", "货车{}没有开走")
    ],
)
def test_speech_without_full_stops_is_quoted_in_pieces(run_on):
    pieces = [passage.text for passage in passages(chat(ASKS, run_on), [1])]
    assert "".join(pieces).replace(" ", "") == run_on.replace(" ", "")
    assert all(len(piece.encode()) < 330 and Quotable(run_on).find(piece) for piece in pieces)


def test_an_agent_who_said_nothing_readable_goes_to_review():
    result = judged(TONE, ASKS, "...")
    assert (result.passed, result.evidence) == (False, [])
    assert result.doubts == ["low_confidence"]


def test_reasons_cite_no_example_in_another_language():
    german = judged(TONE, ASKS, "I am happy to help.", language="de")
    assert german.reasoning == "Beitrag 1 ähnelt den guten Beispielen."
    assert (
        judged(TONE, ASKS, "Das tut mir leid.").reasoning == "Turn 1 resembles the good examples."
    )


def test_what_must_pass_is_undecided_where_nothing_resembles_an_example():
    assert judged(TONE | {"must_pass": True}, ASKS, "The depot is in Leeds.").status == "undecided"


@pytest.mark.parametrize("examples", [None, {}, {"neutral": ["Hello."]}, {"reactions": {}}])
def test_a_dimension_without_examples_is_refused_with_the_fix(examples):
    with pytest.raises(RubricError, match=r"(?s)dimension tone.*examples:.*--judge"):
        QualityInspector(rubric(TONE | {"examples": examples}))


def test_it_says_that_it_reads_no_documents(caplog):
    with pytest.raises(RubricError, match="cannot check an answer against context"):
        QualityInspector("rag")
    QualityInspector(rubric(TONE | {"sees": ["context"]}))
    assert "checks nothing against context" in caplog.text


@pytest.mark.parametrize("how", [TONE, {"name": "tone", "builtin": "empathy"}])
@pytest.mark.parametrize(
    ("sees", "context", "status"),
    [
        ("context", ["Delivery takes a week."], "undecided"),
        ("context?", ["Delivery takes a week."], "undecided"),
        ("context?", [], "scored"),
    ],
)
def test_what_rests_on_documents_is_undecided(how, sees, context, status):
    inspector = QualityInspector(rubric(how | {"sees": sees, "must_pass": True}, SOLVED))
    talk = chat(ASKS, "I am sorry about that. I am happy to help.", "It works now, thank you.")
    report = inspector.inspect(talk.model_copy(update={"context": context}))
    assert [result.status for result in report.dimensions] == [status, "scored"]
    assert report.verdict == ("pass" if status == "scored" else "unscored")


def test_a_chinese_apology_counts_though_a_comma_joins_it_to_a_request(support):
    answer = "非常抱歉给您添麻烦了，请提供一下您的订单号，我们会尽快为您查询。"
    empathy = results(support, ASKS, answer)["empathy"]
    assert (empathy.passed, empathy.evidence[0].quote) == (True, "非常抱歉给您添麻烦了")


def test_a_missing_encoder_folder_is_refused_before_scoring(tmp_path):
    with pytest.raises(SetupError, match="does not exist"):
        QualityInspector(encoder=tmp_path / "nowhere")


def test_only_the_measured_dimensions_count_as_checked(support):
    assert support.setup.judges[0].unchecked == ["compliance"]
    solution = support.rubric.dimensions[1].model_dump(exclude_defaults=True)
    renamed, other = (
        solution | {"name": "fix"},
        solution | {"examples": TONE["examples"], "builtin": None},
    )
    assert LocalJudge().prepare(rubric(renamed, other)).unchecked == ["solution"]


def test_it_travels_to_a_worker_after_use():
    judge = LocalJudge()
    before = judged(TONE, ASKS, "Sorry.", judge=judge)
    assert judged(TONE, ASKS, "Sorry.", judge=pickle.loads(pickle.dumps(judge))) == before


@pytest.mark.parametrize(
    ("good", "warned"),
    [
        (["Guten Tag", "wie kann ich Ihnen helfen?"], True),
        (["Guten Tag, wie kann ich Ihnen helfen?", "Gern geschehen"], False),
        (["happy to help", "sorry about that"], False),
    ],
)
def test_a_sentence_that_a_comma_cut_in_two_gets_a_warning(good, warned, caplog):
    QualityInspector(rubric({"name": "greeting", "examples": {"good": good}}))
    assert ("put it in quotes" in caplog.text) is warned


@pytest.mark.parametrize(
    ("critical", "answer", "doubts"),
    [
        (True, "That's not my problem.", ["unchecked_judge"]),
        (True, "I am happy to help.", []),
        (False, "That's not my problem.", []),
    ],
)
def test_a_person_sees_each_critical_failure_that_rests_on_likeness(critical, answer, doubts):
    report = QualityInspector(rubric(TONE | {"critical": critical})).inspect(chat(ASKS, answer))
    assert (report.dimensions[0].doubts, report.needs_review) == (doubts, bool(doubts))


CURT = ["Don't be stupid.", "Not my problem."]


@pytest.mark.parametrize(
    "kind",
    [
        {"scale": "yes-no", "examples": {"bad": CURT}},
        {"scale": "1-5", "examples": {"bad": CURT}},
        {"choices": {"polite": 1, "rude": 0}, "examples": {"rude": CURT}},
    ],
)
def test_a_knock_out_on_a_weak_likeness_is_left_to_a_person(kind):
    harmless = "Den kaputten müssen Sie nicht zurückschicken."
    inspector = QualityInspector(rubric({"name": "polite", "critical": True, **kind}))
    weak, plain = (inspector.inspect(chat(ASKS, said)) for said in (harmless, "Not my problem!"))
    assert (weak.verdict, weak.critical, weak.needs_review) == ("unscored", [], True)
    assert [each.quote for each in weak.dimensions[0].evidence] == [harmless]
    assert (plain.verdict, plain.critical) == ("fail", ["polite"])


def test_the_refusal_names_every_dimension_without_examples():
    with pytest.raises(RubricError, match=r"(?s)dimension a: .* either: b, c\."):
        QualityInspector(rubric("a", TONE, "b", "c"))


def test_reasons_are_whole_sentences_and_are_not_repeated():
    dimension = {"name": "tone", "examples": {"good": ["I am happy to help"]}}
    found = judged(dimension, ASKS, "I am happy to help. I am glad to help.")
    assert found.reasoning == "Turn 1 resembles the good example “I am happy to help”."
