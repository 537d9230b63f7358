"""A server that cuts the prompt silently, and servers that only look as if they did."""

import pytest

from evalkit.llm.stored import MemoryCache
from evalkit.support.errors import TooLong
from tests.fake_llm import FakeLLM, completion, error, tokens
from tests.llm.asking import ask_all, client_for, request

ENGLISH, CHINESE = "My parcel is late again. ", "我的快递又迟到了，请尽快处理。"
POLICY = "Refunds need a receipt. " * 2000


def counting(count):
    return FakeLLM(lambda call: completion("7", usage=count(call) and tokens(count(call))))


def outcomes(server, requests):
    client = client_for(server)
    return [isinstance(ask_all(client, [asked])[0], TooLong) for asked in requests]


@pytest.mark.parametrize("context", [256, 1000, 2048, 4095])
@pytest.mark.parametrize("sentence", [ENGLISH, CHINESE])
def test_a_cut_prompt_is_too_long(context, sentence):
    sizes = [5, 3000, 10, 2000] if context < 512 else [3000, 5, 2000]
    with counting(lambda call: min(len(call.text.encode()) // 4, context)) as server:
        cut = outcomes(server, [request(sentence * size) for size in sizes])
    assert cut == [size > 10 for size in sizes]
    assert len(server.calls) <= len(sizes) + 2


def test_a_slight_cut_and_a_cut_policy_are_noticed():
    for asked in (request(ENGLISH * 335), request(system=POLICY)):
        with counting(lambda call: min(len(call.text) // 4, 2048)) as server:
            assert outcomes(server, [asked]) == [True]


@pytest.mark.parametrize(
    ("count", "text", "probes"),
    [
        (lambda call: None, ENGLISH, 0),
        (lambda call: 10, ENGLISH, 0),
        (lambda call: 500, CHINESE, 0),
        (lambda call: 1000, ENGLISH, 1),
        (lambda call: 4096, ENGLISH, 1),
        (lambda call: len(call.text) // 5, ENGLISH, 0),
        (lambda call: len(call.text) // 4, CHINESE, 2),
        (lambda call: len(call.text) // 2, CHINESE, 0),
        (lambda call: len(call.text.split()), "Hello" + " " * 40 + "-" * 40, 0),
    ],
)
def test_no_false_alarm(count, text, probes):
    with counting(count) as server:
        assert not any(outcomes(server, [request(text * size) for size in (900, 5, 2000, 901)]))
    assert len(server.calls) <= 4 + probes


def test_a_prefix_that_goes_uncounted_is_no_cut():
    with counting(lambda call: len(call.last) // 4) as server:
        asked = [request(ENGLISH * size, POLICY) for size in (100, 5, 300, 200)]
        assert not any(outcomes(server, asked))
    assert len(server.calls) <= 4 + 2


def test_a_prompt_of_just_a_round_length_is_no_cut():
    with counting(lambda call: len(call.text) // 4) as server:
        assert outcomes(server, [request("word " * 1636 + "abc")]) == [False]
    assert len(server.calls[0].text) // 4 == 2048


@pytest.mark.parametrize(("split", "sent_again"), [(True, 0), (False, 1)])
def test_a_prompt_is_known_as_too_long_once_a_part_of_it_has_fitted(split, sent_again):
    whole, part = (request(ENGLISH * size, subjects=["t1"]) for size in (10, 1))
    with FakeLLM(lambda call: error(413) if len(call.last) > 100 else "7") as server:
        client = client_for(server, cache := MemoryCache())
        ask_all(client, [whole])
        ask_all(client, [part if split else request(subjects=["t2"])])
        again = client_for(server, cache)
        assert isinstance(ask_all(again, [whole])[0], TooLong)
    assert again.usage.calls == sent_again
