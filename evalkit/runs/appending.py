"""`score --append`: add an export to a run, whose other results stay as they are."""

import logging

from evalkit.evaluation.setup import Setup
from evalkit.runs.folders import continues
from evalkit.runs.intake import Stream
from evalkit.store.runs import RunStore
from evalkit.support import shell
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")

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
    return _not_outdated(stream, store)


def _not_outdated(stream: Stream, store: RunStore) -> Stream:
    others = []
    for new, stored in stream:
        if (row := store.row(new.id)) and row[1] != stored:
            old = Transcript.model_validate_json(row[1])
            if len(old.turns) > len(new.turns) and continues(old, new):
                continue
            if [turn.text for turn in old.turns[:1]] != [turn.text for turn in new.turns[:1]]:
                others.append(new.id)
        yield new, stored
    if others:
        log.warning(
            "%d of the updated tickets begin differently than before, such as %r. If they are "
            "other conversations, give each a unique id and append both exports again",
            len(others),
            others[0],
        )
