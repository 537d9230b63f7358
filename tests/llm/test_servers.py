"""A provider's key goes only to that provider, and each model may have a server of its own."""

import json
from pathlib import Path

import pytest

import evalkit
from evalkit.llm.address import Address
from evalkit.llm.client import Client
from evalkit.llm.keys import Key
from evalkit.support.errors import SetupError
from tests.fake_llm import FakeLLM, error, script, verdict
from tests.llm.asking import ask, client_for
from tests.runs import shop

PROVIDERS = "openai anthropic gemini azure groq mistral deepseek openrouter xai hosted_vllm ollama"
OTHERS = "ANTHROPIC_AUTH_TOKEN GOOGLE_API_KEY AZURE_AD_TOKEN AZURE_OPENAI_API_KEY OPENAI_ADMIN_KEY"


@pytest.fixture(autouse=True)
def _keys(monkeypatch, tmp_path):
    for name in [*(f"{each.upper()}_API_KEY" for each in PROVIDERS.split()), *OTHERS.split()]:
        monkeypatch.setenv(name, f"providers-secret-{name}")
    monkeypatch.chdir(tmp_path)
    Path("rubric.yaml").write_text(shop.RUBRIC)
    shop.write_chats(shop.chat(1), shop.chat(2))


def seen(server):
    assert server.calls
    return str(server.calls)


@pytest.mark.parametrize("own", [None, "the-gateways-key"])
@pytest.mark.parametrize("provider", PROVIDERS.split())
def test_another_server_gets_no_providers_key(provider, own, monkeypatch):
    if own:
        monkeypatch.setenv("EVALKIT_API_KEY", own)
    with (
        FakeLLM(script(error(401))) as server,
        pytest.raises(SetupError, match="Check EVALKIT_API_KEY" if own else "Set EVALKIT_API_KEY"),
    ):
        ask(client_for(server), model=f"{provider}/some-model")
    assert "providers-secret" not in seen(server)
    assert ("the-gateways-key" in seen(server)) == bool(own)


@pytest.mark.parametrize(
    ("model", "url", "gets_it"),
    [
        ("openai/m", "https://api.openai.com/v1", True),
        ("openai/m", "https://eu.api.openai.com/v1", True),
        ("openai/m", "http://api.openai.com/v1", False),
        ("openai/m", "https://api.openai.com.example.org/v1", False),
        ("openai/m", "https://api.openai.com@example.org/v1", False),
        ("openai/m", "https://api.anthropic.com/v1", False),
        ("anthropic/m", "https://api.anthropic.com", True),
        ("azure/m", "https://shop.openai.azure.com", True),
        ("groq/m", "https://api.groq.com/openai/v1", True),
        ("groq/m", "https://example.org/api.groq.com/openai/v1", False),
    ],
)
def test_which_hosts_are_the_providers(model, url, gets_it):
    assert (Key(Address(model, url), model.partition("/")[0]).value is None) == gets_it


@pytest.mark.parametrize("provider", ["bedrock", "vertex_ai"])
def test_a_cloud_login_goes_to_no_other_server(provider):
    with pytest.raises(SetupError, match="would get your login"):
        Key(Address(f"{provider}/m", "http://localhost:1"), provider)


def test_the_providers_variables_go_together(monkeypatch):
    monkeypatch.setenv("EVALKIT_API_KEY", "the-gateways-key")
    with FakeLLM(script("7")) as named, FakeLLM(script("7")) as other:
        monkeypatch.setenv("OPENAI_BASE_URL", named.url)
        ask(Client())
        ask(client_for(other))
    assert named.calls[0].headers["authorization"] == "Bearer providers-secret-OPENAI_API_KEY"
    assert other.calls[0].headers["authorization"] == "Bearer the-gateways-key"


def test_a_panel_on_two_servers():
    with FakeLLM(lambda c: verdict(c, 2)) as one, FakeLLM(lambda c: verdict(c, 4)) as two:
        assert shop.score(one, "--judge", f"{two.model}@{two.url}").exit_code == 0
    assert (one.count, two.count) == (2, 2)
    assert two.calls[0].body["model"] == "fake"
    assert [each["dimensions"][0]["score"] for each in shop.results()] == [3, 3]
    assert "providers-secret" not in seen(one) + seen(two)


def test_a_cascade_from_a_local_server_to_a_provider(monkeypatch):
    with FakeLLM(lambda c: verdict(c, 2, confidence=0.1)) as local, FakeLLM() as provider:
        monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
        judges = {"judge": f"openai/small@{local.url}", "escalate_to": "openai/large"}
        run = evalkit.score("chats.jsonl", rubric="rubric.yaml", out="run", **judges)
    assert [report.dimensions[0].score for report in run.reports()] == [5, 5]
    assert "providers-secret" not in seen(local)
    assert "providers-secret-OPENAI_API_KEY" in seen(provider)


@pytest.mark.parametrize("url", ["http://me:hunter2@localhost/v1", "http://localhost?key=hunter2"])
def test_a_name_that_reports_would_show_holds_no_key(url):
    done = shop.cli("score", "chats.jsonl", "--out", "run", "--judge", f"openai/m@{url}")
    assert done.exit_code == 2
    assert "EVALKIT_API_KEY" in done.stderr
    assert "hunter2" not in done.output
    assert not shop.holding("hunter2")


def test_an_experiment_keeps_the_keys():
    variants = [{"name": name, "prompt": f"Be {name}."} for name in ("kind", "brief")]
    written = {"cases": {"question": "Hi?"}, "rubric": "rubric.yaml", "variants": variants}
    Path("trial.yaml").write_text(json.dumps(written))
    with FakeLLM() as server:
        models = ["--model", server.model, "--judge", server.model, "--api-base", server.url]
        done = shop.cli("experiment", "trial.yaml", *models)
    assert done.exit_code == 0, done.output
    assert "providers-secret" not in seen(server)


def test_the_helpdesk_keeps_the_keys():
    with FakeLLM(script(error(401))) as server:
        done = shop.cli("helpdesk", "run", "--model", server.model, "--api-base", server.url)
    assert "EVALKIT_API_KEY" in done.stderr
    assert "providers-secret" not in seen(server)
