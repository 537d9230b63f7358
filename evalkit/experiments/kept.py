"""The stored conversations of Python agents. Each holds while the user's files are the same."""

import logging

from pydantic import BaseModel

from evalkit.experiments.user_files import UserFiles
from evalkit.store.replies import Replies
from evalkit.support.digest import digest
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")


class _Stored(BaseModel):
    transcript: str
    files: dict[str, str]
    watched: bool = True
    """False for one of 0.1, where only the files that the code reads as it loads are known."""


class KeptConversations:
    def __init__(self, replies: Replies, files: UserFiles) -> None:
        self._replies, self._files = replies, files
        self._reused = self._unwatched = 0

    def get(self, key: str, id: str) -> Transcript | None:
        """The conversation under `key`, unless a file that it rests on has changed."""
        if found := self._replies.get(digest(key, "files"), [id]):
            stored = _Stored.model_validate_json(found)
        elif found := self._replies.get(key, [id]):
            stored = _Stored(transcript=found, files=self._files.used(), watched=False)
            self._save(key, stored, id)
        else:
            return None
        if not self._files.are_unchanged(stored.files):
            return None
        self._reused += 1
        self._unwatched += not stored.watched
        return Transcript.model_validate_json(stored.transcript)

    def put(self, key: str, transcript: Transcript, id: str) -> None:
        text = transcript.model_dump_json(exclude={"expected"})
        self._save(key, _Stored(transcript=text, files=self._files.used()), id)

    def say_what_was_reused(self) -> None:
        if self._reused:
            log.info(
                "%s conversations with Python agents were kept from an earlier run. If an agent"
                " has changed outside its files, as on a server, change its `version`.",
                f"{self._reused:,}",
            )
        if self._unwatched:
            log.warning(
                "%s of them are from evalkit 0.1, which did not note the files that an agent reads."
                " If one has changed since, change the variant's `version` once",
                f"{self._unwatched:,}",
            )

    def _save(self, key: str, stored: _Stored, id: str) -> None:
        self._replies.put(digest(key, "files"), stored.model_dump_json(), [id])
