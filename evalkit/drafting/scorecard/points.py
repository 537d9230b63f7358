"""What each question is worth, and whether that adds up as the sheet says."""

import math
from collections.abc import Sequence
from itertools import groupby

from evalkit.drafting.draft import Note
from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.items import Item
from evalkit.drafting.scorecard.rows import Sum
from evalkit.drafting.scorecard.sections import Section
from evalkit.drafting.scorecard.vocabulary import folded


def weigh(items: Sequence[Item], place: str) -> list[Note]:
    """Set each item's `worth`, and say what had to be assumed for it."""
    notes = []
    for item in items:
        name = folded(item.section.name) if item.section else ""
        name += f" {item.kind}" if len(item.kind) < 12 else ""
        if item.points and words.DEDUCTIONS.search(name):
            item.points = -abs(item.points)
        if item.unscored:
            item.points, item.weight = 0, 0
        elif words.BONUS.search(name) or words.BONUS.match(folded(item.text)):
            item.points, item.weight = 0, 0
            notes.append(Note(item.place, "a bonus is asked but not counted: scores end at 100"))
    if how := _from_columns(items):
        notes.append(Note(place, how))
    notes += _from_sections(items)
    if math.isclose(total(items), 1, abs_tol=0.011) and len(items) > 1:
        for item in items:  # Excel keeps 15% as 0.15
            item.worth *= 100
    if not total(items) and _is_near(sum(item.worth for item in items), -100):
        for item in items:  # deductions that use up 100 points are shares of them
            item.worth = -item.worth
    return notes


def total(items: Sequence[Item]) -> float:
    """The points that can be earned."""
    return sum(max(item.worth, 0) for item in items)


def _from_columns(items: Sequence[Item]) -> str:
    points = [item.points or 0 for item in items]
    weights = [item.weight or 0 for item in items]
    products = [
        (1 if item.points is None else item.points) * (1 if item.weight is None else item.weight)
        if item.points or item.weight
        else 0
        for item in items
    ]
    if not any(weights):
        worths, how = points, ""
    elif not any(points):
        worths, how = weights, ""
    elif any(_is_near(sum(weights), whole) for whole in (1, 100)):
        worths, how = weights, "the weights add up to 100%, so they say what each question counts"
    elif _are_weighted(items):
        worths, how = points, "the points follow from the weights, so they count alone"
    else:
        worths, how = products, "each question counts its points times its weight"
    for item, worth in zip(items, worths, strict=True):
        item.worth = worth
    if any(worths):
        return how
    for item in items:
        item.worth = float(item.points is None and not item.knock_out and _has_order(item))
    shared = any(item.section and item.section.stated for item in items)
    return "" if shared else "no points were found, so each question counts the same"


def _are_weighted(items: Sequence[Item]) -> bool:
    """Whether each question's points are its weight times the top of its scale."""
    pairs = [(item.points, item.weight) for item in items if item.points and item.weight]
    tops = {round(points / weight, 2) for points, weight in pairs}
    return len(tops) == 1 and len({weight for _, weight in pairs}) > 1


def _has_order(item: Item) -> bool:
    return not item.options or any(words.is_answer(each.label) for each in item.options)


def _from_sections(items: Sequence[Item]) -> list[Note]:
    """Share out a section's weight, or its points where its questions have none."""
    notes = []
    sections = [(section, own) for section, own in by_section(items) if total(own)]
    if not all(section and section.stated for section, _ in sections):
        return []
    stated = [section.stated.value for section, _ in sections if section and section.stated]
    as_they_are = all(
        _is_near(total(own) / total(items), value / (sum(stated) or 1))
        for value, (_, own) in zip(stated, sections, strict=True)
    )
    is_whole = any(_is_near(sum(stated), whole) for whole in (1, 100))
    for value, (section, own) in zip(stated, sections, strict=True):
        assert section is not None
        bare = not any(item.points or item.weight for item in own)
        if bare or (section.is_weight and not as_they_are):
            factor = value / total(own) if bare or is_whole else value
            for item in own:
                item.worth *= factor if item.worth > 0 else 1
            how = "evenly" if bare else "by their points"
            text = f"the questions of “{section.name}” share its weight {how}"
            notes.append(Note(section.place, text))
    return notes


def by_section(items: Sequence[Item]) -> list[tuple[Section | None, list[Item]]]:
    return [(section, list(own)) for section, own in groupby(items, lambda item: item.section)]


def mismatches(items: Sequence[Item | None], sums: Sequence[Sum]) -> list[Note]:
    """The sums of the sheet that its questions do not add up to. None is a question left out."""
    notes, start = [], 0
    for each in sums:
        above = [item for item in items[: each.after] if item]
        since = [item for item in items[start : each.after] if item]
        everything = [item for item in items if item]
        runs = [since, above, everything, *(own for _, own in by_section(above)[-1:])]
        if each.stated and not any(_adds_up(run, value) for run in runs for value in each.stated):
            is_last = each is sums[-1] and each.after == len(items)
            counted = total(everything if is_last or not since else runs[-1])
            text = f"the sheet's sum is {each.stated[0]:g}, but the questions add up to {counted:g}"
            notes.append(Note(each.row.place, f"{text}; theirs count"))
        start = each.after
    for section, own in by_section([item for item in items if item]):
        if not section or not section.stated or section.is_weight:
            continue
        if total(own) and not _adds_up(own, section.stated.value):
            text = f"“{section.name}” has {section.stated.value:g} points"
            notes.append(
                Note(section.place, f"{text}, but its questions {total(own):g}; theirs count")
            )
    return notes


def _adds_up(items: Sequence[Item], stated: float) -> bool:
    points, weights = (sum(getattr(i, key) or 0 for i in items) for key in ("points", "weight"))
    return any(_is_near(value, stated) for value in (total(items), points, abs(points), weights))


def _is_near(value: float, other: float) -> bool:
    return math.isclose(value, other, rel_tol=0.002)
