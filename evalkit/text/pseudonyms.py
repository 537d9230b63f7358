"""The names that stand for emails and numbers in a redacted run's ids and metadata."""

from collections.abc import Collection

from evalkit.support.digest import digest
from evalkit.text.personal import find_personal


def pseudonym(kind: str, key: str) -> str:
    return f"{kind}-x{digest(key)[:10]}"


def pseudonymise(text: str, keep: Collection[str] = ()) -> str:
    """An id as a redacted run holds it. It follows from the id alone."""
    # A pseudonym can lay bare a number that ran into it.
    while found := [each for each in find_personal(text) if each.key not in keep]:
        for start, end, kind, key in reversed(found):
            text = text[:start] + pseudonym(kind, key) + text[end:]
    return text
