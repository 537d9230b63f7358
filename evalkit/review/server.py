"""Serving the review page on this machine alone."""

import secrets
from collections.abc import Callable

from evalkit.review.app import create_app
from evalkit.review.session import ReviewSession
from evalkit.support import serving
from evalkit.words import Language


def serve(
    session: ReviewSession, port: int, language: Language | None, announce: Callable[[str], None]
) -> None:
    """Tell `announce` the link, and serve until Ctrl-C. Port 0 is any free one."""
    token = secrets.token_urlsafe(24)
    app = create_app(session, token, language)
    listener = serving.listen(serving.LOOPBACK, port)
    serving.run(app, listener, serving.LOOPBACK, lambda link: announce(f"{link}?token={token}"))
