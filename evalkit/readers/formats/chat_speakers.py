"""Which labels of a plain chat name its speakers, and which only begin a line of a message."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from evalkit.readers.formats.chat_lines import Label, label_of
from evalkit.readers.hints import Hints, name_key
from evalkit.readers.source import Origin
from evalkit.readers.speakers import is_field, is_role_word, looks_like_name, role_of
from evalkit.readers.structure import prose
from evalkit.transcript import Role

_SHORT_FORM = re.compile(r"(.+?)\s*[(（](\w{1,5})[)）]")
_SENTENCE_ENDS = (*".?!。？！",)


def labels_of(lines: list[str]) -> list[Label | None]:
    """A word alone, or before a dash, names a speaker only in a chat that is written so."""
    labels = _in_full(_without_quoted([label_of(line) for line in lines], lines))
    bare = [bool(label and label.style in ("alone", "dash") and not label.time) for label in labels]
    votes = Counter(
        b for label, b in zip(labels, bare, strict=True) if label and is_role_word(label.name)
    )
    if votes[True] > votes[False]:
        return labels
    return [None if b else label for label, b in zip(labels, bare, strict=True)]


def _in_full(labels: list[Label | None]) -> list[Label | None]:
    """After `Ana (A):`, the label `A` is the same speaker."""
    forms = (_SHORT_FORM.fullmatch(name) for name in {label.name for label in labels if label})
    full = {form[2]: form[0] for form in forms if form and not role_of(form[0], Hints())}
    if not full:
        return labels
    return [label and label._replace(name=full.get(label.name, label.name)) for label in labels]


def _without_quoted(labels: list[Label | None], lines: list[str]) -> list[Label | None]:
    """A message may quote a chat, after `>` or in a block of code. Or the whole chat stands so."""
    ways = []
    fences = sum(line.startswith("```") for line in lines)
    fenced = False
    for line in lines:
        if line.startswith("```"):
            fenced, fences = not fenced and fences > 1, fences - 1
        ways.append(fenced or line.lstrip().startswith(">"))
    quoted = [
        way for label, way in zip(labels, ways, strict=True) if label and _is_side(label.name)
    ]
    if not quoted or quoted[0] or 2 * sum(quoted) > len(quoted) or _take_turns(labels, ways):
        return labels
    return [None if way else label for label, way in zip(labels, ways, strict=True)]


@lru_cache(maxsize=4096)
def _is_side(name: str) -> bool:
    return speaking_role(name, Hints()) in ("agent", "customer")


def _take_turns(labels: list[Label | None], ways: list[bool]) -> bool:
    """Whether only one side speaks outside the quotations, so that they mark the other's turns."""
    names = {label.name for label, way in zip(labels, ways, strict=True) if label and not way}
    return len({role_of(name, Hints()) for name in names if _is_side(name)}) < 2


def speaking_role(name: str, hints: Hints) -> Role | None:
    role = role_of(name, hints)
    everyday = is_field(name) or not _is_name(name)
    return None if everyday and role == role_of(name, Hints()) else role


@lru_cache(maxsize=4096)
def _is_name(name: str) -> bool:
    """Short, and no part of a sentence such as `Please write to our support:`."""
    if name.startswith("+"):  # a phone number
        return True
    if re.search(r",\S|\t|\|", re.sub(r"[(（].*", "", name)):  # a table's cells, up to a clock
        return False
    if name.endswith((" said", " wrote", " sagte", " schrieb")):  # reported speech
        return False
    parts = re.sub(r"[(（].*", "", name).split()
    if (
        len(parts) > 4
        or len(re.findall("[\u4e00-\u9fff]", re.split("[:：]", "".join(parts))[-1])) > 6
    ):
        return False
    return len(parts) == 1 or sum(part[0].islower() for part in parts) < min(2, len(parts))


def is_speaker(label: Label | None, speakers: dict[str, Role | None]) -> bool:
    return label is not None and name_key(label.name) in speakers


def speakers_among(
    labels: list[Label | None], hints: Hints, origin: Origin | None = None
) -> dict[str, Role | None]:
    """Which labels are speakers, with the role of each where it is known."""
    found = [label for label in labels if label]
    speakers: dict[str, Role | None] = {}
    for label in found:
        bare = label.style == "alone" and not label.time and not is_role_word(label.name)
        if (role := speaking_role(label.name, hints)) and not (bare and not hints.roles):
            speakers[name_key(label.name)] = role
            if short := _SHORT_FORM.fullmatch(label.name):  # "Kunde (K)", and "K" from there on
                speakers[name_key(short[2])] = role
    for name, count in Counter(
        la.name for la in found if is_field(la.name) and _may_speak(la)
    ).items():
        role = role_of(name, hints) if is_role_word(name) else None
        # `Member` and `Model` head a value too, but not again and again for a side that is missing.
        if count > 1 and role in ("agent", "customer") and role not in speakers.values():
            speakers[name_key(name)] = role
    for name in _answering(found, speakers):
        speakers[name_key(name)] = role_of(name, hints)
    styles = {label.style for label in found if name_key(label.name) in speakers}
    only_brackets = all(label.style == "bracketed" for label in found)
    others = [
        label
        for label in found
        if name_key(label.name) not in speakers
        and (
            label.time
            or only_brackets
            or label.style in ("colon", "bold", *(styles - {"alone", "dash"}))
        )
        and not is_field(label.name)
        and _is_name(label.name)
    ]
    counts = Counter(label.name for label in others)
    # Once both sides are known, a third speaker has a one-word name and speaks in sentences.
    values = {o.name for o in others if " " in o.name or not o.text.endswith(_SENTENCE_ENDS)}
    timed = sum(bool(label.time) for label in found) > 1
    complete = {"agent", "customer"} <= set(speakers.values())
    missing = 2 - len(set(speakers.values()) & {"agent", "customer"})
    likeliest = [name for name, _ in counts.most_common(missing)]
    for label in others:
        if timed:
            # Where speakers stand before a colon, `10:30 Monday` is a line of a message.
            stray = label.style == "alone" and styles and "alone" not in styles
            speaks = bool(label.time) and not stray
        else:
            recurs = counts[label.name] > 1
            third = label.name not in values and (recurs or label.style == "bold")
            speaks = third if complete else recurs or label.name in likeliest
        if speaks:
            speakers[name_key(label.name)] = None
        elif origin and not timed and (counts[label.name] > 1 or _may_speak(label)):
            fix = f"if that is a speaker, say --agent {label.name!r} or --map customer=NAME"
            origin.warn("label", f"lines that start with {label.name!r} were read as text; {fix}")
    return speakers


def introduced(lines: list[str], speakers: dict[str, Role | None]) -> dict[str, Role | None]:
    """The roles that lines such as `Agent Ben Ott` give to speakers who have only a name."""
    roles: dict[str, Role | None] = {}
    for line in lines if None in speakers.values() else ():
        title, _, name = line[:80].strip().partition(" ")
        if title.isalpha() and speakers.get(name_key(name), "") is None and _is_side(title):
            roles[name_key(name)] = role_of(title, Hints())
    return roles


def is_cast(block: list[Label | None], later: Iterable[Label | None]) -> bool:
    """Whether `block` is a header such as `Visitor: Ana Ruiz`, which says who speaks `later`."""
    cast = [label for label in block if label and not is_field(label.name)]
    if any(label.time or label.text.endswith(("?", "!")) for label in cast):
        return False
    sides = [label for label in cast if _is_side(label.name)]
    if not sides or len({s.name for s in sides}) < len(sides):
        return False
    if not all(looks_like_name(label.text) and not is_role_word(label.text) for label in sides):
        return False
    names = {name for label in sides for name in (label.text, label.text.split()[0])}
    if any(label.name in names for label in cast):
        return False
    turns = [label for label in later if label]
    timed = len(sides) > 1 and bool(turns) and bool(turns[0].time)
    return timed or any(label.name in names for label in turns[:4])


def _answering(labels: list[Label], speakers: dict[str, Role | None]) -> set[str]:
    """Labels such as `Repair and Service team`, under which someone answers the customer."""
    if "customer" not in speakers.values():
        return set()
    counts = Counter(label.name for label in labels)
    roles = [speakers.get(name_key(label.name)) for label in labels]
    return {
        label.name
        for before, label, after in zip(roles, labels[1:], [*roles[2:], None], strict=False)
        if before == "customer"
        and (after == "customer" or (after is None and counts[label.name] > 1))
        and name_key(label.name) not in speakers
        and (
            label.text.endswith(_SENTENCE_ENDS)
            or (counts[label.name] > 1 and prose(label.text) > 15)
        )
        and (counts[label.name] > 1 or (" " in label.name and label.name.istitle()))
        and len(label.name.split()) <= 5
        and not is_field(label.name)
    }


def _may_speak(label: Label) -> bool:
    """Someone who joins for one sentence looks like `Delivery: It takes two days.`"""
    return label.text.endswith(_SENTENCE_ENDS) and not any(map(str.isdigit, label.name))
