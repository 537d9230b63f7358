"""Room for thinking, and what it is estimated to cost."""

from pathlib import Path

import pytest

import evalkit
from evalkit.llm import pacing
from evalkit.llm.stored import MemoryCache
from evalkit.runs.dry_run import estimate
from evalkit.runs.plan import Plan
from evalkit.support.errors import JudgeError
from tests import fake_providers as fakes
from tests.fake_llm import HANG, FakeLLM, completion, error, script
from tests.llm.asking import ask, ask_all, client_for, request
from tests.runs import shop

GPT = "openai/gpt-6-luna"


@pytest.fixture(autouse=True)
def _folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("rubric.yaml").write_text(shop.RUBRIC)


@pytest.mark.parametrize(
    ("model", "rubric", "thinking", "calls"),
    [
        (GPT, "support", 4000, 100),
        ("openai/not-listed", "support", 4000, 101),
        ("openai/not-listed", "rubric.yaml", 4000, 102),
        (GPT, "support", 12_000, 108),  # those in flight are cut off, and none in the queue
    ],
)
def test_few_calls_are_cut_off(model, rubric, thinking, calls):
    shop.write_chats(*map(shop.chat, range(100)))
    handler = fakes.openai(thinking=thinking, reasoning_model=model == GPT)
    with FakeLLM(handler, latency=0.02) as server:
        run = evalkit.score("chats.jsonl", rubric=rubric, judge=model, api_base=server.url)
    assert {report.verdict for report in run.reports()} == {"pass"}
    assert 100 <= server.count <= calls
    assert server.calls[-1].body["reasoning_effort"] == "low"


def test_a_first_call_that_hangs_holds_the_others_back_only_for_a_while(monkeypatch):
    monkeypatch.setattr(pacing, "ALONE", 0.01)
    with FakeLLM(script(HANG, "7")) as server:
        assert ask_all(client_for(server, timeout=2), 5) == [7] * 5
    assert server.calls[-1].last == server.calls[0].last


def test_room_that_the_context_lacks_is_not_asked_for_again():
    def small(call):
        if call.body["max_tokens"] > 500:
            return error(400, "This model's maximum context length is 512 tokens.")
        return completion("", "length") if "endless" in call.last else "7"

    with FakeLLM(small) as server:
        client = client_for(server)
        with pytest.raises(JudgeError, match="cut off at 400"):
            ask(client, request("endless"))
        assert ask(client) == 7


def test_a_server_that_knows_no_effort_is_called_without(caplog):
    refusal = error(400, "Unrecognized request argument supplied: reasoning_effort")
    with FakeLLM(lambda call: refusal if "reasoning_effort" in call.body else "7") as server:
        assert ask(client := client_for(server, reasoning="high")) == 7
    assert client.usage.refused == {server.model: ["reasoning_effort"]}
    assert "refuses reasoning_effort" in caplog.text


def test_another_effort_is_another_reply():
    with FakeLLM(script("1", "2")) as server:
        cache = MemoryCache()
        efforts = [None, "high", None, "high"]
        assert [ask(client_for(server, cache, reasoning=each)) for each in efforts] == [1, 2, 1, 2]


def test_another_effort_scores_anew():
    shop.write_chats(shop.chat(1))
    with FakeLLM() as server:
        for flags in ([], ["--reasoning", "high"], []):
            assert shop.score(server, *flags).exit_code == 0
    assert [call.body.get("reasoning_effort") for call in server.calls] == [None, "high"]


def test_a_dry_run_guesses_the_thinking_until_a_run_has_measured_it():
    with FakeLLM(fakes.openai(thinking=6000)) as server:
        server.model = GPT
        shop.write_chats(*map(shop.chat, range(2)))
        assert "3,000 tokens of thinking, a guess" in shop.score(server, "--dry-run").stdout
        shop.score(server)
        shop.write_chats(*map(shop.chat, range(22)))
        assert "120,000 tokens of thinking, as measured" in shop.score(server, "--dry-run").stdout
        plan = Plan.of(["chats.jsonl"], "rubric.yaml", GPT, "run", (), {"api_base": server.url})
        likely = estimate(plan).usage.cost_usd
        shop.score(server)
    assert shop.summary()["usage"]["cost_usd"] == pytest.approx(likely, rel=0.05)
