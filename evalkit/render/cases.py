"""The transcripts that go into the page: chosen as they stream by, then packed.

Each has a short row for the table and its full data, which the browser unpacks when it is needed.
"""

import base64
import gzip
import heapq
import json
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import IO

from markupsafe import Markup
from pydantic_core import to_json

from evalkit.labels.label import Label
from evalkit.report import Report
from evalkit.summary.facets import Facets
from evalkit.support.pages import script_safe
from evalkit.transcript import Transcript

MOST_CASES = 10_000
MOST_BYTES = 13_000_000
"""Of packed transcripts. With the rest of the page, the file stays under 15 MB."""

_MOST_UNPACKED = 150_000_000  # What a phone's browser can still search.
_PLAIN_UP_TO = 2_000_000  # A small page stays text that a mail filter or grep can read.
_PACK_BYTES = 400_000
_EXAMPLES = 50
_NOT_SHOWN = {"turns": {"__all__": {"arguments", "call_id"}}}


@dataclass(frozen=True)
class Pack:
    """The rows and the data of some transcripts: each a JSON list, or that gzipped in base64."""

    count: int
    rows: Markup
    cases: Markup


class Cases:
    """Keeps the transcripts that matter most, in `spool` rather than in memory."""

    def __init__(self, spool: IO[bytes], quoted: Container[str] = ()) -> None:
        """`quoted` are the ids that the page links to."""
        self._spool, self._quoted = spool, quoted
        self._seen = 0
        self._examples: Counter[str] = Counter()
        self._kept: list[tuple[int, float, int, int, int]] = []

    def add(
        self,
        transcript: Transcript,
        report: Report,
        labels: Sequence[Label],
        about: tuple[Facets, list[str], date | None],
    ) -> None:
        facets, findings, day = about
        settled = report.settled
        self._seen += 1
        # The first few of each kind come before all else, so that a common fault hides no rare one.
        kinds = [settled.verdict, *findings, *(each.key for each in report.groups.values())]
        self._examples.update(kinds)
        example = min(self._examples[kind] for kind in kinds) <= _EXAMPLES
        urgency = _urgency(settled)
        rank = (
            (example or bool(labels)) + 2 * (report.id in self._quoted or bool(report.final)),
            urgency,
            -self._seen,
        )
        if len(self._kept) >= MOST_CASES and rank < self._kept[0][:3]:
            return
        row = {
            "id": report.id,
            "order": [-urgency, self._seen],
            "verdict": settled.verdict,
            "score": settled.score,
            "machine": report.verdict,
            "scores": [[d.choice or d.score, d.passed] for d in settled.dimensions],
            "sections": [[section.name, section.score] for section in settled.sections],
            "findings": findings,
            "facets": {key: [value[:81] for value in values] for key, values in facets.items()},
            "day": day,
            "topic": report.topic,
            "cause": report.cause,
            "gist": _opening(transcript)[:140],
        }
        data = b"%b\n[%b,%b,%b]" % (
            to_json(row, inf_nan_mode="null"),
            transcript.model_dump_json(exclude_defaults=True, exclude=_NOT_SHOWN).encode(),
            report.model_dump_json(exclude_defaults=True, exclude={"metadata"}).encode(),
            to_json(labels),
        )
        keep = heapq.heappush if len(self._kept) < MOST_CASES else heapq.heapreplace
        keep(self._kept, (*rank, self._spool.tell(), len(data)))
        self._spool.write(data)

    def packs(self) -> list[Pack]:
        """As many of the kept transcripts as there is room for."""
        plain = sum(size for *_, size in self._kept) <= _PLAIN_UP_TO
        packs: list[Pack] = []
        room, unpacked, misses = MOST_BYTES, 0, 0
        for batch in self._batches():
            rows, cases = zip(*(data.split(b"\n") for data in batch), strict=True)
            pack = Pack(len(batch), _encoded(rows, plain), _encoded(cases, plain))
            size, weight = len(pack.rows) + len(pack.cases), sum(map(len, batch))
            if size <= room and unpacked + weight <= _MOST_UNPACKED:
                packs.append(pack)
                room, unpacked = room - size, unpacked + weight
            elif (misses := misses + 1) > 5:  # One huge transcript must not shut out the rest.
                break
        return packs

    def _batches(self) -> Iterator[list[bytes]]:
        batch: list[bytes] = []
        total = 0
        for *_, start, size in sorted(self._kept, reverse=True):
            if batch and total + size > _PACK_BYTES:
                yield batch
                batch, total = [], 0
            self._spool.seek(start)
            batch.append(self._spool.read(size))
            total += size
        if batch:
            yield batch


def ids_in(page: Path) -> set[str]:
    """The ids of the transcripts that a page holds."""
    packs = re.findall(rb"<script[^>]* data-rows>([^<]*)<", page.read_bytes())
    lists = (p if p.startswith(b"[") else gzip.decompress(base64.b64decode(p)) for p in packs)
    return {row["id"] for rows in lists for row in json.loads(rows)}


def _urgency(report: Report) -> float:
    """Critical failures, failures, errors, doubts, the rest; within each, low scores first."""
    if report.verdict in ("fail", "error"):
        step = 4 if report.critical else 3 if report.verdict == "fail" else 2
    else:
        step = int(report.needs_review)
    return round(1000 * step - (report.score or 0), 1)


def _opening(transcript: Transcript) -> str:
    """What the customer wanted, which tells rows apart better than the agent's greeting."""
    turns = [turn for turn in transcript.turns if turn.role == "customer"] or transcript.turns
    return next((turn.text for turn in turns if len(turn.text) > 8), turns[0].text if turns else "")


def _encoded(items: Sequence[bytes], plain: bool) -> Markup:
    data = b"[%b]" % b",".join(items)
    if plain:
        return script_safe(data.decode())
    return Markup(base64.b64encode(gzip.compress(data, 5, mtime=0)).decode())
