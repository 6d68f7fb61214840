"""How an archive is served, and the combinations that are refused as unsafe."""

import ipaddress
import re
from dataclasses import dataclass, field

from askroute.errors import InputError

MAX_BODY = 1 << 20
MAX_UPLOAD = 100 << 20
"""In bytes: a JSON request, and an imported file."""

_KEY = re.compile(r"[!-~]+")
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://(\[[0-9a-f:]+\]|[a-z0-9._-]+)(:\d+)?")
_HOST_NAME = re.compile(r"[a-z0-9._-]+")


def parse_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The address that `host` spells, or `None` for a name."""
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


@dataclass(frozen=True, kw_only=True)
class ServerConfig:
    """Field names are those of the options of `askroute serve`."""

    archive: str = field(repr=False)
    admin_key: str = field(repr=False)
    api_key: str | None = field(default=None, repr=False)
    host: str = "127.0.0.1"
    public: bool = False
    allow_host: tuple[str, ...] = ()
    allow_origin: tuple[str, ...] = ()
    expose_stored: bool = False
    review: bool = True
    auto_refit: bool = True
    max_waiting: int = 4096
    access_log: bool = False

    def __post_init__(self) -> None:
        for name, key in (("ASKROUTE_ADMIN_KEY", self.admin_key), ("ASKROUTE_API_KEY", self.api_key)):
            if key is not None and not _KEY.fullmatch(key):
                raise InputError(f"{name} cannot be sent in a header. Use printable ASCII without spaces.")
        if self.api_key == self.admin_key:
            raise InputError(
                "ASKROUTE_API_KEY and ASKROUTE_ADMIN_KEY are the same, so whoever may ask could also edit. "
                "Give them different values."
            )
        if not (self.is_local or self.api_key or self.public):
            raise InputError(
                f"--host {self.host!r} can be reached from other machines. Set ASKROUTE_API_KEY to require "
                "a key for asking, or pass --public to let anyone ask."
            )
        for origin in self.allow_origin:
            if not _ORIGIN.fullmatch(origin):
                raise InputError(
                    f"--allow-origin {origin!r} is not an origin. Give the scheme and host in lower case, "
                    "with no path or final slash, such as https://help.example.com."
                )
        for name in self.allow_host:
            if not _HOST_NAME.fullmatch(name):
                raise InputError(
                    f"--allow-host {name!r} is not a host name. Give it in lower case, "
                    "with no scheme or port, such as faq.example.com."
                )

    @property
    def is_local(self) -> bool:
        """Whether only this machine can connect."""
        address = parse_address(self.host)
        return address.is_loopback if address else self.host == "localhost"
