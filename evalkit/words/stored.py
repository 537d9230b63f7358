"""German and Chinese for the English texts that a run stores, such as a built-in rule's message.

They are translated when a page is written, so any run can be shown in any language.
"""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

_BLANK = re.compile(r"\\\{(\w+)\\\}")
_PARTS = re.compile(r'(?:"[^"]*"|;(?! )|[^;])+')
_TURN = re.compile(r"Turn (?P<turn>\d+): (?P<act>.+)\.")
_LONGEST = 1000


@cache
def _texts() -> list[tuple[re.Pattern[str], dict[str, str]]]:
    known = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [(re.compile(_BLANK.sub(r"(?P<\1>.+?)", re.escape(k))), v) for k, v in known.items()]


@lru_cache(maxsize=4096)
def translate(text: str, language: str) -> str:
    """`text`, or each of its parts between semicolons. What fills a blank is translated in turn."""
    if len(text) > _LONGEST:
        return text
    parts = [part.strip() for part in _PARTS.findall(text)]
    for pattern, forms in _texts():
        match = pattern.fullmatch(text)
        if match and (len(parts) == 1 or ";" in pattern.pattern):
            values = {name: translate(value, language) for name, value in match.groupdict().items()}
            return forms[language].format(**values)
    found = [translate(part, language) for part in parts] if len(parts) > 1 else parts
    return text if found == parts else ("；" if language == "zh" else "; ").join(found)


def translate_reasons(text: str, english: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    """The sentences of the local judge's reasoning, or none if it is not all the local judge's."""
    keys = {said: key for key, said in english.items() if key.startswith(("reason.", "act."))}
    found = []
    for sentence in re.split(r"(?<=\.) (?=[A-Z])", text):
        if (match := _TURN.fullmatch(sentence)) and match["act"] in keys:
            act = other[keys[match["act"]]]
            found.append(other["reason.turn"].format(turn=match["turn"], act=act))
        elif sentence in keys:
            found.append(other[keys[sentence]])
        else:
            return []
    return found
