"""Plain and Markdown chats: `Agent: …`, `**Kunde:** …`, `[09:01] 客服：…`."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from evalkit.readers.base import Item, Json, attempt
from evalkit.readers.formats.chat_lines import Label, label_of
from evalkit.readers.hints import Hints, name_key
from evalkit.readers.messages import to_turns
from evalkit.readers.parsing.times import day_comes_first, when
from evalkit.readers.source import Origin, Source
from evalkit.readers.speakers import is_role_word, looks_like_name, named_in, role_of
from evalkit.transcript import Role, Transcript

_RULE = re.compile(r"\s*([-=*_#~—])(\s?\1){2,}\s*$")
_NEW_CHAT = re.compile(
    r"[\s#*=\[【-]*(?:(?:conversation|chat|call|dialog(?:ue)?|ticket|transcript|case|gespräch|anruf"
    r"|fall|skript)(?![a-z])|对话|会话|工单)\s?(?:id|nr\.?|no\.?|编号)?[\s:：#]{0,3}(?P<id>[\w-]*\d[\w-]*)"
    r"(?P<rest>.*)",
    re.IGNORECASE,
)
_SHORT_FORM = re.compile(r"(.+?)\s*[(（](\w{1,5})[)）]")
_FIELD = re.compile(
    r"(?i)(\b(id|no|nr|number|name|e-?mail|phone|rating|satisfaction|since|type|status|hours)\.?"
    r"|[号名]|id|nummer|电话|热线|评价|满意度)$"
)
_EVERYDAY = """note notiz hinweis model service contact lead member tool function observation intern
    internal hotline 备注 工具 date datum subject betreff topic thema channel kanal time zeit ps tip
    tipp important wichtig achtung example beispiel
    price preis total summe 日期 时间 主题 渠道 注意 价格 温馨提示"""
_NO_SPEAKERS = frozenset(_EVERYDAY.split())
"""Words that begin a line within a message far more often than they name a speaker."""
_NO_CHATS = (".yaml", ".yml", ".toml", ".ini", ".py", ".js", ".css", ".html")
_QUOTES = {'"': '"', "“": "”", "„": "“", "「": "」"}


class ChatReader:
    def recognises(self, source: Source) -> bool:
        if source.name.lower().endswith(_NO_CHATS):
            return False
        lines = [line for line in source.head.split("\n") if line.strip()]
        labels = _labels(lines)
        speakers = _speakers(labels, source.hints)
        spoken = [index for index, label in enumerate(labels) if _speaker(label, speakers)]
        # A manual may show a short chat as an example, and any text has a few lines with a colon.
        if not spoken or any(line.startswith("```") for line in lines[1 : spoken[0]]):
            return False
        roles = set(speakers.values())
        dense = 5 * len(spoken) >= len(lines)
        alternating = len(spoken) > len(speakers) > 1 and (dense or len(spoken) > 5)
        return {"agent", "customer"} <= roles or alternating or (dense and spoken[0] == 0)

    def read(self, source: Source) -> Iterator[Item]:
        chats = _split(source.text().split("\n"), source.hints)
        for number, (start, lines) in enumerate(chats, 1):
            name = source.stem if len(chats) == 1 else source.stem and f"{source.stem}-{number}"
            yield attempt(source.at(start + 1), _transcript, name, lines, source)


def is_chat(text: str, hints: Hints) -> bool:
    """Whether both sides speak in `text`, such as a table's cell."""
    speakers = _speakers(_labels(_lines(text[:20_000], hints)), hints)
    return len(speakers) > 1 and "agent" in speakers.values()


def chat_messages(text: str, origin: Origin) -> tuple[list[Json], Json]:
    """The messages in `text`, and as metadata the lines before the first."""
    metadata, lines = _heading(_lines(text, origin.hints))
    origin = origin.knowing(named_in(metadata, origin.hints))
    labels = _labels(lines)
    speakers = _speakers(labels, origin.hints, origin)
    day_first = day_comes_first(label.time for label in labels if label)
    said: list[tuple[Label, list[str]]] = []
    for line, label in zip(lines, labels, strict=True):
        if label and _speaker(label, speakers):
            said.append((label, [label.text]))
        elif _RULE.match(line) or line.strip() == "```":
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
            "role": speakers[name_key(label.name)] or "unknown",
            "speaker": None if is_role_word(label.name) else label.name,
            "text": _unquoted("\n".join(body).strip()),
            **when(label.time, origin, day_first),
        }
        for label, body in said
    ], metadata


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
            others = [
                name for name in fields if name.lower() in _NO_SPEAKERS or _FIELD.search(name)
            ]
            if others and (not line.strip() or _RULE.match(line)) and any(lines[index:]):
                return fields, lines[: index - len(fields)] + lines[index:]
            break
    return {}, lines


def _transcript(name: str, lines: list[str], origin: Origin) -> Transcript:
    messages, metadata = chat_messages("\n".join(lines), origin)
    return Transcript(id=name, turns=to_turns(messages, origin), metadata=metadata)


def _lines(text: str, hints: Hints) -> list[str]:
    """A chat that an export put on one line is broken up before each known speaker."""
    text = re.sub(r"\r\n?|<br\s*/?>|_x000D_\n?", "\n", text).strip()
    if "\n" in text:
        return text.split("\n")
    text = text.replace("\\n", "\n")
    found = re.finditer(r"(?<![^\W_])([^\W\d_]{1,30})\s?[:：]", text) if "\n" not in text else ()
    starts = [m.start() for m in found if _role(m[1], hints) in ("customer", "agent")]
    if len(starts) < 2 or starts[0] > 0:
        return text.split("\n")
    return [text[start:end].rstrip(" |;；") for start, end in pairwise([*starts, len(text)])]


def _labels(lines: list[str]) -> list[Label | None]:
    """A word alone, or before a dash, names a speaker only in a chat that is written so."""
    labels = [label_of(line) for line in lines]
    bare = [bool(label and label.style in ("alone", "dash") and not label.time) for label in labels]
    votes = Counter(
        b for label, b in zip(labels, bare, strict=True) if label and is_role_word(label.name)
    )
    if votes[True] > votes[False]:
        return labels
    return [None if b else label for label, b in zip(labels, bare, strict=True)]


def _role(name: str, hints: Hints) -> Role | None:
    role = role_of(name, hints)
    everyday = name.lower() in _NO_SPEAKERS or _FIELD.search(name) or not _is_name(name)
    return None if everyday and role == role_of(name, Hints()) else role


def _is_name(name: str) -> bool:
    """Short, and no part of a sentence such as `Please write to our support:`."""
    parts = re.sub(r"[(（].*", "", name).split()
    if len(parts) > 4 or len(re.findall("[\u4e00-\u9fff]", "".join(parts))) > 6:
        return False
    return len(parts) == 1 or sum(part[0].islower() for part in parts) < min(2, len(parts))


def _speaker(label: Label | None, speakers: dict[str, Role | None]) -> bool:
    return label is not None and name_key(label.name) in speakers


def _speakers(
    labels: list[Label | None], hints: Hints, origin: Origin | None = None
) -> dict[str, Role | None]:
    """Which labels are speakers, with the role of each where it is known."""
    found = [label for label in labels if label]
    speakers: dict[str, Role | None] = {}
    for label in found:
        bare = label.style == "alone" and not label.time and not is_role_word(label.name)
        if (role := _role(label.name, hints)) and not (bare and not hints.roles):
            speakers[name_key(label.name)] = role
            if short := _SHORT_FORM.fullmatch(label.name):  # "Kunde (K)", and "K" from there on
                speakers[name_key(short[2])] = role
    styles = {label.style for label in found if name_key(label.name) in speakers}
    others = [
        label
        for label in found
        if name_key(label.name) not in speakers
        and (label.time or label.style in ("colon", "bold", *(styles - {"alone", "dash"})))
        and label.name.lower() not in _NO_SPEAKERS
        and not _FIELD.search(label.name)
        and _is_name(label.name)
    ]
    counts = Counter(label.name for label in others)
    # Once both sides are known, a third speaker has a one-word name and speaks in sentences.
    values = {o.name for o in others if " " in o.name or not o.text.endswith((*".?!。？！",))}
    timed = sum(bool(label.time) for label in found) > 1
    complete = {"agent", "customer"} <= set(speakers.values())
    missing = 2 - len(set(speakers.values()) & {"agent", "customer"})
    likeliest = [name for name, _ in counts.most_common(missing)]
    for label in others:
        if timed:
            speaks = bool(label.time)
        else:
            recurs = counts[label.name] > 1
            third = label.name not in values and (recurs or label.style == "bold")
            speaks = third if complete else recurs or label.name in likeliest
        if speaks:
            speakers[name_key(label.name)] = None
        elif origin and not timed and counts[label.name] > 1:
            fix = f"if that is a speaker, say --agent {label.name!r} or --map customer=NAME"
            origin.warn("label", f"lines that start with {label.name!r} were read as text; {fix}")
    return speakers


def _unquoted(text: str) -> str:
    """Scripts put each whole line of speech in quotation marks."""
    closing = _QUOTES.get(text[:1])
    whole = closing and len(text) > 1 and text.find(closing, 1) == len(text) - 1
    return text[1:-1] if whole else text


def _split(lines: list[str], hints: Hints) -> list[tuple[int, list[str]]]:
    """Several chats in a file are parted by numbered headings, or else by horizontal rules."""
    labels = _labels(lines)
    speakers = _speakers(labels, hints)
    headings = [i for i, line in enumerate(lines) if _is_heading(line, first=i == 0)]
    rules = [i for i, line in enumerate(lines) if _RULE.match(line)]
    for cuts in (headings, rules) if len(headings) > 1 else (rules,):
        voices = {
            start: {
                label.name for label in labels[start:end] if label and _speaker(label, speakers)
            }
            for start, end in pairwise([*dict.fromkeys([0, *cuts]), len(lines)])
        }
        starts = [start for start, names in voices.items() if names]
        if len(starts) > 1 and (cuts is headings or all(len(voices[s]) > 1 for s in starts)):
            bounds = [starts[0] if cuts is headings else 0, *starts[1:], len(lines)]
            return [(start, lines[start:end]) for start, end in pairwise(bounds)]
    return [(0, lines)]


def _is_heading(line: str, *, first: bool) -> bool:
    found = _NEW_CHAT.match(line[:200])
    marked = first or line.lstrip().startswith(("#", "**", "=", "--"))
    return bool(found and (marked or not found["rest"].strip(" :：]】")))
