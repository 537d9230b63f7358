"""The helpdesk's web application."""

from collections.abc import Callable
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse

from evalkit.helpdesk import api, forms
from evalkit.helpdesk.desk import Refused
from evalkit.helpdesk.served import UnknownToken
from evalkit.helpdesk.service import Helpdesk
from evalkit.support import serving
from evalkit.support.errors import EvalkitError

_STATUS: dict[type[Exception], int] = {UnknownToken: 404, Refused: 422}


def application(helpdesk: Helpdesk) -> FastAPI:
    app = FastAPI(
        title="evalkit helpdesk",
        summary="A first-level support shift with a referee.",
        version=version("evalkit"),
        docs_url=None,  # FastAPI's own pages load their scripts from the internet
        redoc_url=None,
    )
    app.include_router(api.routes(helpdesk))
    app.include_router(forms.routes(helpdesk))
    app.add_exception_handler(EvalkitError, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    status = _STATUS.get(type(error), 503)  # else the store failed, as on a full disk
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": str(error)}, status)
    return forms.start_page(str(error), status)


def serve(helpdesk: Helpdesk, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Tell `announce` the address, and serve until Ctrl-C. Port 0 is any free one."""
    app, listener = application(helpdesk), serving.listen(host, port)
    address = listener.getsockname()[0]
    if address.startswith("127."):
        # Else a web page could point its own name at this machine, and spend the judge's budget.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", address, host])
    serving.run(app, listener, host, announce)
