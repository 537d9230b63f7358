"""The shifts that are played over HTTP, in one SQLite file."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from evalkit.helpdesk.shift import Shift
from evalkit.store.shifts import ShiftStore
from evalkit.support.digest import digest
from evalkit.support.errors import EvalkitError


class UnknownToken(EvalkitError):
    """No shift has this token."""


class Shifts(ShiftStore):
    """Shifts by token, of which only a hash is kept."""

    def add(self, shift: Shift) -> str:
        """The new shift's token."""
        token = secrets.token_hex(20)
        self.put(digest(token), shift.model_dump_json())
        return token

    def get(self, token: str) -> Shift:
        if (shift := self.find(digest(token))) is None:
            raise UnknownToken("no shift has this token; POST /api/sim/runs starts one")
        return Shift.model_validate_json(shift)

    @contextmanager
    def changing(self, token: str) -> Iterator[Shift]:
        """The shift, which is saved afterwards unless an error is raised."""
        with self.writing():
            yield (shift := self.get(token))
            self.put(digest(token), shift.model_dump_json())

    def numbered(self, tokens: Collection[str] = ()) -> Iterator[tuple[int, Shift]]:
        """All shifts, or those with `tokens`, oldest first."""
        numbers, wanted = self.numbers(), {digest(token): token for token in tokens}
        if unknown := [token for key, token in wanted.items() if key not in numbers]:
            raise UnknownToken(f"{self.path}: no shift has the token {unknown[0]}")
        for key, number in numbers.items():
            if key in wanted or not wanted:
                yield number, Shift.model_validate_json(self.find(key) or "")
