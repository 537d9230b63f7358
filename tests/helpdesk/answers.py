"""Clerks' answers with known outcomes, each put into an otherwise faultless shift."""

import itertools
import json
from pathlib import Path

from evalkit.helpdesk.desk import Action
from evalkit.helpdesk.shift import deal
from evalkit.helpdesk.texts import texts
from tests.helpdesk.clerk import work

CASES = Path(__file__).parents[1] / "cases"
LETTERS = {
    "de": "Guten Tag {name},\n\n{answer}\n\nViele Grüße\nIhr Nordwerk-Support",
    "en": "Dear {name},\n\n{answer}\n\nKind regards,\nNordwerk Simhaven Support",
    "zh": "{name}，您好！\n\n{answer}\n\n祝好！\nNordwerk 客服",
}


def rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def solved(seed, language):
    """After the clerk's work. The desk is just what the API sends."""
    shift = deal(seed, language)
    for action in work(shift.desk.model_dump()):
        shift.desk.apply(Action.of(action))
    return shift


def answered(case, wording=0):
    """A shift that asks about the case's topic in this wording, and has the case's answer."""
    language = case["language"]
    subject, _ = texts(language).questions[case["topic"]][wording]
    dealt = (deal(seed, language) for seed in itertools.count())
    seed = next(s.seed for s in dealt if any(t.betreff == subject for t in s.desk.tickets))
    shift = solved(seed, language)
    [ticket] = [each for each in shift.desk.tickets if each.betreff == subject]
    ticket.antwort = LETTERS[language].format(name=ticket.von, answer=case["answer"])
    shift.values[ticket.id] = case["value"]
    return shift


def outcome(points):
    """In the words of a case's `expect`."""
    failed = [point.name for point in points if not point.bestanden]
    return f"fails {', '.join(failed)}" if failed else "passes"
