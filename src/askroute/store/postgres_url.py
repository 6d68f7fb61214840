"""A `postgresql://` URL, and how to speak of it without its password."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict

from askroute.errors import InputError

DEFAULT_SCHEMA = "askroute"

# So that a server that has vanished is noticed in seconds.
_PATIENCE = {
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
    "application_name": "askroute",
}


@dataclass(frozen=True)
class Address:
    shown: str
    schema: str
    parameters: dict[str, str] = field(repr=False)

    def scrub(self, message: str) -> str:
        """A driver's message on one line, with no password in it."""
        secrets = [value for name, value in self.parameters.items() if "password" in name]
        for secret in filter(None, [*secrets, os.environ.get("PGPASSWORD")]):
            message = message.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return " ".join(message.split())


def parse(url: str) -> Address:
    """libpq's URL, with one more parameter: `schema`, so that a database can hold many archives."""
    base, _, query = url.partition("?")
    options = [option for option in query.split("&") if option]
    schemas = [unquote(option.removeprefix("schema=")) for option in options if option.startswith("schema=")]
    schema = schemas[-1] if schemas else DEFAULT_SCHEMA
    rest = "&".join(option for option in options if not option.startswith("schema="))
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(f"{base}?{rest}").items()}
    except (psycopg.Error, UnicodeError):
        given = None  # its message quotes the URL

    # An unescaped @ or / in a password makes libpq read a part of it as the host, port or database.
    if (
        given is None
        or "@" in given.get("host", "") + given.get("dbname", "")
        or not re.fullmatch(r"[\d,]*", given.get("port", ""))
    ):
        raise InputError(
            "The PostgreSQL URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any of @ / ? % in the password percent-encoded, or put the password in PGPASSWORD."
        )
    if not re.fullmatch(r"(?!pg_)[a-z_][a-z0-9_]{0,62}", schema):
        raise InputError("The URL's schema cannot be used. Give up to 63 lower-case letters, digits and _.")

    user = f"{given['user']}@" if "user" in given else ""
    port = f":{given['port']}" if "port" in given else ""
    shown = f"postgresql://{user}{quote(given.get('host', ''), safe=',')}{port}/{given.get('dbname', '')}"
    return Address(shown + (f"?schema={schema}" if schemas else ""), schema, _PATIENCE | given)
