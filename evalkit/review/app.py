"""The review page and the requests that it makes."""

import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse
from pydantic import BaseModel, ConfigDict, Field

from evalkit.render.report_page import rubric_data
from evalkit.review.access import refusal
from evalkit.review.session import Kind, Refusal, ReviewSession, View
from evalkit.support.errors import EvalkitError
from evalkit.support.pages import render_page
from evalkit.words import Language

Text = Annotated[str, Field(max_length=5000)]


class _About(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    id: str = Field(min_length=1)


class _Note(_About):
    note: Text = ""


class _Score(_Note):
    dimension: str
    score: float | None


class _Part(_About):
    kind: Kind
    name: str


class _Decision(_Part):
    value: float
    reason: Text


def create_app(session: ReviewSession, token: str, language: Language | None = None) -> FastAPI:
    """The app for one session. Its routes never await, so they use the session one at a time."""
    app = FastAPI(openapi_url=None)
    _guard(app, token)

    @app.get("/")
    async def page() -> HTMLResponse:
        setup, nonce = session.run.setup, secrets.token_urlsafe(16)
        html = render_page(
            "review.html",
            package="evalkit.review",
            language=language or setup.language,
            title=session.run.folder.resolve().name,
            reviewer=session.reviewer,
            rubric=rubric_data(setup),
            nonce=nonce,
        )
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; "
            "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
        )
        return HTMLResponse(html, headers={"Content-Security-Policy": policy})

    @app.get("/api/case")
    async def case(id: str | None = None) -> View:
        return session.next() if id is None else session.view(id)

    @app.post("/api/next")
    async def leave(body: _About) -> View:
        return session.next(leaving=body.id)

    @app.post("/api/label")
    async def label(body: _Score) -> View:
        return session.label(body.id, body.dimension, body.score, body.note)

    @app.post("/api/note")
    async def note(body: _Note) -> View:
        return session.annotate(body.id, body.note)

    @app.post("/api/undo")
    async def undo() -> View:
        return session.undo()

    @app.post("/api/overrule")
    async def overrule(body: _Decision) -> View:
        return session.overrule(body.id, body.kind, body.name, body.value, body.reason)

    @app.post("/api/withdraw")
    async def withdraw(body: _Part) -> View:
        return session.withdraw(body.id, body.kind, body.name)

    return app


def _guard(app: FastAPI, token: str) -> None:
    """Let only the reviewer in, and answer every failure with its cause."""

    @app.middleware("http")
    async def admit(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        reason = refusal(request, token)
        response = PlainTextResponse(reason, 403) if reason else await answer(request)
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        return response

    @app.exception_handler(EvalkitError)
    async def refused(_: Request, error: EvalkitError) -> Response:
        return PlainTextResponse(str(error), error.status if isinstance(error, Refusal) else 503)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return PlainTextResponse(f"{problem['loc'][-1]}: {problem['msg']}", 422)
