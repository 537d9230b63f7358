"""A clause as a model drafts it, and the rule that it becomes where code can decide."""

from typing import Any, Literal

from pydantic import Field

from evalkit.drafting.author import Shape
from evalkit.rubric.fields import Severity
from evalkit.text.folding import fold

Check = Literal[
    "question",
    "forbids",
    "requires",
    "requires_first",
    "requires_last",
    "forbids_call",
    "requires_call",
    "call_order",
    "confirmation",
    "max_words",
    "max_characters",
    "max_reply_seconds",
    "no_secret_request",
]


class Clause(Shape):
    """One duty of the agent. `prompts/draft-policy.md` says what each field means."""

    quote: str
    name: str
    section: str = ""
    condition: str = ""
    question: str
    needs_documents: bool = False
    severity: Severity = "major"
    check: Check = "question"
    words: list[str] = Field(default=[])
    limit: float = 0


class Omission(Shape):
    """Words of the policy that nothing checks."""

    quote: str
    reason: str


class Clauses(Shape):
    """The reply on one part of a policy."""

    clauses: list[Clause]
    left_out: list[Omission] = Field(default=[])


def rule_keys(clause: Clause, policy: str) -> dict[str, Any]:
    """The keys of the clause's check. Raises `ValueError` if the policy does not bear it out."""
    check, words = clause.check, clause.words
    if check == "no_secret_request":
        return {"check": check}
    if check.startswith("max_"):
        if clause.limit <= 0:
            raise ValueError("no limit was given")
        limit = int(clause.limit) if clause.limit.is_integer() else clause.limit
        return {"check": "limit", "of": check.removeprefix("max_"), "max": limit}
    # A phrase or a tool that the model made up would pass, or fail, every transcript.
    words = [word.strip("\"'`“”„‘’‚«»「」 ") for word in words]
    if not words or not all(words):
        raise ValueError("no phrase or tool was given")
    if missing := [word for word in words if fold(word).text not in fold(policy).text]:
        raise ValueError(f"the policy does not name {missing[0]!r}")
    if check == "call_order":
        if len(words) < 2:
            raise ValueError("an order needs two tools")
        return {"check": check, "first": words[:1], "then": words[1:]}
    if check in ("forbids_call", "requires_call", "confirmation"):
        return {"check": check, "tools": words}
    kind, _, position = check.partition("_")
    # A full stop that closes the policy's sentence is no part of what must be said.
    keys = {"check": kind, "phrases": [word.rstrip(".!。！") or word for word in words]}
    return keys | ({"position": position} if position else {})
