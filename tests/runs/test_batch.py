"""`score --batch`, against imitations of OpenAI's and Anthropic's batch APIs."""

import json
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

import evalkit
from evalkit.llm.batch import api
from evalkit.llm.batch.anthropic import AnthropicBatches
from evalkit.llm.batch.openai import OpenAiBatches
from evalkit.runs.batch import engine, queue
from evalkit.store.budget import Allowance
from tests import fake_providers as fakes
from tests.fake_batches import Batch, FakeBatches
from tests.fake_llm import DROP, HANG, FakeLLM, dead_url, error, script, verdict
from tests.runs import shop
from tests.runs.shop import chat, cli, holding, results, score, summary, write_chats

PROVIDERS = {
    "openai": ("openai/gpt-6-luna", fakes.openai),
    "anthropic": ("anthropic/claude-sonnet-5-5", fakes.anthropic),
}
openai_only = pytest.mark.parametrize("server", ["openai"], indirect=True)


def parcel(call):
    return int(re.search(r"Where is parcel (\d+)", call.text)[1])


def graded(call):
    return verdict(call, 1 + parcel(call) % 5)


@pytest.fixture(params=PROVIDERS)
def server(request, quick_retries, monkeypatch):
    monkeypatch.setattr(engine, "PAUSES", (0.01, 0.01))
    monkeypatch.setattr(queue, "SHOWS_WITHIN", 0)
    model, speaks = PROVIDERS[request.param]
    with FakeLLM(FakeBatches(speaks(graded))) as running:
        running.model, running.speaks, running.provider = model, speaks, running.handler
        yield running


def scores(folder="run"):
    return [report["dimensions"][0]["score"] for report in results(folder)]


def stopped_while_waiting(server, monkeypatch, *words):
    def interrupt(seconds):
        raise KeyboardInterrupt

    server.provider.paused = True
    with monkeypatch.context() as patch:
        patch.setattr(engine, "sleep", interrupt)
        stopped = cli(*words or shop.score_words(server), "--batch")
    assert stopped.exit_code == 130, stopped.output
    return stopped


def test_a_batch_asks_what_a_direct_run_asks_at_half_the_price(server):
    assert score(server, "--out", "direct").exit_code == 0
    asked = Counter(json.dumps(call.body, sort_keys=True) for call in server.calls)
    done = score(server, "--batch")
    assert done.exit_code == 0, done.output
    assert (server.provider.sizes, server.provider.bought) == ([6], asked)
    assert results() == results("direct")
    usage, direct = summary()["usage"], summary("direct")["usage"]
    assert usage.pop("cost_usd") == pytest.approx(direct.pop("cost_usd") / 2)
    assert usage == direct
    assert not server.provider.files
    assert all(batch.file for batch in server.provider.batches.values())

    server.calls.clear()
    assert score(server, "--batch").exit_code == score(server).exit_code == 0
    assert not server.calls


@pytest.mark.parametrize("server", ["anthropic"], indirect=True)
@pytest.mark.parametrize("model", ["claude-haiku-4-5", "claude-opus-5-5"])
def test_other_claude_models_get_the_request_of_a_direct_run(server, model):
    server.model = model
    score(server, "--out", "direct", "--reasoning", "low")
    asked = Counter(json.dumps(call.body, sort_keys=True) for call in server.calls)
    assert score(server, "--batch", "--reasoning", "low").exit_code == 0
    assert server.provider.bought == asked
    assert server.calls[6].headers.get("anthropic-beta") == server.calls[0].headers.get(
        "anthropic-beta"
    )


def test_failed_and_invalid_items_are_asked_again(server):
    fates = {0: [error(500), "expired"], 1: ["missing"], 2: [error(529, "Overloaded")]}
    replies = {3: ["I would say a 4."]}
    server.provider.fate = lambda call: (fates.get(parcel(call)) or [None]).pop()
    server.provider.handler = server.speaks(
        lambda call: (replies.get(parcel(call)) or [graded(call)]).pop()
    )
    assert score(server, "--batch").exit_code == 0
    assert (scores(), server.provider.sizes) == ([1, 2, 3, 4, 5, 1], [6, 4, 1])
    assert sum("could not be used" in prompt for prompt in server.provider.bought) == 1
    assert summary()["usage"]["cached"] == 0


@pytest.mark.parametrize(
    ("fate", "tries", "cause"),
    [
        (error(500), 6, "failed 6 times"),
        ("expired", 3, "expired"),
        ("cancelled", 1, "was cancelled"),
        (error(400, "Not this one."), 1, "Not this one"),
    ],
)
def test_an_item_that_keeps_failing_is_an_error_until_the_next_run(server, fate, tries, cause):
    server.provider.fate = lambda call: fate if parcel(call) == 2 else None
    assert score(server, "--batch").exit_code == 3
    assert cause in results()[2]["dimensions"][0]["error"]
    assert server.provider.sizes == [6] + [1] * (tries - 1)
    server.provider.fate = lambda call: None
    assert score(server, "--batch").exit_code == 0
    assert server.provider.bought.total() == 6


def test_a_reply_that_was_cut_off_gets_more_room(server):
    server.provider.handler = server.speaks(graded, thinking=12_000)
    assert score(server, "--batch").exit_code == 0
    assert server.provider.sizes == [6, 6]


def test_a_refused_schema_goes_into_the_prompt(server):
    refused = error(400, "The compiled grammar is too large")
    server.provider.fate = lambda call: None if "to this JSON Schema" in str(call.body) else refused
    reply = {"empathy": {"evidence": [], "reasoning": "So.", "score": 4, "confidence": 0.9}}
    server.provider.handler = server.speaks(lambda call: reply)
    assert score(server, "--batch").exit_code == 0
    assert (scores(), server.provider.sizes) == ([4] * 6, [6, 6])


@openai_only
def test_calls_that_wait_on_a_reply_share_the_next_batch(server):
    def answer(call):
        check = "supported" in call.schema["properties"]
        return {"reasoning": "It does.", "supported": True} if check else verdict(call)

    server.provider.handler = fakes.openai(answer)
    Path("rubric.yaml").write_text(shop.RUBRIC + '  - {name: clarity, question: "Clear?"}\n')
    assert score(server, "--batch", "--self-check").exit_code == 0
    assert (server.provider.sizes, summary()["usage"]["cached"]) == ([6, 12], 0)
    assert score(server, "--batch", "--self-check").exit_code == 0
    assert summary()["usage"]["cached"] == 18


@openai_only
def test_the_parts_of_a_long_transcript_share_a_batch(server):
    write_chats({"id": "long", "turns": [t for n in range(8) for t in chat(n)["turns"]]})
    long = error(400, "Too long.", code="context_length_exceeded")
    server.provider.fate = lambda call: long if len(call.turns) > 12 else None
    server.provider.handler = fakes.openai()
    assert score(server, "--batch").exit_code == 0
    assert server.provider.sizes == [1, 2]


@pytest.mark.parametrize(("limit", "most"), [("most_requests", 4), ("most_bytes", 10_000)])
def test_a_large_input_is_split_at_the_limits(server, limit, most, monkeypatch):
    for each in (server.provider, OpenAiBatches, AnthropicBatches):
        monkeypatch.setattr(each, limit, most)
    assert score(server, "--batch").exit_code == 0
    assert (len(server.provider.sizes) in (2, 3), sum(server.provider.sizes)) == (True, 6)


@openai_only
def test_a_full_queue_gets_smaller_batches(server):
    server.provider.most_queued = 2_000
    assert score(server, "--batch").exit_code == 0
    assert len(server.provider.sizes) > 1
    assert server.provider.bought.total() == 6
    server.provider.most_queued = 1
    refused = score(server, "--batch", "--out", "other")
    assert (refused.exit_code, "Enqueued token limit" in refused.output) == (2, True)


def test_a_killed_command_finds_its_batch_among_others(server):
    provider = server.provider
    provider.on_create, provider.paused = lambda response: HANG, True
    process = shop.start(server, "--batch")
    shop.wait_until(lambda: provider.sizes, process)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    [ours] = provider.batches.values()
    for name in "abc":  # the same requests, from a colleague
        requests = [(f"{name}-{n}", body) for n, (_, body) in enumerate(ours.requests)]
        provider.batches[name] = Batch(name, requests, ours.file and "theirs")
    provider.paused = False
    assert score(server, "--batch").exit_code == 0
    assert (scores(), provider.sizes) == ([1, 2, 3, 4, 5, 1], [6])
    assert provider.batches.keys() >= set("abc")


@pytest.mark.parametrize("answer", [DROP, error(502), error(503)])
@pytest.mark.parametrize("arrived", [True, False])
def test_a_submission_without_an_answer_is_made_once(server, answer, arrived):
    def lose(response):
        if not arrived:
            server.provider.batches.clear()
            server.provider.sizes.clear()
        return answer

    server.provider.on_create = script(lose, lambda response: response)
    assert score(server, "--batch").exit_code == 0
    assert (server.provider.sizes, server.provider.files) == ([6], {})


def test_the_same_command_picks_a_batch_up(server, monkeypatch):
    stopped = stopped_while_waiting(server, monkeypatch)
    assert "0 of 6 requests done" in stopped.output
    assert "picks it up" in stopped.output
    assert re.search(r"Calls +0\b", score(server, "--batch", "--dry-run").output)
    write_chats(*map(chat, range(8)))
    server.provider.paused = False
    assert score(server, "--batch").exit_code == 0
    assert (server.provider.sizes, summary()["usage"]["calls"]) == ([6, 2], 8)


def test_direct_calls_do_not_buy_what_a_batch_holds(server, monkeypatch):
    stopped_while_waiting(server, monkeypatch)
    refused = score(server)
    assert (refused.exit_code, "Add --batch" in refused.output) == (2, True)
    server.provider.paused = False
    server.provider.fate = lambda call: "cancelled" if parcel(call) < 2 else None
    assert score(server).exit_code == 0
    assert (server.provider.bought.total(), server.provider.direct) == (4, 2)


def test_a_batch_that_the_provider_does_not_know_is_not_replaced_unasked(server, monkeypatch):
    stopped_while_waiting(server, monkeypatch)
    server.provider.batches.clear()
    refused = score(server, "--batch")
    assert (refused.exit_code, "Use the key that submitted it" in refused.output) == (2, True)
    assert (score(server).exit_code, server.provider.sizes) == (0, [6])


@openai_only
def test_other_input_leaves_a_waiting_folder_alone(server, monkeypatch):
    words = [word for word in shop.score_words(server) if word not in ("--out", "run")]
    stopped_while_waiting(server, monkeypatch, *words)
    server.provider.paused = False
    write_chats(*(chat(number, "Another answer.") for number in range(6)))
    assert "chats-2" in cli(*words, "--batch").output
    write_chats(*map(chat, range(6)))
    assert cli(*words, "--batch").exit_code == 0
    assert (len(results("reports/chats")), server.provider.sizes) == (6, [6, 6])


def test_the_dry_run_gives_the_batch_price(server):
    def cost(*flags):
        said = score(server, "--dry-run", "--price", "1000,1000", *flags).output
        return float(re.search(r"about \$([\d.]+)", said)[1])

    assert cost("--batch") == pytest.approx(cost() / 2, abs=0.01)
    assert not server.calls


@pytest.mark.parametrize("flag", ["--budget", "--daily-budget"])
@pytest.mark.parametrize(("usd", "status"), [(100, 0), (15, 0), (5.1, 3)])
def test_a_budget_holds(server, flag, usd, status):
    done = score(server, "--batch", "--price", "1000,1000", flag, usd)
    assert done.exit_code == status, done.output
    assert 0 < summary()["usage"]["cost_usd"] <= usd
    assert (server.provider.sizes == [6]) == (usd == 100)
    if flag == "--daily-budget":
        assert Allowance(daily=usd).left() == pytest.approx(usd - summary()["usage"]["cost_usd"])


@openai_only
def test_a_batch_that_is_picked_up_settles_the_day_that_began_it(server, monkeypatch):
    flags = "--price", "1000,1000", "--daily-budget", 100
    stopped_while_waiting(server, monkeypatch, *shop.score_words(server, *flags))
    assert Allowance(daily=100).left() < 75
    server.provider.paused = False
    assert score(server, "--batch", *flags).exit_code == 0
    assert Allowance(daily=100).left() == pytest.approx(100 - summary()["usage"]["cost_usd"])


def test_spent_credit_stops_the_run_and_loses_no_reply(server):
    spent = error(402, "Your credit balance is too low.")
    server.provider.fate = lambda call: spent if parcel(call) > 2 else None
    stopped = score(server, "--batch")
    assert (stopped.exit_code, "Add credit" in stopped.output) == (2, True)
    server.provider.fate = lambda call: None
    assert score(server, "--batch").exit_code == 0
    assert server.provider.sizes == [6, 3]


def test_forget_reaches_a_batch_under_way(server, monkeypatch):
    stopped_while_waiting(server, monkeypatch)
    erased = cli("forget", "run", "--id", "t3")
    assert (erased.exit_code, "keeps their text in the batch" in erased.output) == (0, True)
    write_chats(*(chat(number) for number in range(6) if number != 3))
    server.provider.paused = False
    assert score(server, "--batch").exit_code == 0
    assert (server.provider.sizes, summary()["usage"]["calls"]) == ([6], 6)
    assert not holding("Parcel 3")


@openai_only
def test_forget_reaches_results_that_no_pass_has_used(server):
    server.provider.fate = lambda call: error(402) if parcel(call) == 0 else None
    score(server, "--batch")
    assert holding("Parcel 3")
    assert cli("forget", "run", "--id", "t3").exit_code == 0
    assert not holding("Parcel 3")


def test_a_providers_key_stays_away_from_another_server(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "the-providers-secret")
    monkeypatch.setenv("EVALKIT_API_KEY", "our-own-secret")
    assert score(server, "--batch").exit_code == 0
    assert all("our-own-secret" in str(call.headers) for call in server.calls)
    assert not any("providers-secret" in str(call.headers) for call in server.calls)
    assert not holding("our-own-secret")


@pytest.mark.parametrize(
    ("answer", "said"),
    [(error(404), "has no batch API"), (error(401), "API key"), (error(400, "No."), "(HTTP 400")],
)
def test_a_refused_submission_says_why_and_leaves_nothing(server, answer, said):
    server.handler = script(answer)
    refused = score(server, "--batch")
    assert (refused.exit_code, said in refused.output) == (2, True)
    server.handler = server.provider
    assert score(server, "--batch").exit_code == 0


def test_an_outage_while_waiting_is_outlasted(server):
    provider = server.provider
    faults = [DROP, error(500), error(429)]
    server.handler = lambda c: faults.pop() if c.method == "GET" and faults else provider(c)
    assert (score(server, "--batch").exit_code, provider.sizes) == (0, [6])


@openai_only
def test_a_dead_server_gives_way_to_the_stand_in(server, monkeypatch):
    monkeypatch.setitem(api.PATIENCE, "never answered", 0)
    server.url = dead_url()
    stopped = score(server, "--batch")
    assert (stopped.exit_code, "does not answer" in stopped.output) == (2, True)
    options = {"api_base": server.url, "batch": True, "fallback": shop.Kind()}
    run = evalkit.score("chats.jsonl", rubric="rubric.yaml", judge=server.model, **options)
    assert run.summary.fallback == 6


@openai_only
@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_a_model_without_a_batch_api_is_refused_before_any_is_paid(server, flags):
    refused = score(server, "--batch", "--escalate-to", "gemini/gemini-3.8-flash", *flags)
    assert (refused.exit_code, "--batch cannot reach gemini" in refused.output) == (2, True)
    assert not server.calls


@openai_only
def test_a_redacted_batch_sends_only_masked_text(server):
    write_chats(*(chat(number, f"I will write to jo{number}@example.org.") for number in range(3)))
    assert score(server, "--batch", "--redact").exit_code == 0
    assert server.provider.sizes == [3]
    assert not any("example.org" in prompt for prompt in server.provider.bought)
    assert not holding("example.org")


@openai_only
def test_an_upload_that_a_kill_cut_short_is_deleted_and_made_again(server):
    provider = server.provider
    server.handler = lambda call: provider(call) and HANG
    process = shop.start(server, "--batch")
    shop.wait_until(lambda: provider.files, process)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    server.handler = provider
    assert score(server, "--batch").exit_code == 0
    assert (provider.sizes, provider.files) == ([6], {})
