"""The review page and the requests that it makes."""

import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse
from pydantic import BaseModel, ConfigDict, Field

from evalkit.render.report_page import rubric_data
from evalkit.review.access import refusal
from evalkit.review.case import Case, Value
from evalkit.review.refusal import Refusal
from evalkit.review.session import Part, ReviewSession, View
from evalkit.runs.run import Run
from evalkit.store import decisions
from evalkit.store.runs import RunStore
from evalkit.summary.facets import composed
from evalkit.support.digest import digest
from evalkit.support.errors import EvalkitError
from evalkit.support.pages import render_page
from evalkit.words import Language, Words

_LONGEST = 20_000
Text = Annotated[str, Field(max_length=_LONGEST)]


class _About(BaseModel):
    """The case on the page. By default, as the server last gave it."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    id: str = Field(min_length=1)
    said: str | None = None
    seen: int | None = None

    def known(self, case: Case) -> int:
        return case.seen if self.seen is None else self.seen


class _Note(_About):
    note: Text = ""
    before: str = ""


class _Score(_Note):
    dimension: str
    score: Value | None


class _Part(_About):
    kind: Part
    name: str


class _Decision(_Part):
    value: Value
    reason: Text


def create_app(
    run: Run,
    token: str,
    reviewer: str = "",
    audit: int | None = None,
    language: Language | None = None,
) -> FastAPI:
    """The app for any number of reviewers. `reviewer` is the name where a request gives none.

    Its routes never await, so they run one at a time.
    """
    app, words = FastAPI(openapi_url=None), Words(language or run.setup.language)
    _guard(app, token, words)
    session_of = cache(lambda name: ReviewSession(run, name, audit, words.language))

    @contextmanager
    def sitting(request: Request) -> Iterator[tuple[ReviewSession, RunStore]]:
        name = " ".join(composed(request.query_params.get("reviewer", reviewer)).split())
        if not name:
            raise Refusal(422, "no_name")
        with RunStore(run.folder) as store:
            yield session_of(name), store

    @contextmanager
    def about(request: Request, body: _About) -> Iterator[tuple[ReviewSession, RunStore, Case]]:
        with sitting(request) as (session, store):
            yield session, store, session.opened(store, body.id, body.said)

    @app.get("/")
    async def page() -> HTMLResponse:
        return _page(run, reviewer, words.language)

    @app.get("/disagreements")
    async def differences(request: Request) -> HTMLResponse:
        with sitting(request) as (session, store):
            found = session.disagreements(store)
        back = f"./?{urlencode({'token': token})}"
        return _served("review_disagreements.html", run, words.language, found=found, back=back)

    @app.get("/api/case")
    async def case(request: Request, id: str | None = None, said: str | None = None) -> View:
        with sitting(request) as (session, store):
            if id is None:
                return session.next(store)
            found = session.opened(store, id, said) if said else session.open(store, id)
            return session.view(store, found)

    @app.post("/api/next")
    async def leave(request: Request, body: _About) -> View:
        with sitting(request) as (session, store):
            return session.next(store, leaving=(body.id, body.said))

    @app.post("/api/label")
    async def label(request: Request, body: _Score) -> View:
        with about(request, body) as (session, store, case):
            session.label(store, case, body.dimension, body.score, body.known(case))
            session.annotate(store, case, body.note, body.before)
            return session.view(store, case)

    @app.post("/api/note")
    async def note(request: Request, body: _Note) -> View:
        with about(request, body) as (session, store, case):
            session.annotate(store, case, body.note, body.before)
            return session.view(store, case)

    @app.post("/api/undo")
    async def undo(request: Request) -> View:
        with sitting(request) as (session, store):
            return session.view(store, session.undo(store))

    @app.post("/api/overrule")
    async def overrule(request: Request, body: _Decision) -> View:
        with about(request, body) as (session, store, case):
            seen = body.known(case)
            session.overrule(store, case, body.kind, body.name, body.value, body.reason, seen)
            return session.view(store, case)

    @app.post("/api/withdraw")
    async def withdraw(request: Request, body: _Part) -> View:
        with about(request, body) as (session, store, case):
            session.withdraw(store, case, body.kind, body.name)
            return session.view(store, case)

    return app


def _page(run: Run, reviewer: str, language: Language) -> HTMLResponse:
    with RunStore(run.folder) as store:
        setup, people = store.setup(), decisions.people(store)
    start = {"reviewer": reviewer, "rubric": digest(setup.rubric.model_dump(mode="json"))}
    return _served(
        "review.html",
        run,
        language,
        people=people,
        start=start,
        rubric=rubric_data(setup, Words(language)),
    )


def _served(template: str, run: Run, language: Language, **values: Any) -> HTMLResponse:
    nonce = secrets.token_urlsafe(16)
    values |= {"title": run.folder.resolve().name, "nonce": nonce}
    html = render_page(template, package="evalkit.review", language=language, **values)
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})


def _guard(app: FastAPI, token: str, words: Words) -> None:
    """Let only those with the link in, and answer every failure with its cause."""

    def told(refused: Refusal) -> Response:
        return PlainTextResponse(refused.worded(words), refused.status)

    @app.middleware("http")
    async def admit(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        cause = refusal(request, token)
        response = told(Refusal(403, cause)) if cause else await answer(request)
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        return response

    @app.exception_handler(EvalkitError)
    async def refused(_: Request, error: EvalkitError) -> Response:
        return told(error if isinstance(error, Refusal) else Refusal(503, "store", cause=error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        if problem["type"] == "string_too_long":
            return told(Refusal(422, "too_long", most=_LONGEST))
        return told(Refusal(422, "invalid", field=problem["loc"][:2][-1]))
