"""What the API and the forms both do."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalkit.helpdesk.desk import Action, Start, Ticket
from evalkit.helpdesk.referee import Referee
from evalkit.helpdesk.served import Shifts
from evalkit.helpdesk.shift import Pruefung, deal


@dataclass(frozen=True)
class Helpdesk:
    """Stored shifts and their referee."""

    shifts: Shifts
    referee: Referee

    def start(self, fields: object) -> str:
        """The token of a new shift."""
        start = Start.of(fields)
        return self.shifts.add(deal(start.seed, start.language))

    def act(self, token: str, fields: object) -> Ticket:
        with self.shifts.changing(token) as shift:
            return shift.desk.apply(Action.of(fields))

    def act_on_all(self, token: str, tickets: Sequence[object]) -> None:
        """Change several tickets, or none if one change is refused."""
        with self.shifts.changing(token) as shift:
            for fields in tickets:
                shift.desk.apply(Action.of(fields))

    async def check(self, token: str) -> Pruefung:
        # A model may take a while, and tickets may change meanwhile: nothing is locked for it.
        seen = self.shifts.get(token)
        points, sixth = await self.referee.decide(seen)
        with self.shifts.changing(token) as shift:
            shift.attempts += 1
            shift.checked, shift.sixth = seen.desk.tickets, sixth
            shift.result = Pruefung(
                bestanden=all(point.bestanden for point in points),
                versuche=shift.attempts,
                pruefpunkte=points,
            )
            return shift.result
