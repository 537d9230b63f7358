"""The same helpdesk as plain HTML forms, which need no script."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from evalkit.helpdesk.bodies import fields_of
from evalkit.helpdesk.desk import LONGEST_ANSWER, Refused
from evalkit.helpdesk.record import marks
from evalkit.helpdesk.service import Helpdesk
from evalkit.helpdesk.texts import texts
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
            texts=texts(shift.desk.language),
            longest=LONGEST_ANSWER,
            **{"saved": "", "problem": "", "typed": {}, **notes},
        )

    @router.get("/")
    async def show_start() -> Response:
        return start_page()

    @router.post("/sim/helpdesk")
    async def start(request: Request) -> Response:
        return RedirectResponse(f"/sim/helpdesk/{helpdesk.start(await fields_of(request))}", 303)

    @router.get("/sim/helpdesk/{token}")
    async def show_desk(token: str, saved: str = "") -> Response:
        return desk_page(token, saved=saved)

    @router.post("/sim/helpdesk/{token}/ticket")
    async def save(token: str, request: Request) -> Response:
        fields = await fields_of(request)
        typed = fields if isinstance(fields, dict) else {}
        try:
            id = helpdesk.act(token, _UNTICKED | typed).id
        except Refused as refusal:
            return desk_page(token, 422, problem=str(refusal), typed=typed)
        return RedirectResponse(f"/sim/helpdesk/{token}?saved={id}#{id}", 303)

    @router.post("/sim/helpdesk/{token}/check")
    async def check(token: str) -> Response:
        await helpdesk.check(token)
        return RedirectResponse(f"/sim/helpdesk/{token}#result", 303)

    return router


def _page(template: str, status: int, **values: Any) -> Response:
    page = render_page(template, package="evalkit.helpdesk", **values)
    return HTMLResponse(page.encode(errors="replace"), status, _HEADERS)
