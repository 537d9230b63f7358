"""A scorecard's item as a dimension of the rubric."""

import re
from typing import Any

from pydantic import ValidationError

from evalkit.drafting.draft import Draft, Entry, Note
from evalkit.drafting.scorecard import vocabulary as words
from evalkit.drafting.scorecard.cells import Amount, Option
from evalkit.drafting.scorecard.items import Item, Unplaced
from evalkit.drafting.scorecard.vocabulary import folded, share_of
from evalkit.rubric.dimension import Dimension
from evalkit.words import Words

_OPENING = re.compile(
    r"(?i)^(?:(?:did|does|do|was|were|is|has|have|hat|wurden?|war|ist|wird)\s+)?"
    r"(?:(?:the|an?|der|die|das)\s+)?(?:(?:agent|advis[eo]r|rep|mitarbeiter|berater)\S*\s+)?"
    r"(?:客服|坐席)?(?:是否)?"
)


def add_item(draft: Draft, item: Item, legend: list[Option], say: Words) -> None:
    """Add the item's dimension, and for a deduction its rule. Raises `Unplaced`."""
    assumed = item.assumed
    name = draft.new_name(item.title or _OPENING.sub("", item.text) or item.text)
    section = {"section": item.section.name} if item.section else {}
    row = item.place.rpartition(", ")[2].capitalize()
    if item.worth < 0 and not item.knock_out:
        question = _question(say("scorecard.fault", item=item.text), item)
        keys: dict[str, Any] = {"question": question, "scale": "yes-no", "weight": 0}
        if item.options and {share_of(each.label) for each in item.options} != {0, 1}:
            assumed.append(f"any fault costs the whole deduction of {-item.worth:g}")
        rule: dict[str, Any] = {
            "name": draft.new_name(f"{name} deduction"),
            **section,
            "when": {"judged": name},
        }
        rule |= {"check": "state", "path": "`false`", "message": item.text}
        rule |= {"severity": "minor", "penalty": _short(min(-item.worth, 100))}
        draft.rules.append(Entry(rule, f"{row}. It fails whenever it applies."))
    else:
        keys = _answers(item, legend, assumed)
        text = item.text
        if keys.get("scale") == "yes-no" and _may_name_a_fault(item):
            text = say("scorecard.no_fault", item=text)
            if levels := keys.get("levels"):  # They describe the answers to the sheet's wording.
                keys["levels"] = {"no" if k == "yes" else "yes": v for k, v in levels.items()}
            assumed.append("it may name a fault, so the judge is asked whether there was none")
        keys = {"question": _question(text, item)} | keys
        if not isinstance(keys.get("choices"), list):
            keys |= _stakes(item, keys.get("choices"), assumed)
    try:
        Dimension.model_validate(keys := {"name": name} | section | keys)
    except ValidationError as error:
        raise Unplaced(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    draft.dimensions.append(Entry(keys, row))
    draft.assumed += [Note(item.place, text) for text in assumed]


def _question(text: str, item: Item) -> str:
    """With all that the judge needs: the guidance, and what the section says on when it applies."""
    asides = re.findall(r"\(.*\)", item.section.name) if item.section else []
    conditions = [aside for aside in asides if words.ONLY_IF.search(folded(aside))]
    guidance = [" ".join(each.split()) for each in item.guidance]
    return " – ".join([" ".join([text, *conditions]), *guidance])


def _may_name_a_fault(item: Item) -> bool:
    """Under "Rude to the customer", a plain yes would be the bad answer."""
    text = folded(item.text)
    if item.options and any(
        each.amount or words.KNOCK_OUT.search(folded(each.meaning)) for each in item.options
    ):
        return False
    occurs = any(words.OCCURRED.search(folded(each.label)) for each in item.options)
    if (item.points or 0) < 0 or (item.knock_out and occurs):
        return True
    if words.AVOIDED.search(text) and not item.knock_out:
        return False
    asks = text.endswith("?") or "是否" in text
    is_fault = bool(words.FAULT.search(text)) and not words.AVOIDED.search(text)
    return is_fault or (item.knock_out and not item.worth and not asks)


def _answers(item: Item, legend: list[Option], assumed: list[str]) -> dict[str, Any]:
    """The keys for the kind of answer."""
    answers = list({each.label: each for each in item.options}.values())
    if item.range and not answers:
        low, high = item.range
        if words.SCHOOL_GRADES.search(item.kind):
            assumed.append(f"{low} is the best grade, and {high} earns none of the points")
            return {
                "choices": {str(n): _short((high - n) / (high - low)) for n in range(low, high + 1)}
            }
        if low and high == item.points and high <= 10:  # the rating is the points
            return {"choices": {str(n): _short(n / high) for n in range(high, low - 1, -1)}}
        if low:
            assumed.append(f"the lowest rating, {low}, earns none of the points")
        rated = {each.amount: each.label for each in legend if each.amount}
        meant = {n: rated[Amount(n)] for n in range(low, high + 1) if Amount(n) in rated}
        is_its_legend = len(meant) == len(rated) and high in meant
        return {"scale": f"{low}-{high}"} | ({"levels": meant} if is_its_legend else {})
    if (
        not answers
        and item.worth > 0
        and not item.kind
        and 1 in [share_of(each.label) for each in legend]
    ):
        answers = [Option(each.label, None, each.meaning) for each in legend]
    is_scored = item.worth > 0 or item.knock_out
    if len(answers) < 2 or (_is_so_or_not(answers) and is_scored and _may_name_a_fault(item)):
        return {"scale": "yes-no"}
    levels = {each.label: each.meaning for each in answers if each.meaning}
    labels = [each.label for each in answers]
    is_graded = all(map(words.is_answer, labels)) and not item.unscored
    if item.worth <= 0 and not (item.knock_out or item.must_pass or is_graded):
        return {"choices": labels} | ({"levels": levels} if levels else {})
    choices = dict(zip(labels, _shares(item, answers, legend, assumed), strict=True))
    yes = [label for label in labels if words.YES.fullmatch(folded(label))]
    no = [label for label in labels if words.NO.fullmatch(folded(label))]
    if yes and no and choices == {yes[0]: 1, no[0]: 0}:
        levels = {"yes" if label in yes else "no": text for label, text in levels.items()}
        return {"scale": "yes-no"} | ({"levels": levels} if levels else {})
    return {"choices": choices} | ({"levels": levels} if levels else {})


def _is_so_or_not(answers: list[Option]) -> bool:
    """Whether these are yes and no in other words, of which only the question tells the good one.

    "Occurred" and "Did not occur" are such a pair.
    """
    bare = all(not (each.amount or each.meaning or words.is_answer(each.label)) for each in answers)
    denials = sorted(bool(words.NEGATED.fullmatch(folded(each.label))) for each in answers)
    return bare and denials == [False, True]


def _shares(
    item: Item, answers: list[Option], legend: list[Option], assumed: list[str]
) -> list[float]:
    """What each answer earns, from 0 to 1."""
    stated = _stated_shares(answers, item.points, assumed)
    of_legend = (
        _stated_shares(legend, None, [])
        if legend[1:] or all(e.amount and e.amount.percent for e in legend)
        else [None]
    )
    general = {folded(each.label): share for each, share in zip(legend, of_legend, strict=True)}
    shares = [
        general.get(folded(each.label)) if share is None else share
        for each, share in zip(answers, stated, strict=True)
    ]
    fatal = [bool(words.KNOCK_OUT.search(folded(f"{a.label} {a.meaning}"))) for a in answers]
    if any(fatal) and len(answers) == 2:
        return [float(not each) for each in fatal]
    known = [
        0.0 if is_fatal else share_of(each.label) if share is None else share
        for each, share, is_fatal in zip(answers, shares, fatal, strict=True)
    ]
    if None in known:
        first, last = folded(answers[0].label), folded(answers[-1].label)
        rising = (
            known[0] == 0
            or known[-1] == 1
            or words.WORST.search(first)
            or (words.BEST.search(last) and not words.WORST.search(last))
        )
        steps = [n / (len(answers) - 1) for n in range(len(answers))]
        even = steps if rising else steps[::-1]
        known = [step if share is None else share for step, share in zip(even, shares, strict=True)]
    found = [_short(share or 0) for share in known]
    if len(set(found)) == 1:
        raise Unplaced("all its answers earn the same")
    if None in shares and not (
        len(found) == 2 and None not in map(share_of, (a.label for a in answers))
    ):
        earned = ", ".join(f"{a.label} {s:.0%}" for a, s in zip(answers, found, strict=True))
        assumed.append(f"the sheet does not say what each answer earns; taken as {earned}")
    return found


def _stated_shares(
    answers: list[Option], points: float | None, assumed: list[str]
) -> list[float | None]:
    """Amounts may be points, percentages, ratings on a scale of their own, or deductions."""
    values = [each.amount.value for each in answers if each.amount and not each.amount.percent]
    best, worst = max(values, default=0), min(values, default=0)
    if best > 0 > worst:
        assumed.append("an answer with negative points earns 0, and takes nothing away")
    lost_of = max(abs(points or 0), -worst)

    def share(answer: Option) -> float | None:
        if answer.amount is None:
            return None
        value = answer.amount.value
        if answer.amount.percent:
            return min(max(value / 100, 0), 1)
        if best > 0:
            return max(value / best, 0)
        return 1 + value / lost_of if worst < 0 else 0

    return [share(each) for each in answers]


def _stakes(item: Item, choices: dict[str, float] | None, assumed: list[str]) -> dict[str, Any]:
    keys: dict[str, Any] = {"weight": _short(max(item.worth, 0))}
    if item.knock_out or item.must_pass:
        keys["critical" if item.knock_out else "must_pass"] = True
        if choices and len(ranked := sorted(set(choices.values()))) > 2:
            keys["pass_at"] = next(label for label, share in choices.items() if share == ranked[1])
            assumed.append(f"only “{min(choices, key=choices.__getitem__)}” fails the transcript")
        elif item.range and not choices and item.range[1] - item.range[0] > 1:
            keys["pass_at"] = item.range[0] + 1
            assumed.append(f"only a rating of {item.range[0]} fails the transcript")
    elif not item.worth and item.points is None and not item.unscored:
        assumed.append("it has no points, so it is asked and not counted")
    return keys


def _short(number: float) -> float:
    rounded = round(number, 6)
    return int(rounded) if rounded == int(rounded) else rounded
