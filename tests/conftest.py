"""Fixtures for all tests."""

import pytest


@pytest.fixture
def quick_retries(monkeypatch):
    """Retries that wait for milliseconds, and little patience with a closed port."""
    from evalkit.llm import health, retries

    monkeypatch.setattr(retries, "FIRST_WAIT", 0.001)
    monkeypatch.setitem(health.PATIENCE, "no connection", 0)
