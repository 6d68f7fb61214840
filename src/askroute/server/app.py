"""Puts the HTTP API and the console together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from askroute.errors import AskrouteError
from askroute.server import asking, editing, operating, reviewing, transfer
from askroute.server.config import ServerConfig
from askroute.server.failures import failure_response
from askroute.server.front import Front
from askroute.server.gate import Role, needed_role
from askroute.server.metrics import Metrics
from askroute.server.schemas import Failure
from askroute.server.service import Service

_CONSOLE = Path(__file__).parent / "console"
_SECURITY: dict[Role, list[dict[str, list[str]]]] = {
    Role.ANYONE: [],
    Role.ASKER: [{"api_key": []}, {"admin_key": []}, {}],
    Role.ADMIN: [{"admin_key": []}],
}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds the keys, which FastAPI cannot know of: `Gate` checks them before any body is read."""
        document = super().openapi()
        document["components"]["securitySchemes"] = {
            name: {"type": "http", "scheme": "bearer", "description": f"ASKROUTE_{name.upper()}"}
            for name in ("api_key", "admin_key")
        }
        for path, operations in document["paths"].items():
            for operation in operations.values():
                operation["security"] = _SECURITY[needed_role(path)]
        return document


async def _handle_failure(request: Request, error: Exception) -> Response:
    return failure_response(error)


async def _console_page() -> Response:
    return FileResponse(_CONSOLE / "index.html")


def create_app(config: ServerConfig) -> ASGIApp:
    """The server as an ASGI application. It opens the archive when its lifespan starts."""
    metrics = Metrics()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Service]]:
        # Its products are small, and idle BLAS threads spin on the cores that other requests need.
        threadpool_limits(1, "blas")
        service = await asyncio.to_thread(Service, config, metrics)
        refitting = asyncio.create_task(service.keep_fitted()) if config.auto_refit else None
        try:
            yield {"service": service}
        finally:
            if refitting:
                refitting.cancel()
            service.close()

    failure = {"model": Failure, "description": "What went wrong, and what to do."}
    api = _Api(
        title="askroute",
        summary="Route a question to its category and its best stored answers, or say that none fits.",
        version=version("askroute"),
        lifespan=lifespan,
        # FastAPI's documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": failure, "5XX": failure},
        exception_handlers=dict.fromkeys(
            (AskrouteError, HTTPException, RequestValidationError, Exception), _handle_failure
        ),
    )
    for module in (asking, editing, transfer, reviewing, operating):
        api.include_router(module.router)
    api.add_api_route("/", _console_page, include_in_schema=False)
    api.mount("/console", StaticFiles(directory=_CONSOLE))

    front = Front(api, config, metrics, asking.DIRECT)
    if not config.allow_origin:
        return front
    return CORSMiddleware(
        front,
        allow_origins=config.allow_origin,
        allow_methods=["*"],
        allow_headers=["Authorization"],
        expose_headers=["Retry-After"],
    )
