"""Blocks of content under an unusual key or in an unusual spelling, and rich text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeGuard

from evalkit.readers.base import Json
from evalkit.readers.shapes import first, objects
from evalkit.text.plain import as_text, decoded

_HOLDERS = re.compile(r"(?i)(?:message|content)?[ _]?(?:parts|items|blocks|contents|value)")
_WHO = re.compile(r"(?i)role|author|send|speak|from|user|actor")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_KINDS = ("text", "functioncall", "functionresult")
_INLINE = ("text", "hardBreak", "mention", "emoji", "inlineCard", "status", "date")


def blocks_key(rows: Sequence[Json]) -> str | None:
    """The key under which messages keep their blocks, also as JSON in a cell."""
    for key in _holders(tuple(rows[0])) if rows else ():
        if 2 * sum(_are_blocks(row.get(key)) for row in rows[:10]) > len(rows[:10]):
            return key
    return None


@lru_cache(maxsize=256)
def _holders(keys: tuple[Any, ...]) -> list[str]:
    return [key for key in keys if _HOLDERS.fullmatch(str(key))]


def _are_blocks(value: Any) -> bool:
    """Unlike messages, blocks name no sender."""
    blocks = [respelled(block) for block in objects(decoded(value))]
    if any(_WHO.match(str(key)) for block in blocks for key in block):
        return False
    return any(
        as_text(block.get("type")).replace("_", "").lower() in _KINDS
        or "$type" in block
        or list(block) in (["text"], ["image"], ["file"])
        for block in blocks
    )


def respelled(block: Json) -> Json:
    """.NET's `{"$type": "TextContent", "Text": …}` as `{"type": "Text", "text": …}`."""
    kind = block.get("$type") or block.get("content_type")
    if "type" in block or not isinstance(kind, str):
        return block
    if "$type" not in block and kind.replace("_", "") not in _KINDS:
        return block
    fields = {_HUMP.sub("_", str(key)).lower(): value for key, value in block.items()}
    return fields | {"type": kind.removesuffix("Content")}


def is_document(value: Any) -> TypeGuard[Json]:
    return isinstance(value, dict) and value.get("type") == "doc" and "content" in value


def rich_text(node: Json) -> str:
    """The text of an editor's tree of nodes, as Atlassian and ProseMirror store it."""
    kind, inner = as_text(node.get("type")), objects(node.get("content"))
    if inner:
        inline = all(each.get("type") in _INLINE for each in inner)
        return ("" if inline else "\n").join(map(rich_text, inner))
    text = as_text(first(node, "text", "attrs.text", "attrs.url", "attrs.shortName"))
    link = next(filter(None, (first(m, "attrs.href") for m in objects(node.get("marks")))), text)
    if link != text:
        return f"{text} ({link})"
    return text or {"hardBreak": "\n", "media": "[file]", "mediaInline": "[file]"}.get(kind, "")
