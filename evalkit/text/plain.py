"""Values that JSON, SQLite and UTF-8 can all hold, so that no later generator trips over one."""

import json
import math
import re
from collections.abc import Mapping
from datetime import date, time
from typing import Any

MAX_NESTING = 100
TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels"

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[()][0-9A-B]|[=>78])"
)


def uncoloured(text: str) -> str:
    """`text` without a terminal's codes for colours, links, titles and the cursor."""
    return _TERMINAL_CODE.sub("", text) if "\x1b" in text else text


def plain_text(text: str) -> str:
    """`text` with U+FFFD in place of each NUL and lone surrogate, so that offsets hold."""
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def plain(value: object, depth: int = 0) -> Any:
    """`value` as JSON data: NaN and infinity become None, dates and other objects text."""
    if isinstance(value, str):
        return plain_text(value if type(value) is str else str.__str__(value))
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if depth >= MAX_NESTING:
        raise ValueError(TOO_DEEP)
    if isinstance(value, dict | Mapping):
        return {plain_text(str(key)): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, set | frozenset):
        return plain(sorted(value, key=str), depth)
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas, without importing it
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return plain_text(value.decode(errors="replace"))
    for method in ("tolist", "model_dump"):  # numpy; pydantic, as the providers' SDKs use it
        if callable(convert := getattr(value, method, None)):
            return plain(convert(), depth + 1)
    return plain_text(str(value))


def as_text(value: object) -> str:
    """Text as it is, nothing for None, and JSON for the rest."""
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(plain(value), ensure_ascii=False)


def decoded(value: Any) -> Any:
    """The object or list that a string holds as JSON; any other value as it is."""
    holds_json = isinstance(value, str) and value.lstrip()[:1] in ("{", "[")
    return parse_json(value) if holds_json else value


def parse_json(text: str) -> Any:
    """The value that `text` spells, or `text` itself. Raw line breaks in strings are forgiven."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return text


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis where some were cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"
