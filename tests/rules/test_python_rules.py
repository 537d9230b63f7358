"""Rules in Python, through the API and from a file."""

from dataclasses import dataclass
from typing import Any

import pytest

from evalkit import EvalkitError, Evidence, Finding, Rubric, RuleEngine
from evalkit.report import Outline
from evalkit.rules.plugins import load_plugin
from evalkit.transcript import Transcript
from tests.rules.helpers import agent

TRANSCRIPT = Transcript(turns=agent("HELLO"))
EMPTY = Rubric(name="empty")
PLUGIN = """\
from __future__ import annotations
from dataclasses import dataclass

@dataclass
class Calm:
    name: str = "calm"

    def check(self, transcript):
        return not transcript.turns[0].text.isupper()

RULES = [Calm()]
"""


@dataclass
class Fixed:
    answer: Any = True
    name: str = "mine"
    severity: str = "minor"
    dimension: str | None = None

    def check(self, transcript):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


@pytest.mark.parametrize(
    ("answer", "status", "message"),
    [
        (True, "passed", ""),
        (False, "failed", ""),
        (None, "skipped", ""),
        (Finding(False, "Loud.", [Evidence.at(0, "HELLO", 0, 2)]), "failed", "Loud."),
        (Finding(False, "", [Evidence.at(0, "other")]), "error", "not at its place"),
        (Finding(False, "", [Evidence.at(7, "HELLO")]), "error", "not at its place"),
        ("no", "error", "gave a str"),
        (KeyError("team"), "error", "KeyError: 'team' (test_python_rules.py, line"),
    ],
)
def test_what_a_rule_may_answer(answer, status, message):
    (result,) = RuleEngine(EMPTY, [Fixed(answer)]).check(TRANSCRIPT, Outline())
    assert (result.status, result.penalty) == (status, 5 if status == "failed" else 0)
    assert message in result.message


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([Fixed], r"write Fixed\(\)"),
        ([len], "needs a name"),
        ([Fixed(severity="high")], "severity"),
        ([Fixed(dimension="tone")], "no scored dimension"),
        ([Fixed(), Fixed()], "two rules are named 'mine'"),
    ],
)
def test_a_wrong_rule_is_refused_at_once(rules, message):
    with pytest.raises(EvalkitError, match=message):
        RuleEngine(EMPTY, rules)


def test_a_plugin(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN, "utf-8-sig")
    (result,) = RuleEngine(EMPTY, load_plugin(tmp_path / "mine.py")).check(TRANSCRIPT, Outline())
    assert (result.name, result.status, result.penalty) == ("calm", "failed", 25)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "cannot read the plugin"),
        ("x = 1", "RULES = "),
        ("x = 1\nif x", "line 2: SyntaxError"),
        ("\n\nimport no_such_module", "line 3: ModuleNotFoundError"),
    ],
)
def test_a_broken_plugin(tmp_path, source, message):
    if source:
        (tmp_path / "mine.py").write_text(source)
    with pytest.raises(EvalkitError, match=message):
        load_plugin(tmp_path / "mine.py")
