"""`score --append`: add an export to a run, whose other results stay as they are."""

import logging
import re
from itertools import chain, count

from evalkit.evaluation.setup import Setup
from evalkit.preprocess.redaction import same_but_for_masks
from evalkit.readers.parsing.times import timestamp
from evalkit.runs.folders import continues
from evalkit.runs.intake import Stream
from evalkit.store.runs import RunStore
from evalkit.support import shell
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript
from evalkit.words import counted

log = logging.getLogger("evalkit")

_CHANGED = re.compile(
    r"(last|date|sys|zuletzt|letzte|最后)?[ _]?"
    r"(updated?|modified|aktualisiert|geändert|änderung|更新|修改)"
    r"[ _]?(at|on|date|time|am|sdatum|时间|日期)?",
    re.IGNORECASE,
)
_MUST_MATCH = {
    "rubric": "another rubric",
    "judge": "another judge",
    "redacted": "another choice of --redact",
    "language": "another --language",
    "calibration": "another --calibration",
    "fingerprints": "other options of the judge",
}


def additions(stream: Stream, store: RunStore, setup: Setup) -> Stream:
    """`stream` without the tickets of which the run holds a later state.

    A run names one rubric and judge, so an export that is scored under others is refused.
    """
    folder = store.path.parent
    if store.shown is None:
        log.info("%s holds no run yet, so this begins one.", folder)
        return stream
    if store.scorings()[store.shown][1].sampled_from:
        raise SetupError(f"{folder} is a sample, for which added transcripts would not speak")
    before = store.setup()
    for name, what in _MUST_MATCH.items():
        if getattr(before, name) != getattr(setup, name):
            again = shell.command("evalkit", "score", store.path, "--out", folder)
            raise SetupError(
                f"{folder} was scored with {what} (rubric {before.rubric.name}, judge "
                f"{before.judge}). Give the same, or first score all of it the new way: "
                f"`{again} ...`"
            )
    return _placed(stream, store)


def _placed(stream: Stream, store: RunStore) -> Stream:
    """Each ticket under the id of its earlier state, or under one that is free."""
    renamed = 0
    for new, stored in stream:
        for id in chain([new.id], (f"{new.id}#{number}" for number in count(2))):
            row = store.row(id)
            old = Transcript.model_validate_json(row[1]) if row and row[1] != stored else None
            if old is None or _same_ticket(old, new):
                break
        if old and _is_later(old, new):
            continue
        if id != new.id:
            renamed += 1
            new = new.model_copy(update={"id": id, "task": id if new.task == new.id else new.task})
            stored = new.model_dump_json(exclude_defaults=True)
        yield new, stored
    if renamed:
        log.warning(
            "%s had the id of another conversation in the run, and got `#2` or the like added",
            counted(renamed, "ticket"),
        )


def _is_later(old: Transcript, new: Transcript) -> bool:
    """Whether the run's state of a ticket goes on from the export's, or was changed after it."""
    if len(old.turns) != len(new.turns):
        return len(old.turns) > len(new.turns) and continues(old, new)
    keys = (key for key in old.metadata if _CHANGED.fullmatch(key))
    times = ((timestamp(old.metadata[key]), timestamp(new.metadata.get(key))) for key in keys)
    return any(held and given and held > given for held, given in times)


def _same_ticket(old: Transcript, new: Transcript) -> bool:
    """Whether the customer's longest message in one of them is also in the other."""
    first, second = ([t for t in each.turns if t.role == "customer"] for each in (old, new))
    if not first or not second:
        return True
    return any(
        same_but_for_masks([max(one, key=lambda turn: len(turn.text))], [turn])
        for one, other in ((first, second), (second, first))
        for turn in other
    )
