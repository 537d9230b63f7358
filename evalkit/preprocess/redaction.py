"""Mask personal data before a transcript reaches a judge or a run folder."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from string import ascii_uppercase
from typing import Any

from evalkit.rubric.model import Rubric
from evalkit.support.digest import digest
from evalkit.text.personal import Found, Kind, find_personal
from evalkit.transcript import Transcript, Turn

_LABELS: dict[Kind, str] = {
    "card": "CARD",
    "iban": "IBAN",
    "email": "EMAIL",
    "phone": "PHONE",
    "chinese_id": "ID",
}
_KINDS: dict[str, Kind] = {"E": "email", "P": "phone", **{v: k for k, v in _LABELS.items()}}
_MASK = re.compile(rf"\[({'|'.join(_KINDS)})-([A-Z]{{1,4}})\**\]")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"?', re.DOTALL)


def redact(transcript: Transcript, keep: Collection[str] = ()) -> Transcript:
    """`transcript` without personal data, but for `keep`, which `public_values` gives.

    A mask is as long as what it hides, so offsets hold in the original too, and one value has
    one letter throughout. Ids and metadata get pseudonyms, which also hold across transcripts.
    """
    masks = _Masks(keep)

    def pseudonymise(text: str) -> str:
        return _replace(text, keep, lambda found: f"{found.kind}-x{digest(found.key)[:10]}")

    def redact_turn(turn: Turn) -> Turn:
        is_json = turn.role in ("tool_call", "tool_result") and turn.text.lstrip()[:1] in ("{", "[")
        changes = {
            "text": masks.json(turn.text) if is_json else masks.text(turn.text),
            "speaker": turn.speaker and pseudonymise(turn.speaker),
            "call_id": turn.call_id and pseudonymise(turn.call_id),
            "arguments": _walk(turn.arguments, masks.text),
        }
        return turn.model_copy(update=changes)

    return transcript.model_copy(
        update={
            "id": pseudonymise(transcript.id),
            "task": pseudonymise(transcript.task),
            "metadata": _walk(transcript.metadata, pseudonymise),
            "turns": [redact_turn(turn) for turn in transcript.turns],
            "context": _walk(transcript.context, masks.text),
            "expected": _walk(transcript.expected, masks.text),
            "state": _walk(transcript.state, masks.text),
        }
    )


def public_values(rubric: Rubric) -> frozenset[str]:
    """What the rubric spells out itself, such as a hotline. Its rules must still find these."""
    keys: set[str] = set()

    def collect(text: str) -> str:
        keys.update(found.key for found in find_personal(text))
        return text

    _walk(rubric.model_dump(include={"rules", "events"}), collect)
    return frozenset(keys)


def find_masks(text: str) -> Iterator[Found]:
    """Where `redact` hid personal data."""
    for mask in _MASK.finditer(text):
        yield Found(mask.start(), mask.end(), _KINDS[mask[1]], mask[2])


class _Masks:
    """The masks of one transcript."""

    def __init__(self, keep: Collection[str]) -> None:
        self._keep = keep
        self._letters: dict[str, str] = {}
        self._counts: Counter[Kind] = Counter()

    def text(self, text: str) -> str:
        return _replace(text, self._keep, lambda found: self._mask(found, found.end - found.start))

    def json(self, text: str) -> str:
        """As `text`, but a masked number becomes a string, so that JSON stays JSON."""
        if not find_personal(text):
            return text
        quoted = bytearray(len(text))
        for string in _JSON_STRING.finditer(text):
            quoted[string.start() : string.end()] = b"\1" * len(string[0])

        def mask(found: Found) -> str:
            length = found.end - found.start
            if quoted[found.start] or not text[found.start : found.end].isdigit():
                return self._mask(found, length)
            return f'"{self._mask(found, length - 2)}"'

        return _replace(text, self._keep, mask)

    def _mask(self, found: Found, length: int) -> str:
        if found.key not in self._letters:
            self._letters[found.key] = _letters(self._counts[found.kind])
            self._counts[found.kind] += 1
        label, letters = _LABELS[found.kind], self._letters[found.key]
        if len(label) + len(letters) + 3 > length:
            label = label[0]
        return f"[{label}-{letters}"[: length - 1].ljust(length - 1, "*") + "]"


def _letters(number: int) -> str:
    """A, B, ... Z, AA, ...: a digit in a mask could be taken for a figure."""
    rest, last = divmod(number, 26)
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[last]


def _replace(text: str, keep: Collection[str], by: Callable[[Found], str]) -> str:
    # A mask can lay bare a number that ran into it. Going on makes a second redaction idle.
    while hits := [found for found in find_personal(text) if found.key not in keep]:
        pieces, position = [], 0
        for found in hits:
            pieces += [text[position : found.start], by(found)]
            position = found.end
        text = "".join(pieces) + text[position:]
    return text


def _walk(value: Any, change: Callable[[str], str], name: Any = None) -> Any:
    """`value` with `change` applied to its keys, strings and long numbers."""
    if isinstance(value, dict):
        return {_walk(key, change): _walk(item, change, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_walk(item, change, name) for item in value]
    if isinstance(value, float) and value.is_integer() and 1e6 <= value < 1e19:
        text = str(int(value))  # a spreadsheet's number
    elif isinstance(value, str) or (isinstance(value, int) and 10**6 <= value < 10**19):
        text = str(value)
    else:
        return value
    # The key tells what bare digits are, as it does in the JSON text of the same call.
    lead = f"{name}: " if isinstance(name, str) and not find_personal(name) else ""
    changed = change(lead + text).removeprefix(lead)
    return value if changed == text else changed
