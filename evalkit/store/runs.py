"""`run.db`: its tables, and the lock on its folder.

Each time a folder is scored into is a *scoring*. Its `members` list its input in order and point
at `results`, which are keyed by the transcript and all that shaped its report, so scorings share
them. Reports show the latest scoring that is `shown`: one that fails early hides nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from evalkit.llm.usage import Usage
from evalkit.store import replies
from evalkit.store.database import Database, Layout
from evalkit.summary.gates import Gates
from evalkit.support.errors import SetupError

FILE = "run.db"
REPORTS = ("summary.json", "results.jsonl", "results.csv", "evidence.csv", "report.html")

_TABLES = (
    """CREATE TABLE IF NOT EXISTS scorings (
        number INTEGER PRIMARY KEY, shown INTEGER NOT NULL, setup TEXT NOT NULL,
        state TEXT NOT NULL)""",
    """CREATE TABLE IF NOT EXISTS members (
        scoring INTEGER, position INTEGER, id TEXT NOT NULL, key TEXT NOT NULL,
        PRIMARY KEY (scoring, position)) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS members_by_id ON members (id, scoring)",
    # `settled`: no error and no stand-in. `replies`: how many model replies it rests on.
    """CREATE TABLE IF NOT EXISTS results (
        key TEXT PRIMARY KEY, id TEXT NOT NULL, settled INTEGER NOT NULL,
        replies INTEGER NOT NULL, transcript TEXT NOT NULL, report TEXT NOT NULL)""",
    # `said`: a hash of the text that the person saw.
    """CREATE TABLE IF NOT EXISTS labels (
        id TEXT, dimension TEXT, rater TEXT, said TEXT NOT NULL, label TEXT NOT NULL,
        PRIMARY KEY (id, dimension, rater))""",
    """CREATE TABLE IF NOT EXISTS overrules (
        id TEXT, kind TEXT, name TEXT, said TEXT NOT NULL, overrule TEXT NOT NULL,
        PRIMARY KEY (id, kind, name))""",
    # Files elsewhere that hold the run's words, which `forget` must reach.
    """CREATE TABLE IF NOT EXISTS copies (
        path TEXT PRIMARY KEY, kind TEXT NOT NULL, content TEXT)""",
    *replies.TABLES,
)
_LAYOUT = Layout("run", mark=0x45564B52, version=1, tables=_TABLES)

SHOWN = "(SELECT max(number) FROM scorings WHERE shown)"
"""In SQL, the number of the scoring that reports show."""


class Scoring(BaseModel):
    """How one scoring went: what a summary cannot tell from the reports."""

    time: datetime
    gates: Gates = Gates()
    partial: bool = True
    stopped: str | None = None
    reused: int = 0
    unread: int = 0
    unread_records: list[str] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)


def open_store(folder: Path, *, create: bool = False) -> Database:
    """The store in a run's folder."""
    if not create and not (folder / FILE).is_file():
        cause = f"it has no {FILE}" if folder.is_dir() else "there is no such folder"
        raise SetupError(f"{folder} is not a run: {cause}. `evalkit score` makes one")
    return Database(folder / FILE, _LAYOUT)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Have `folder` to oneself, making it if need be. The lock ends with its process."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise SetupError(
            f"{folder} is in use by another evalkit process. Wait for it, or choose another folder"
        ) from None
    except FileExistsError:
        raise SetupError(f"{folder} is a file; a run needs a folder") from None
    except OSError as error:
        raise SetupError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
