"""The batches that a pass fills for one model, split at the provider's limits."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from evalkit.llm.address import Address
from evalkit.llm.batch.api import BatchApi
from evalkit.llm.batch.submission import Submission
from evalkit.llm.parameters import Call
from evalkit.runs.batch.outcomes import encode_sent
from evalkit.store.batches import Item

_LONGEST_ID = 64


@dataclass
class Draft:
    """A batch that has not been sent. Its lines are in a file without a name."""

    submission: Submission
    lines: IO[bytes]
    items: list[Item] = field(default_factory=list)


class Drafts:
    """One model's drafts."""

    def __init__(self, api: BatchApi, address: Address, folder: Path) -> None:
        self._api, self._address, self._folder = api, address, folder
        self.all: list[Draft] = []
        self.keys: set[str] = set()

    def add(self, key: str, transcript: str, call: Call, usd: float) -> None:
        """Add the call for the reply `key`. Raises `Fault` for one that cannot be sent."""
        line = self._api.line(call)
        size = len(_encoded(line, "x" * _LONGEST_ID))
        if not self.all or self._is_full(self.all[-1], size):
            submission = Submission(model=self._address.model, server=self._address.identity)
            self.all.append(Draft(submission, TemporaryFile(dir=self._folder)))  # noqa: SIM115
        draft = self.all[-1]
        custom_id = f"{draft.submission.name}-{len(draft.items)}"
        draft.lines.write(_encoded(line, custom_id))
        draft.items.append(Item(custom_id, key, transcript, encode_sent(call.sent)))
        draft.submission.requests += 1
        draft.submission.tokens += call.sent.prompt_tokens
        draft.submission.usd += usd
        self.keys.add(key)

    def clear(self) -> None:
        for draft in self.all:
            draft.lines.close()
        self.all, self.keys = [], set()

    def _is_full(self, draft: Draft, size: int) -> bool:
        api = self._api
        return len(draft.items) >= api.most_requests or draft.lines.tell() + size > api.most_bytes


def _encoded(line: dict[str, Any], custom_id: str) -> bytes:
    return json.dumps({"custom_id": custom_id, **line}, separators=(",", ":")).encode() + b"\n"
