"""Decides, from its headers alone, whether a request may go any further."""

import hmac
from enum import IntEnum
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from askroute.server.config import MAX_BODY, MAX_UPLOAD, ServerConfig, parse_address


class Role(IntEnum):
    """What a caller may do. Each role includes the ones before it."""

    ANYONE = 0
    ASKER = 1
    ADMIN = 2


_NEEDED = {
    "/": Role.ANYONE,
    "/healthz": Role.ANYONE,
    "/openapi.json": Role.ANYONE,
    "/metrics": Role.ASKER,
    "/v1/ask": Role.ASKER,
    "/v1/ask-many": Role.ASKER,
    "/v1/feedback": Role.ASKER,
}

Headers = dict[bytes, bytes]


def needed_role(path: str) -> Role:
    """A path that is not listed needs the admin key, so a new route is closed until it is opened."""
    return Role.ANYONE if path.startswith("/console/") else _NEEDED.get(path, Role.ADMIN)


class Gate:
    """The Host, Origin and key checks of one server."""

    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        keys = {config.admin_key: Role.ADMIN, config.api_key: Role.ASKER}
        self._keys = [(key.encode("ascii"), role) for key, role in keys.items() if key]
        self._keyless_role = Role.ANYONE if config.api_key else Role.ASKER
        self._is_our_host = lru_cache(maxsize=64)(self._check_host)

    def admit(self, path: str, headers: Headers) -> Role:
        """The caller's role, or an `HTTPException` that says why the request is refused."""
        host = headers.get(b"host", b"")
        if not self._is_our_host(host):
            raise HTTPException(
                403, "This server does not answer to that host name. Start it with --allow-host NAME."
            )
        if b"origin" in headers and not self._is_allowed_origin(host, headers):
            raise HTTPException(
                403, "Pages from that origin may not call this server. Start it with --allow-origin URL."
            )
        needed = needed_role(path)
        if needed is Role.ANYONE:
            return needed
        authorization = headers.get(b"authorization")
        role = self._role_of(authorization) if authorization else self._keyless_role
        if role < needed:
            name = "ASKROUTE_ADMIN_KEY" if needed is Role.ADMIN else "ASKROUTE_API_KEY"
            raise HTTPException(
                403 if authorization else 401, f"This needs {name}, sent as 'Authorization: Bearer KEY'."
            )
        return role

    def _role_of(self, authorization: bytes) -> Role:
        scheme, _, offered = authorization.partition(b" ")
        for key, role in self._keys:
            if hmac.compare_digest(offered.strip(), key) and scheme.lower() == b"bearer":
                return role
        raise HTTPException(401, "That key is not valid. Send it as 'Authorization: Bearer KEY'.")

    def _check_host(self, host: bytes) -> bool:
        # A page can reach a local server by pointing its own name at 127.0.0.1, but it needs a name for
        # that. A server on a public address is either keyed or meant for everyone, so any name will do.
        if not self._config.is_local and not self._config.allow_host:
            return True
        try:
            name = urlsplit("//" + host.decode("ascii")).hostname or ""
        except ValueError:
            return False
        return name in ("localhost", *self._config.allow_host) or parse_address(name) is not None

    def _is_allowed_origin(self, host: bytes, headers: Headers) -> bool:
        origin, allowed = headers[b"origin"], self._config.allow_origin
        if "*" in allowed or origin.decode("latin-1") in allowed:
            return True
        # Only the browser can set Sec-Fetch-Site, and it stays right behind a proxy that rewrites Host.
        return headers.get(b"sec-fetch-site") == b"same-origin" or origin.partition(b"://")[2] == host


def limit_body(path: str, headers: Headers, receive: Receive) -> Receive:
    """Refuse a body that is too large: at once if its length is declared, otherwise as it arrives."""
    limit = MAX_UPLOAD if path in ("/v1/import", "/v1/quality") else MAX_BODY

    def check(size: int) -> None:
        if size > limit:
            raise HTTPException(413, f"The request is larger than {limit >> 20} MB. Send it in parts.")

    check(int(headers.get(b"content-length", 0)))
    received = 0

    async def counting_receive() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return counting_receive
