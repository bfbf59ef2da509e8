"""The FastAPI application: routes, sockets and the page, behind the guard."""

import mimetypes
from collections.abc import Collection
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from gomoku_zero import __version__
from gomoku_zero.errors import GomokuError
from gomoku_zero.frontends.web import routes, sockets
from gomoku_zero.frontends.web.guard import Guard, problem
from gomoku_zero.frontends.web.limits import BusyError
from gomoku_zero.frontends.web.pool import ClientLeftError
from gomoku_zero.frontends.web.schemas import first_fault
from gomoku_zero.frontends.web.service import Service

STATIC = Path(__file__).with_name("static")
_STATUSES = {GomokuError: 422, BusyError: 503, ClientLeftError: 499}


def create_app(service: Service, hosts: Collection[str] = ()) -> FastAPI:
    """`hosts` are the names that the server answers to, besides localhost and IP addresses."""
    # The Windows registry may call a script text/plain, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(
        title="gomoku-zero",
        version=__version__,
        description="A point such as h8 is a column from the left and a row from the bottom.",
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
    )
    app.state.service = service
    app.add_middleware(Guard, hosts=hosts, public_url=service.address)
    app.include_router(routes.router)
    app.include_router(sockets.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (RequestValidationError, *_STATUSES):
        app.add_exception_handler(kind, _explain)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(STATIC / "docs.html")

    return app


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return problem(422, first_fault(error.errors()))
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return problem(status, str(error))
