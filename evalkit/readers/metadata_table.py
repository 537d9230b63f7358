"""`--metadata`: a table whose columns are added to the transcripts' metadata."""

from os import PathLike

from evalkit.readers.columns import column, named
from evalkit.readers.hints import Hints
from evalkit.readers.scratch import Groups
from evalkit.readers.source import log
from evalkit.readers.surroundings import id_text
from evalkit.readers.tables import read_table
from evalkit.support.errors import InputError
from evalkit.transcript import Transcript


class MetadataTable:
    """Joined by its id column. Without one, its first column is looked up in the metadata."""

    def __init__(self, path: str | PathLike[str], hints: Hints) -> None:
        self._name = str(path)
        self._rows = Groups()
        self._key = ""
        self._by_id = False
        self._matched = self._missed = 0
        for place, cells, *_ in read_table(path):
            if not self._key:
                id_column = column("id", tuple(cells), hints)
                self._key, self._by_id = id_column or next(iter(cells)), id_column is not None
            key = cells.pop(self._key)
            cells = {name: value for name, value in cells.items() if value}
            if key and self._rows.get(key) not in ([], [cells]):
                raise InputError(place, f"{self._key} {key!r} has a second row, which differs")
            if key and not self._rows.get(key):
                self._rows.add(key, cells)
        if not self._key:
            raise InputError(self._name, "has no rows below its header")

    def join(self, transcript: Transcript) -> Transcript:
        for key in self._keys(transcript):
            if rows := self._rows.get(key):
                self._matched += 1
                return transcript.model_copy(update={"metadata": transcript.metadata | rows[0]})
        self._missed += 1
        return transcript

    def _keys(self, transcript: Transcript) -> list[str]:
        field = named(self._key, tuple(transcript.metadata))
        keys = [id_text(transcript.metadata[field])] if field else []
        if self._by_id:
            return [transcript.id, *keys]
        agents = (turn.speaker for turn in transcript.turns if turn.role == "agent")
        return [*keys, transcript.id, *dict.fromkeys(filter(None, agents))]

    def report(self) -> None:
        if self._missed:
            total = self._matched + self._missed
            message = "%s: its column %r has no row for %d of %d transcripts"
            log.warning(message, self._name, self._key, self._missed, total)
