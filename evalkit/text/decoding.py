"""Which encoding a file was saved in."""

import re
from collections.abc import Iterable
from pathlib import Path

from charset_normalizer import from_bytes

from evalkit.support.errors import InputError

# What Windows, Excel and other programs write for English, German and Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030"]
_SAMPLE = 256 * 1024
_WHOLE_WORDS = re.compile(rb".*[\0-\x2f]", re.DOTALL)  # no character goes on after such a byte


def read_text(path: Path, limit: int = 32 * 1024 * 1024) -> str:
    """A whole small file in any encoding, with every line ending as `\\n`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(str(path), f"cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(str(path), f"is larger than the limit of {limit:,} bytes")
    text = data.decode(encoding_of([data], str(path)), "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(chunks: Iterable[bytes], place: str) -> str:
    """The name of the encoding. Raises `InputError` for UTF-8 that is mixed with another."""
    sample = _sample(chunks)
    foreign = [
        line for line in sample.splitlines() if line.decode(errors="ignore").encode() != line
    ]
    if b"\0" not in sample and 2 * sum(map(len, foreign)) < len(sample):
        if foreign:
            start = foreign[0][:60].decode(errors="replace")
            raise InputError(place, f"is UTF-8 but for the line {start!r}; save all as UTF-8")
        return "utf-8"  # from a few odd characters, a detector may take it for Windows-1252
    best = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False
    ).best()
    return best.encoding if best else "utf-8"


def _sample(chunks: Iterable[bytes]) -> bytes:
    """The lines that are not ASCII, since the first umlaut may stand on the last line."""
    sample = rest = b""
    for chunk in chunks:
        if not sample and b"\0" in chunk[:4096]:  # UTF-16 and UTF-32 have other line ends
            return chunk[:_SAMPLE]
        if whole := _WHOLE_WORDS.match(rest := rest + chunk):
            rest = rest[whole.end() :]
            sample += b"".join(line for line in whole[0].splitlines(True) if not line.isascii())
        if len(sample) > _SAMPLE:
            break
    return sample or rest or b" "
