"""Who sent a message in JSON: the role that its keys state, and the name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from evalkit.readers.base import Json
from evalkit.readers.columns import candidates
from evalkit.readers.hints import Hints, name_key
from evalkit.readers.kinds import role_by_kind
from evalkit.readers.row_marks import FLAGS, flagged_roles, is_note
from evalkit.readers.shapes import first, is_empty, listed, objects
from evalkit.readers.speakers import is_role_word, role_of
from evalkit.text.plain import as_text
from evalkit.transcript import SPOKEN, Role

ROLE_KEYS = ("role", "from", "sender_type", "author_type", "sender", "author", "speaker", "type")
_NAME_KEYS = ("speaker", "name", "author", "sender", "from")
_MODELS = ("claude", "bing", "bard", "Ai")
"""As a `role`, or as ShareGPT's `from`, these are the model. Anywhere else they may be people."""
_OF_A_CALL = {"role", "content", "tool_calls", "tool_call_id", "name"}
_NO_HINTS = Hints()


class NoRole(ValueError):
    """A message says nothing of who sent it."""


class UnknownRole(ValueError):
    """A message's `role` is a word that is not known."""


def sender_of(message: Json, hints: Hints) -> tuple[Role, str | None]:
    """The role and the name. Raises `NoRole` or `UnknownRole`."""
    if not hints.roles and message.keys() <= _OF_A_CALL:  # the hot path
        if message.get("role") == "tool":
            return "tool_result", None
        if message.get("role") == "assistant" and "name" not in message:
            return "agent", None
    flagged = flagged_roles(message, _keys(tuple(message))[2])
    role, name = _stated(message, flagged, hints)
    role = role_by_kind(message, role)
    hidden = role in SPOKEN and ("note" in flagged or is_note(message, None, _NO_HINTS))
    if "system" in flagged and role != "tool_result":
        return "system", None
    return "note" if hidden else role, name


def _stated(message: Json, flagged: list[str], hints: Hints) -> tuple[Role, str | None]:
    telling, naming, _ = _keys(tuple(message))
    labels = [
        str(label).strip()
        for key in telling
        if (label := _label(message[key], "role", "type", "name")) is not None
    ]
    names = (_label(message[key], "name", "id", "displayName") for key in naming)
    name = next((str(n).strip() for n in names if n is not None and not is_role_word(str(n))), None)
    named = role_of(name, hints) if name and hints.roles else None
    for label in chain(labels, flagged, _in_profile(message, naming)):
        role = role_of(label.removesuffix("MessageChunk"), hints)
        if role and role != "unknown":
            return role, name or (None if is_role_word(label) or "type" in message else label)
    role = message.get("role")
    if (role or ("value" in message and message.get("from"))) in _MODELS:
        return "agent", None
    if is_empty(role) and not name and "role" not in message:
        raise NoRole("it has no role; say which field has it with --map role=FIELD")
    if not is_empty(role) and not is_role_word(str(role)) and not hints.roles:
        raise UnknownRole(
            f"the role {as_text(role):.40} is not known; use customer, agent, tool_call, "
            "tool_result, system, note or unknown, or name it with --agent or --map customer=NAME"
        )
    return named or "unknown", name or (None if is_role_word(str(role)) else as_text(role) or None)


def _in_profile(message: Json, naming: list[str]) -> Iterator[str]:
    """The role that the sender's profile states: as a bot, in a team, or by the account's type."""
    for profile in objects([message[key] for key in naming]):
        groups = (first(group, "name") or group for group in listed(profile.get("roles")))
        teams = (re.sub(r"(?i)[ _-]?team$", "", as_text(group)) for group in groups)
        staff = any(is_role_word(team) and role_of(team, _NO_HINTS) == "agent" for team in teams)
        if staff or first(profile, "isBot", "is_bot") is True:
            yield "agent"
        elif profile.get("accountType") == "customer":
            yield "customer"


@lru_cache(maxsize=256)
def _keys(keys: tuple[Any, ...]) -> tuple[list[str], list[str], list[str]]:
    """Those that may state a role, those that may name the sender, and those of yes and no."""
    names = tuple(key for key in keys if isinstance(key, str))
    telling = ("role", *candidates("role", names, _NO_HINTS), *ROLE_KEYS, "direction")
    naming = (*_NAME_KEYS, *candidates("speaker", names, _NO_HINTS))
    return (
        [key for key in dict.fromkeys(telling) if key in names],
        [key for key in naming if key in names],
        [key for key in names if name_key(key) in FLAGS],
    )


def _label(value: Any, *keys: str) -> Any:
    value = first(value, *keys) if isinstance(value, dict) else value
    return value if isinstance(value, str | int) and value != "" else None
