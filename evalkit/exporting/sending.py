"""`export`: send what is new in a run, a transcript at a time, and note what has arrived."""

import os
from contextlib import closing
from dataclasses import astuple, dataclass, field

from evalkit.exporting.scores import Place, Score, scores_of
from evalkit.exporting.server import Refused
from evalkit.exporting.targets import TARGETS, Target
from evalkit.runs.run import Run
from evalkit.store.runs import RunStore
from evalkit.store.sent import Sent
from evalkit.support.digest import digest
from evalkit.support.errors import SetupError


@dataclass
class Exported:
    """What became of a run's transcripts."""

    sent: int = 0
    scores: int = 0
    """The scores of those that were sent."""
    unchanged: int = 0
    """The server has these from an earlier export."""
    untraced: int = 0
    """These name no trace."""
    failed: dict[str, str] = field(default_factory=dict)
    """Each id with its cause."""


def export(
    run: Run | str | os.PathLike[str], to: str, url: str, *, again: bool = False
) -> Exported:
    """Put each verdict, score and reason on the trace or session that it came from.

    `to` is `langfuse`, `phoenix` or `otlp`. Calling this again sends only what has changed or
    failed, or with `again` everything. Raises `SetupError` if the server can take nothing.
    """
    if to not in TARGETS:
        raise SetupError(f"--to takes {', '.join(TARGETS)}, not {to!r}")
    run = run if isinstance(run, Run) else Run(run)
    target = TARGETS[to](url)
    with closing(target.server), RunStore(run.folder) as store:
        sender = _Sender(target, Sent(store, target.server.url, digest(to, target.account)), again)
        rubric, began = store.setup().rubric.name, min(s.time for _, s in store.scorings().values())
        for transcript, report in run.records():
            if place := Place.of(transcript, undated=began):
                sender.send(report.id, place, list(scores_of(report, rubric)))
            else:
                sender.counts.untraced += 1
    if sender.counts.untraced == len(run):
        raise SetupError(
            f"no transcript in {run.folder} names a trace. Score an export of traces, "
            "or give each transcript a `trace_id` in its metadata"
        )
    return sender.counts


class _Sender:
    def __init__(self, target: Target, sent: Sent, again: bool) -> None:
        self.counts = Exported()
        self._target, self._sent, self._again = target, sent, again
        self._stopped = ""

    def send(self, id: str, place: Place, scores: list[Score]) -> None:
        counts, before = self.counts, self._sent.of(id)
        hashes = {s.name: digest(astuple(s), place.trace, place.session) for s in scores}
        # A check that does not apply is sent only to replace what it said before.
        due = [s for s in scores if not s.is_idle or s.name in before]
        due = [s for s in due if self._again or before.get(s.name) != hashes[s.name]]
        if not due:
            counts.unchanged += 1
            return
        if self._stopped:
            counts.failed[id] = self._stopped
            return
        try:
            self._target.send(place, due)
        except Refused as refusal:
            counts.failed[id] = str(refusal)
            if not refusal.for_good:
                return
        except SetupError as error:
            if not counts.sent:
                raise
            counts.failed[id] = self._stopped = str(error)
            return
        else:
            counts.sent, counts.scores = counts.sent + 1, counts.scores + len(due)
        self._sent.note(id, {score.name: hashes[score.name] for score in due})
