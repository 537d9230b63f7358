"""Limits. Times are checked only as floors, which a slow machine cannot break."""

import random
from time import monotonic

import pytest

from evalkit.llm.pacing import Gate
from tests.fake_llm import FakeLLM, completion, error, script, tokens
from tests.llm.asking import ask, ask_all, client_for


def test_concurrency_is_a_ceiling():
    with FakeLLM(script("7"), latency=0.1) as server:
        assert ask_all(client_for(server, concurrency=3), 12) == [7] * 12
    assert 1 < server.peak <= 3


@pytest.mark.parametrize("limit", [{"rpm": 600}, {"tpm": 180_000}])
def test_calls_are_spread_over_the_minute(limit):
    with FakeLLM(script(completion("7", usage=tokens(250, 50)))) as server:
        ask(client := client_for(server, concurrency=1, **limit))
        start = monotonic()
        ask_all(client, 5)
    assert server.calls[-1].time - start >= 0.4


def test_a_server_with_few_slots_is_not_flooded():
    gate, sent = Gate(16), []
    for _ in range(200):  # rounds, in each of which the server answers two calls
        started = monotonic()
        sent.append(int(gate.limit))
        for _ in range(sent[-1] - 2):
            gate.strained(started, 0)
        for _ in range(min(sent[-1], 2)):
            gate.succeeded()
    assert 2 <= min(sent) <= max(sent[20:]) <= 6


def test_a_server_that_refused_many_calls_gets_few_at_a_time():
    with FakeLLM(script(*[error(429)] * 100, "7"), latency=0.2) as server:
        assert ask_all(client_for(server, concurrency=16), 16) == [7] * 16
    # In whatever order the refusals arrive, they narrow the gate to under 3. The answers add 4.
    assert server.peak <= 6


def test_random_refusals_hardly_narrow_the_gate():
    gate, rng, limits = Gate(64), random.Random(0), []
    for _ in range(20_000):
        gate.strained(monotonic(), 0) if rng.random() < 0.1 else gate.succeeded()
        limits.append(gate.limit)
    assert sum(limits) / len(limits) > 62


def test_the_gate_narrows_once_for_a_burst_and_widens_again():
    gate, started = Gate(64), monotonic()
    for _ in range(64):
        gate.strained(started, 0)
    assert 40 < gate.limit < 50
    for _ in range(200):
        gate.strained(monotonic(), 0)
    assert gate.limit == 1
    for _ in range(252):
        gate.succeeded()
    assert gate.limit == 64


def test_refusals_in_a_row_hold_back_new_calls_too():
    with FakeLLM(script(*[error(429, retry_after=0.4)] * 5, "7")) as server:
        assert ask_all(client_for(server, concurrency=1), 7) == [7] * 7
    assert server.calls[5].time - server.calls[4].time >= 0.4
