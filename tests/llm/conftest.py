import os

import pytest


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch, quick_retries):
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "_AUTH_TOKEN", "_ADMIN_KEY")):
            monkeypatch.delenv(name)
