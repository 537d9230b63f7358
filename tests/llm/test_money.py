"""Prices, budgets and estimates."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from evalkit.llm.estimate import Estimator
from evalkit.llm.litellm_loader import load_litellm
from evalkit.llm.stored import MemoryCache
from evalkit.llm.usage import Usage
from evalkit.options import Connection
from evalkit.support.errors import BudgetSpent, JudgeError, SetupError
from tests.fake_llm import HANG, FakeLLM, completion, error, script, tokens
from tests.llm.asking import Wallet, ask, ask_all, claude, client_for, request

BILLED = completion("7", usage=tokens(400, 50))

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("model", "reply", "price", "cost"),
    [
        ("openai/fake", BILLED, None, None),
        ("anthropic/claude-of-next-year", claude("7", "claude-of-next-year"), None, None),
        ("openai/fake", BILLED, (2, 10), 0.0013),
        ("openai/fake", BILLED, (0, 0), 0),
        ("gpt-4o-mini", BILLED, None, 0.00009),
        ("openai/gpt-4o-mini", BILLED, None, 0.00009),
        ("openai/gpt-4o-mini", BILLED, (2, 10), 0.0013),
        ("claude-sonnet-4-5", claude("7", cache_read_input_tokens=1000), None, 0.000405),
        ("openai/fake", completion("1234", usage=None), (1e6, 1e6), 13),
    ],
)
def test_cost(model, reply, price, cost):
    with FakeLLM(script(reply)) as server:
        ask(client := client_for(server, price=price), model=model)
    assert client.usage.cost_usd == (cost and pytest.approx(cost))


def test_usage_adds_up_and_an_unknown_cost_stays_unknown():
    one = Usage(
        calls=1, cached=2, input_tokens=3, output_tokens=4, cost_usd=5, refused={"m": ["a"]}
    )
    other = Usage(calls=1, cost_usd=None, refused={"m": ["b"]})
    assert (one + one).cost_usd == 10
    changed = {"calls": 2, "cost_usd": None, "refused": {"m": ["a", "b"]}}
    assert one + other == one.model_copy(update=changed)


def test_a_budget_asks_for_an_unknown_price():
    with FakeLLM() as server, pytest.raises(SetupError, match="--price"):
        ask(client_for(server, budget=Wallet(1)))
    assert not server.calls


@pytest.mark.parametrize(("usage", "answered"), [(tokens(10, 10), 45), (tokens(150, 50), 5)])
def test_a_budget_holds_with_calls_in_flight_and_is_used_up(usage, answered):
    # A call reserves about $125. It then costs $20, or $200, which is more than was foreseen.
    wallet = Wallet(1020)
    with FakeLLM(script(completion("7", usage=usage)), latency=0.01) as server:
        client = client_for(server, budget=wallet, concurrency=32, price=(1e6, 1e6))
        results = ask_all(client, 60)
    assert results.count(7) == len(server.calls) == answered
    assert {type(result) for result in results} == {int, BudgetSpent}
    assert wallet.spent == client.usage.cost_usd <= wallet.peak <= wallet.limit
    assert wallet.reserved == 0


@pytest.mark.parametrize(("fault", "charged"), [(error(500), False), (HANG, True)])
def test_a_call_that_timed_out_may_have_been_billed(fault, charged):
    with FakeLLM(script(fault, BILLED)) as server:
        client = client_for(server, budget=(wallet := Wallet(1)), price=(1, 1), timeout=1)
        ask(client)
    assert (wallet.spent > client.usage.cost_usd) == charged


def test_branches_share_a_budget_and_count_their_own_usage():
    with FakeLLM(script(BILLED)) as server:
        client = client_for(server, budget=(wallet := Wallet(1)), price=(2, 10))
        ask(client)
        ask_all(branch := client.branch(), 2)
    assert (client.usage.calls, branch.usage.calls) == (1, 2)
    assert wallet.spent == pytest.approx(3 * 0.0013)


def test_an_estimate_sends_nothing_and_leaves_out_what_is_stored():
    with FakeLLM(script("7")) as server:
        ask(client_for(server, cache := MemoryCache()))
        estimator = Estimator(Connection(api_base=server.url, price=(1e6, 2e6)), cache=cache)
        new = request("word " * 80, system="中文" * 50, max_tokens=300)
        results = ask_all(estimator, [request(), new, new])
    assert [type(result) for result in results] == [int, JudgeError, JudgeError]
    assert len(server.calls) == len(cache.replies) == 1
    likely = Usage(calls=1, cached=2, input_tokens=208, output_tokens=100, cost_usd=408)
    assert (estimator.usage, estimator.most_usd) == (likely, 808)


def test_an_estimate_needs_no_key():
    known, unknown = Estimator(), Estimator()
    ask_all(known, 1, "gpt-4o-mini")
    ask_all(unknown, 1)
    assert known.usage.cost_usd > 0
    assert (unknown.usage.cost_usd, unknown.most_usd) == (None, None)


@pytest.mark.parametrize(("read", "cached"), [(2_000, 0), (2_000, 1_536), (300_000, 0)])
@pytest.mark.parametrize("name", ["gpt-6-luna", "gpt-5.4-mini", "gpt-4o"])
def test_a_call_to_openai_costs_what_litellm_says(name, read, cached):
    usage = tokens(read, 300) | {"prompt_tokens_details": {"cached_tokens": cached}}
    with FakeLLM(script(completion("7", usage=usage))) as server:
        ask(client := client_for(server), model=f"openai/{name}")
    litellm = load_litellm()
    expected = sum(litellm.cost_per_token(name, usage_object=litellm.Usage(**usage)))
    assert client.usage.cost_usd == pytest.approx(expected)


def test_openais_format_is_priced_without_importing_litellm():
    code = """
import json, sys
from evalkit.llm.litellm_loader import listed, load_litellm
from tests.llm.asking import ask, client_for
ask(client := client_for(sys.argv[1]), model="openai/gpt-6-luna")
entry = listed("gpt-6-luna")
print(json.dumps([client.usage.cost_usd, "litellm" in sys.modules]))
assert entry.items() <= load_litellm().model_cost["gpt-6-luna"].items()
"""
    with FakeLLM(script(completion("7", usage=tokens(1000, 100)))) as server:
        done = subprocess.run(
            [sys.executable, "-c", code, server.url], capture_output=True, cwd=ROOT
        )
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads(done.stdout) == [pytest.approx(0.00015), False]
