"""Rules on calls that checked nothing in a whole batch, as when a tool's name is misspelt."""

import logging
from difflib import get_close_matches

from evalkit.rubric import call_checks
from evalkit.rubric.checks import JsonSchemaSpec, RuleSpec
from evalkit.rubric.model import Rubric
from evalkit.rules.facts import is_among
from evalkit.rules.wording import some
from evalkit.transcript import Transcript


class ToolsSeen:
    """The tools that the transcripts of a batch call."""

    def __init__(self) -> None:
        self._tools: set[str] = set()

    def add(self, transcript: Transcript) -> None:
        self._tools.update(t.tool for t in transcript.turns if t.role == "tool_call" and t.tool)

    def warn_of_idle_rules(self, rubric: Rubric) -> None:
        seen = sorted(self._tools)
        for rule in rubric.rules:
            names = _watched(rule)
            if not names or any(is_among(tool, names) for tool in seen):
                continue
            # That a forbidden tool is never called is the hope, unless it looks like a typo.
            alike = any(get_close_matches(name, seen, 1, 0.85) for name in names)
            if alike or not isinstance(rule, call_checks.ForbidsCallSpec):
                logging.getLogger("evalkit").warning(
                    "no transcript calls %s, so the rule %s had no call to check; tools called: %s",
                    some(names, " or "),
                    rule.name,
                    some(seen, limit=20) or "none",
                )


def _watched(rule: RuleSpec) -> list[str]:
    """The tools without a call of which `rule` passes."""
    if isinstance(rule, call_checks.CallOrderSpec):
        return rule.then
    on_each_call = (
        call_checks.ForbidsCallSpec,
        call_checks.ConfirmationSpec,
        call_checks.EachCallSpec,
        JsonSchemaSpec,
    )
    return rule.tools if isinstance(rule, on_each_call) else []
