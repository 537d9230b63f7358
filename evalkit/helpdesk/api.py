"""The JSON routes."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from evalkit.helpdesk.bodies import documented, fields_of
from evalkit.helpdesk.desk import Action, Desk, Start, Ticket
from evalkit.helpdesk.service import Helpdesk
from evalkit.helpdesk.shift import Pruefung


class Started(BaseModel):
    """A new shift. Whoever has the token can play it."""

    token: str
    url: str
    """Its forms page."""


class Refusal(BaseModel):
    """Why a request changed nothing."""

    detail: str


def routes(helpdesk: Helpdesk) -> APIRouter:
    refusal = {"model": Refusal, "description": "An unknown token (404), or a wrong request."}
    router = APIRouter(prefix="/api/sim/runs", responses={"4XX": refusal})

    @router.post("", openapi_extra=documented(Start))
    async def start_a_shift(request: Request) -> Started:
        fields = await fields_of(request)
        # Else `?seed=7` would deal a random shift without a word.
        token = helpdesk.start(
            {**request.query_params, **fields} if isinstance(fields, dict) else fields
        )
        return Started(token=token, url=str(request.url_for("show_desk", token=token)))

    @router.get("/{token}/supportdienst")
    async def read_the_desk(token: str) -> Desk:
        """The task, the policy, the tickets as they stand, and the product documentation."""
        return helpdesk.shifts.get(token).desk

    @router.post("/{token}/helpdesk/ticket", openapi_extra=documented(Action))
    async def work_on_a_ticket(token: str, request: Request) -> Ticket:
        """Categorise, answer, escalate or close one ticket. All of it can be changed again."""
        helpdesk.shifts.get(token)  # an unknown token outranks a broken body
        return helpdesk.act(token, await fields_of(request))

    @router.post("/{token}/supportdienst")
    async def check_the_shift(token: str) -> Pruefung:
        """Run the six checks on the tickets as they stand. Each call counts as an attempt."""
        return await helpdesk.check(token)

    return router
