import pytest

from tests.fake_llm import FakeLLM
from tests.runs.shop import RUBRIC, chat, write_chats


@pytest.fixture(autouse=True)
def _shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALKIT_LEDGER", str(tmp_path / "ledger.db"))
    (tmp_path / "rubric.yaml").write_text(RUBRIC)
    write_chats(*map(chat, range(6)))


@pytest.fixture
def server(quick_retries):
    with FakeLLM() as running:
        yield running
