"""Labels and overrules stay in force when `--redact` is switched on or off for their text."""

from collections import defaultdict
from itertools import chain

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
    the run is `newly_redacted`, also on transcripts that needed no mask or are gone.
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
    changed = []
    for old in map(Transcript.model_validate_json, store.transcripts_of({id for id, _ in due})):
        own = due.pop((old.id, old.text_digest()), [])
        rows = map(store.row, [old.id, *namesakes[pseudonymise(old.id)]])
        row = next(filter(None, rows), None) if own else None
        new = Transcript.model_validate_json(row[1]) if row else None
        if new and same_but_for_masks(old.turns, new.turns):
            changed += [_moved(_masked(each, old, admit), new) for each in own]
        elif newly_redacted:
            changed += [_masked(each, old, admit) for each in own]
    if newly_redacted:  # on texts that the run no longer holds
        changed += [_masked(each, Transcript(turns=[]), admit) for each in chain(*due.values())]
    decisions.move(store, changed)


def _masked(decision: Decision, about: Transcript, admit: Admit) -> Decision:
    if not (given := decision.given):
        return decision
    field = {Overrule: "reason", Note: "text"}.get(type(given), "note")
    if not (words := getattr(given, field, "")):
        return decision
    # Beside the conversation, the people whom it names are known.
    turns = [*about.turns, Turn(role="note", text=words)]
    words = admit(about.model_copy(update={"turns": turns})).turns[-1].text
    return decision.model_copy(update={"given": given.model_copy(update={field: words})})


def _moved(decision: Decision, new: Transcript) -> Decision:
    given = decision.given
    if given and not isinstance(given, Note | Skip):
        given = given.model_copy(update={"id": new.id})
    return decision.model_copy(update={"id": new.id, "said": new.text_digest(), "given": given})
