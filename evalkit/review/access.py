"""Only those who were given the link get in: not another user, and not a web site."""

import secrets
from urllib.parse import urlsplit

from fastapi import Request

_HOSTS = ("127.0.0.1", "localhost", "::1")


def refusal(request: Request, token: str) -> str | None:
    """Why this request is not let in, if it is not, as a key among the words of `[refusal]`."""
    host = request.headers.get("host", "")
    # The port is free, so that a forwarded one works. A foreign name is how DNS rebinding arrives.
    if _name(host) not in _HOSTS:
        return "host"
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return "origin"
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    offered = bearer or request.query_params.get("token", "")
    if not secrets.compare_digest(offered.encode(), token.encode()):
        return "token"
    return None


def _name(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None
