"""German and Chinese for the English texts that a run stores, such as a built-in rule's message.

They are translated when a page is written, so any run can be shown in any language.
"""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

_BLANK = re.compile(r"\\\{(\w+)\\\}")
_PARTS = re.compile(r'(?:"[^"]*"|;(?! )|[^;])+')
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
