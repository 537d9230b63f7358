"""Rules in Python, given through the API or loaded from a file."""

import sys
import traceback
from pathlib import Path
from types import ModuleType

from pydantic import ValidationError

from evalkit.report import Evidence
from evalkit.rubric.checks import RuleSpec
from evalkit.rules.base import Finding, Rule
from evalkit.rules.facts import Facts
from evalkit.support.errors import CheckError, SetupError
from evalkit.transcript import Transcript


def load_plugin(path: str | Path) -> list[Rule]:
    """Run a Python file and give its list `RULES`."""
    path = Path(path)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise SetupError(f"cannot read the plugin {path}: {error.strerror}") from None
    module = ModuleType("evalkit_plugin")
    module.__file__ = str(path)
    # dataclasses look the module up while it runs. Afterwards it is taken out again, so that
    # its rules travel to workers by value: they have no such file.
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None) or 1
        raise SetupError(f"{path}, line {line}: {type(error).__name__}: {error}") from None
    finally:
        sys.modules.pop(module.__name__, None)
    rules = getattr(module, "RULES", None)
    if not isinstance(rules, list | tuple) or not rules:
        raise SetupError(f"{path} gives no rules; end it with a list such as RULES = [MyRule()]")
    return list(rules)


class PythonCheck:
    """A user's rule as the engine runs it: its faults stay with one transcript."""

    def __init__(self, rule: Rule) -> None:
        if isinstance(rule, type):
            raise SetupError(f"the rule {rule.__name__} is a class; write {rule.__name__}()")
        if not isinstance(rule, Rule):
            raise SetupError(f"{rule!r} is no rule: it needs a name and a method check(transcript)")
        self.rule = rule
        keys = ("name", "severity", "penalty", "dimension", "section")
        given = {key: getattr(rule, key) for key in keys if hasattr(rule, key)}
        try:
            self.spec = RuleSpec(check="python", **given)
        except ValidationError as error:
            problem = error.errors()[0]
            raise SetupError(f"rule {rule.name}, {problem['loc'][0]}: {problem['msg']}") from None

    def __call__(self, facts: Facts) -> Finding | None:
        try:
            finding = self.rule.check(facts.transcript)
        except CheckError:
            raise
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}, line {frame.lineno}"
            raise CheckError(f"{type(error).__name__}: {error} ({place})") from None
        if finding is None or isinstance(finding, bool):
            return None if finding is None else Finding(finding)
        if not isinstance(finding, Finding):
            kind = type(finding).__name__
            raise CheckError(f"check() gave a {kind}; it must give a Finding, a bool or None")
        if not all(_is_a_place(place, facts.transcript) for place in finding.evidence):
            raise CheckError("check() quoted what is not at its place; use Evidence.at()")
        return Finding(bool(finding.passed), str(finding.message), list(finding.evidence))


def _is_a_place(place: object, transcript: Transcript) -> bool:
    if not isinstance(place, Evidence):
        return False
    if place.turn is None:
        return place.source is not None
    if not 0 <= place.turn < len(transcript.turns) or place.start is None or place.end is None:
        return False
    text = transcript.turns[place.turn].text
    return 0 <= place.start <= place.end <= len(text) and (
        text[place.start : place.end] == place.quote
    )
