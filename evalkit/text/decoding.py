"""Which encoding a file was saved in.

General detectors often take a short German or Chinese file for another language, so the encodings
that Windows and Excel use for those are tested first.
"""

import codecs
import logging
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from evalkit.errors import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE = 256 * 1024
_WESTERN = ("cp1252", "mac_roman", "cp850")
_USUAL = Counter(2 * "äöüß’" + "äöüßÄÖÜéèêàâçñáíóúãõ€£§°„“”‘’–—…«»\xa0")
"""How much each character speaks for the encoding that gives it."""
_ESCAPED = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile("[^\0-\x7f]")


class Encoding(NamedTuple):
    name: str
    doubt: str = ""
    """What to tell the user, where the choice is not safe."""


def read_text(path: Path, limit: int = 32 * 1024 * 1024) -> str:
    """A whole small file in any encoding, with every line ending as `\\n`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(str(path), f"cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(str(path), f"is larger than the limit of {limit:,} bytes")
    name, doubt = detect([data])
    if doubt:
        logging.getLogger("evalkit").warning("%s: %s", path, doubt)
    text = mend(data.decode(name, "surrogateescape" if name == "utf-8-sig" else "replace"))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def detect(chunks: Iterable[bytes]) -> Encoding:
    """Looks at the whole file, since its first umlaut may stand on the last line."""
    chunks = iter(chunks)
    head = next(chunks, b"")
    if wide := _wide(head):
        return Encoding(wide)
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    valid = invalid = 0
    sample = b""
    for chunk in chain([head], chunks):
        if chunk.isascii():
            continue
        text = decoder.decode(chunk)
        stray = len(_ESCAPED.findall(text))
        invalid += stray
        valid += len(text) - len(text.encode("ascii", "ignore")) - stray
        if stray and len(sample) < _SAMPLE:
            sample += b"\n".join(line for line in chunk.splitlines() if not line.isascii())
    if not invalid:
        return Encoding("utf-8-sig")
    # Chinese in GB18030 forms valid UTF-8 by chance, at up to about one character in two.
    if not head.startswith(codecs.BOM_UTF8) and (valid < invalid or _is_chinese(sample, 0.95)):
        legacy = _legacy(sample[:_SAMPLE])
        if not valid or legacy.name not in _WESTERN:
            return legacy
    return Encoding("utf-8-sig", "is UTF-8 but for some bytes, which were read as Windows-1252")


def mend(text: str) -> str:
    """`text` with the bytes that its encoding could not read taken as Windows-1252."""
    return _ESCAPED.sub(lambda m: bytes([ord(m[0]) & 0xFF]).decode("cp1252", "replace"), text)


def _wide(head: bytes) -> str | None:
    for mark, name in _MARKS.items():
        if head.startswith(mark):
            return name
    even, odd = head[0:4096:2].count(0), head[1:4096:2].count(0)
    if max(even, odd) > max(min(len(head), 4096) / 40, 3 * min(even, odd), 3):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _legacy(sample: bytes) -> Encoding:
    # Western text has its letters beyond ASCII alone or in pairs; other scripts have long runs.
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    western = sum(run for run in runs if run > 3) <= 0.3 * sum(runs)
    if _is_chinese(sample, 0.9 if western else 0.55):
        return Encoding("gb18030")
    if western:
        return Encoding(
            max(_WESTERN, key=lambda name: sum(_USUAL[c] for c in sample.decode(name, "ignore")))
        )
    from charset_normalizer import from_bytes

    guess = from_bytes(sample).best()
    name = guess.encoding if guess else "cp1252"
    return Encoding(
        name, f"is not UTF-8 and was read as {name}; if that is wrong, save it as UTF-8"
    )


def _is_chinese(sample: bytes, share: float) -> bool:
    """Whether, as GB18030, that share of it is punctuation and the 3,755 commonest characters."""
    found = _BEYOND_ASCII.findall(sample[:_SAMPLE].decode("gb18030", "replace"))
    codes = [character.encode("gb2312", "ignore") for character in found]
    common = sum(b"\xa1" <= code < b"\xa4" or b"\xb0" <= code < b"\xd8" for code in codes)
    return bool(found) and common >= share * len(found)
