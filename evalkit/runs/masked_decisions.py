"""Labels and overrules stay in force when `--redact` is switched on or off for their text."""

from collections import defaultdict

from evalkit.labels.decision import Decision, Note, Skip
from evalkit.preprocess.redaction import same_but_for_masks
from evalkit.report import Overrule
from evalkit.runs.intake import Admit
from evalkit.store import decisions
from evalkit.store.runs import RunStore
from evalkit.text.pseudonyms import pseudonymise
from evalkit.transcript import Transcript, Turn


def follow_masks(store: RunStore, admit: Admit, newly_redacted: bool) -> None:
    """Move decisions to the shown transcript that differs from theirs only by its masks.

    The earlier transcripts must not be pruned yet. `admit` masks what reviewers wrote too: if
    the run is `newly_redacted`, also on the transcripts that needed no mask.
    """
    if not any(setup.redacted for setup, _ in store.scorings().values()):
        return
    due = defaultdict(list)
    for each in decisions.history(store):
        if each.stale or newly_redacted:
            due[each.id, each.said].append(each)
    if not due:
        return
    namesakes = defaultdict(list)
    for id in store.ids():
        namesakes[pseudonymise(id)].append(id)
    moved = []
    for old in map(Transcript.model_validate_json, store.transcripts_of({id for id, _ in due})):
        own = due.pop((old.id, old.text_digest()), [])
        rows = map(store.row, [old.id, *namesakes[pseudonymise(old.id)]])
        if own and (row := next(filter(None, rows), None)):
            new = Transcript.model_validate_json(row[1])
            if same_but_for_masks(old.turns, new.turns):
                moved += [_moved(each, old, new, admit) for each in own]
    decisions.move(store, moved)


def _moved(decision: Decision, old: Transcript, new: Transcript, admit: Admit) -> Decision:
    given = decision.given
    if given and not isinstance(given, Skip):
        field = {Overrule: "reason", Note: "text"}.get(type(given), "note")
        changes = {} if isinstance(given, Note) else {"id": new.id}
        if words := getattr(given, field):
            # Beside the conversation, the people whom it names are known.
            turns = [*old.turns, Turn(role="note", text=words)]
            changes[field] = admit(old.model_copy(update={"turns": turns})).turns[-1].text
        given = given.model_copy(update=changes)
    return decision.model_copy(update={"id": new.id, "said": new.text_digest(), "given": given})
