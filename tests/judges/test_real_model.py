"""The protocol against a real model server. EVALKIT_TEST_MODEL and _API_BASE name one."""

import os

import pytest

from evalkit import QualityInspector
from tests.inspecting import chat, rubric

MODEL = os.environ.get("EVALKIT_TEST_MODEL")


@pytest.mark.skipif(not MODEL, reason="EVALKIT_TEST_MODEL is not set")
def test_a_real_server_honours_the_schema_and_gives_logprobs():
    inspector = QualityInspector(
        rubric("empathy"),
        MODEL,
        api_base=os.environ.get("EVALKIT_TEST_API_BASE"),
        order="score-first",
        logprobs=True,
        temperature=0,
        timeout=600,
    )
    transcript = chat()
    result = inspector.inspect(transcript).dimensions[0]
    assert result.status == "scored", result.error
    assert 1 <= result.score <= 5
    assert 0 < result.signals["token_probability"] <= 1
    assert inspector.client.usage.input_tokens > 100
    for item in result.evidence:
        if item.turn is not None:
            assert item.quote == transcript.turns[item.turn].text[item.start : item.end]
