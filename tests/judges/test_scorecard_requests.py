"""What a model is asked for a scorecard, and what it is asked again after an edit."""

import json
import re

import pytest

import evalkit
from evalkit.judges.reply_schema import reply_schema
from tests.fake_llm import FakeLLM, completion, verdict
from tests.inspecting import chat, rubric

CHATS = [chat("Where is it?", f"It comes on day {n}.", id=f"t{n}") for n in range(12)]
REASON = {"name": "reason", "choices": ["billing", "delivery"], "levels": {"billing": "Money."}}


@pytest.fixture
def server():
    with FakeLLM(verdict) as running:
        yield running


@pytest.fixture
def asked(server, tmp_path):
    """Scores into one folder, and gives the keys that each call asked for."""

    def score(card, **options):
        before = len(server.calls)
        options = {"judge": server.model, "api_base": server.url, "out": tmp_path / "run"} | options
        score.run = evalkit.score(CHATS, rubric=card, **options)
        assert not score.run.summary.incomplete
        return [list(call.schema["properties"]) for call in server.calls[before:]]

    return score


def inspect(server, card, **options):
    inspector = evalkit.QualityInspector(card, server.model, api_base=server.url, **options)
    return inspector.inspect(CHATS[0])


@pytest.mark.parametrize(
    ("said", "status", "choice"),
    [
        ("delivery", "scored", "delivery"),
        (" Billing", "scored", "billing"),
        (None, "not_applicable", None),
        ("weather", "error", None),
        (1, "error", None),
    ],
)
def test_a_model_answers_a_choice_by_name(said, status, choice):
    with FakeLLM(lambda call: verdict(call, {"reason": said})) as server:
        (result,) = inspect(server, rubric(REASON)).dimensions
    assert (result.status, result.choice) == (status, choice)
    assert '"billing": Money.' in server.calls[0].text


def test_the_tokens_of_a_choice_give_its_probability():
    tokens = ['{"reason": {"confidence": 0.9, "score": "', "deli", "very", '"}}']
    logprobs = [(token, {token: -0.5}) for token in tokens]
    with FakeLLM(lambda call: completion("".join(tokens), logprobs=logprobs)) as server:
        (result,) = inspect(server, rubric(REASON), logprobs=True).dimensions
    assert result.signals["token_probability"] == 0.3679


def test_sixty_questions_in_any_script_take_one_call_that_every_provider_accepts(server):
    names = [f"{stem} {n}" for n in range(20) for stem in ("问候", "Begrüßung", 'say "hi"')]
    kinds = [{"scale": "0-100"}, {"scale": "yes-no", "critical": True}, {"choices": ['"a"', "b"]}]
    card = rubric(*({"name": name} | kinds[n % 3] for n, name in enumerate(names)))

    def answer(call):
        evidence = [{"turn": 1, "quote": "It comes on day 0."}]
        return {
            key: {"evidence": evidence, "score": ["70", "not_applicable", "b"][n % 3]}
            | {"confidence": 0.9}
            for n, key in enumerate(call.schema["properties"])
        }

    with FakeLLM(answer) as server:
        report = inspect(server, card)
    assert [d.choice or d.score for d in report.dimensions] == [70, None, "b"] * 20
    (call,) = server.calls
    assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in call.schema["properties"])
    assert not re.search(r'anyOf|"type": \[|maxItems|\\"|"70"', json.dumps(call.schema))
    assert f"{next(iter(call.schema['properties']))} for 问候 0" in call.text


def test_too_many_questions_for_a_small_context_are_asked_in_halves(server):
    report = inspect(server, rubric(*(f"q{n}" for n in range(20))), context_window=6000)
    assert [len(call.schema["properties"]) for call in server.calls] == [10, 10]
    assert report.score == 100


def test_only_a_changed_or_added_question_is_asked_again(asked):
    assert asked(rubric("tone", "speed", REASON)) == [["tone", "speed", "reason"]] * 12
    before = [report.dimensions[0] for report in asked.run.reports()]
    faster = {"name": "speed", "question": "Was it fast?"}
    assert asked(rubric("tone", faster, REASON)) == [["speed"]] * 12
    added = {"name": "secret", "critical": True}
    assert asked(rubric("tone", faster, REASON, added)) == [["secret"]] * 12
    assert [report.dimensions[0] for report in asked.run.reports()] == before
    assert asked(rubric(REASON, {"name": "tone", "weight": 3, "section": "Style"})) == []
    assert asked(rubric("tone", "speed")) == []


def test_what_every_question_is_shown_asks_all_again(asked):
    asked(rubric("tone", "speed"))
    assert asked(rubric("tone", "speed", policy_text="Be brief.")) == [["tone", "speed"]] * 12
    assert asked(rubric("tone", "speed"), samples=2) == [["tone", "speed"]] * 12
    assert len(asked(rubric("tone", "speed"), per_dimension=True)) == 24


def test_a_new_rule_asks_again_only_the_question_that_it_caps(asked):
    asked(rubric("tone", "speed"))
    rule = {"name": "day-3", "check": "forbids", "phrases": "day 3", "dimension": "speed"}
    assert asked(rubric("tone", "speed", rules=[rule])) == [["speed"]]


def test_the_calibration_of_the_other_questions_stands(asked, tmp_path, caplog):
    asked(rubric("tone", "speed"))
    labels = [{"id": each.id, "tone": 4, "speed": 2} for each in CHATS]
    evalkit.calibrate(asked.run, labels, tmp_path / "c.json", save_labels=True)
    edited = rubric("tone", {"name": "speed", "question": "Fast?"}, {"name": "x", "critical": True})
    assert asked(edited, calibration=tmp_path / "c.json") == [["speed", "x"]] * 12
    assert [d.calibrated for d in next(iter(asked.run.reports())).dimensions] == [
        True,
        False,
        False,
    ]
    assert "the calibration holds only for tone (speed: its question was" in caplog.text
    assert len(asked.run.labels()) == 24


def test_the_keys_of_a_small_rubric_stay_its_names():
    schema = reply_schema(rubric("tone", "next-step").dimensions, score_first=False)
    assert list(schema["properties"]) == ["tone", "next-step"]
