"""The pieces that rules' messages are made of."""

import json
from collections.abc import Iterable
from typing import Any

from evalkit.text.plain import shortened


def show(value: Any, limit: int = 120) -> str:
    """A value as short JSON."""
    return shortened(json.dumps(value, ensure_ascii=False, default=str), limit)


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
