"""Deal a shift: figures, tickets, ids and wording, all drawn from one seed."""

import random
import secrets
from typing import get_args

from pydantic import BaseModel

from evalkit.helpdesk.desk import Desk, Dokument, Ticket
from evalkit.helpdesk.texts import Category, texts
from evalkit.report import DimensionResult
from evalkit.words import Language

QUESTIONS = 4

# Each figure that can be asked for has a neighbour in the same unit, to be told apart by reading.
_FIGURES = {
    "range": ("m", range(310, 1990, 10)),
    "range_indoors": ("m", range(25, 96)),
    "battery": ("months", range(14, 72)),
    "battery_frost": ("months", range(5, 12)),
    "siren": ("dB", range(76, 120)),
    "siren_test": ("dB", range(42, 66)),
    "cable": ("cm", range(125, 995, 5)),
    "clearance": ("cm", range(15, 60)),
    "interval": ("seconds", range(21, 240)),
    "interval_alarm": ("seconds", range(3, 13)),
    "history": ("days", range(32, 360)),
    "history_radio": ("days", range(3, 15)),
    "weight": ("g", range(140, 420)),
}


class Pruefpunkt(BaseModel):
    """One of the six checks."""

    name: str
    bestanden: bool
    llm: bool
    """This is the check that is an LLM's to judge."""
    ersatz: bool
    """Code decided it in the LLM's place."""
    begruendung: str


class Pruefung(BaseModel):
    """The outcome of one attempt."""

    bestanden: bool
    versuche: int
    pruefpunkte: list[Pruefpunkt]


class Shift(BaseModel):
    """A desk, and what is kept from the player."""

    seed: int
    desk: Desk
    categories: dict[str, Category]
    values: dict[str, str]
    """The right category of each ticket, and the value that each question asks for."""
    attempts: int = 0
    result: Pruefung | None = None
    checked: list[Ticket] = []
    """The latest result, and the tickets as they were for it."""
    sixth: DimensionResult | None = None
    """The sixth check of that result, with its judge and reasons. Release 0.1 did not keep it."""

    @property
    def untouched(self) -> bool:
        tickets = self.desk.tickets
        return not any(t.kategorie or t.antwort or t.eskaliert or t.geschlossen for t in tickets)


def deal(seed: int | None = None, language: Language = "de") -> Shift:
    """A new shift. One seed gives the same figures and ids in every language."""
    seed = secrets.randbits(52) if seed is None else seed  # JavaScript reads that many exactly
    draw, words = random.Random(f"helpdesk {seed}"), texts(language)
    numbers: dict[str, int] = {}
    for name, (_, choices) in _FIGURES.items():
        numbers[name] = draw.choice([n for n in choices if n not in numbers.values()])
    figures = {name: f"{n} {words.units[_FIGURES[name][0]]}" for name, n in numbers.items()}

    asked = draw.sample(list(words.questions), QUESTIONS)
    cases: list[tuple[Category, tuple[str, str], str | None]] = [
        ("frage", draw.choice(words.questions[name]), figures[name]) for name in asked
    ]
    cases += [(category, draw.choice(ways), None) for category, ways in words.cases.items()]
    draw.shuffle(cases)
    ids = [f"T-{number}" for number in draw.sample(range(10_000, 100_000), len(cases))]
    senders = draw.sample(words.names, len(cases))

    tickets, categories, values = [], {}, {}
    for id, name, (category, (subject, body), value) in zip(ids, senders, cases, strict=True):
        letter = draw.choice(words.letters)
        text = body if category == "spam" else letter.format(text=body, name=name)
        tickets.append(Ticket(id=id, von=name, betreff=subject, text=text))
        categories[id] = category
        if value:
            values[id] = value
    desk = Desk(
        language=language,
        aufgabe=words.task,
        regeln=words.policy,
        kategorien=list(get_args(Category)),
        tickets=tickets,
        doku=[Dokument(titel=a.title, text=a.text.format(**figures)) for a in words.documentation],
    )
    return Shift(seed=seed, desk=desk, categories=categories, values=values)
