"""The signs that a transcript was misread, whatever its format was."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from evalkit.readers.base import Format
from evalkit.readers.hints import Hints
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_field, is_role_word, role_of
from evalkit.readers.structure import is_aside, prose, side_in
from evalkit.support.shell import command
from evalkit.text.plain import as_text
from evalkit.transcript import SPOKEN, Transcript, Turn, seconds_between

AS_IT_IS = "if it is right as it is, score what `evalkit read` prints"

_MAP_IT = "if it was said, name it with --map chat=, text=, question= or answer="
_OF_MODELS = (Format.MESSAGES, Format.ANSWERS, Format.TRACES, Format.TAU)
"""Here an answer may be JSON, and a prompt may quote a chat."""
_JSON = re.compile(r"""\[{0,2}\s*\{\s*["'][\w-]+["']\s*:""")
_MESSAGE_KEY = re.compile(
    r"""["'](?:role["']\s*:\s*["'](?:user|assistant|model|system)["']"""
    r"""|(?:parts|messages)["']\s*:\s*\[\s*\{)"""
)
_MASK = re.compile(
    r"[\[<_*(]+\s*(?:\w+ )?(?:redacted|masked|hidden|omitted|scrubbed)\b[^\n]{0,60}[\]>_*)]"
    r"|__redacted__|redacted(?:[- _]by[- _]\w+)?|\*{3,}",
    re.IGNORECASE,
)
_ENCODED = re.compile(
    r"(?=(?:[^A-Z]*+[A-Z]){2})(?:[A-Za-z0-9+/]{4}){2,}+[A-Za-z0-9+/]{0,3}={0,2}|\[file\]"
)
_WORDS_IN_JSON = re.compile(r"""["'][^"']*(?:\w \w|[\u4e00-\u9fff]{3})""")
_LABEL = re.compile(r"(?:[\n。？！]|[.?!] )\**([^\W\d][\w ]{0,24})\**\Z")
_CODE = re.compile(r"```.*?```", re.DOTALL)
_SITTING = 4 * 60 * 60
_SKEW = 60
"""Seconds by which two systems' clocks may differ."""


class Sign(NamedTuple):
    kind: str
    cause: str
    grave: bool
    """The transcript must not be scored. Otherwise the sign is worth a warning."""


def is_mask(text: str) -> bool:
    """Whether a logging tool wrote `text` in place of a message."""
    return len(text) < 100 and bool(_MASK.fullmatch(text.strip()))


def signs(transcript: Transcript, origin: Origin, format: str) -> Iterator[Sign]:
    spoken = [turn for turn in transcript.turns if turn.role in SPOKEN]
    if not spoken:
        return
    if len(spoken) > 1 and not any(turn.text for turn in transcript.turns):
        yield Sign("empty", "no turn has any text; name its column with --map text=COLUMN", True)
    if is_mask(spoken[-1].text) and all(
        is_mask(turn.text) for turn in spoken if turn.role == spoken[-1].role
    ):
        fix = "turn the masking off where it was recorded"
        yield Sign("mask", f"{spoken[-1].text!r} stands in place of what was said; {fix}", True)
    if all(_ENCODED.fullmatch(turn.text) for turn in spoken):
        yield Sign("base64", "base64 stands in place of what was said; decode it first", True)
    if marked := [turn for turn in spoken if ":" in turn.text or "：" in turn.text]:
        yield from _json_as_speech(marked, spoken, format)
        yield from _labels_inside(marked, spoken, origin, format)
    if spoken[0].time and format != Format.TRACES:
        yield from _times_backwards(spoken)
    if transcript.id == origin.stem:
        yield from _whole_file(spoken, format)


def _json_as_speech(marked: list[Turn], spoken: list[Turn], format: str) -> Iterator[Sign]:
    for turn in marked:
        if not _JSON.match(turn.text):
            continue
        holds_messages = bool(_MESSAGE_KEY.search(turn.text))
        is_answer = turn.role == "agent" and format in _OF_MODELS
        # An answer may be JSON, but one that repeats the question is the API's envelope.
        if holds_messages or not is_answer or f'"{spoken[0].text}"' in turn.text:
            always = all(_JSON.match(other.text) for other in spoken if other.role == turn.role)
            grave = holds_messages or (
                always and not is_answer and _WORDS_IN_JSON.search(turn.text[:2000]) is not None
            )
            cause = f"JSON stands as the words of the {turn.role} ({turn.text[:40]!r})"
            keys = "question=KEY and answer=KEY" if format == Format.ANSWERS else "text=KEY"
            fix = f"name the key of the words with --map {keys}, as a dotted path"
            yield Sign("json", f"{cause}; {fix}", grave)


def _labels_inside(
    marked: list[Turn], spoken: list[Turn], origin: Origin, format: str
) -> Iterator[Sign]:
    names = {turn.speaker: turn.role for turn in spoken}
    inside = [
        label
        for turn in marked
        for label in _labels_in(turn.text)
        if (role := names.get(label) or (is_role_word(label) and role_of(label, origin.hints)))
        and role in ("agent", "customer")
        and role != turn.role
        and not is_field(label)
    ]
    if len(inside) > (format in _OF_MODELS):
        cause = f"the label {inside[0]!r} stands inside another speaker's turn"
        fix = "if a cell holds a whole chat, name its column with --map chat=COLUMN"
        grave = len(inside) >= max(len(spoken), 2) and format not in _OF_MODELS
        yield Sign("label", f"{cause}; {fix}", grave)


def _labels_in(text: str) -> list[str]:
    """The words before a colon that start a line or a sentence, outside blocks of code."""
    text = _CODE.sub("", text[:20_000]).replace("：", ":")
    found = (_LABEL.search(before[-32:]) for before in f"\n{text}".split(":")[:-1])
    return [label[1] for label in found if label]


def _times_backwards(spoken: list[Turn]) -> Iterator[Sign]:
    times = [turn.seconds or 0 for turn in spoken if turn.time]
    if falls := sum(earlier - later > _SKEW for earlier, later in pairwise(times)):
        fix = "name the right column with --map time=COLUMN, id=COLUMN or dates=day-first"
        yield Sign("times", f"its times run backwards; {fix}", falls > 1 and 4 * falls > len(times))


def _whole_file(spoken: list[Turn], format: str) -> Iterator[Sign]:
    """A conversation that is named after its file may be many, run together."""
    opening = spoken[0].text
    openings = sum(turn.text == opening for turn in spoken) if len(opening) > 10 else 1
    customers = len({turn.speaker for turn in spoken if turn.role == "customer"})
    # A long call is one, as its clock shows.
    one_sitting = 0 < (seconds_between(spoken[0], spoken[-1]) or 0) < _SITTING
    length = 0 if one_sitting else len(spoken)
    if format != Format.SPEECH and (openings > 2 or customers > 2 or length > 300):
        cause = f"one conversation of {len(spoken):,} turns holds the whole file, and seems several"
        fix = (
            "part them with a line of ---"
            if format == Format.CHAT
            else "name the column of their ids with --map id=COLUMN"
        )
        grave = length > 500 or customers > 4 or (openings > 2 and length > 20)
        yield Sign("whole", f"{cause}; {fix}", grave)


def unread_text(transcript: Transcript) -> Iterator[Sign]:
    """A field of the metadata that looks like part of the talk, or has much more text than it."""
    said = "\n".join(turn.text for turn in transcript.turns)
    for key, value in transcript.metadata.items():
        if (size := sum(map(prose, _texts_in(value)))) < 15 or is_aside(key):
            continue
        text = as_text(value)[:20_000]
        sides = {role_of(label, Hints()) for label in _labels_in(text)}
        is_chat = bool(_MESSAGE_KEY.search(text)) or sides >= {"agent", "customer"}
        most = size > max(2 * len(said), 300)
        is_turn = side_in(key, Hints()) and text.endswith((*".?!。？！",))
        if most or ((is_chat or is_turn) and not _repeats(value, said)):
            cause = f"the text in {key!r} reached no turn"
            fix = f"if that is the conversation, say {command('--map', f'chat={key}')}"
            yield Sign("unread", f"{cause}; {fix if is_chat else _MAP_IT}", is_chat and most)


def _repeats(value: Any, said: str) -> bool:
    """Whether `value` is another form of what was `said`, as its longest text shows."""
    longest = max(_texts_in(value), key=len)
    return longest[-30:] in said


def _texts_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts_in(item)]
    return [value] if isinstance(value, str) else []
