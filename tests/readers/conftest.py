import pytest


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    """Short relative names keep the places in messages easy to assert."""
    monkeypatch.chdir(tmp_path)
