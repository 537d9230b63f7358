"""The local and the trained judge on dimensions with choices."""

import itertools
import json

import pytest

import evalkit
from evalkit.support.errors import RubricError, SetupError
from tests.inspecting import Scripted, chat, rubric

REASON = {
    "name": "reason",
    "choices": ["billing", "delivery", "account", "other"],
    "examples": {
        "billing": ["I was charged twice.", "The amount on my invoice is wrong."],
        "delivery": ["My parcel has not arrived.", "When will my order be delivered?"],
        "account": ["I cannot log in.", "I forgot my password."],
    },
}
VERIFIED = {
    "name": "verified",
    "choices": {"fully": 1, "partly": 0.5, "not at all": 0},
    "examples": {
        "fully": ["Please confirm your date of birth and your postcode."],
        "partly": ["May I have your name?", "Who am I speaking to?"],
    },
}
HELLO = "Hello, how can I help you today?"


def judged(dimension, transcript, judge="local"):
    (result,) = evalkit.QualityInspector(rubric(dimension), judge).inspect(transcript).dimensions
    return result


@pytest.mark.parametrize(
    ("said", "choice"),
    [
        ("You took the money from my card two times.", "billing"),
        ("Mein Paket ist immer noch nicht da.", "delivery"),
        ("我的密码忘了，登录不了。", "account"),
        ("Do you have any job openings in Madrid?", "other"),
    ],
)
def test_a_category_is_told_from_two_examples_in_any_language(said, choice):
    result = judged(REASON, chat("Hi", HELLO, said, "Let me check that for you.", "Thanks, bye."))
    assert (result.choice, result.hallucination_check) == (choice, "passed")
    assert [e.quote for e in result.evidence] == ([] if choice == "other" else [said])


@pytest.mark.parametrize(
    ("said", "choice"),
    [
        ("For security, what are your birth date and zip code?", "fully"),
        ("What is your name, please?", "partly"),
        ("It will arrive on Friday.", "not at all"),
    ],
)
def test_a_scored_choice_goes_by_the_agents_words(said, choice):
    opening = "Who am I speaking to?"
    assert judged(VERIFIED, chat(opening, said)).choice == choice


def test_without_a_choice_for_all_else_unrelated_talk_is_undecided():
    narrow = REASON | {"choices": ["billing", "delivery", "account"]}
    assert judged(narrow, chat("Thank you, goodbye.")).status == "undecided"


def test_choices_without_examples_are_refused_with_their_form():
    with pytest.raises(RubricError, match=r'examples:\n    fully: \["a sentence'):
        judged(VERIFIED | {"examples": None}, chat())


THINGS = ["lamp", "chair", "kettle", "desk", "jacket", "phone", "tent", "watch"]
ASKS = {
    "billing": ["I was overcharged for the {}.", "Why does the {} appear twice on my bill?"],
    "delivery": ["The {} has not arrived yet.", "Where is the parcel with my {}?"],
}
KNOWN = [
    (chat("Hello.", HELLO, ask.format(thing), "One moment.", id=f"{thing}{n}{reason}"), reason)
    for (reason, asks), thing in itertools.product(ASKS.items(), THINGS)
    for n, ask in enumerate(asks)
]
UNSEEN = "The courier never brought my sofa."


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "reasons.json"
    labels = [{"id": t.id, "dimension": "reason", "score": reason} for t, reason in KNOWN]
    training = evalkit.train([t for t, _ in KNOWN], labels=labels, out=path)
    gain = training.gains["reason"]
    assert (gain.after.agreement, gain.constant.agreement) == (1, 0.5)
    return path


def test_a_choice_is_learnt_from_a_table_without_a_rubric(file):
    inspector = evalkit.QualityInspector(judge=file)
    (result,) = inspector.inspect(chat("Hi.", HELLO, UNSEEN, "One moment.")).dimensions
    assert (result.choice, result.calibrated, result.trained_on) == ("delivery", True, False)
    assert result.evidence[0].quote == UNSEEN
    assert inspector.inspect(KNOWN[0][0]).dimensions[0].trained_on


def test_the_rubric_gives_learnt_choices_their_order_and_shares(file):
    scored = {"name": "reason", "choices": {"delivery": 0.25, "billing": 1}}
    assert judged(scored, chat(UNSEEN, "One moment."), file).score == 0.25
    with pytest.raises(RubricError, match="only one of the two has account, other"):
        judged(REASON, chat(), file)


def test_a_file_that_lacks_weights_is_refused(file, tmp_path):
    data = json.loads(file.read_text())
    data["choice_heads"][0]["weights"].pop()
    (tmp_path / "cut.json").write_text(json.dumps(data))
    with pytest.raises(SetupError, match="weights are missing"):
        evalkit.QualityInspector(judge=tmp_path / "cut.json")


def test_a_teachers_choices_are_learnt_beside_its_scores(tmp_path):
    reasons = {t.id: reason for t, reason in KNOWN}
    teacher = Scripted(
        lambda case: {"reason": (r := reasons[case.transcript.id]), "tone": len(r) - 5}
    )
    card, known = rubric(REASON, "tone"), [t for t, _ in KNOWN]
    run = evalkit.score(known, rubric=card, judge=teacher, out=tmp_path)
    student = evalkit.train(known, teacher=run)
    reason, tone = evalkit.QualityInspector(card, student).inspect(chat(UNSEEN, "Oh.")).dimensions
    assert (reason.choice, reason.calibrated, tone.status) == ("delivery", False, "scored")
