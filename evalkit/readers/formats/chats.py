"""Plain and Markdown chats: `Agent: …`, `**Kunde:** …`, `[09:01] 客服：…`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from evalkit.readers.base import Format, Item, Json, attempt
from evalkit.readers.formats.chat_lines import STAMPED, Label, event_of, label_of
from evalkit.readers.formats.chat_speakers import (
    introduced,
    is_cast,
    is_speaker,
    labels_of,
    speakers_among,
    speaking_role,
)
from evalkit.readers.hints import Hints, name_key
from evalkit.readers.messages import to_turns
from evalkit.readers.parsing.markup import html_text
from evalkit.readers.parsing.times import day_comes_first, is_recording, when
from evalkit.readers.source import Origin, Source
from evalkit.readers.speakers import is_field, is_role_word, looks_like_name, named_in, role_of
from evalkit.text.plain import uncoloured
from evalkit.transcript import Transcript

_RULE = re.compile(r"\s*([-=*_#~—])(\s?\1){2,}\s*$")
_TITLED_RULE = re.compile(r"[-=]{5,80}+ ?([^-=].{0,60}?) ?[-=]{5,80}\s*")
_NEW_CHAT = re.compile(
    r"[\s#*=\[【-]*(?:(?:conversation|chat|call|dialog(?:ue)?|ticket|transcript|case|gespräch|anruf"
    r"|fall|skript)(?![a-z])|对话|会话|工单)\s?(?:id|nr\.?|no\.?|编号)?[\s:：#]{0,3}(?P<id>[\w-]*\d[\w-]*)"
    r"(?P<rest>.*)",
    re.IGNORECASE,
)
_INLINE = re.compile(r"(?:(?<=[.?!|] )|(?<=[。？！]))([^\W\d_]{1,30})[:：]")
_GREETING = re.compile(
    r"(?i)\W*(?:(?:hi|hello|hey|good (?:morning|afternoon|evening)|hallo|guten \w+)\b|[你您]好)"
)
_TOKEN = re.compile(
    r"<\|(?:\w*start\w*\|>)?(user|assistant|system)(?:<\|\w+)?(?:\|>)?\s*|<\|\w+\|>"
)
"""Those of a model's chat template."""
_LAST_TOKEN = re.compile(r"<\|(?:endoftext|end_of_text|im_end|eot_id|end)\|>$")
_NO_CHATS = (".yaml", ".yml", ".toml", ".ini", ".py", ".js", ".css", ".html")
_QUOTES = {'"': '"', "“": "”", "„": "“", "「": "」"}


class ChatReader:
    def recognises(self, source: Source) -> bool:
        if source.name.lower().endswith(_NO_CHATS):
            return False
        lines = [line for line in source.head.split("\n") if line.strip()]
        labels = labels_of(lines)
        speakers = speakers_among(labels, source.hints)
        spoken = [index for index, label in enumerate(labels) if is_speaker(label, speakers)]
        # A manual may show a short chat as an example, and any text has a few lines with a colon.
        if not spoken or any(line.startswith("```") for line in lines[1 : spoken[0]]):
            return False
        roles = set(speakers.values())
        dense = 5 * len(spoken) >= len(lines)
        alternating = len(spoken) > len(speakers) > 1 and (dense or len(spoken) > 5)
        return {"agent", "customer"} <= roles or alternating or (dense and spoken[0] == 0)

    def read(self, source: Source) -> Iterator[Item]:
        source.format = Format.CHAT
        chats = _split(source.text().split("\n"), source.hints)
        for number, (start, lines) in enumerate(chats, 1):
            name = source.stem if len(chats) == 1 else source.stem and f"{source.stem}-{number}"
            yield attempt(source.at(start + 1), _transcript, name, lines, source)


def is_chat(text: str, hints: Hints, *, expected: bool = False) -> bool:
    """Whether an agent speaks with someone in `text`, or two take turns line after line.

    Where a chat is `expected`, any two names will do.
    """
    lines = [line for line in _lines(text[:20_000], hints) if line.strip()]
    labels = labels_of(lines)
    speakers = speakers_among(labels, hints)
    spoken = sum(is_speaker(label, speakers) for label in labels)
    take_turns = spoken >= 2 * len(speakers) and 4 * spoken > 3 * len(lines)
    take_turns |= sum(bool(la and la.time and is_speaker(la, speakers)) for la in labels) > 2
    return len(speakers) > 1 and (expected or take_turns or "agent" in speakers.values())


def chat_messages(text: str, origin: Origin) -> tuple[list[Json], Json]:
    """The messages in `text`, and as metadata the lines before the first."""
    metadata, lines = _heading(_lines(text, origin.hints))
    origin = origin.knowing(named_in(metadata, origin.hints))
    lines = _one_speaker_a_line(lines, origin.hints)
    labels = labels_of(lines)
    speakers = speakers_among(labels, origin.hints, origin)
    speakers |= introduced(lines, speakers)
    day_first = day_comes_first(label.time for label in labels if label)
    recording = is_recording(label.time for label in labels if label)
    stamped = any(
        is_speaker(label, speakers) and event_of(line)
        for line, label in zip(lines, labels, strict=True)
    )
    fenced = False
    said: list[tuple[Label, list[str]]] = []
    for line, label in zip(lines, labels, strict=True):
        if label and is_speaker(label, speakers):
            said.append((label, [label.text]))
        elif stamped and (event := event_of(line)):
            said.append((event, [event.text]))
        elif line.startswith("```") and (fenced or not said):
            fenced = True  # the chat as a whole, and no code within a message
        elif _RULE.match(line):
            continue
        elif said:
            said[-1][1].append(line.rstrip())
        elif label and label.text:
            metadata[label.name] = label.text
        elif title := line.strip(" \t#*_="):
            metadata["title"] = f"{metadata.get('title', '')}\n{title}".strip()
    if not said:
        raise ValueError(
            f"no line of {text.strip()[:40]!r} starts with a speaker, as in 'Agent: Hello'; "
            "name the speakers with --agent NAME"
        )
    return [
        {
            "role": speakers.get(name_key(label.name), "system") or "unknown",
            "speaker": None if is_role_word(label.name) else label.name,
            **_words("\n".join(body).strip()),
            **when(label.time, origin, day_first, recording=recording),
        }
        for label, body in said
    ], metadata


def _words(text: str) -> Json:
    """Without the token that ends a model's turn. As `content`, they are searched for calls."""
    text = _LAST_TOKEN.sub("", text).rstrip() if text.endswith("|>") else text
    return {"content" if "call>" in text else "text": _unquoted(text)}


def _one_speaker_a_line(lines: list[str], hints: Hints) -> list[str]:
    """A line break may be lost before a label: `Agent: Hello. Customer: Hi.`"""
    if not any(_INLINE.search(line) for line in lines):
        return lines
    labels = labels_of(lines)
    names = {label.name for label in labels if label and speaking_role(label.name, hints)}
    if len(names) == 1:  # each line is a question with its answer
        inner = [name for line in lines for name in _INLINE.findall(line)]
        names |= {n for n in inner if speaking_role(n, hints) and 2 * inner.count(n) > len(lines)}
    parted = []
    for line, label in zip(lines, labels, strict=True):
        cuts = [m.start() for m in _INLINE.finditer(line) if label and m[1] in names]
        parted += [line[a:b].removesuffix("| ") for a, b in pairwise([0, *cuts])]
        parted.append(line[max(cuts, default=0) :])
    return parted


def _heading(lines: list[str]) -> tuple[Json, list[str]]:
    """A first paragraph of fields, in which `Agent: Maria Lopez` is not a turn; and the rest."""
    fields: Json = {}
    for index, line in enumerate(lines[:20]):
        label = label_of(line)
        if label and label.text and not label.time:
            if is_role_word(label.name) and not looks_like_name(label.text):
                break
            fields[label.name] = label.text
        elif fields:
            apart = not line.strip() or _RULE.match(line)
            start = index - len(fields)
            if (apart and any(map(is_field, fields)) and any(lines[index:])) or (
                (apart or label)
                and is_cast(labels_of(lines[start:index]), map(label_of, lines[index : index + 40]))
            ):
                return fields, lines[:start] + lines[index:]
            break
    return {}, lines


def _transcript(name: str, lines: list[str], origin: Origin) -> Transcript:
    messages, metadata = chat_messages("\n".join(lines), origin)
    return Transcript(id=name, turns=to_turns(messages, origin), metadata=metadata)


def _lines(text: str, hints: Hints) -> list[str]:
    """A chat that an export put on one line is broken up before each known speaker."""
    text = html_text(text) if text.startswith(("<p>", "<p ", "<div")) else text
    text = re.sub(r"\r\n?|<br\s*/?>|_x000D_\n?", "\n", uncoloured(text)).strip()
    if text.startswith("<|"):
        text = _TOKEN.sub(lambda token: f"\n{token[1]}: " if token[1] else "", text).strip()
    if "\n" in text:
        return text.split("\n")
    text = text.replace("\\n", "\n")
    if "\n" not in text and len(starts := [m.start() for m in STAMPED.finditer(text)]) > 1:
        cuts = [0, *starts, len(text)]
        if not (label := label_of(text[: starts[0]])) or not speaking_role(label.name, hints):
            return [text[a:b].rstrip(" |;；") for a, b in pairwise(cuts) if b]
    found = re.finditer(r"(?<![^\W_])([^\W\d_]{1,30})\s?[:：]", text) if "\n" not in text else ()
    starts = [m.start() for m in found if speaking_role(m[1], hints) in ("customer", "agent")]
    if len(starts) < 2 or text[: starts[0]].strip("# "):
        return text.split("\n")
    return [text[start:end].rstrip(" |;；#") for start, end in pairwise([*starts, len(text)])]


def _unquoted(text: str) -> str:
    """Scripts put each whole line of speech in quotation marks."""
    closing = _QUOTES.get(text[:1])
    whole = closing and len(text) > 1 and text.find(closing, 1) == len(text) - 1
    return text[1:-1] if whole else text


def _split(lines: list[str], hints: Hints) -> list[tuple[int, list[str]]]:
    """Several chats in a file are parted by numbered headings, horizontal rules or empty lines."""
    labels = labels_of(lines)
    speakers = speakers_among(labels, hints)
    headings = [i for i in range(len(lines)) if _is_heading(lines, i)]
    if len(headings) < 2 and not is_speaker(labels[0], speakers):  # the first line may come again
        shape = re.sub(r"\d+", "", lines[0])
        headings = [i for i, line in enumerate(lines) if re.sub(r"\d+", "", line) == shape]
        headings *= sum(map(str.isalpha, shape)) > 5 and not shape.startswith("```")
    if len(headings) < 2:  # each chat may stand under a rule with its customer's name
        titles = ((i, _TITLED_RULE.fullmatch(line)) for i, line in enumerate(lines))
        headings = [i for i, title in titles if title and name_key(title[1]) in speakers]
    rules = [i for i, line in enumerate(lines) if _RULE.match(line)]
    for cuts in (headings, rules) if len(headings) > 1 else (rules,):
        voices = {
            start: {
                label.name for label in labels[start:end] if label and is_speaker(label, speakers)
            }
            for start, end in pairwise([*dict.fromkeys([0, *cuts]), len(lines)])
        }
        for start, end in pairwise(list(voices)):  # a rule may part a chat from its own header
            if start in voices and is_cast(labels[start:end], labels[end : end + 10]):
                voices[start] |= voices.pop(end)
        starts = [start for start, names in voices.items() if names]
        if len(starts) > 1 and (cuts is headings or all(len(voices[s]) > 1 for s in starts)):
            bounds = [starts[0] if cuts is headings else 0, *starts[1:], len(lines)]
            return [(start, lines[start:end]) for start, end in pairwise(bounds)]
    starts = _paragraphs(
        lines, [label if is_speaker(label, speakers) else None for label in labels]
    )
    return [(start, lines[start:end]) for start, end in pairwise([0, *starts[1:], len(lines)])]


def _paragraphs(lines: list[str], labels: list[Label | None]) -> list[int]:
    """Where each chat starts, if empty lines part whole chats that the same side opens."""
    starts = [i for i, label in enumerate(labels) if label and (not i or not lines[i - 1].strip())]
    if len(starts) < 2 or any(label and label.time for label in labels):
        return []
    blocks = [[*filter(None, labels[a:b])] for a, b in pairwise([*starts, len(lines)])]
    alike = len({role_of(block[0].name, Hints()) for block in blocks}) == 1
    long = 2 * sum(len(block) > 3 for block in blocks) >= len(blocks)
    greeted = all(_GREETING.match(block[0].text) for block in blocks)
    both = all(len({label.name for label in block}) > 1 for block in blocks)
    return starts if alike and both and (greeted or (long and len(blocks) > 2)) else []


def _is_heading(lines: list[str], at: int) -> bool:
    if not (found := _NEW_CHAT.match(lines[at][:200])):
        return False
    marked = not at or lines[at].lstrip().startswith(("#", "**", "=", "--"))
    return bool(marked or _RULE.match(lines[at - 1]) or not found["rest"].strip(" :：]】"))
