"""Leave out of a text what the prompt already holds as the policy."""

from functools import lru_cache
from itertools import groupby

from evalkit.text.sentences import sentences

_IN_ITS_PLACE = "[as in the policy]"
_TELLING = 40  # characters; fewer may agree by chance, and save nothing


@lru_cache(maxsize=32)  # the transcripts of a run tend to share one system prompt
def without_policy(text: str, policy: str) -> str:
    """`text` with a note in place of each passage of `policy`, however its lines are wrapped."""
    if len(policy := policy.strip()) >= _TELLING:
        text = text.replace(policy, _IN_ITS_PLACE)
    known = _unspaced(policy)
    pieces, done = [], 0
    for repeated, run in groupby(sentences(text), lambda s: _unspaced(text[slice(*s)]) in known):
        spans = list(run)
        start, end = spans[0][0], spans[-1][1]
        if repeated and end - start >= _TELLING:
            pieces += [text[done:start], _IN_ITS_PLACE]
            done = end
    return "".join([*pieces, text[done:]])


def _unspaced(text: str) -> str:
    return "".join(text.split())
