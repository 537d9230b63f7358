"""What all commands with a daily budget have spent, by day."""

from pathlib import Path

from evalkit.store import formats
from evalkit.store.database import Database


class Ledger(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path, formats.LEDGER)

    def spent(self, day: str) -> float:
        return float(self.read("SELECT total(usd) FROM spending WHERE day = ?", day)[0][0])

    def book(self, day: str, usd: float, limit: float) -> bool:
        """Add `usd` unless the day would go over `limit`, and say whether it was added."""
        with self.writing() as sql:
            total = self.spent(day) + usd
            if usd and total > limit:
                return False
            sql.execute("INSERT OR REPLACE INTO spending VALUES (?, ?)", (day, total))
            return True
