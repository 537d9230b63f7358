"""The pieces that rules' messages are made of."""

import json
from collections.abc import Iterable
from typing import Any

from evalkit.rubric.path_words import in_words, is_test
from evalkit.text.plain import shortened


def show(value: Any, limit: int = 120) -> str:
    """A value as short JSON."""
    return shortened(json.dumps(value, ensure_ascii=False, default=str), limit)


def stated(path: str, value: Any, shown: str) -> str:
    """What `path` came to, in words."""
    if is_test(path) and isinstance(value, bool):
        return in_words(path) if value else f"it is not so that {in_words(path)}"
    return f"{in_words(path)} is {shown}"


def some(items: Iterable[str], joint: str = ", ", limit: int = 5) -> str:
    """The first few different items, and how many more there are."""
    different = list(dict.fromkeys(items))
    more = [f"and {len(different) - limit} more"] if len(different) > limit else []
    return joint.join(different[:limit] + more)


def who(role: str) -> str:
    """A role as the subject of a sentence."""
    names = {"any": "someone", "unknown": "an unknown speaker"}
    article = "the" if role in ("agent", "customer", "system") else "a"
    return names.get(role, f"{article} {role.replace('_', ' ')}")
