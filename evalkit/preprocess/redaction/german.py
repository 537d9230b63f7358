"""Which capitalised words are German words. German gives every noun a capital, as it does names."""

import math
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

_LONGEST = 40
_MARGIN = 2.5
"""How much likelier a word must be as anything else than as a name, as a natural logarithm."""
_SEEN = -20.0
"""Over this log probability, the tagger has met a word. Under it, it guesses from the parts."""


def is_german_word(word: str, surely: bool = False) -> bool:
    """True of "Zimmer" and false of "Fischer". With `surely`, compounds do not count."""
    name, other = _chances(word)
    return other - name > _MARGIN and (other > _SEEN or not surely)


@lru_cache(maxsize=65_536)
def _chances(word: str) -> tuple[float, float]:
    """The log probabilities of `word` as a proper noun and as any other part of speech."""
    tags = dict(_tagger().tag_word(word[-_LONGEST:], cutoff=10))
    name = tags.pop("NE", -math.inf)
    others = (chance for tag, chance in tags.items() if tag not in ("FM", "XY", "UNKNOWN"))
    return name, max(others, default=-math.inf)


@cache
def _tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    # With a bare file name, it would unpickle a file of that name in the working directory.
    return HanoverTagger(str(files("HanTa") / "morphmodel_ger.pgz"))
