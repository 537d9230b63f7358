"""The shifts that are played over HTTP, each as JSON under a key, and their judge's replies."""

from pathlib import Path

from evalkit.store import formats
from evalkit.store.database import Database


class ShiftStore(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path, formats.SHIFTS)

    def put(self, key: str, shift: str) -> None:
        self.read(
            "INSERT INTO shifts (key, shift) VALUES (?, ?) "
            "ON CONFLICT (key) DO UPDATE SET shift = excluded.shift",
            *(key, shift),
        )

    def find(self, key: str) -> str | None:
        return next((s for (s,) in self.read("SELECT shift FROM shifts WHERE key = ?", key)), None)

    def numbers(self) -> dict[str, int]:
        """Each key with its shift's number, oldest first."""
        return dict(self.read("SELECT key, number FROM shifts ORDER BY number"))
