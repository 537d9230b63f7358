"""One input file, unpacked and decoded as it is read."""

import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from evalkit.readers import limits
from evalkit.readers.account import Account
from evalkit.readers.hints import Hints
from evalkit.support.errors import InputError
from evalkit.text.decoding import encoding_of
from evalkit.text.plain import plain_text, uncoloured
from evalkit.transcript import Role

log = logging.getLogger("evalkit")

_HEAD = 64 * 1024


class Origin:
    """Where records come from, and what the user said about them."""

    def __init__(
        self, name: str, hints: Hints | None = None, account: Account | None = None
    ) -> None:
        self.name = plain_text(name)
        self.hints = hints or Hints()
        self.account = account or Account()
        self.format = ""
        """That of the record which was read last."""
        self.keys_by_shape: dict[tuple[str, ...], dict[str, str]] = {}
        """What the keys of its messages were found to mean, so that all are read alike."""
        self.pair: dict[str, Role] = {}
        """The roles of two labels that were found side by side, such as `in` and `out`."""
        self._warned: set[str] = set()

    @cached_property
    def stem(self) -> str:
        """The id of a conversation that is a whole file; empty where there is no file name."""
        return "" if self.name.startswith("<") else Path(self.name.removesuffix(".gz")).stem

    def knowing(self, roles: dict[str, Role]) -> Self:
        """The same, for a conversation that says who its speakers are."""
        other = copy(self)
        other.hints = replace(self.hints, roles=self.hints.roles | roles | self.hints.roles)
        return other

    def naming(self, columns: dict[str, str]) -> Self:
        """The same, as if `--map` had named these columns."""
        other = copy(self)
        other.hints = replace(self.hints, columns=self.hints.columns | columns)
        return other

    def warn(self, kind: str, message: str) -> None:
        """Log the first warning of each kind, so that a large file does not flood the terminal."""
        if kind not in self._warned:
            self._warned.add(kind)
            placed = message.startswith((f"{self.name}:", f"{self.name},"))
            log.warning("%s%s", "" if placed else f"{self.name}: ", plain_text(message))


class Source(Origin):
    """A file. It can be read any number of times; whatever goes wrong is an `InputError`."""

    def __init__(self, path: Path, hints: Hints | None = None, name: str | None = None) -> None:
        super().__init__(name or str(path), hints)
        self.path = path

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        """The bytes, unpacked if the file is gzipped."""
        try:
            with self.path.open("rb") as file:
                yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise _Damaged(self.name, f"the packed file is damaged or cut off ({error})") from None
        except OSError as error:
            raise InputError(self.name, f"cannot be read: {error.strerror or error}") from None

    def chunks(self) -> Iterator[bytes]:
        """The bytes piece by piece, up to the limit on unpacked size."""
        with self.open() as file:
            left = limit = limits.unpacked_limit(self.path.stat().st_size)
            while chunk := file.read1(limits.MEGA):
                if (left := left - len(chunk)) < 0:
                    raise InputError(self.name, limits.too_large("unpacked, it", limit))
                yield chunk

    @cached_property
    def magic(self) -> bytes:
        """The first bytes."""
        with self.open() as file:
            return file.read(16)

    @cached_property
    def head(self) -> str:
        """The start of the text, for recognising it."""
        with self.open() as file:
            start = file.read1(_HEAD)
            with suppress(EOFError):
                start += file.read(_HEAD - len(start))
        text = start.decode(self._encoding, "replace").lstrip("\ufeff")
        return uncoloured(text).replace("\r\n", "\n").replace("\r", "\n")

    def pieces(self, size: int = limits.MEGA, *, by_line: bool = False) -> Iterator[str]:
        """The text, at most `size` characters at a time, with every line ending as `\\n`."""
        with self.open() as file:
            text = io.TextIOWrapper(file, self._encoding, "replace")  # type: ignore[type-var]
            take = text.readline if by_line else text.read
            piece = take(size).removeprefix("\ufeff") or take(size)
            while piece:
                yield piece
                piece = take(size)

    def lines(self) -> Iterator[str]:
        """The lines, with their ends. One over the limit on a record's size is an error."""
        for number, line in enumerate(self.pieces(limits.RECORD + 1, by_line=True), 1):
            if len(line) > limits.RECORD:
                raise InputError(self.at(number), limits.too_large("the line", limits.RECORD))
            yield uncoloured(line).lstrip("\ufeff")

    def text(self) -> str:
        """The whole text, up to the limit on a record's size."""
        pieces = self.pieces(limits.RECORD + 1)
        if len(text := next(pieces, "")) > limits.RECORD:
            raise InputError(self.name, limits.too_large("the text", limits.RECORD))
        return uncoloured(text).lstrip("\ufeff")

    def at(self, line: int) -> str:
        """A place in this file, for a message."""
        return f"{self.name}:{line}"

    @cached_property
    def _encoding(self) -> str:
        return encoding_of(self._sound_chunks(), self.name)

    def _sound_chunks(self) -> Iterator[bytes]:
        # What precedes the damage is still read; the damage is reported when it is reached.
        with suppress(_Damaged):
            yield from self.chunks()


class _Damaged(InputError):
    """A packed file breaks off."""
