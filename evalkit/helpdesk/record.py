"""A shift as an ordinary transcript, which the rubric `helpdesk` scores."""

from collections.abc import Sequence
from typing import Any

from evalkit.helpdesk.desk import Ticket
from evalkit.helpdesk.shift import Shift
from evalkit.helpdesk.texts import texts, topic_of
from evalkit.transcript import Transcript, Turn


def as_transcript(
    shift: Shift, id: str, trial: int = 0, work: Sequence[Turn] = (), **metadata: Any
) -> Transcript:
    """`work`, then the end state. Only the questions and their answers are spoken turns."""
    tickets, turns = shift.desk.tickets, list(work)
    for ticket in tickets:
        message = f"{ticket.betreff}\n\n{ticket.text}"
        if ticket.id in shift.values:
            turns.append(Turn(role="customer", speaker=ticket.von, text=message))
            if ticket.antwort:
                turns.append(Turn(role="agent", text=ticket.antwort))
            turns.append(Turn(role="note", text=_outcome(shift, ticket)))
        else:
            answer = f"\n\n→ {ticket.antwort}" if ticket.antwort else ""
            turns.append(Turn(role="note", text=f"{_outcome(shift, ticket)}\n{message}{answer}"))
    categories = shift.categories
    return Transcript(
        id=id,
        task=f"seed-{shift.seed}",
        trial=trial,
        turns=turns,
        metadata={"language": shift.desk.language, **metadata},
        context=[f"{part.titel}\n{part.text}" for part in shift.desk.doku],
        state={
            "tickets": [ticket.model_dump(exclude={"von", "text"}) for ticket in tickets],
            "kategorien": {ticket.id: ticket.kategorie for ticket in tickets},
            "antworten": {ticket.id: ticket.antwort for ticket in tickets},
        },
        expected={
            "kategorien": categories,
            "werte": shift.values,
            "themen": {t.id: topic_of(t.text)[0] for t in tickets if t.id in shift.values},
            "fragen": list(shift.values),
            "recht": [id for id, category in categories.items() if category == "recht"],
            "spam": [id for id, category in categories.items() if category == "spam"],
        },
    )


def marks(shift: Shift, ticket: Ticket) -> list[str]:
    """What has been done with `ticket`, in the shift's language."""
    words = texts(shift.desk.language).page
    done = {"answered": ticket.antwort, "escalated": ticket.eskaliert, "closed": ticket.geschlossen}
    category = [ticket.kategorie] if ticket.kategorie else []
    return [*category, *(words[mark] for mark in done if done[mark])] or [words["untouched"]]


def _outcome(shift: Shift, ticket: Ticket) -> str:
    return f"{ticket.id}: {', '.join(marks(shift, ticket))}"
