"""The folder of a run that was given none: that of the same or a grown input, or a new one."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from evalkit.preprocess.redaction import same_but_for_masks
from evalkit.render.own_files import REPORTS, is_own
from evalkit.runs.intake import Admit, Stream
from evalkit.runs.plan import Plan
from evalkit.store.batches import Batches, mark
from evalkit.store.replies import Replies
from evalkit.store.runs import FILE, RunStore
from evalkit.support.files import spool
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")


def choose_folder(
    plan: Plan, stream: Stream, admit: Admit, stack: ExitStack
) -> tuple[Path, Stream]:
    """The run's folder, and the input from its start. `stack` keeps what had to be read ahead.

    Of `reports/NAME`, `reports/NAME-2` and so on, this takes the largest run that the input
    holds in full, so that no result is lost, or else the first free name.
    """
    if plan.named:
        return plan.folder, stream
    runs = _namesakes(plan)
    if not runs:
        return _free(plan.folder), stream
    if plan.options.append:
        return runs[-1], stream
    file, places = stack.enter_context(spool(plan.folder.parent)), {}
    for transcript, stored in stream:
        places[transcript.id] = file.tell()
        file.write(stored.encode() + b"\n")

    def find(id: str) -> str | None:
        if id not in places:
            return None
        file.seek(places[id])
        return file.readline()[:-1].decode()

    def again() -> Stream:
        file.seek(0)
        for line in file:
            yield Transcript.model_validate_json(line), line[:-1].decode()

    held = {
        folder: size
        for folder in runs
        if (size := _held(folder, find, admit, plan.options.redact)) is not None
    }
    if held:
        return max(held, key=held.__getitem__), again()
    folder = _free(plan.folder)
    log.info("%s holds other transcripts and stays as it is. These go to %s.", runs[-1], folder)
    return folder, again()


def earlier_replies(plan: Plan, folder: Path, replies: Replies, stack: ExitStack) -> None:
    """Let a new folder use the latest namesake's replies: one edited line must not cost a run."""
    for other in [each for each in _namesakes(plan) if each != folder][-1:]:
        replies.consult(stack.enter_context(RunStore(other)))


def _namesakes(plan: Plan) -> list[Path]:
    """The runs among which the default folder is chosen, oldest first."""
    if plan.named:
        return []
    found = {path.parent for path in plan.folder.parent.glob(f"*/{FILE}")}
    numbers = {path: path.name.removeprefix(f"{plan.folder.name}-") for path in found}
    later = [path for path, number in numbers.items() if number != path.name and number.isdecimal()]
    # `export-2025` is another input's own name, unless the count has really come that far.
    later = [path for path in later if int(numbers[path]) <= 2 * len(found)]
    return [*found & {plan.folder}, *sorted(later, key=lambda path: int(numbers[path]))]


def _free(first: Path) -> Path:
    def names() -> Iterator[Path]:
        yield first
        yield from (first.with_name(f"{first.name}-{number}") for number in count(2))

    return next(
        folder
        for folder in names()
        if not (folder / FILE).exists() and all(is_own(folder / name) for name in REPORTS)
    )


def _held(
    folder: Path, find: Callable[[str], str | None], admit: Admit, redacted: bool
) -> int | None:
    """The size of the run in `folder`, if the input holds all of it."""
    with RunStore(folder) as store, store.reading():
        if store.shown is None:  # it is free, unless it waits for a batch about other input
            awaited = Batches(store).awaited()
            found = (Transcript.model_validate_json(new) for new in map(find, awaited) if new)
            same = sum(mark(new) == awaited[new.id] for new in found)
            return same if same or not awaited else None
        was_redacted = store.setup().redacted
        if was_redacted and not redacted:
            return None
        for _, stored in store.rows(keys := store.keys(), transcripts=True):
            old = Transcript.model_validate_json(stored)
            old = old if was_redacted else admit(old)
            new = find(old.id)
            if new != stored and not (new and continues(Transcript.model_validate_json(new), old)):
                return None
        return len(keys)


def continues(new: Transcript, old: Transcript) -> bool:
    """Whether `new` is the conversation `old`, perhaps with more turns or other metadata."""
    # A later turn can give away a name, which `--redact` then masks in the earlier ones too.
    begins_alike = same_but_for_masks(new.turns[: len(old.turns)], old.turns)
    if len(new.turns) > len(old.turns):
        return begins_alike
    around = ("state", "expected", "context")
    return begins_alike and all(getattr(new, name) == getattr(old, name) for name in around)
