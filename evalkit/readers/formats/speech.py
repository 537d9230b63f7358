"""Transcripts of speech: WebVTT, SRT and Whisper's JSON."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evalkit.readers.base import Format, Item, Json, Record, attempt
from evalkit.readers.formats.chat_lines import Label, label_of
from evalkit.readers.formats.chat_speakers import speaking_role
from evalkit.readers.messages import to_turns
from evalkit.readers.parsing.times import clock, in_seconds
from evalkit.readers.shapes import dig, filled, first, objects
from evalkit.readers.source import Origin, Source
from evalkit.readers.speakers import is_role_word, role_of
from evalkit.text.plain import as_text
from evalkit.transcript import Transcript

_STAMP = r"(?:\d{1,3}:)?\d\d?:\d\d(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"^\[?[ \t]*({_STAMP})[ \t]*-->[ \t]*({_STAMP})(?:\](.*)|.*)$", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s>]{1,100})?[ \t]([^>]{1,200})>")
_TAG = re.compile(
    r"</?(?:[vcibu]|lang|ruby|rt|font)(?:[ .][^<>]{0,200})?>|<[\d:.]{5,15}>|\{\\an\d\}"
)
_WORD_MARK = re.compile(r"<u>|<c>|<font color")
_NUMBERED = re.compile(r"\s*\((speaker [\d?]+)\)", re.IGNORECASE)
_TSV_HEADER = "start\tend\ttext\n"
_TSV_ROW = re.compile(r"^(\d{1,9})\t(\d{1,9})\t(.*)", re.MULTILINE)
_SEGMENTS = ("speakers", "segments", "chunks", "transcription")
_PAUSE = 2.0
"""Seconds of silence after which the same speaker starts a new turn."""


class _Cue(NamedTuple):
    start: float | None
    end: float | None
    speaker: str | None
    text: str


class SubtitleReader:
    def recognises(self, source: Source) -> bool:
        start = "\n".join(source.head.lstrip().split("\n", 4)[:4])
        if start.startswith(_TSV_HEADER):
            return bool(_TSV_ROW.search(start))
        return start.startswith("WEBVTT") or bool(_TIMING.search(start))

    def read(self, source: Source) -> Iterator[Item]:
        source.format = Format.SPEECH
        text = source.text()
        cues = _once(_cues(text)) if _WORD_MARK.search(text) else _cues(text)
        yield attempt(source.name, _transcript, cues, source, {})


def is_whisper(value: Json) -> bool:
    return bool(_segments(value))


def _segments(value: Json) -> list[Json]:
    for segments in (objects(value[key]) for key in _SEGMENTS if key in value):
        if any("text" in s and s.keys() & {"start", "timestamp", "offsets"} for s in segments[:1]):
            return in_seconds(segments)
    words = objects(value.get("words"))
    timed = bool(words) and "start" in words[0] and not value.get("utterances")
    if timed and first(words[0], "speaker", "speaker_id") is not None:
        return in_seconds(
            [w | {"text": first(w, "punctuated_word", "word", "text")} for w in words]
        )
    if isinstance(value.get("text"), str) and (timed or value.get("task") == "transcribe"):
        return [{"text": value["text"], "start": 0}]
    return []


def read_whisper(record: Record) -> Iterator[Item]:
    """OpenAI's, and those of WhisperX, whisper.cpp and the Transformers pipeline."""
    _, value, origin = record
    cues = [
        _Cue(_seconds(s, "start", 0), _seconds(s, "end", 1), _speaker(s), as_text(s.get("text")))
        for s in _segments(value)
    ]
    metadata = filled(language=first(value, "language", "result.language"))
    yield _transcript(cues, origin, metadata, as_text(value.get("id")))


def _speaker(segment: Json) -> str | None:
    return as_text(first(segment, "speaker", "role", "speaker_id")) or None


def _seconds(segment: Json, key: str, side: int) -> float | None:
    if (millis := dig(segment, f"offsets.{('from', 'to')[side]}")) is not None:
        return float(millis) / 1000
    return clock(first(segment, key, f"timestamp.{side}"), recording=True)


def _cues(text: str) -> Iterator[_Cue]:
    if text.lstrip().startswith(_TSV_HEADER):  # Whisper's, in milliseconds
        for begin, until, said in _TSV_ROW.findall(text):
            yield _Cue(int(begin) / 1000, int(until) / 1000, None, said)
        return
    is_webvtt = text.lstrip().startswith("WEBVTT")
    timings = list(_TIMING.finditer(text))
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        body = (timing[3] or "") + text[timing.end() : following.start() if following else None]
        # After the empty line come comments and the next cue's name; without one, just its number.
        body, *rest = re.split(r"\n[ \t]*\n", body)
        if rest and not is_webvtt:
            body = "\n".join([body, *rest])
        if following and (not rest or body.endswith("\n")):
            body = re.sub(r"\n\d+\s*$", "", body)
        start, end = (clock(timing[side], recording=True) for side in (1, 2))
        unvoiced, *voiced = _VOICE.split(body)
        for speaker, said in [(None, unvoiced), *zip(voiced[::2], voiced[1::2], strict=True)]:
            said = html.unescape(_TAG.sub("", said))
            yield _Cue(start, end, html.unescape(speaker).strip() if speaker else None, said)


def _once(cues: Iterable[_Cue]) -> Iterator[_Cue]:
    """Captions that highlight each word, or that roll, repeat a line in cue after cue."""
    shown: list[str] = []
    end = 0.0
    for cue in cues:
        if not (lines := [line.strip() for line in cue.text.split("\n") if line.strip()]):
            continue
        new = [line for line in lines if line not in shown or (cue.start or 0) - end > 0.05]
        shown, end = lines, cue.end or 0
        yield cue._replace(text="\n".join(new))


def _transcript(cues: Iterable[_Cue], origin: Origin, metadata: Json, name: str = "") -> Transcript:
    messages = [
        {
            "role": (cue.speaker and role_of(cue.speaker, origin.hints)) or "unknown",
            "speaker": None if is_role_word(cue.speaker or "") else cue.speaker,
            "text": cue.text,
            "offset": cue.start,
        }
        for cue in _joined(_named([_numbered(cue) for cue in cues if cue.text.strip()], origin))
    ]
    if not messages:
        raise ValueError("it holds no speech")
    return Transcript(id=name or origin.stem, turns=to_turns(messages, origin), metadata=metadata)


def _numbered(cue: _Cue) -> _Cue:
    """whisper.cpp writes `(speaker 0)` before the text."""
    found = _NUMBERED.match(cue.text)
    return cue._replace(speaker=found[1], text=cue.text[found.end() :]) if found else cue


def _named(cues: list[_Cue], origin: Origin) -> Iterator[_Cue]:
    """SRT and Zoom name the speaker in the text. The name holds until the next one."""
    lines = [
        (cue, line, label if label and _introduces(label, origin) else None)
        for cue in cues
        for line in cue.text.strip().split("\n")
        for label in [None if cue.speaker else label_of(line.removeprefix(">>"))]
    ]
    counts = Counter(label.name for _, _, label in lines if label and len(label.name.split()) < 5)
    labelled = 2 * counts.total() >= len(cues)
    speaker = None
    for cue, line, label in lines:
        if label and counts[label.name]:
            known = role_of(label.name, origin.hints) in ("agent", "customer")
            if known or (
                label.name[0] == label.name[0].upper() and (labelled or counts[label.name] > 2)
            ):
                speaker, line = label.name, label.text
        if line.strip():
            yield cue._replace(speaker=cue.speaker or speaker, text=" ".join(line.split()))


def _introduces(label: Label, origin: Origin) -> bool:
    """A name with nothing after it must be a known speaker's, unlike `[Music]`."""
    return label.style != "alone" and bool(label.text or speaking_role(label.name, origin.hints))


def _joined(cues: Iterable[_Cue]) -> Iterator[_Cue]:
    """Cues end in mid-sentence, where a phrase or a quote would be cut in two."""
    run: list[_Cue] = []
    for cue in [*cues, None]:
        if run and (cue is None or not _continues(run[-1], cue)):
            text = re.sub(
                r"(?<=[\u3000-\u9fff，！？]) (?=[\u3000-\u9fff])", "", " ".join(c.text for c in run)
            )
            yield run[0]._replace(text=text.strip())
            run = []
        run += [cue] if cue else []


def _continues(before: _Cue, cue: _Cue) -> bool:
    if before.speaker != cue.speaker:
        return False
    if (before.start, before.end) == (cue.start, cue.end):
        return not cue.text.startswith("- ")
    if (cue.start or 0) - (before.end or before.start or 0) > _PAUSE:
        return False
    unfinished = before.text.endswith((",", "，")) or cue.text[:1].islower()
    return cue.speaker is not None or unfinished
