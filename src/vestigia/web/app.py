"""The page and the API, put together behind the guard."""

import mimetypes
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from vestigia import __version__
from vestigia.errors import Conflict, VestigiaError
from vestigia.samples.names import showable
from vestigia.web.guard import MANUAL_PATH, Guard
from vestigia.web.routes import (
    browsing,
    cases,
    changes,
    galleries,
    intelligence,
    pairs,
    photographs,
    searches,
    service,
)
from vestigia.web.schemas import Problem
from vestigia.web.workspace import Workspace

DESCRIPTION = (
    "Send the token that 'vestigia serve' prints as 'Authorization: Bearer TOKEN', or as "
    "'?token=TOKEN'. Upload each file, then name it by its SHA-256 in an enrolment or a search. "
    'A refusal has a 4xx status and the body {"error": "what is wrong"}.'
)
MANUAL = Path(__file__).with_name("manual")

# Some Windows registries call it plain text, which a browser will not run as a module.
mimetypes.add_type("text/javascript", ".js")


def make_app(workspace: Workspace, token: str, port: int) -> FastAPI:
    # The stock viewers load their scripts from other sites; api.html has a vendored one.
    app = FastAPI(
        title="Vestigia",
        version=__version__,
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.workspace = workspace
    for module in (
        galleries,
        browsing,
        changes,
        photographs,
        searches,
        pairs,
        cases,
        intelligence,
        service,
    ):
        app.include_router(
            module.router,
            prefix="/api",
            dependencies=[Depends(HTTPBearer(auto_error=False))],  # Documents what Guard enforces
            responses={"4XX": {"model": Problem, "description": "Refused"}},
        )
    if MANUAL.is_dir():  # Building or installing the package makes it
        app.mount(MANUAL_PATH, StaticFiles(directory=MANUAL, html=True))
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    for failure in (
        VestigiaError,
        OSError,
        ClientDisconnect,
        HTTPException,
        RequestValidationError,
    ):
        app.add_exception_handler(failure, _explain)
    app.add_middleware(Guard, token=token, port=port)
    return app


async def _explain(_request: Request, error: Exception) -> JSONResponse:
    status, cause = 409 if isinstance(error, Conflict) else 422, str(error)
    if isinstance(error, HTTPException):
        status, cause = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:]))
        cause = f"{where or 'the request'}: {first['msg'].removeprefix('Value error, ')}"
    return JSONResponse({"error": showable(cause)}, status)
