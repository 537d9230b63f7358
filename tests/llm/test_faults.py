"""Faults, as real litellm reports them from a loopback server."""

import pickle
import time
from email.utils import formatdate

import pytest

from evalkit.llm import health
from evalkit.llm.client import Client
from evalkit.llm.litellm_loader import load_litellm
from evalkit.llm.stored import MemoryCache
from evalkit.options import Options
from evalkit.support.errors import JudgeError, SetupError, TooLong, Unreachable
from tests.fake_llm import DROP, HANG, FakeLLM, Response, completion, dead_url, error, script
from tests.llm.asking import ask, ask_all, client_for, request

CLAUDE = "anthropic/claude-sonnet-4-5"
GEMINI_MINUTE = "You exceeded your current quota, please check your plan and billing details."


@pytest.mark.parametrize(
    "fault",
    [
        error(429),
        error(429, GEMINI_MINUTE),
        error(429, retry_after="soon"),
        error(429, retry_after="nan"),
        error(429, retry_after=formatdate(0, usegmt=True)),
        error(408),
        error(409),
        error(500),
        error(503),
        error(529),
        Response("<html>Bad gateway</html>", 502),
        Response("<html>Welcome</html>"),
        Response({"error": {"message": "upstream failed", "code": 502}}),
        completion("", choices=[]),
        completion(None),
        DROP,
    ],
)
def test_a_passing_fault_costs_one_more_request_and_prints_nothing(fault, capfd):
    with FakeLLM(script(fault, "7")) as server:
        client = client_for(server)
        assert ask(client) == 7
    assert len(server.calls) == client.usage.calls == 2
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("fault", "tries", "cause"),
    [
        (error(500, "Boom"), 6, "HTTP 500: Boom"),
        (DROP, 6, "connection was dropped"),
        (HANG, 3, "--timeout"),
    ],
)
def test_a_lasting_fault_is_an_error_for_that_request_alone(fault, tries, cause):
    cache = MemoryCache()
    with FakeLLM(lambda call: fault if "poison" in call.last else "7") as server:
        client = client_for(server, cache, timeout=1 if fault is HANG else 30)
        with pytest.raises(JudgeError, match=f"failed {tries} times.*{cause}"):
            ask(client, request("poison"))
        assert not cache.replies
        assert ask(client) == 7


@pytest.mark.parametrize("headers", [{"Retry-After": 0.3}, {"retry-after-ms": 300}])
def test_retry_after_is_honoured(headers):
    with FakeLLM(script(Response(error(429).body, 429, headers), "7")) as server:
        assert ask(client_for(server)) == 7
    assert server.calls[1].time - server.calls[0].time >= 0.3  # a floor, which load cannot break


@pytest.mark.parametrize("wait", [7200, formatdate(time.time() + 86_400, usegmt=True)], ids="sd")
def test_a_pause_of_hours_stops_the_run(wait):
    with FakeLLM(script(error(429, retry_after=wait))) as server:  # noqa: SIM117
        with pytest.raises(Unreachable, match="a pause of"):
            ask(client_for(server))


@pytest.mark.parametrize(
    ("model", "fault", "fix"),
    [
        ("openai/fake", error(401, "Incorrect API key provided"), "Set EVALKIT_API_KEY"),
        ("openai/fake", error(400, "API key not valid."), "Set EVALKIT_API_KEY"),
        ("openai/fake", error(403, "Not for your region"), "Not for your region"),
        ("openai/fake", error(404, "No such thing", code="model_not_found"), "Check its name"),
        ("openai/fake", error(400, "Invalid model name passed in"), "Check its name"),
        ("openai/fake", error(429, "Sorry", code="insufficient_quota"), "Add credit"),
        ("openai/fake", error(402, "Pay up"), "Add credit"),
        (CLAUDE, error(400, "Your credit balance is too low to access the API."), "Add credit"),
        (CLAUDE, error(401, "invalid x-api-key"), "Set EVALKIT_API_KEY"),
    ],
)
def test_a_broken_set_up_stops_every_call_at_once(model, fault, fix, monkeypatch):
    monkeypatch.setattr(health, "SETUP_REST", 600)
    with FakeLLM(script(fault)) as server:
        results = ask_all(client_for(server, concurrency=2), 20, model)
    assert all(isinstance(result, SetupError) and fix in str(result) for result in results)
    assert len(server.calls) <= 2
    assert str(pickle.loads(pickle.dumps(results[0]))) == str(results[0])


@pytest.mark.parametrize(
    ("model", "fix"),
    [
        ("gpt-4o-mini", "set OPENAI_API_KEY"),
        (CLAUDE, "set ANTHROPIC_API_KEY"),
        ("gemini/gemini-2.5-pro", "GEMINI_API_KEY"),
        ("gtp-4o", "provider/model"),
    ],
)
def test_a_missing_key_or_provider_is_found_before_sending(model, fix, monkeypatch):
    monkeypatch.setattr(load_litellm(), "acompletion", None)
    client = Client()
    with pytest.raises(SetupError, match=fix):
        ask(client, model=model)
    assert client.usage.calls == 0


@pytest.mark.parametrize("url", ["localhost:11434", "ftp://x/v1", "http://", "http://h:port/v1"])
def test_a_malformed_api_base_is_named(url):
    with pytest.raises(SetupError, match="must be a URL"):
        ask(client_for(url))


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (error(400, "This model's maximum context length is 8192 tokens."), TooLong),
        (error(400, "Zu lang.", code="context_length_exceeded"), TooLong),
        (error(400, "the request exceeds the available context size"), TooLong),
        (error(429, "Request too large for gpt-4o on tokens per min"), TooLong),
        (error(413), TooLong),
        (error(400, "Nein.", code="content_policy_violation"), JudgeError),
        (error(403, "Blocked by the firewall"), JudgeError),
        (error(422), JudgeError),
    ],
)
def test_a_rejected_request_is_not_sent_again(fault, raised):
    with FakeLLM(script("1", fault, "3")) as server:
        client = client_for(server)
        results = [ask_all(client, [request(text)])[0] for text in "abc"]
    assert [results[0], type(results[1]), results[2]] == [1, raised, 3]


def test_a_closed_port_is_noticed_once_and_stored_replies_are_still_served():
    with FakeLLM(script("7")) as server:
        ask(client_for(server, cache := MemoryCache()))
    client = client_for(server, cache)
    assert {type(result) for result in ask_all(client, 10)} == {Unreachable}
    calls = client.usage.calls
    assert {type(result) for result in ask_all(client, 500)} == {Unreachable}
    assert ask(client) == 7
    assert client.usage.calls == calls


def test_an_endpoint_that_was_given_up_is_tried_again_after_a_rest(monkeypatch):
    monkeypatch.setattr(health, "REST", 0)
    client = client_for(url := dead_url())
    with pytest.raises(Unreachable, match="does not answer"):
        ask(client)
    with FakeLLM(script("7"), port=int(url.split(":")[2].removesuffix("/v1"))):
        assert ask(client) == 7


def test_a_server_that_fails_every_request_is_given_up(monkeypatch):
    monkeypatch.setitem(health.PATIENCE, "never answered", 0)
    with FakeLLM(script(error(500))) as server:
        results = ask_all(client_for(server), 200)
    assert {type(result) for result in results} == {Unreachable}
    assert len(server.calls) < 30


def test_a_stand_in_takes_over_from_a_server_that_has_never_answered():
    with FakeLLM(script(error(503))) as server, pytest.raises(Unreachable):
        ask(Client(Options(api_base=server.url, fallback="local")))


def test_an_outage_uses_up_no_tries(monkeypatch):
    monkeypatch.setitem(health.PATIENCE, "outage", 600)
    with FakeLLM(script("1", *[error(500)] * 45, "7")) as server:
        ask(client := client_for(server))
        assert ask_all(client, 6) == [7] * 6


def test_an_outage_that_lasts_stops_the_run(monkeypatch):
    monkeypatch.setitem(health.PATIENCE, "outage", 0.05)
    with FakeLLM(script("1")) as server:
        ask(client := client_for(server))
    with pytest.raises(Unreachable, match="has stopped answering"):
        ask(client)
