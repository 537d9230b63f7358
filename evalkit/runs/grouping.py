"""Bring a run's topics and causes up to date with its results."""

from collections.abc import Iterator
from pathlib import Path

from evalkit.grouping.blame import Blamer
from evalkit.grouping.model import Group, Sign
from evalkit.judges.download import is_at_hand
from evalkit.llm.usage import Usage
from evalkit.runs.engine import batches
from evalkit.runs.progress import progress
from evalkit.runs.snapshot import Snapshot
from evalkit.store import decisions, groups
from evalkit.store.runs import RunStore

_UNASKED = 500
"""The most transcripts for which `score` loads the encoder although no judge needs it."""


def group_if_free(store: RunStore, encoder: Path | None) -> None:
    """Group the results where that takes no download, and little time beside their scoring."""
    if not (encoder or is_at_hand()):
        return
    setup = store.setup()
    needed = any(j.kind in ("screening", "trained") and j.part == "judge" for j in setup.judges)
    if needed or store.count() <= _UNASKED or groups.groups(store):
        group(store, encoder)


def group(store: RunStore, encoder: Path | None) -> None:
    """Read the results that are new or overruled, and sort them. The caller holds the folder."""
    from evalkit.grouping.causes import sort_causes
    from evalkit.grouping.topics import sort_topics

    setup, before = store.setup(), groups.groups(store)
    grown = bool(groups.unread(store, ()))
    for signs in _read(store, encoder):
        groups.add_signs(store, signs)
    found: list[Group] = []
    moved: list[Sign] = []
    for kind in ("topic", "cause"):
        signs, known = groups.signs(store, kind), [each for each in before if each.kind == kind]
        places = [(sign.group_key, sign.fit) for sign in signs]
        if kind == "topic":
            found += sort_topics(known, signs, setup.language)
        else:
            found += sort_causes(known, signs, Blamer(setup.rubric))
        moved += [s for s, was in zip(signs, places, strict=True) if (s.group_key, s.fit) != was]
    keys = {each.key for each in before}
    for each in found:
        each.new = (each.new and not grown) if each.key in keys else bool(before)
    groups.save(store, found, moved)


def _read(store: RunStore, encoder: Path | None) -> Iterator[list[Sign]]:
    from evalkit.grouping.signs import SignReader
    from evalkit.judges.encoder import load_encoder

    keys = groups.unread(store, {each.id for each in decisions.overrules(store)})
    if not keys:
        return
    results, done = Snapshot(store), 0
    reader = SignReader(results.setup, load_encoder(encoder))
    with progress(lambda: len(keys), "Grouping") as show:
        for part in batches(keys, 200):
            records = list(results.records(part))
            reader.prepare([transcript for transcript, _ in records])
            pairs = zip(part, records, strict=True)
            yield [sign for (key, _), record in pairs for sign in reader.read(key, *record)]
            show(done := done + len(part), Usage())
