"""What is sent, what counts as a reply, and what is stored."""

import asyncio
import json
import threading
from dataclasses import replace

import pytest

from evalkit.llm.litellm_loader import load_litellm
from evalkit.llm.messages import Reply, Token, ToolCall
from evalkit.llm.stored import MemoryCache
from evalkit.support.errors import JudgeError
from tests.fake_llm import FakeLLM, Response, completion, error, script
from tests.llm.asking import SCHEMA, ask, ask_all, claude, client_for, number, request

CUT = completion("12", "length")
REFUSAL = {"index": 0, "finish_reason": "stop", "message": {"content": None, "refusal": "Never."}}


def test_an_invalid_reply_is_asked_for_again_with_the_reason():
    cache = MemoryCache()
    with FakeLLM(script("Seven.", "7")) as server:
        assert ask(client_for(server, cache)) == 7
        assert ask(client_for(server, cache)) == 7
    first, second = server.calls
    assert second.messages[0] == first.messages[0]
    assert second.last.startswith(first.last)
    assert "that is no number" in second.last


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("Seven.", "that is no number"),
        (CUT, "cut off at 6400 tokens"),
        (completion("", "length"), "cut off"),
        (completion(" "), "empty"),
    ],
)
def test_an_unusable_reply_is_an_error_that_is_paid_for_but_not_stored(reply, cause):
    with FakeLLM(script(reply)) as server:
        client = client_for(server, cache := MemoryCache(), price=(1, 1))
        with pytest.raises(JudgeError, match=cause):
            ask(client)
    assert (client.usage.calls, cache.replies) == (4, {})
    assert client.usage.cost_usd > 0


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(None, "content_filter"), "content filter"),
        (completion("7", "content_filter"), "content filter"),
        (completion("", choices=[REFUSAL]), "refused: Never"),
    ],
)
def test_a_refusal_is_paid_for_once(reply, cause):
    with FakeLLM(script(reply)) as server, pytest.raises(JudgeError, match=cause):
        ask(client_for(server, cache := MemoryCache()))
    assert (server.count, cache.replies) == (1, {})


def test_a_cut_off_reply_gets_more_room_and_so_do_later_calls():
    with FakeLLM(lambda call: CUT if call.body["max_tokens"] < 300 else "123") as server:
        client = client_for(server)
        assert [ask(client, request(text)) for text in "ab"] == [123, 123]
    assert [call.body["max_tokens"] for call in server.calls] == [100, 400, 400]


def test_the_ollama_route_calls_a_cut_off_reply_finished(monkeypatch):
    def generate(call):
        room = call.body.get("options", {}).get("num_predict")
        text, count = ("12", 100) if room == 100 else ("123", 101)
        return Response({"response": text, "done": True, "eval_count": count})

    with FakeLLM(generate) as server:
        monkeypatch.setenv("OLLAMA_API_BASE", server.url)  # where litellm looks models up
        assert ask(client_for(server), model="ollama/tiny") == 123


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("temperature", error(400, "Unsupported value: 'temperature' does not support 0.3")),
        ("temperature", error(400, "Not with this model.", param="temperature")),
        ("logprobs", error(403, "You are not allowed to request logprobs from this model")),
        ("response_format", error(400, "This response_format type is unavailable now")),
    ],
)
def test_a_refused_parameter_is_tried_once_and_recorded(name, refusal, caplog):
    asked = request(schema=SCHEMA, temperature=0.3, logprobs=True)
    with FakeLLM(lambda call: refusal if name in call.body else "7") as server:
        client = client_for(server, cache := MemoryCache())
        assert [ask(client, replace(asked, sample=n)) for n in range(3)] == [7, 7, 7]
    assert [name in call.body for call in server.calls] == [True, False, False, False]
    assert ('"minimum": 1' in server.calls[-1].text) == (name == "response_format")
    assert client.usage.refused == {server.model: [name]}
    assert caplog.text.count(f"refuses {name}") == 1
    for kept in cache.replies.values():
        sent = json.loads(kept)["sent"]
        assert {"temperature", "logprobs", "response_format"} - set(sent) == {name}


def test_a_parameter_that_is_known_to_be_refused_costs_no_call():
    with FakeLLM(script("7")) as server:
        client = client_for(server)
        assert ask(client, request(temperature=0.3), "o3-mini") == 7
    assert client.usage.refused == {"o3-mini": ["temperature"]}
    assert client.usage.calls == len(server.calls) == 1


def test_a_parameter_is_not_blamed_where_leaving_it_out_does_not_help():
    echo = error(422, "Bad request: {'temperature': 0.3, 'messages': 'poison'}")
    with FakeLLM(lambda call: echo if "poison" in call.last else "7") as server:
        client = client_for(server)
        with pytest.raises(JudgeError):
            ask(client, request("poison", temperature=0.3))
        ask(client, request(temperature=0.3))
    assert server.calls[-1].body["temperature"] == 0.3


def test_the_token_limit_goes_under_the_name_that_the_model_wants():
    refusal = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    with FakeLLM(lambda call: refusal if "max_tokens" in call.body else "7") as server:
        assert ask(client_for(server)) == 7
    assert server.calls[-1].body["max_completion_tokens"] == 100


def test_anthropic_is_asked_to_cache_the_prefix_and_the_request_is_left_alone():
    asked = request(schema=json.loads(json.dumps(SCHEMA)))
    with FakeLLM(script(claude("7"))) as server:
        assert ask(client_for(server), asked, "anthropic/claude-sonnet-4-5") == 7
    assert server.calls[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert asked == request(schema=SCHEMA)


def test_tool_calls_and_logprobs_survive_the_cache():
    tool = {"type": "function", "function": {"name": "refund", "parameters": SCHEMA}}
    answer = completion(
        "好", tool_calls=[("refund", {"n": 1})], logprobs=[("好", {"好": -0.1, "不": -2.5})]
    )
    asked, cache = request(tools=[tool], logprobs=True), MemoryCache()
    with FakeLLM(script(answer)) as server:
        replies = [ask(client_for(server, cache), asked, parse=lambda r: r) for _ in range(2)]
    tokens, calls = (
        [Token("好", {"好": -0.1, "不": -2.5})],
        [ToolCall("call_0", "refund", '{"n": 1}')],
    )
    assert replies == [Reply("好", tokens, calls)] * 2
    assert [call.body["tools"] for call in server.calls] == [[tool]]


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        ({"subjects": ["other"]}, 1),
        ({"sample": 1}, 2),
        ({"temperature": 0}, 2),
        ({"max_tokens": 101}, 2),
        ({"logprobs": True}, 2),
        ({"schema": dict(reversed(SCHEMA.items()))}, 2),
        ({"messages": request("Another?").messages}, 2),
    ],
)
def test_a_reply_is_keyed_by_all_that_shaped_it(change, calls):
    with FakeLLM(script("7")) as server:
        client = client_for(server, MemoryCache())
        ask(client, asked := request(schema=SCHEMA))
        ask(client, replace(asked, **change))
    assert (client.usage.calls, client.usage.cached) == (calls, 2 - calls)


def test_another_model_or_endpoint_is_asked_anew(monkeypatch):
    cache = MemoryCache()
    with FakeLLM(script("1", "2")) as one, FakeLLM(script("3")) as other:
        assert ask(client_for(one, cache)) == 1
        assert ask(client_for(one.url + "/", cache, timeout=5)) == 1
        assert ask(client_for(one, cache), model="openai/other") == 2
        monkeypatch.setenv("OPENAI_API_BASE", other.url)
        assert ask(client_for("", cache)) == 3
        monkeypatch.setenv("OPENAI_API_BASE", one.url)
        assert ask(client_for("", cache)) == 1


@pytest.mark.parametrize("kept", ["{", "[]", '{"format": 99, "text": "1"}', "lax"])
def test_a_stored_reply_that_cannot_be_used_is_replaced(kept):
    with FakeLLM(script("Seven", "7")) as server:
        client = client_for(server, cache := MemoryCache())
        ask(client, parse=lambda reply: reply)
        if kept != "lax":
            cache.replies = dict.fromkeys(cache.replies, kept)
        assert [ask(client), ask(client), len(server.calls)] == [7, 7, 2]


def test_identical_requests_in_flight_are_bought_once():
    with FakeLLM(script("7"), latency=0.02) as server:
        client = client_for(server)
        assert ask_all(client, [request()] * 10) == [7] * 10
    assert (client.usage.calls, client.usage.cached) == (1, 9)


def test_a_cancelled_call_does_not_take_its_twin_with_it():
    async def both(client):
        first, second = (
            asyncio.create_task(client.ask(FakeLLM.model, request(), number)) for _ in range(2)
        )
        while not server.calls:
            await asyncio.sleep(0.01)
        first.cancel()
        return await second

    with FakeLLM(script(replace(completion("1"), delay=600), "7")) as server:
        assert asyncio.run(both(client_for(server, concurrency=1))) == 7


def test_half_a_surrogate_pair_can_be_stored():
    with FakeLLM(script("a\ud83d")) as server:
        ask(client_for(server, cache := MemoryCache()), parse=lambda reply: reply)
    assert b"a?" in next(iter(cache.replies.values())).encode()


def test_short_lived_loops_share_one_connection():
    with FakeLLM(script("7")) as server:
        for n in range(10):
            ask(client_for(server), request(str(n)))
    assert server.connections == 1


def test_a_callback_given_to_litellm_still_sees_the_calls(monkeypatch):
    litellm, seen = load_litellm(), threading.Event()

    class Tracer(litellm.integrations.custom_logger.CustomLogger):
        async def async_log_success_event(self, **_):
            seen.set()

    for hook in ("input_callback", "success_callback", "failure_callback"):
        monkeypatch.setattr(litellm, hook, [])
        monkeypatch.setattr(litellm, f"_async_{hook}", [])
    monkeypatch.setattr(litellm, "callbacks", [Tracer()])
    with FakeLLM(script("7")) as server:
        ask(client_for(server))
    assert seen.wait(30)
