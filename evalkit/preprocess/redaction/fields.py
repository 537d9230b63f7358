"""Redact every field of a transcript."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from evalkit.preprocess.redaction.findings import Findings
from evalkit.preprocess.redaction.masks import Hit, Masks, family
from evalkit.preprocess.redaction.record import is_json, leaves
from evalkit.rubric.model import Rubric
from evalkit.text.personal import find_personal
from evalkit.text.pseudonyms import pseudonym, pseudonymise
from evalkit.transcript import Transcript, Turn

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)

_TRACE_ID = re.compile(r"[0-9a-f]{16}|[0-9a-f-]{32,36}|")

_Find = Callable[[str], list[Hit]]


def redact(transcript: Transcript, keep: Collection[str] = (), endings: bool = False) -> Transcript:
    """`transcript` without personal data, but for `keep`, which `public_values` gives.

    A mask is as long as what it hides, so offsets hold in the original too. Raises `SetupError`
    where the model for names cannot be had. With `endings`, the mask of a number keeps its last
    digits if the agent says them openly, so that they still have a source.
    """
    masks = Masks([str(leaf.value) for leaf in leaves(transcript.model_dump())])
    findings = Findings(keep)

    def by_form(text: str) -> list[Hit]:
        hits = _by_form(text, keep)
        findings.phones.update(hit.key for hit in hits if hit.kind == "phone")
        return hits

    masked = transcript.model_copy(
        update={
            "id": pseudonymise(transcript.id, keep),
            "task": pseudonymise(transcript.task, keep),
        }
    )
    # A mask can lay bare what stood beside it. Going on makes a second redaction idle.
    while True:
        before, masked = masked, _masked(masked, by_form, masks, keyed=True)
        findings.read(masked)
        masked = _masked(masked, findings.hits, masks, keyed=False)
        if [turn.text for turn in masked.turns] == [turn.text for turn in before.turns]:
            break
    if not endings:
        return masked
    said = "\n".join(turn.text for turn in masked.turns if turn.role in ("agent", "unknown"))
    return _masked(masked, masks.show_endings(said), masks, keyed=False)


def public_values(rubric: Rubric) -> frozenset[str]:
    """What the rubric spells out itself, such as a hotline. Its rules must still find these."""
    spelled = rubric.model_dump(include={"rules", "events"})
    texts = {str(leaf.value) for leaf in leaves(spelled)}
    texts |= {f"{leaf.key}: {leaf.value}" for leaf in leaves(spelled)}
    return frozenset(texts | {found.key for text in texts for found in find_personal(text)})


def _by_form(text: str, keep: Collection[str]) -> list[Hit]:
    return [Hit(*found) for found in find_personal(text) if found.key not in keep]


def _pseudonym(hit: Hit) -> str:
    return pseudonym(family(hit.kind), hit.key)


def _masked(transcript: Transcript, find: _Find, masks: Masks, keyed: bool) -> Transcript:
    """`transcript` with what `find` finds masked. If `keyed`, `find` sees each value's key too."""

    def mask(hit: Hit) -> str:
        return masks.mask(hit.kind, hit.key, hit.end - hit.start)

    def in_text(text: str) -> str:
        return _replace(text, find, mask)

    def in_label(text: str) -> str:
        """Reports group by these, so an email or a phone is the same across transcripts."""
        return _replace(text, find, lambda hit: (mask if hit.kind in _LOCAL else _pseudonym)(hit))

    def in_turn(turn: Turn) -> Turn:
        changes = {
            "text": _in_json(turn.text, find, masks) if is_json(turn) else in_text(turn.text),
            "speaker": turn.speaker and in_label(turn.speaker),
            "call_id": turn.call_id and (in_label(turn.call_id) if keyed else turn.call_id),
            "arguments": _walk(turn.arguments, in_text, keyed),
        }
        return turn.model_copy(update=changes)

    return transcript.model_copy(
        update={
            "metadata": _walk(transcript.metadata, in_label, keyed) | _trace_ids(transcript),
            "turns": [in_turn(turn) for turn in transcript.turns],
            "context": _walk(transcript.context, in_text, keyed),
            "expected": _walk(transcript.expected, in_text, keyed),
            "state": _walk(transcript.state, in_text, keyed),
        }
    )


_LOCAL = ("name", "address", "secret", "birth", "document", "user")
"""Kinds that get no hash even in metadata: a list of names or PINs would undo it."""


def _trace_ids(transcript: Transcript) -> dict[str, Any]:
    """Random ids, by which `export` finds the traces. One may look like a card or hold "ada"."""
    return {
        key: ids
        for key in ("traces", "root_spans")
        if isinstance(ids := transcript.metadata.get(key), list)
        and all(_TRACE_ID.fullmatch(str(id)) for id in ids)
    }


def _in_json(text: str, find: _Find, masks: Masks) -> str:
    """A masked number becomes a string, so that JSON stays JSON."""
    hits = find(text)
    quoted = bytearray(len(text))
    for string in _JSON_STRING.finditer(text) if hits else ():
        quoted[string.start() : string.end()] = b"\1" * len(string[0])

    def mask(hit: Hit) -> str:
        length = hit.end - hit.start
        if quoted[hit.start] or not text[hit.start : hit.end].isdigit():
            return masks.mask(hit.kind, hit.key, length)
        return f'"{masks.mask(hit.kind, hit.key, length - 2)}"'

    return _put(text, hits, mask)


def _replace(text: str, find: _Find, by: Callable[[Hit], str]) -> str:
    while hits := find(text):  # a mask can lay bare a number that ran into it
        text = _put(text, hits, by)
    return text


def _put(text: str, hits: Sequence[Hit], by: Callable[[Hit], str]) -> str:
    pieces, position = [], 0
    for hit in hits:
        pieces += [text[position : hit.start], by(hit)]
        position = hit.end
    return "".join(pieces) + text[position:]


def _walk(value: Any, change: Callable[[str], str], keyed: bool, name: Any = None) -> Any:
    """`value` with `change` applied to its keys, strings and whole numbers."""
    if isinstance(value, dict):
        changed: dict[Any, Any] = {}
        for key, item in value.items():
            new = _walk(key, change, keyed)
            while new in changed:  # two spellings of one value must not become one entry
                new = f"{new}'"
            changed[new] = _walk(item, change, keyed, key)
        return changed
    if isinstance(value, list | tuple):
        return [_walk(item, change, keyed, name) for item in value]
    if isinstance(value, int | float) and 100 <= value < 10**19 and value == int(value):
        text = str(int(value))  # a spreadsheet gives floats
    elif isinstance(value, str):
        text = value
    else:
        return value
    # The key tells what bare digits are, as it does in the JSON text of the same call.
    lead = f"{name}: " if keyed and isinstance(name, str) and not find_personal(name) else ""
    result = change(lead + text).removeprefix(lead)
    return value if result == text else result
