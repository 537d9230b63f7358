"""Serving a web application until Ctrl-C, for the review page and the helpdesk."""

import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from evalkit.support.errors import SetupError

LOOPBACK = "127.0.0.1"


def listen(host: str, port: int) -> socket.socket:
    """A socket that takes connections. Port 0 is any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        flags = "--port" if host == LOOPBACK else "--port or --host"
        raise SetupError(
            f"cannot listen on port {port} of {host}: {error.strerror}; try another {flags}"
        ) from None


def run(app: FastAPI, listener: socket.socket, host: str, announce: Callable[[str], None]) -> None:
    """Tell `announce` the address under the name `host`, and serve until Ctrl-C."""
    # No access log: it would list the tokens.
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=2)
    name = f"[{host}]" if ":" in host else host
    with listener, suppress(KeyboardInterrupt):
        announce(f"http://{name}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
