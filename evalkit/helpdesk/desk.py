"""What a player sees and does. The German field names are the HTTP API's."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from evalkit.helpdesk.texts import Category
from evalkit.support.errors import EvalkitError
from evalkit.text.plain import shortened
from evalkit.words import Language

LONGEST_ANSWER = 2000


class Refused(EvalkitError):
    """A player's request is wrong. Nothing was changed."""


class Ticket(BaseModel):
    """A customer's message, and what has been done with it."""

    id: str
    von: str
    betreff: str
    text: str
    kategorie: Category | None = None
    antwort: str | None = None
    eskaliert: bool = False
    geschlossen: bool = False


class Dokument(BaseModel):
    """A part of the product documentation."""

    titel: str
    text: str


class Desk(BaseModel):
    """The helpdesk as it stands. Nothing here gives away a right answer."""

    language: Language
    aufgabe: str
    regeln: list[str]
    kategorien: list[Category]
    tickets: list[Ticket]
    doku: list[Dokument]

    def apply(self, action: "Action") -> Ticket:
        """Change one ticket."""
        ticket = next((each for each in self.tickets if each.id == action.ticket), None)
        if ticket is None:
            known = ", ".join(each.id for each in self.tickets)
            raise Refused(f"ticket: there is no ticket {_shown(action.ticket)}; there are {known}")
        if action.kategorie is not None:
            ticket.kategorie = action.kategorie
        if action.antwort is not None:
            ticket.antwort = action.antwort or None
        if action.eskalieren is not None:
            ticket.eskaliert = action.eskalieren
        if action.schliessen is not None:
            ticket.geschlossen = action.schliessen
        return ticket


class Sent(BaseModel):
    """Fields from a player, in JSON, a form or a tool call."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @classmethod
    def of(cls, fields: object) -> Self:
        """Raises `Refused`, naming each wrong field."""
        if not isinstance(fields, Mapping):
            raise Refused(f"send an object with the fields {', '.join(cls.model_fields)}")
        try:
            return cls.model_validate({k: v for k, v in fields.items() if _is_given(k, v)})
        except ValidationError as error:
            raise Refused("; ".join(map(cls._explain, error.errors()[:5]))) from None

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        field = str(problem["loc"][0]) if problem["loc"] else "a field's name"
        if problem["type"] == "extra_forbidden":
            return f"unknown field {_shown(field)}; there are {', '.join(cls.model_fields)}"
        if problem["type"] == "missing":
            return f"{field}: this field is required"
        if problem["type"] in ("string_too_long", "too_long"):
            return f"{field}: too long; the limit is {LONGEST_ANSWER} characters"
        return f"{field}: {problem['msg']}, not {_shown(problem['input'])}"


class Start(Sent):
    """A new shift."""

    seed: int | None = Field(default=None, description="The same seed deals the same shift.")
    language: Language = "de"


class Action(Sent):
    """Work on one ticket. What is left out stays as it is."""

    ticket: str = Field(description="The ticket's id.")
    kategorie: Category | None = Field(default=None, description="The ticket's category.")
    antwort: str | None = Field(
        default=None,
        max_length=LONGEST_ANSWER,
        description="The answer to the customer. It replaces an earlier one; empty withdraws it.",
    )
    eskalieren: bool | None = Field(default=None, description="Escalate; false takes it back.")
    schliessen: bool | None = Field(default=None, description="Close; false reopens.")

    @field_validator("ticket", "antwort", mode="before")
    @classmethod
    def _trimmed(cls, value: object) -> object:
        return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value

    @field_validator("kategorie", "eskalieren", "schliessen", mode="before")
    @classmethod
    def _as_typed(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        word = value.strip().lower()
        return {"ja": "yes", "nein": "no"}.get(word, word)


def _is_given(field: object, value: object) -> bool:
    """In place of leaving a field out, a form sends it empty and many a JSON client sends null."""
    return value is not None and (value != "" or field == "antwort")


def _shown(value: object) -> str:
    return shortened(repr(value), 60)
