"""What the cells of a row say about its turn: who spoke, and whether the customer saw it."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from evalkit.readers.base import Json
from evalkit.readers.hints import Hints, name_key
from evalkit.readers.kinds import KIND_KEYS
from evalkit.readers.speakers import role_of
from evalkit.readers.surroundings import id_text

_YES = ("true", "1", "yes", "y", "ja", "wahr", "x", "是")
_NO = ("false", "0", "no", "n", "nein", "falsch", "否")
_PRIVATE = """private is_private privat internal is_internal intern internal_note private_note
    is_note interne_notiz is_sidechain 内部 是否内部 内部备注"""
_PUBLIC = """public is_public öffentlich visible_to_customer is_visible_for_customer
    jsd_public customer_visible für_kunden_sichtbar kundensichtbar sichtbar
    公开 是否公开 客户可见"""
_BY = ("is", "from", "isfrom", "by", "sentby")
_AGENT = [by + who for by in _BY for who in ("agent", "bot", "staff", "operator", "assistant")]
_CUSTOMER = [by + who for by in _BY for who in ("customer", "client")] + ["isuser"]
_INBOUND = ("inbound", "isinbound", "incoming", "isincoming")
_OUTBOUND = ("outbound", "isoutbound", "outgoing", "isoutgoing")
FLAGS = {
    **dict.fromkeys((*_AGENT, *_OUTBOUND), ("agent", "customer")),
    **dict.fromkeys((*_CUSTOMER, *_INBOUND), ("customer", "agent")),
    **dict.fromkeys(("iscompactsummary", "ismeta", "issystem"), ("system", "")),
    **dict.fromkeys(map(name_key, _PRIVATE.split()), ("note", "")),
    **dict.fromkeys(map(name_key, _PUBLIC.split()), ("", "note")),
}
"""Columns of yes and no, with the role that each answer means."""

_VISIBILITY = ("visibility", "sichtbarkeit", "可见性", "可见范围")
_MARKING = frozenset((*_VISIBILITY, *KIND_KEYS))
_HIDDEN = ("internal", "intern", "private", "privat", "内部", "agents", "staff")


def truth(cell: Any) -> bool | None:
    """A yes or a no. In a column with gaps, pandas makes 1.0 of a 1."""
    word = id_text(cell).lower()
    return word in _YES if word in _YES or word in _NO else None


def flagged_roles(row: Json, flags: Collection[str]) -> list[str]:
    """The roles that the columns `flags` give this row."""
    answers = ((flag, truth(row.get(flag))) for flag in flags)
    roles = (FLAGS[name_key(flag)][not yes] for flag, yes in answers if yes is not None)
    return list(filter(None, roles))


def is_note(row: Json, text: str | None, hints: Hints) -> bool:
    """Whether a cell beside the column `text` marks the turn as internal, whoever wrote it."""
    if not hints.roles and not _has_marks(tuple(row)):  # the hot path
        return False
    named = {name_key(name) for name, role in hints.roles.items() if role == "note"}
    for name, cell in row.items():
        column = name_key(str(name))
        if name == text or not (named or column in _MARKING):
            continue
        value = name_key(cell) if isinstance(cell, str) else ""
        if value in named or (column in named and truth(cell)):
            return True
        # A type of `Internal` alone may be the ticket's: one that an employee opened.
        if column in _VISIBILITY if value in _HIDDEN else _says_note(column, value):
            return True
    return False


@lru_cache(maxsize=256)
def _has_marks(names: tuple[Any, ...]) -> bool:
    return any(name_key(str(name)) in _MARKING for name in names)


def _says_note(column: str, value: str) -> bool:
    return column in _MARKING and role_of(value, Hints()) == "note"
