"""What a Dask worker does: judge one small batch, with no store and no shared disk."""

import asyncio
import tempfile
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from evalkit.inspector import QualityInspector
from evalkit.judges.choose import JudgeChoice
from evalkit.llm.client import Client
from evalkit.llm.stored import MemoryCache
from evalkit.llm.usage import Usage
from evalkit.options import Options
from evalkit.report import Report
from evalkit.rubric.model import Rubric
from evalkit.rules.base import Rule
from evalkit.store.budget import Allowance
from evalkit.support.errors import EvalkitError, SetupError, Unavailable
from evalkit.support.event_loop import wait
from evalkit.transcript import Transcript

E = TypeVar("E", bound=EvalkitError)

_unpacked = threading.local()  # the latest job of each of a worker's threads


@dataclass(frozen=True)
class Job:
    """What a worker judges with, and the files that it names: calibration, prompts, judges."""

    token: str
    rubric: Rubric
    judges: Sequence[JudgeChoice]
    rules: Sequence[Rule]
    options: Options
    fingerprint: str | None
    files: dict[str, bytes] = field(default_factory=dict)

    def packed(self) -> Self:
        """The job with the content of its files."""
        judges = {f"judge{n}": judge for n, judge in enumerate(self.judges)}
        options = self.options
        named = {**judges, "escalate_to": options.escalate_to, "calibration": options.calibration}
        files = [
            (name, Path(path))
            for name, path in named.items()
            if isinstance(path, str | Path) and path not in ("local", "none")
        ]
        files += (
            [("prompts", file) for file in options.prompts.iterdir()] if options.prompts else []
        )
        content = {
            f"{name}/{file.name}": file.read_bytes() for name, file in files if file.is_file()
        }
        return replace(self, files=content)

    def unpacked(self, folder: Path) -> Self:
        """The job, with its files written under `folder`."""
        moved: dict[str, Path] = {}
        for name, content in self.files.items():
            file = folder / name
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(content)
            moved[file.parent.name] = file.parent if file.parent.name == "prompts" else file
        changes: dict[str, Any] = {n: moved[n] for n in ("calibration", "prompts") if n in moved}
        if "escalate_to" in moved:
            changes["escalate_to"] = str(moved["escalate_to"])
        judges = [moved.get(f"judge{n}", judge) for n, judge in enumerate(self.judges)]
        return replace(self, judges=judges, options=Options(**{**dict(self.options), **changes}))


@dataclass(frozen=True)
class Batch:
    """Transcripts, the replies that are stored about them, and the dollars that they may take."""

    transcripts: Sequence[Transcript]
    replies: dict[str, str]
    usd: float | None
    claim: str | None
    """With a budget, the name of an event that marks this batch as begun."""


@dataclass
class Outcome:
    """All that the driver must store, also of a batch that failed half-way."""

    reports: list[Report] = field(default_factory=list)
    replies: list[tuple[str, str, Sequence[str]]] = field(default_factory=list)
    """Each that was bought: its key, itself, and the transcripts that it is about."""
    found: list[tuple[str, Sequence[str]]] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    spent: float = 0.0
    short: bool = False
    """The batch's dollars did not cover a call."""
    halt: Unavailable | None = None
    error: EvalkitError | None = None


def judge_batch(sent: Job, batch: Batch) -> Outcome | None:
    """The batch's outcome, or None if a worker that has died began it, and spent its dollars."""
    if batch.claim:
        from distributed import Event

        if (begun := Event(batch.claim)).is_set():
            return None
        begun.set()
    outcome = Outcome()
    job, shared = _unpack(sent)
    allowance = None if batch.usd is None else Allowance(batch.usd)
    client = shared.branch(cache=_Cache(batch.replies, outcome), budget=allowance)
    inspector = QualityInspector(
        job.rubric, job.judges, rules=job.rules, client=client, **dict(job.options)
    )
    if inspector.setup.fingerprint != sent.fingerprint:
        raise SetupError(
            "a Dask worker would judge otherwise than this machine: give both the same evalkit, "
            "and name the model's server with --api-base"
        )
    try:
        wait(_inspect(inspector, batch.transcripts, outcome))
    except EvalkitError as error:
        outcome.error = _bare(error)
    outcome.usage, outcome.halt = client.usage, inspector.halt and _bare(inspector.halt)
    if allowance:
        outcome.spent = allowance.taken
        outcome.short = allowance.refused and not all(map(_paid_for, outcome.reports))
    return outcome


def _bare(error: E) -> E:
    """`error` without its causes, which may not pickle."""
    return type(error)(*error.args)


def _paid_for(report: Report) -> bool:
    return not any(result.fallback or result.error for result in report.dimensions)


async def _inspect(
    inspector: QualityInspector, transcripts: Sequence[Transcript], outcome: Outcome
) -> None:
    rest = iter(transcripts)

    async def lane() -> None:
        for transcript in rest:
            outcome.reports.append(await inspector.ainspect_in_batch(transcript))

    lanes = [lane() for _ in range(min(inspector.window, len(transcripts)))]
    for failure in await asyncio.gather(*lanes, return_exceptions=True):
        if failure:
            raise failure


def _unpack(sent: Job) -> tuple[Job, Client]:
    """The inspector of a job, made once a worker.

    One client serves a job's batches, so that its pace and an endpoint's health carry over.
    """
    if getattr(_unpacked, "token", None) != sent.token:
        _unpacked.folder = tempfile.TemporaryDirectory(prefix="evalkit-")
        _unpacked.job = sent.unpacked(Path(_unpacked.folder.name))
        _unpacked.client = Client(sent.options)
        _unpacked.token = sent.token
    return _unpacked.job, _unpacked.client


class _Cache(MemoryCache):
    def __init__(self, replies: dict[str, str], outcome: Outcome) -> None:
        super().__init__()
        self.replies, self._sent = dict(replies), replies
        self._outcome = outcome

    def about(self, ids: Collection[str]) -> dict[str, str]:
        return self._sent

    def get(self, key: str, subjects: Sequence[str]) -> str | None:
        if key in self.replies:
            self._outcome.found.append((key, subjects))
        return super().get(key, subjects)

    def put(self, key: str, reply: str, subjects: Sequence[str]) -> None:
        self._outcome.replies.append((key, reply, subjects))
        super().put(key, reply, subjects)
