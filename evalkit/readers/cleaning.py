"""Turns as they were meant: without inline reasoning, quoted mail, base64 and doubled calls."""

import re
from typing import Any

from evalkit.readers.account import Account
from evalkit.readers.quoted_mail import without_quoted
from evalkit.transcript import SPOKEN, Turn

_TAGS = "think|thinking|thought|reasoning|scratchpad"
_THOUGHT = re.compile(
    rf"(?:^|(?<=[.!?。！？>]))\s*<({_TAGS})>(.*?)(?:</\1>|\Z)", re.DOTALL | re.MULTILINE | re.I
)
_RAW = 400
_BASE64 = re.compile(
    r"data:(?P<kind>[a-z]{1,20})\\?/[\w.+;=-]{1,100};base64,(?:[\w+/=-]|\\/){16,}+"
    rf"|(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_RAW},}}+={{0,2}}"
    r"|(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,76}+(?:\r?\n|\\n)){6,}+[A-Za-z0-9+/]*+={0,2}",
    re.ASCII,
)
_IMAGES = ("iVBOR", "/9j/", "R0lGOD")
_ESCAPE = re.compile(
    r"(?<!\\)(\\++)u(?:(d[89ab][0-9a-f]{2})\\+u(d[c-f][0-9a-f]{2})|([0-9a-f]{4}))", re.IGNORECASE
)


def clean(turns: list[Turn], account: Account, *, own: bool = False) -> list[Turn]:
    """In evalkit's `own` format, each turn stays the one turn that it is."""
    cleaned: list[Turn] = []
    for turn in turns:
        text = turn.text
        if "\\u" in text and turn.role in ("tool_call", "tool_result"):
            turn.text = text = _ESCAPE.sub(_unescaped, text)
        dense = len(text) >= _RAW and _has_long_word(text)
        if (dense or "base64," in text) and (shown := _without_base64(text)) != text:
            turn.text, turn.arguments = shown, _without_base64(turn.arguments)
            account.left_out["the content of an image or a file"] += 1
        mail = not own and "\n" in text and turn.role in SPOKEN
        if mail and (said := without_quoted(turn.text, cleaned)) != turn.text:
            turn.text = said
            account.left_out["a quotation of earlier mail"] += 1
        if own:
            cleaned.append(turn)
        elif "<" in text and turn.role == "agent":
            cleaned += _thoughts_apart(turn)
        elif turn.call_id and _is_logged_twice(turn, cleaned):
            account.left_out["a call or a result that was logged twice"] += 1
        else:
            cleaned.append(turn)
    return cleaned


def _has_long_word(text: str) -> bool:
    half = _RAW // 2
    return any(text.find(" ", at, at + half) < 0 for at in range(0, len(text) - half + 1, half))


def _without_base64(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_base64(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_base64(item) for item in value]
    return _BASE64.sub(_placeholder, value) if isinstance(value, str) else value


def _placeholder(found: re.Match[str]) -> str:
    if kind := found["kind"]:
        return f"[{kind}]" if kind in ("image", "audio", "video") else "[file]"
    if found[0].startswith(_IMAGES):
        return "[image]"
    return "[file]" if len(set(found[0][:4000])) > 40 else found[0]  # else digits, or one letter


def _unescaped(found: re.Match[str]) -> str:
    """JSON within JSON doubles the backslash. Control characters stay escaped."""
    slashes, high, low, single = found.groups()
    character = bytes.fromhex(single or high + low).decode("utf-16-be", "ignore")
    if character < "\xa0" or not character.isprintable():
        return found[0]
    return (slashes[1:] if len(slashes) % 2 else "") + character


def _thoughts_apart(turn: Turn) -> list[Turn]:
    """A chat template may hold the opening tag itself, so that a reply has only the closing one."""
    text = turn.text
    if "</think>" in text and "<think>" not in text and "`" not in text.split("</think>")[0][-1:]:
        text = f"<think>{text}"
    said, *rest = _THOUGHT.split(text)
    if not rest:
        return [turn]
    pieces = [("agent", said)]
    for thought, after in zip(rest[1::3], rest[2::3], strict=True):
        pieces += [("note", thought), ("agent", after)]
    return [
        turn.model_copy(update={"role": role, "text": piece.strip()})
        for role, piece in pieces
        if piece.strip()
    ]


def _is_logged_twice(turn: Turn, before: list[Turn]) -> bool:
    """The same call or result again, with nothing of another kind between the two."""
    for other in reversed(before[-20:]):
        if other.role != turn.role:
            return False
        if (other.call_id, other.tool, other.text) == (turn.call_id, turn.tool, turn.text):
            return True
    return False
