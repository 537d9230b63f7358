"""Serving the review page on this machine alone."""

import logging
import secrets
from collections.abc import Callable

from evalkit.review.app import create_app
from evalkit.runs.run import Run
from evalkit.store import decisions
from evalkit.store.runs import RunStore
from evalkit.support import serving
from evalkit.support.errors import SetupError
from evalkit.words import Language

log = logging.getLogger("evalkit")


def serve(
    run: Run,
    announce: Callable[[str], None],
    reviewer: str = "",
    audit: int | None = None,
    port: int = 0,
    language: Language | None = None,
) -> None:
    """Tell `announce` the link, and serve until Ctrl-C. Port 0 is any free one.

    The reports are brought up to date afterwards, and beforehand if a sitting was killed.
    """
    token = secrets.token_urlsafe(24)
    app = create_app(run, token, reviewer, audit, language)
    listener = serving.listen(serving.LOOPBACK, port)
    try:
        _update_reports(run)
    except SetupError as error:  # A table that Excel holds open is no reason not to review.
        log.warning("the reports lack the latest decisions: %s", error)
    serving.run(app, listener, serving.LOOPBACK, lambda link: announce(f"{link}?token={token}"))
    _update_reports(run)


def _update_reports(run: Run) -> None:
    with RunStore(run.folder) as store:
        if latest := decisions.unreported(store):
            page = run.write_reports()
            decisions.mark_reported(store, latest)
            log.info("Brought up to date: %s", page)
