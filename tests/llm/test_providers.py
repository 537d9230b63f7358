"""Requests in each provider's own format, against imitations that keep to its documented limits."""

import json
from datetime import date, timedelta

import pytest

import evalkit
from evalkit.llm import health
from evalkit.llm.litellm_loader import load_litellm
from evalkit.llm.stored import MemoryCache
from evalkit.support.errors import JudgeError, SetupError
from tests import fake_providers as fakes
from tests.fake_llm import FakeLLM, Response, completion, error, script, tokens
from tests.llm.asking import SCHEMA, ask, ask_all, client_for, request
from tests.runs.shop import chat

GPT, CLAUDE, GEMINI = "openai/gpt-6-luna", "anthropic/claude-sonnet-5-5", "gemini/gemini-3.8-flash"
BLOCKED = {"promptFeedback": {"blockReason": "OTHER"}, "usageMetadata": {"promptTokenCount": 9}}
PROVIDERS = [(GPT, fakes.openai), (CLAUDE, fakes.anthropic), (GEMINI, fakes.gemini)]


def seven(call):
    return "7"


@pytest.mark.parametrize("stem", ["question_", "Begrüßung ", "问候语"])
@pytest.mark.parametrize("questions", [3, 8, 9, 40])
@pytest.mark.parametrize(("model", "provider"), PROVIDERS)
def test_a_scorecard_takes_one_call(model, provider, questions, stem):
    dimensions = [{"name": f"{stem}{n}", "question": "Was it done?"} for n in range(questions)]
    rubric = evalkit.Rubric(name="card", dimensions=dimensions)
    with FakeLLM(provider(thinking=6000)) as server:
        inspector = evalkit.QualityInspector(rubric, model, api_base=server.url, logprobs=True)
        report = inspector.inspect(evalkit.Transcript(**chat(1)))
    assert [(each.score, each.error) for each in report.dimensions] == [(5, None)] * questions
    assert server.count == 1
    assert inspector.client.usage.thinking_tokens == pytest.approx(6000, rel=0.05)


@pytest.mark.parametrize(("asked", "sent"), [(None, "low"), ("high", "high"), ("default", None)])
@pytest.mark.parametrize(("model", "provider"), PROVIDERS)
def test_the_effort_is_low_unless_it_is_given(model, provider, asked, sent):
    with FakeLLM(provider(seven)) as server:
        ask(client_for(server, reasoning=asked), request(temperature=0.3), model)
    (body,) = [call.body for call in server.calls]
    found = (
        body.get("reasoning_effort")
        or body.get("output_config", {}).get("effort")
        or body.get("generationConfig", {}).get("thinkingConfig", {}).get("thinkingLevel")
    )
    assert found == sent


@pytest.mark.parametrize("asked", [None, "medium"])
def test_a_model_that_thinks_only_on_request_is_not_made_to(asked):
    with FakeLLM(fakes.anthropic(seven)) as server:
        ask(client_for(server, reasoning=asked), request(temperature=0.3), "claude-haiku-4-5")
    (body,) = [call.body for call in server.calls]
    assert ("thinking" in body, "temperature" in body) == (bool(asked), not asked)


def test_without_thinking_openai_takes_temperature_and_five_alternatives():
    with FakeLLM(fakes.openai(seven)) as server:
        ask(client_for(server, reasoning="none"), request(temperature=0.3, logprobs=True), GPT)
    (body,) = [call.body for call in server.calls]
    assert (body["temperature"], body["top_logprobs"], body["max_completion_tokens"]) == (
        0.3,
        5,
        100,
    )


@pytest.mark.parametrize(
    "cause",
    ["Schemas contains too many parameters with union types", "The compiled grammar is too large"],
)
def test_a_schema_that_claude_refuses_goes_into_the_prompt(cause):
    with FakeLLM(script(fakes.anthropic_error(400, cause), fakes.anthropic(seven))) as server:
        assert ask(client_for(server), request(schema=SCHEMA), CLAUDE) == 7
    assert "JSON Schema" in server.calls[1].body["system"][0]["text"]


@pytest.mark.parametrize("model", [GEMINI, "openai/gemini-behind-its-openai-route"])
def test_geminis_wait_is_honoured(model):
    busy = fakes.gemini_429("GenerateRequestsPerMinutePerProjectPerModel", "0.4s")
    with FakeLLM(script(busy, fakes.gemini(seven) if model == GEMINI else "7")) as server:
        assert ask(client_for(server), model=model) == 7
    assert server.calls[1].time - server.calls[0].time >= 0.4  # a floor, which load cannot break


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        (fakes.gemini_429("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "20s"), "tomorrow"),
        (error(429, "Your prepayment credits are depleted."), "Add credit"),
    ],
)
def test_geminis_spent_quota_stops_the_run(fault, fix, monkeypatch):
    monkeypatch.setattr(health, "SETUP_REST", 600)
    with FakeLLM(script(fault)) as server:
        results = ask_all(client_for(server, concurrency=2), 20, GEMINI)
    assert all(isinstance(result, SetupError) and fix in str(result) for result in results)
    assert server.count <= 2


@pytest.mark.parametrize(
    ("model", "handler"),
    [
        (CLAUDE, fakes.anthropic(seven, stop="refusal")),
        (GEMINI, fakes.gemini(seven, stop="SAFETY")),
        (GEMINI, fakes.gemini(seven, stop="PROHIBITED_CONTENT")),
        (GEMINI, script(Response(BLOCKED))),
    ],
)
def test_a_safety_block_is_paid_for_once(model, handler):
    with FakeLLM(handler) as server, pytest.raises(JudgeError, match="refused"):
        ask(client_for(server), model=model)
    assert server.count == 1


@pytest.mark.parametrize(
    ("model", "served", "cost", "warned"),
    [
        (GPT, "gpt-6-sol", 0.003, True),
        (GPT, "gpt-6-luna-2026-09-01", 0.00015, False),
        ("openai/our-alias", "gpt-6-luna", 0.00015, True),
    ],
)
def test_the_model_that_served_is_recorded_and_priced(model, served, cost, warned, caplog):
    with FakeLLM(script(completion("7", model=served, usage=tokens(1000, 100)))) as server:
        ask(client := client_for(server, cache := MemoryCache()), model=model)
    assert client.usage.served == {model: [served]}
    assert client.usage.cost_usd == pytest.approx(cost)
    assert json.loads(next(iter(cache.replies.values())))["served"] == served
    assert ("in place of" in caplog.text) == warned


@pytest.mark.parametrize(
    ("model", "served", "handler"),
    [
        (GEMINI, "gemini-3.5-flash", fakes.gemini(seven, served="gemini-3.5-flash")),
        (CLAUDE, "claude-opus-5-5", None),
    ],
)
def test_other_providers_name_the_model_that_served(model, served, handler):
    def swapped(call):
        return Response(fakes.anthropic(seven)(call).body | {"model": served})

    with FakeLLM(handler or swapped) as server:
        ask(client := client_for(server), model=model)
    assert client.usage.served == {model: [served]}


@pytest.mark.parametrize(
    ("days", "said"), [(-1, "was retired on"), (30, "retires on"), (400, None)]
)
def test_a_retiring_model_is_named_before_its_first_call(days, said, monkeypatch, caplog):
    last = (date.today() + timedelta(days)).isoformat()
    entry = {"litellm_provider": "openai", "deprecation_date": last}
    monkeypatch.setitem(load_litellm().model_cost, "old", entry)
    with FakeLLM(lambda call: caplog.text or "nothing") as server:
        before = ask(client_for(server), model="openai/old", parse=lambda reply: reply.text)
    assert f"openai/old {said} {last}" in before if said else before == "nothing"


def test_openais_format_needs_no_call_of_litellm_and_names_no_account(monkeypatch):
    monkeypatch.setattr(load_litellm(), "acompletion", None)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-ours")
    with FakeLLM(script("7")) as server:
        assert ask(client_for(server)) == 7
    assert not {"authorization", "openai-organization"} & server.calls[0].headers.keys()


def test_azure_takes_one_call_with_at_most_five_alternatives(monkeypatch):
    with FakeLLM(fakes.openai(reasoning_model=False)) as server:
        monkeypatch.setenv("AZURE_API_BASE", server.url.removesuffix("/v1"))
        monkeypatch.setenv("AZURE_API_KEY", "the-azure-key")
        monkeypatch.setenv("AZURE_API_VERSION", "2024-10-21")
        inspector = evalkit.QualityInspector("support", "azure/our-judge", logprobs=True)
        report = inspector.inspect(evalkit.Transcript(**chat(1)))
    (call,) = server.calls
    assert [each.error for each in report.dimensions] == [None] * 3
    assert call.path == "/openai/deployments/our-judge/chat/completions?api-version=2024-10-21"
    assert (call.headers["api-key"], call.body["top_logprobs"]) == ("the-azure-key", 5)


@pytest.mark.parametrize("rubric", ["support", "rag"])
@pytest.mark.parametrize(("model", "provider"), PROVIDERS)
def test_a_built_in_rubric_is_within_each_providers_limits(model, provider, rubric):
    with FakeLLM(provider()) as server:
        inspector = evalkit.QualityInspector(rubric, model, api_base=server.url)
        report = inspector.inspect(evalkit.Transcript(**chat(1), context=["On Friday."]))
    assert not any(each.error for each in report.dimensions)
    assert server.count
    assert "response_format" not in inspector.client.usage.refused.get(model, ())


@pytest.mark.parametrize(("model", "provider"), PROVIDERS)
def test_a_scorecard_of_long_lists_is_within_each_providers_limits(model, provider):
    choices = {f'Stufe „{n}“ "{n}"': n / 29 for n in range(30)}
    plain = {f"step {n}": n / 29 for n in range(30)}
    dimensions = [
        {"name": f"Frage {n}", "question": "How far?", "choices": plain if n else choices}
        for n in range(40)
    ]

    def answer(call):
        given = {"evidence": [], "reasoning": "So.", "score": "not_applicable", "confidence": 1}
        return dict.fromkeys(call.schema["properties"], given)

    with FakeLLM(provider(answer)) as server:
        rubric = evalkit.Rubric(name="card", dimensions=dimensions)
        inspector = evalkit.QualityInspector(rubric, model, api_base=server.url)
        report = inspector.inspect(evalkit.Transcript(**chat(1)))
    assert (server.count, {each.error for each in report.dimensions}) == (1, {None})
