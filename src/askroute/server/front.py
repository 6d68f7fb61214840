"""The layer that every request passes first. It is plain ASGI because asking costs less than a framework."""

import time
from collections.abc import Awaitable, Callable, Mapping

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from askroute.server.config import ServerConfig
from askroute.server.failures import failure_response, logger
from askroute.server.gate import Gate, limit_body
from askroute.server.metrics import Metrics

Endpoint = Callable[[Request], Awaitable[Response]]

_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_API_HEADERS = [_NO_SNIFFING, (b"cache-control", b"no-store")]
_PAGE_HEADERS = [
    _NO_SNIFFING,
    (b"cache-control", b"no-cache"),
    (b"referrer-policy", b"same-origin"),
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
]


class Front:
    """Admits, limits, times and logs requests. A POST to a path in `direct` skips `app` for its endpoint."""

    def __init__(
        self, app: ASGIApp, config: ServerConfig, metrics: Metrics, direct: Mapping[str, Endpoint]
    ) -> None:
        self._app = app
        self._gate = Gate(config)
        self._metrics = metrics
        self._direct = direct
        self._access_log = config.access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = time.perf_counter()
        path: str = scope["path"]
        endpoint = self._direct.get(path) if scope["method"] == "POST" else None
        status = 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = _API_HEADERS if path.startswith("/v1/") else _PAGE_HEADERS
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            headers = dict(scope["headers"])
            scope["role"] = self._gate.admit(path, headers)
            receive = limit_body(path, headers, receive)
            handler = await endpoint(Request(scope, receive)) if endpoint else self._app
            await handler(scope, receive, send_with_headers)
        except Exception as error:
            # FastAPI raises an unexpected error again after it has replied.
            if not status:
                await failure_response(error)(scope, receive, send_with_headers)

        # The route's pattern, never the address itself: ids and search words stay out of logs and labels.
        route = path if endpoint else getattr(scope.get("route"), "path", "other")
        seconds = time.perf_counter() - began
        self._metrics.count_request(route, status, seconds)
        if self._access_log:
            logger.info("%s %s %d %.1f ms", scope["method"], route, status, seconds * 1000)
