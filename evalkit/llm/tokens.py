"""Token counts without a tokenizer: each model has its own, and counting exactly costs CPU."""

import json
from collections.abc import Mapping
from typing import Any

from evalkit.llm.messages import Request


def estimate_tokens(text: str) -> int:
    """About how many tokens `text` has: four ASCII characters make one, a Chinese one makes one."""
    extra_bytes = 0 if text.isascii() else len(text.encode(errors="replace")) - len(text)
    return round(len(text) / 4 + extra_bytes * 0.375)


def fewest_tokens(text: str) -> int:
    """A count that no tokenizer goes under, even on padding or on Chinese, where words merge."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    words = len(text.split())
    return round(0.9 * max(words, extra_bytes / 6, sum(map(str.isalnum, text)) / 9))


def text_of(message: Mapping[str, Any]) -> str:
    """All that a message puts into the prompt."""
    content = message.get("content") or ""
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    calls = message.get("tool_calls")
    return text + json.dumps(calls, ensure_ascii=False) if calls else text


def prompt_tokens(request: Request) -> int:
    """About how many input tokens a provider bills for `request`, schema and tools included."""
    extras = [json.dumps(part) for part in (request.schema, request.tools) if part]
    return sum(estimate_tokens(text) + 4 for text in [*map(text_of, request.messages), *extras])
