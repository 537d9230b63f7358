"""Write a transcript in a line, and run one rule on it."""

import json

from evalkit import Rubric, RuleEngine
from evalkit.preprocess.outline import Preprocessor
from evalkit.transcript import Transcript


def agent(text, **more):
    return [{"role": "agent", "text": text, **more}]


def customer(text, **more):
    return [{"role": "customer", "text": text, **more}]


def unknown(text):
    return [{"role": "unknown", "text": text}]


def call(tool, result="ok", *, failed=False, **arguments):
    """A call and its result. All share one id, as they do in some logs."""
    text = result if isinstance(result, str) else json.dumps(result)
    return [
        {"role": "tool_call", "tool": tool, "call_id": "c", "arguments": arguments},
        {"role": "tool_result", "tool": tool, "call_id": "c", "text": text, "is_error": failed},
    ]


def run(rule, turns=(), **fields):
    """The rule's result. Its evidence is checked to be a place in the transcript."""
    rubric = Rubric(name="test", rules=[{"name": "rule", **rule}])
    transcript = turns if isinstance(turns, Transcript) else Transcript(turns=turns, **fields)
    (result,) = RuleEngine(rubric).check(transcript, Preprocessor(rubric).outline(transcript))
    for place in result.evidence:
        assert transcript.turns[place.turn].text[place.start : place.end] == place.quote
    assert result.message or result.status in ("passed", "skipped")
    return result


def quotes(result):
    return [place.quote for place in result.evidence]
