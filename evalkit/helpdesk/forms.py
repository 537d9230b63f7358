"""The same helpdesk as plain HTML forms, which need no script.

The desk is one form, so that each of its buttons saves the drafts of all tickets.
"""

from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from evalkit.helpdesk.bodies import fields_of, tickets_of
from evalkit.helpdesk.desk import LONGEST_ANSWER, Action, Refused, Ticket
from evalkit.helpdesk.record import marks
from evalkit.helpdesk.service import Helpdesk
from evalkit.helpdesk.texts import texts
from evalkit.support.digest import digest
from evalkit.support.pages import render_page

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
}
_UNTICKED = {"eskalieren": False, "schliessen": False}  # a browser leaves such a box out


def start_page(problem: str = "", status: int = 200) -> Response:
    return _page("start.html", status, problem=problem)


def routes(helpdesk: Helpdesk) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    def desk_page(token: str, status: int = 200, **notes: Any) -> Response:
        shift = helpdesk.shifts.get(token)
        return _page(
            "desk.html",
            status,
            language=shift.desk.language,
            here=f"/sim/helpdesk/{token}",
            shift=shift,
            marks=marks,
            shown=_shown,
            texts=texts(shift.desk.language),
            longest=LONGEST_ANSWER,
            **{"saved": "", "problem": "", "typed": {}, **notes},
        )

    @router.get("/")
    async def show_start() -> Response:
        return start_page()

    @router.get("/docs")
    async def describe_the_api(request: Request) -> Response:
        return _page("api.html", 200, api=request.app.openapi())

    @router.post("/sim/helpdesk")
    async def start(request: Request) -> Response:
        return RedirectResponse(f"/sim/helpdesk/{helpdesk.start(await fields_of(request))}", 303)

    @router.get("/sim/helpdesk/{token}")
    async def show_desk(token: str, saved: str = "") -> Response:
        return desk_page(token, saved=saved)

    def save_all(token: str, tickets: list[dict[str, Any]]) -> Response | None:
        """If a change is refused, the page again with all that was typed."""
        try:
            helpdesk.act_on_all(token, [fields for each in tickets if (fields := _changed(each))])
        except Refused as refusal:
            typed = {str(each.get("ticket")): each for each in tickets}
            return desk_page(token, 422, problem=str(refusal), typed=typed)
        return None

    @router.post("/sim/helpdesk/{token}/ticket")
    async def save(token: str, request: Request, at: str = "") -> Response:
        tickets = await tickets_of(request)
        id = quote(at or str(tickets[0].get("ticket")))
        saved = RedirectResponse(f"/sim/helpdesk/{token}?saved={id}#{id}", 303)
        return save_all(token, tickets) or saved

    @router.post("/sim/helpdesk/{token}/check")
    async def check(token: str, request: Request) -> Response:
        tickets = [each for each in await tickets_of(request) if "ticket" in each]
        if refused := save_all(token, tickets):
            return refused
        await helpdesk.check(token)
        return RedirectResponse(f"/sim/helpdesk/{token}#result", 303)

    return router


def _shown(ticket: Ticket) -> str:
    """A hash of a ticket's fields as the page shows them."""
    return _hashed(ticket.kategorie, ticket.antwort, ticket.eskaliert, ticket.geschlossen)


def _hashed(category: str | None, answer: str | None, *boxes: bool | None) -> str:
    return digest(category, answer or "", boxes)[:16]


def _changed(typed: dict[str, Any]) -> dict[str, Any] | None:
    """None for a ticket that was left as shown, so that it undoes no work from elsewhere."""
    fields = _UNTICKED | {name: value for name, value in typed.items() if name != "shown"}
    now = Action.of(fields)
    same = typed.get("shown") == _hashed(now.kategorie, now.antwort, now.eskalieren, now.schliessen)
    return None if same else fields


def _page(template: str, status: int, **values: Any) -> Response:
    page = render_page(template, package="evalkit.helpdesk", **values)
    return HTMLResponse(page.encode(errors="replace"), status, _HEADERS)
