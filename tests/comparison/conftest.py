import pytest


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch, quick_retries):
    monkeypatch.chdir(tmp_path)
