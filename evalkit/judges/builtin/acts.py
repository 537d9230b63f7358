"""What each sentence does, such as to confirm a fix or to put off, and how warm it sounds."""

import hashlib
import re
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from evalkit.judges.encoder import SIZE, Vectors
from evalkit.judges.passages import Passage, Speaker
from evalkit.support.shipped import PROMPTS

ACTS: dict[Speaker, tuple[str, ...]] = {
    "customer": (
        *("asks", "problem", "informs", "complains", "unsolved", "sarcasm", "person"),
        *("accepts", "solved", "thanks", "praise", "chat"),
    ),
    "agent": (
        *("fixes", "instructs", "answers", "probes", "redirects", "stalls", "refuses", "menu"),
        *("transfers", "closes", "courtesy", "apologises", "cares", "warns"),
        *("rude", "secret", "breach"),
    ),
}
WEIGHTS = PROMPTS / "builtin.safetensors"
BUCKETS = 2**14
WIDTH = SIZE + BUCKETS + 1
"""A sentence's features: its meaning, its wording, and a constant."""

Weights = Mapping[str, Vectors]
"""A row for each feature: a column an act under `customer` and `agent`, and one under `tone`."""

_TOKEN = re.compile(r"\w+|[^\w\s]")
_HAN = re.compile(r"[\u2e80-\U0003134f]")


@dataclass(frozen=True)
class Sentence:
    """A passage, with the chance of each act."""

    passage: Passage
    vector: Vectors
    acts: dict[str, float]
    tone: float
    """How an agent's sentence sounds, from 1 for rude to 5 for warm."""

    def does(self, *acts: str) -> float:
        """The chance that it does one of these."""
        return sum(self.acts[act] for act in acts)


def features(text: str, vector: Vectors) -> tuple[NDArray[np.intp], Vectors]:
    """The columns of the features that are not 0, and their values."""
    plain = f" {unicodedata.normalize('NFKC', text).casefold().replace('’', chr(39))} "
    if len(_HAN.findall(plain)) > 0.3 * len(plain):
        grams = [plain[i : i + n] for n in (1, 2, 3) for i in range(len(plain) - n + 1)]
    else:
        words = ["^", *_TOKEN.findall(plain)]
        grams = [plain[i : i + 4] for i in range(len(plain) - 3)]
        grams += [*(f"_{word}" for word in words), *map("_".join, pairwise(words))]
    hashes = np.array([zlib.crc32(gram.encode(errors="replace")) for gram in set(grams)])
    buckets = np.unique(hashes % BUCKETS)
    columns = np.concatenate([np.arange(SIZE), SIZE + buckets, [WIDTH - 1]])
    wording = np.full(len(buckets), len(buckets) ** -0.5)
    return columns, np.concatenate([vector, wording, [1]], dtype=np.float32)


def tag(said: Sequence[Passage], vectors: Vectors, weights: Weights) -> list[Sentence]:
    """Each passage with what it does."""
    sentences = []
    for passage, vector in zip(said, vectors, strict=True):
        columns, values = features(passage.text, vector)
        odds = np.exp(values @ weights[passage.role][columns])
        acts = dict(zip(ACTS[passage.role], (odds / odds.sum()).tolist(), strict=True))
        sentences.append(Sentence(passage, vector, acts, float(values @ weights["tone"][columns])))
    return sentences


@cache
def weights_digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()


@cache
def shipped_weights() -> Weights:
    return {name: rows.astype(np.float32) for name, rows in load_file(WEIGHTS).items()}
