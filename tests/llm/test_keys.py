"""Keys reach the server, and nothing else."""

import subprocess
import sys
import traceback

import pytest

from evalkit.llm.address import Address
from evalkit.llm.stored import MemoryCache
from evalkit.support.errors import EvalkitError, SetupError
from tests.fake_llm import FakeLLM, error, script
from tests.llm.asking import ask, claude, client_for

KEY = "hunter2-0123456789-abcdef"
URLS = ["http://{host}/v1?api_key={key}", "http://me:{key}@{host}/v1", "http://{host}/{key}/v1"]


@pytest.mark.parametrize("model", ["openai/fake", "hosted_vllm/fake", "lm_studio/fake"])
def test_a_local_server_needs_no_key(model):
    with FakeLLM(script("7")) as server:
        assert ask(client_for(server), model=model) == 7


def test_an_empty_key_is_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "")
    with FakeLLM(script("7")) as server:
        assert ask(client_for(server)) == 7


@pytest.mark.parametrize("key", [KEY + "\r", KEY + "\n", f"“{KEY}”"])
def test_a_key_that_was_pasted_badly_is_named(key, monkeypatch):
    monkeypatch.setenv("EVALKIT_API_KEY", key)
    with FakeLLM() as server, pytest.raises(SetupError, match=r"cannot be sent.*EVALKIT_API_KEY"):
        ask(client_for(server))


def test_keys_and_logins_are_sent(monkeypatch):
    monkeypatch.setenv("EVALKIT_API_KEY", KEY)
    with FakeLLM(script("7", "7", "7", claude("7"))) as server:
        ask(client_for(server))
        ask(client_for(server.url.replace("//", "//me:p%40ss@")))
        ask(client_for(server.url + "?code=abc"))
        ask(client_for(server), model="claude-sonnet-4-5")
    bearer, basic, query, anthropic = server.calls
    assert bearer.headers["authorization"] == f"Bearer {KEY}"
    assert basic.headers["authorization"] == "Basic bWU6cEBzcw=="
    assert query.path == "/v1/chat/completions?code=abc"
    assert anthropic.headers["x-api-key"] == KEY


@pytest.mark.parametrize("status", [400, 401, 404, 500])
@pytest.mark.parametrize("url", [*URLS, "http://{host}/v1"])
def test_no_error_holds_a_key(url, status, monkeypatch, capfd, caplog):
    if "{key}" not in url:
        monkeypatch.setenv("EVALKIT_API_KEY", KEY)
    with FakeLLM(lambda call: error(status, f"{KEY} in {call.path}; sk-abc***wxyz")) as server:
        client = client_for(url.format(host=f"127.0.0.1:{server.port}", key=KEY))
        with pytest.raises(EvalkitError) as caught:
            ask(client)
    shown = "".join([*traceback.format_exception(caught.value), *capfd.readouterr(), caplog.text])
    assert "[hidden]" in shown
    assert KEY not in shown
    assert "wxyz" not in shown


def test_a_key_in_a_reply_is_not_stored(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with FakeLLM(script(f"You sent {KEY}")) as server:
        ask(client_for(server, cache := MemoryCache()), parse=lambda reply: reply)
    assert "You sent [hidden]" in str(cache.replies)


@pytest.mark.parametrize("url", URLS[:2])
def test_a_new_key_keeps_the_stored_replies(url):
    old, new = (Address("openai/m", url.format(host="h", key=key)) for key in "ab")
    assert old.identity == new.identity != Address("openai/m", "http://other/v1").identity


def test_litellm_is_imported_late_and_reads_no_env_file(tmp_path):
    (tmp_path / ".env").write_text("PLANTED=1")
    code = """
import os, sys
from evalkit.llm.client import Client
from evalkit.llm.litellm_loader import load_litellm
Client()
assert "litellm" not in sys.modules
def no_network(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(9)
sys.addaudithook(no_network)
load_litellm()
assert "PLANTED" not in os.environ
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
