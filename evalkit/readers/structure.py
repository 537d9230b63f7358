"""Which column or key holds what, told from the values where the names do not tell.

Each function takes a sample of rows, and gives a column's name or None. The rows may be a table's,
the lines of a log, or the items of a list in JSON.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any

from evalkit.readers.base import Json
from evalkit.readers.columns import candidates
from evalkit.readers.hints import Hints
from evalkit.readers.parsing.times import timestamp
from evalkit.readers.shapes import listed
from evalkit.readers.speakers import is_role_word, looks_like_name, paired, role_of, words_in
from evalkit.transcript import Role

Rows = Sequence[Json]

_LONGEST_LABEL = 60
_CHINESE = re.compile("[\u3040-\u9fff]")
_DATA = re.compile(r'\{\s*["\']|\[\s*[{\["\']|\w+://\S+$')
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|nr|no|key|number|nummer)\W*$)|[a-z]I[dD]$|号$|[^\0-~][iI][dD]$"
)
_TIME_NAME = re.compile(r"(?i)time|date|stamp|zeit|时间|(?:^|_)(?:at|on|ts)$|[a-z]At$")
_WHO_NAME = re.compile(
    r"(?i)speak|particip|party|send|author|role|from|side|direction|actor|created.?by"
    r"|sprecher|rolle|richtung|方|角色"
)
_TO_NAME = re.compile(
    r"(?i:^(?:sent.?)?(?:to|an|next)(?:$|[\W_])|recipi|receiver|empfänger)|^to[A-Z]|接收"
)
_ASIDE_NAME = re.compile(
    r"(?i)summ|note|feedback|reason|intent|expect|ideal|gold|reference|suggest|system.?prompt"
    r"|template|example|rejected"
    r"|notiz|zusammenf|erwart|muster|摘要|总结|备注|标准|参考|期望|预期"
)
_PROFILE = re.compile(
    r"(?i)(?:(?:user|sender|author)_?(?:profile|info)|profile)\.(?:role|type|\w*name)"
)
_LINK_NAME = re.compile(r"(?i)reply|respon|parent|previous|antwort|bezug|回复|父")


def flat(row: Json, depth: int = 3) -> Json:
    """`row` with the keys of its inner objects as dotted paths."""
    found: Json = {}
    for key, value in row.items():
        if key in ("nBest", "alternatives") and isinstance(value, list) and value:
            key, value = f"{key}.0", value[0]  # a recogniser's likeliest words
        if isinstance(value, dict) and depth:
            found |= {f"{key}.{path}": inner for path, inner in flat(value, depth - 1).items()}
        else:
            found[str(key)] = value
    return found


def prose(value: Any) -> int:
    """About how many characters of speech `value` holds. Ids, times and JSON hold none."""
    if isinstance(value, list):
        return sum(prose(item) for item in value if isinstance(item, str))
    if not isinstance(value, str) or not (text := value.strip()) or _DATA.match(text):
        return 0
    start = text[:80]
    if 3 * sum(map(str.isdigit, start)) > len(start) or is_role_word(start):
        return 0
    if _CHINESE.search(start):
        return 2 * len(text)
    if " " in start or text.endswith((".", "?", "!")):
        return len(text)
    return 1 + len(text) // 4 if text.isalpha() else 0


def prose_by_column(rows: Rows, taken: Collection[str | None] = ()) -> dict[str, int]:
    """A text that repeats down a column, such as a subject, counts once."""
    return {
        name: sum(map(prose, {str(value): value for value in values}.values()))
        for name, values in _columns(rows, taken)
    }


def text_column(rows: Rows, taken: Collection[str | None] = ()) -> str | None:
    """The column with the most speech. Of a text and its translation, it is the first."""
    sizes = prose_by_column(rows, taken)
    sizes = {name: size for name, size in sizes.items() if _is_speech(name, rows)}
    # Mail comes as text and as HTML, in either order.
    plain = {name: size for name, size in sizes.items() if "html" not in name.lower()}
    sizes = plain if 5 * max(plain.values(), default=0) > max(sizes.values(), default=0) else sizes
    most = max(sizes.values(), default=0)
    return next((name for name, size in sizes.items() if size and size >= 0.7 * most), None)


def side_of(label: str, hints: Hints) -> Role | None:
    """The role that a column's value states. As a value, `question` is the customer's."""
    if role := role_of(label, hints):
        return role
    if candidates("question", (label,), Hints()):
        return "customer"
    return "agent" if candidates("answer", (label,), Hints()) else None


def side_in(name: str, hints: Hints) -> Role | None:
    """The side that a word in a column's name points to."""
    roles = {side_of(word, hints) for word in (name, *words_in(name))} - {None}
    return "customer" if roles == {"customer"} else "agent" if roles & {"agent", "system"} else None


def is_aside(name: str) -> bool:
    """Whether a column is about what was said, or what should have been, and is not the talk."""
    return bool(_ASIDE_NAME.search(name))


def role_column(
    rows: Rows, hints: Hints, taken: Collection[str | None] = (), changing: float = 0.3
) -> str | None:
    """The column whose values are roles: both sides, or one that takes turns with others.

    Both sides must change this often from row to row, unlike those of a column `at fault`.
    """
    scores = {}
    for name, labels in _labels(rows, taken):
        if _TO_NAME.search(name) or not _are_names(labels):
            continue
        roles = {label: side_of(label, hints) for label in set(labels)}
        roles |= paired(labels, hints) if _WHO_NAME.search(name) else {}
        stated = [roles[label] for label in labels]
        share = sum(map(bool, stated)) / len(stated)
        sides = set(stated) & {"customer", "agent"}
        told = any(role != role_of(label, Hints()) for label, role in roles.items() if role)
        changes = _changes([role in sides for role in stated])
        if "customer" in sides and {"agent", "system"} & set(stated) and share >= 0.5:
            if _changes(stated) >= changing:
                scores[name] = 1 + share + _changes(stated)
        elif sides and changes >= (0.25 if told else 0.6) and _returns(labels) >= 0.5:
            scores[name] = changes
    return max(scores, key=scores.__getitem__, default=None)


def speaker_column(
    rows: Rows, taken: Collection[str | None] = (), *, guess: bool = False
) -> str | None:
    """The column that alternates between a few names, under a title such as `author_id`.

    With `guess`, any title will do, although a mood may alternate too.
    """
    scores = {
        name: (bool(_WHO_NAME.search(name)), _changes(labels) + _returns(labels))
        for name, labels in _labels(rows, taken)
        if ((guess and (len(labels) > 2 or "".join(labels).isalpha())) or _WHO_NAME.search(name))
        and not _TO_NAME.search(name)
        if _changes(labels) >= 0.4 and _returns(labels) >= 0.65 and _are_names(labels)
    }
    return max(reversed(scores), key=scores.__getitem__, default=None)


def profile_columns(rows: Rows) -> tuple[str, ...]:
    """Where the speaker is only an id, these may tell the role."""
    return tuple(name for name, _ in _columns(rows, ()) if _PROFILE.fullmatch(name))


def recipient_column(names: Collection[str]) -> str | None:
    return next(filter(_TO_NAME.search, names), None)


def speech_columns(rows: Rows) -> list[str]:
    """The columns that hold speech, in their order."""
    return [name for name, size in prose_by_column(rows).items() if size and _is_speech(name, rows)]


def side_columns(rows: Rows, hints: Hints) -> dict[str, Role]:
    """The two columns of speech whose names say whose it is, such as `Customer remark`.

    Beside one such column, a plain `message` is the other side's.
    """
    sizes = prose_by_column(rows)
    spoken = [n for n in speech_columns(rows) if not is_aside(n) and n[-4:].lower() != "name"]
    found: dict[Role, str] = {}
    for name in sorted(spoken, key=lambda name: -sizes[name]):
        if role := side_in(name, hints):
            found.setdefault(role, name)
    others = tuple(name for name in spoken if name not in found.values())
    plain = candidates("text", others, hints) + candidates("chat", others, hints)
    if len(found) == 1 and plain:
        found["agent" if "customer" in found else "customer"] = plain[0]
    roles_by_name = {name: role for role, name in found.items()}
    return {name: roles_by_name[name] for name in sizes if name in roles_by_name and len(found) > 1}


def time_column(rows: Rows, taken: Collection[str | None] = ()) -> str | None:
    """The column of moments that differ from row to row. A bare number needs a fitting name."""
    for name, labels in _labels(rows[:50], taken):
        if 2 * len(set(labels)) <= max(len(labels), 2):
            continue
        if (":" in labels[0] or _TIME_NAME.search(name)) and all(
            (timestamp(label, True) or 0) > 9e8 for label in labels
        ):
            return name
    return None


def id_column(
    rows: Rows, speakers: Sequence[str], taken: Collection[str | None] = ()
) -> str | None:
    """The column that parts the rows into groups in which several `speakers` take turns."""
    scores = {}
    for name, labels in _labels(rows, taken, share=1):
        groups: dict[str, list[str]] = {}
        for label, speaker in zip(labels, speakers, strict=True):
            groups.setdefault(label, []).append(speaker)
        talks = sum(len(set(group)) > 1 for group in groups.values())
        if len(groups) < 2 or talks < 0.6 * len(groups):
            continue
        runs = 1 + _changes(labels) * (len(labels) - 1)
        together, by_name = runs <= 1.1 * len(groups), bool(_ID_NAME.search(name))
        if by_name:
            of_agents = any(role_of(word, Hints()) == "agent" for word in words_in(name))
            fits = not of_agents and (together or not _counts_up(labels))
        else:  # not a date, a score, a topic, or the number of a round
            rounds = all(map(str.isdecimal, groups)) and max(map(len, groups.values())) < 3
            fits = together and not rounds and all(map(_is_code, groups))
        if fits:
            scores[name] = (together, by_name, len(groups))
    return max(scores, key=scores.__getitem__, default=None)


def reply_columns(rows: Rows, taken: Collection[str | None] = ()) -> tuple[str, str] | None:
    """The column of each message's own id, and that of the message which it answers."""
    own = [
        (name, labels)
        for name, labels in _labels(rows, taken, share=1)
        if len(set(labels)) > 0.9 * len(labels)
    ]
    scores = {}
    for link, values in _columns(rows, taken):
        for name, labels in own if _LINK_NAME.search(link) else ():
            at = {label: index for index, label in enumerate(labels)}
            steps = [at[to] - i for i, v in enumerate(values) if (to := _label(v)) in at]
            filled = sum(bool(_label(value)) for value in values)
            if steps and all(steps) and 2 * len(steps) >= filled:
                # Of two such columns, the other lists the answers to a message.
                scores[name, link] = (bool(re.search("(?i)to|parent|auf", link)), len(steps))
    return max(scores, key=scores.__getitem__, default=None)


def _columns(rows: Rows, taken: Collection[str | None]) -> Iterator[tuple[str, list[Any]]]:
    for name in dict.fromkeys(name for row in rows for name in row):
        if name not in taken:
            yield name, [row.get(name) for row in rows]


def _labels(
    rows: Rows, taken: Collection[str | None], share: float = 0.6
) -> Iterator[tuple[str, list[str]]]:
    """The columns in which at least `share` of the cells hold a short value, with those values."""
    for name, values in _columns(rows, taken):
        labels = [label for value in values if (label := _label(value))]
        if labels and len(labels) >= share * len(values):
            yield name, labels


def _label(value: Any) -> str:
    if value is None or isinstance(value, list | dict):
        return ""
    text = str(value).strip().removesuffix(".0")
    return text if len(text) <= _LONGEST_LABEL else ""


def _are_names(labels: list[str]) -> bool:
    """Whether these may name people or roles, and are no sentences."""
    return not any(
        label.count(" ") > 4 or label.endswith(("?", "!", "。", "？")) for label in labels
    )


def _changes(values: Sequence[object]) -> float:
    """How often a value differs from the one above it."""
    return sum(a != b for a, b in pairwise(values)) / max(len(values) - 1, 1)


def _returns(labels: list[str]) -> float:
    """How often a value is among the three above it, as when two people talk."""
    again = [label in labels[max(at - 3, 0) : at] for at, label in enumerate(labels)][2:]
    return sum(again) / len(again) if again else 1


def _counts_up(labels: list[str]) -> bool:
    """Numbers that start again and again are those of the turns."""
    steps = [int(b) - int(a) for a, b in pairwise(labels) if a.isdecimal() and b.isdecimal()]
    return 2 * steps.count(1) > len(labels)


def _is_code(label: str) -> bool:
    number = re.fullmatch(r"-?\d+[.,]\d+|-\d+|.*\d:\d\d.*", label)
    dated = not label.isdecimal() and timestamp(label, True)
    return any(map(str.isdigit, label)) and not number and not dated


def _is_speech(name: str, rows: Rows) -> bool:
    """Unlike names and categories, speech has sentences and seldom repeats."""
    texts = [text for row in rows for text in listed(row.get(name)) if isinstance(text, str)]
    spoken = (prose(text) >= len(text) > 2 and not looks_like_name(text) for text in texts)
    return any(spoken) and 4 * len(set(texts)) > min(len(texts), 50)
