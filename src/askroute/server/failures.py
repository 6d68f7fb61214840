"""Every failure leaves the server in one shape: `{"error": {"code": ..., "message": ...}}`."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from askroute.errors import ArchiveError, AskrouteError, InputError, NotFoundError, UnavailableError
from askroute.server.disclosure import describe_crash

logger = logging.getLogger("askroute.server")

_CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    500: "internal",
    503: "unavailable",
}
_STATUSES = ((NotFoundError, 404), (InputError, 422), (UnavailableError, 503), (ArchiveError, 409))
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def json_response(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Serialise plain values without FastAPI's second pass over them."""
    return Response(to_json(content, inf_nan_mode="null"), status, headers, "application/json")


def failure_response(error: Exception) -> Response:
    """The reply to a request that raised `error`. One that nobody expected is logged as well."""
    status, message = _explain(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    content = {
        "code": _CODES.get(status) or HTTPStatus(status).name.lower(),
        # A message may quote a name that the caller sent, and JSON lets that hold half a surrogate pair.
        "message": message.encode("utf-8", "replace").decode("utf-8"),
    }
    return json_response({"error": content}, status, headers or _HEADERS.get(status))


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, ValidationError | RequestValidationError):
        # Only the place and the rule: the offending value may be a customer's question.
        problems = [(".".join(map(str, item["loc"])) or "body", item["msg"]) for item in error.errors()[:5]]
        return 422, "; ".join(f"{place[:80]}: {rule}" for place, rule in problems)
    if isinstance(error, ClientDisconnect):
        return 400, "The connection closed before the request was complete."
    for kind, status in _STATUSES:
        if isinstance(error, kind):
            return status, str(error)
    logger.error("%s", error if isinstance(error, AskrouteError) else describe_crash(error))
    return 500, "The server failed. Its log has the details."
