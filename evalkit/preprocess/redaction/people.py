"""The people of one transcript, and where a text names them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from evalkit.preprocess.redaction.common_words import is_common
from evalkit.preprocess.redaction.masks import Hit

HAN = "\u3400-\u9fff"
TITLES = "先生|女士|小姐|太太|老师|师傅|经理|医生|同学|阿姨|老板|总(?![是共计额价结算部之体])"
WORD = regex.compile(r"(?:[OD]'(?=\p{Lu}))?[[\p{L}\p{M}]--\p{Han}]+", regex.V1)
PARTICLES = frozenset(
    [
        "von",
        "van",
        "de",
        "der",
        "den",
        "del",
        "della",
        "di",
        "da",
        "dos",
        "du",
        "la",
        "le",
        "al",
        "el",
        "bin",
        "ibn",
        "ter",
        "zu",
    ]
)

Who = Literal["speaker", "listener", "staff", "other"]

_HAN_WORD = re.compile(f"[{HAN}]+")
_GAP = re.compile(r"[ _.-]|  ")
_SUFFIX = re.compile(r" (?:II|III|IV|VI{1,3}|[JS]r|[IV](?=\. [a-z]))\b")
_VERB = re.compile(r"(?i) (?:i|you|we|it|they|this|that|the|be|do|not|ich|er|sie|\d)\b")


class Mention(NamedTuple):
    """A name in a text, and whose it is to the one who wrote the text."""

    start: int
    end: int
    who: Who
    sure: bool = False


class People:
    """Knows that "Anna Müller", "Ms Mueller" and "anna" are one person, and who is an agent."""

    def __init__(self, is_ordinary: Callable[[str], bool]) -> None:
        self._is_ordinary = is_ordinary
        self._people: list[set[str]] = []
        self._bearers: defaultdict[str, list[int]] = defaultdict(list)
        self._in_lower_case: set[str] = set()
        self._agents: list[set[str]] = []
        self._sure: set[str] = set()

    def add_agent(self, name: str) -> None:
        """Keep this name, except where a customer is known to have it too."""
        if (words := _words(name)) and words not in self._agents:
            self._agents.append(words)

    def add(self, name: str, sure: bool) -> None:
        """Mask this name. Unless it is `sure` to be no agent's, an agent's name comes first."""
        words = _words(name)
        if not words or (not sure and self._is_agent(words)):
            return
        if sure:
            self._sure |= words
        self._in_lower_case.update(word for word in WORD.findall(name) if word.islower())
        known = sorted({number for word in words for number in self._bearers.get(word, ())})
        same = (n for n in known if words <= self._people[n] or words >= self._people[n])
        number = next(same, len(self._people))
        if number == len(self._people):
            self._people.append(set())
        for word in words - self._people[number]:
            self._people[number].add(word)
            self._bearers[word].append(number)

    def hits(self, text: str) -> Iterator[Hit]:
        """Where `text`, in simplified characters, names one of the people."""
        if not self._people:
            return
        for run in self._runs(text):
            words = {self._known(word[0]) for word in run}
            if self._is_kept(words) or (len(run) == 1 and self._is_a_word(text, run[0])):
                continue
            if bearer := self._bearer(words):
                suffix = _SUFFIX.match(text, run[-1].end())
                yield Hit(run[0].start(), (suffix or run[-1]).end(), "name", bearer)
        for word in self._bearers if not text.isascii() else ():
            if _HAN_WORD.match(word) and word in text and not self._is_kept({word}):
                alone = rf"{word}(?={TITLES})|(?<=[姓小老]){word}|^{word}$"
                for match in re.finditer(word if len(word) > 1 else alone, text):
                    yield Hit(*match.span(), "name", str(self._bearers[word][0]))

    def _runs(self, text: str) -> Iterator[list[regex.Match[str]]]:
        """Known words in a row that can be one person's name, with initials between them."""
        run: list[regex.Match[str]] = []
        reach = 0
        for word in WORD.finditer(text):
            goes_on = bool(run and _GAP.fullmatch(text, reach, word.start()))
            if known := self._known(word[0]):
                words = {known, *(self._known(each[0]) for each in run)}
                if run and not (goes_on and len(run) < 8 and self._is_one_name(words)):
                    yield run
                    run = []
                run.append(word)
                reach = word.end()
            elif goes_on and (len(word[0]) == 1 or word[0] in PARTICLES):
                reach = word.end() + text.startswith(". ", word.end())
        if run:
            yield run

    def _known(self, word: str) -> str:
        """`word` as it is known, perhaps without the s of a German genitive; else empty."""
        key = _key(word)
        for form in (key, key.removesuffix("s") if word[0].isupper() and len(key) > 4 else key):
            if form in self._bearers or any(form in agent for agent in self._agents):
                return form
        return ""

    def _bearer(self, words: set[str]) -> str:
        bearers = self._bearers.get(min(words), ())
        return next((str(number) for number in bearers if words <= self._people[number]), "")

    def _is_one_name(self, words: set[str]) -> bool:
        return bool(self._bearer(words)) or self._is_agent(words)

    def _is_agent(self, words: set[str]) -> bool:
        return any(words <= agent for agent in self._agents)

    def _is_kept(self, words: set[str]) -> bool:
        return self._is_agent(words) and not words <= self._sure

    def _is_a_word(self, text: str, word: regex.Match[str]) -> bool:
        """Whether this is "mark" or "Will you", and not Mark or Will."""
        if not self._is_ordinary(word[0]):
            return False
        if word[0].islower():
            return word[0] not in self._in_lower_case
        return word[0] in ("Will", "May", "Mark") and _VERB.match(text, word.end()) is not None


def _words(name: str) -> set[str]:
    """The words by which someone of this name is called. 王小明 is also 王 and 小明."""
    latin = [word for word in WORD.findall(name) if len(word) > 1 and word not in PARTICLES]
    words = {_key(word) for word in latin if not is_common(word)}
    chinese = _HAN_WORD.findall(re.sub(f"(?:{TITLES})$", "", name))
    if len(chinese) == 1 and len(whole := chinese[0]) <= 3 and whole[0] not in "小老阿":
        words |= {whole[0], whole[1:] if len(whole) == 3 else whole}
    return words | set(chinese)


@lru_cache(maxsize=65_536)
def _key(word: str) -> str:
    """The same for Müller, MUELLER and Muller."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if c.isalpha())
    return re.sub("(?<=[aou])e(?=.)", "", bare) if len(bare) > 4 else bare
