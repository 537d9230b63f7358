"""`QualityInspector` inside a live service: messages, a budget, a cache and a deadline."""

import asyncio

import pytest
from openai.types.chat import ChatCompletionMessage

import evalkit
from evalkit import EvalkitError, InputError, Judgement, QualityInspector, Quote, Rubric, Turn
from tests.fake_llm import HANG, FakeLLM, dead_url, script, verdict

RUBRIC = Rubric(
    name="care",
    dimensions=[{"name": "care", "question": "Did the agent care?"}],
    rules=[{"name": "polite", "check": "forbids", "phrases": "shut up", "severity": "major"}],
)
ASKED = {"role": "user", "content": "Where is my parcel?"}
MESSAGES = [ASKED, {"role": "assistant", "content": "Oh shut up, it comes on Friday."}]


class StandIn:
    name = "stand-in"

    async def judge(self, case):
        return {"care": Judgement(2, confidence=0.9, quotes=[Quote(1, "it comes on Friday")])}


def asking(server, **options):
    return QualityInspector(RUBRIC, server.model, api_base=server.url, **options)


@pytest.mark.parametrize(
    "given",
    [
        MESSAGES,
        {"id": "17", "messages": MESSAGES},
        (ASKED, ChatCompletionMessage(role="assistant", content="Oh shut up.")),
        [Turn(role="customer", text="Hello"), Turn(role="agent", text="Oh shut up.")],
    ],
)
def test_it_takes_messages(given):
    [rule] = QualityInspector(RUBRIC, "none").inspect(given).rules
    assert [(each.turn, each.quote) for each in rule.evidence] == [(1, "shut up")]


def test_a_question_without_an_answer_is_unscored():
    assert QualityInspector(RUBRIC, "none").inspect([ASKED]).verdict == "unscored"


@pytest.mark.parametrize("given", ["chats.jsonl", [], None, [1, 2], [{"colour": "red"}]])
def test_what_is_no_conversation_is_refused(given):
    with pytest.raises(InputError):
        QualityInspector(RUBRIC, "none").inspect(given)


def test_a_cache_outlives_the_inspector(tmp_path):
    with FakeLLM(verdict) as server:
        first, second = (asking(server, cache=tmp_path / "r.db").inspect(MESSAGES) for _ in "12")
    assert len(server.calls) == 1
    assert first.dimensions == second.dimensions


def test_past_the_budget_the_rules_are_still_checked():
    with FakeLLM(verdict) as server:
        report = asking(server, budget=0, price="1,1").inspect(MESSAGES)
        stood_in = asking(server, budget=0, price="1,1", fallback=StandIn()).inspect(MESSAGES)
        assert server.calls == []
        assert asking(server, budget=1, price="1,1").inspect(MESSAGES).dimensions[0].score
    assert (report.verdict, report.risk_flags) == ("error", ["polite"])
    assert "budget" in report.dimensions[0].error
    assert stood_in.dimensions[0].fallback


def test_past_the_deadline_the_stand_in_judges_and_says_so():
    with FakeLLM(script(HANG)) as server:
        report = asking(server, deadline=1, fallback=StandIn()).inspect(MESSAGES)
    [care] = report.dimensions
    assert (care.score, care.judge, care.fallback) == (2, "stand-in", True)
    assert report.risk_flags == ["polite"]


def test_without_a_stand_in_a_late_or_absent_model_is_an_error_and_no_score():
    with FakeLLM(script(HANG)) as server:
        late = asyncio.run(asking(server, deadline=0.2).ainspect(MESSAGES))
        absent = QualityInspector(RUBRIC, server.model, api_base=dead_url(), deadline=0.2)
    assert "deadline of 0.2 s" in late.dimensions[0].error
    for report in (late, absent.inspect(MESSAGES)):
        assert (report.verdict, report.score, report.risk_flags) == ("error", None, ["polite"])


def test_a_model_that_answers_in_time_is_the_judge():
    with FakeLLM(verdict) as server:
        [care] = asking(server, deadline=60, fallback=StandIn()).inspect(MESSAGES).dimensions
    assert (care.status, care.fallback) == ("scored", False)


def test_a_deadline_is_a_positive_number():
    with pytest.raises(EvalkitError, match="deadline"):
        QualityInspector(RUBRIC, "none", deadline=0)


class Kind:
    name = "kind"

    async def judge(self, case):
        return {each.name: Judgement(1, 0.9, [Quote(1, "on Friday")]) for each in case.dimensions}


def two_calls(question="Is it about a parcel?"):
    yes_no = {"scale": "yes-no", "question": "Is it so?"}
    dimensions = [
        yes_no | {"name": "true", "critical": True},
        yes_no | {"name": "parcel", "question": question, "weight": 0},
        yes_no | {"name": "dated", "when": {"judged": "parcel"}},
    ]
    return Rubric(name="two", dimensions=dimensions)


def untrue(call):
    return verdict(call, {"true": 0})


@pytest.mark.parametrize(("fallback", "last"), [(None, "error"), (Kind(), "scored")])
def test_an_answer_that_came_before_the_deadline_stands(fallback, last):
    with FakeLLM(script(untrue, HANG)) as server:
        how = {"api_base": server.url, "deadline": 3, "fallback": fallback}
        report = QualityInspector(two_calls(), server.model, **how).inspect(MESSAGES)
    assert (report.verdict, report.critical) == ("fail", ["true"])
    assert [each.fallback for each in report.dimensions] == [False, False, bool(fallback)]
    assert report.dimensions[2].status == last


@pytest.mark.parametrize(("fallback", "edited"), [(None, "error"), (Kind(), "scored")])
def test_a_stored_answer_stands_when_an_edited_question_is_past_the_budget(
    fallback, edited, tmp_path
):
    with FakeLLM(untrue) as server:
        how = {"judge": server.model, "api_base": server.url, "price": "1,1", "out": tmp_path}
        evalkit.score([{"id": "1", "messages": MESSAGES}], rubric=two_calls(), **how)
        how |= {"rubric": two_calls("Is it about a delivery?"), "budget": 0, "fallback": fallback}
        (report,) = evalkit.score([{"id": "1", "messages": MESSAGES}], **how).reports()
        assert len(server.calls) == 2
    assert (report.verdict, report.critical) == ("fail", ["true"])
    assert (report.dimensions[0].fallback, report.dimensions[1].status) == (False, edited)
