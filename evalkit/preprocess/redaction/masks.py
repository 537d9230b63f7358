"""What a mask looks like. It is as long as what it hides, and one value has one letter."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from string import ascii_uppercase
from typing import NamedTuple

from evalkit.text.personal import Found, Kind
from evalkit.transcript import Transcript, Turn

BLANK = "█"
"""Stands for each character of a mask while a text is searched."""

SPELLED_EMAIL = "spelled_email"
"""An email in words. It has the email's letter but its own label, as no rule takes it for one."""

_LABELS = {
    "card": "CARD",
    "iban": "IBAN",
    "email": "EMAIL",
    SPELLED_EMAIL: "MAIL",
    "phone": "PHONE",
    "chinese_id": "ID",
    "name": "NAME",
    "address": "ADDRESS",
    "secret": "SECRET",
    "birth": "BIRTH",
    "document": "DOC",
    "user": "USER",
}
_KINDS = {label[0]: kind for kind, label in _LABELS.items() if label[0] in "EMPNASBDU"} | {
    label: kind for kind, label in _LABELS.items()
}
_BY_FORM: tuple[Kind, ...] = ("card", "iban", "email", "phone", "chinese_id")
_MASK = re.compile(
    rf"\[(?:(?P<label>{'|'.join(_KINDS)})-)?(?P<letters>[A-Z]{{1,4}})\**(?(label)[0-9]{{0,4}})\]"
    r"|(?P<circled>[Ⓐ-Ⓩ])\*?|\*(?P<secret>[A-Z])\*{1,2}"
)
_ENDING = re.compile(r"(?<![0-9])[0-9]{3,4}(?![0-9])")
_QUOTED = re.compile(f'"{BLANK}+"')
_PSEUDONYM = re.compile(rf"(?:{'|'.join(_BY_FORM)})-x[0-9a-f]{{10}}")


class Hit(NamedTuple):
    """A place to mask. Hits of one kind with the same key get the same letter."""

    start: int
    end: int
    kind: str
    key: str


class Masks:
    """The masks of one transcript. Letters that it holds already are not given out again."""

    def __init__(self, texts: list[str]) -> None:
        self._letters: dict[tuple[str, str], str] = {}
        self._taken: defaultdict[str, set[str]] = defaultdict(set)
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(count)
        self._numbers_given: dict[str, tuple[str, str]] = {}
        """The masks of cards, IBANs, phones and IDs, each with its kind and key."""
        self._endings: dict[tuple[str, str], str] = {}
        for text in texts:
            for mask in _masks(text):
                self._taken[family(mask.kind)].add(mask.key)

    def mask(self, kind: str, key: str, length: int) -> str:
        """`[NAME-A****]`, or where that is too long `[N-A]`, `[A]` or `Ⓐ`."""
        label, kind = _LABELS[kind], family(kind)
        if (kind, key) not in self._letters:
            free = map(_letters, self._numbers[kind])
            self._letters[kind, key] = next(each for each in free if each not in self._taken[kind])
        letters = self._letters[kind, key]
        starts, end = [f"[{label}-{letters}", f"[{label[0]}-{letters}"], "]"
        if len(starts[1]) + len(ending := self._endings.get((kind, key), "")) < length:
            end = f"{ending}]"
        for start in [*starts, f"[{letters}"] if kind == "name" else starts:
            if len(start) + len(end) <= length:
                mask = start.ljust(length - len(end), "*") + end
                if kind in _BY_FORM and kind != "email":
                    self._numbers_given[mask] = kind, key
                return mask
        if len(letters) == 1 and kind == "name":
            return chr(ord("Ⓐ") + ascii_uppercase.index(letters)).ljust(length, "*")
        if len(letters) == 1 and kind == "secret" and length > 2:
            return f"*{letters}".ljust(length, "*")
        return "*" * length

    def show_endings(self, said: str) -> Callable[[str], list[Hit]]:
        """Let a number's mask end in its last digits from now on, where `said` holds those.

        Gives what finds the masks that are to be written anew, such as `[CARD-A****1234]`.
        """
        stated = set(_ENDING.findall(blanked(said)))
        for kind, key in self._numbers_given.values():
            self._endings[kind, key] = next((e for e in (key[-4:], key[-3:]) if e in stated), "")
        given = list(self._numbers_given.items())
        old = {mask: whose for mask, whose in given if self.mask(*whose, len(mask)) != mask}
        return lambda text: [
            Hit(*m.span(), *old[m[0]]) for m in _MASK.finditer(text) if m[0] in old
        ]


def family(kind: str) -> str:
    """The kind whose letters and pseudonyms `kind` shares."""
    return "email" if kind == SPELLED_EMAIL else kind


def _letters(number: int) -> str:
    """A, B, ... Z, AA, ...: a digit in a mask could be taken for a figure."""
    rest, last = divmod(number, 26)
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[last]


def _masks(text: str) -> Iterator[Hit]:
    for mask in _MASK.finditer(text):
        if mask["circled"]:
            yield Hit(*mask.span(), "name", ascii_uppercase[ord(mask["circled"]) - ord("Ⓐ")])
        elif mask["secret"]:
            yield Hit(*mask.span(), "secret", mask["secret"])
        elif mask["label"] or len(mask[0]) <= 4:
            yield Hit(*mask.span(), _KINDS[mask["label"] or "NAME"], mask["letters"])


def find_masks(text: str) -> Iterator[Found]:
    """Where `redact` hid what `find_personal` finds."""
    for mask in _masks(text):
        for kind in _BY_FORM:
            if mask.kind == kind:
                yield Found(mask.start, mask.end, kind, mask.key)


def blanked(text: str) -> str:
    """`text` with its masks and pseudonyms blanked, so that none is taken for a name."""
    return _PSEUDONYM.sub(lambda each: BLANK * len(each[0]), blank(text, list(_masks(text))))


def blank(text: str, hits: Sequence[Hit]) -> str:
    """`text` with `BLANK` at the `hits`, which may overlap."""
    if not hits:
        return text
    letters = list(text)
    for start, end, *_ in hits:
        letters[start:end] = BLANK * (end - start)
    return "".join(letters)


def holds_mask(text: str) -> bool:
    return any(_masks(text))


def has_masks(transcript: Transcript) -> bool:
    """Whether a turn holds a mask."""
    return any(holds_mask(turn.text) for turn in transcript.turns)


def same_but_for_masks(some: Sequence[Turn], others: Sequence[Turn]) -> bool:
    """Whether these turns say the same wherever neither has a mask. This needs no model."""
    return len(some) == len(others) and all(
        one.role == other.role and _agree(one.text, other.text)
        for one, other in zip(some, others, strict=True)
    )


def _agree(one: str, other: str) -> bool:
    if one == other or len(one) != len(other):
        return one == other
    # A masked number in JSON gains quotes.
    one, other = (_QUOTED.sub(lambda m: BLANK * len(m[0]), blanked(each)) for each in (one, other))
    return all(a == b or BLANK in (a, b) for a, b in zip(one, other, strict=True))
