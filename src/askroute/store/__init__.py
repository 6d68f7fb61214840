"""Where an archive's entries and model generations are kept: a folder with SQLite, or PostgreSQL."""

import os
import re
from pathlib import Path

from askroute.errors import InputError, require_extra
from askroute.store.base import Store
from askroute.store.sqlite import FolderStore
from askroute.store.transaction import FORMAT_VERSION, Transaction

__all__ = ["FORMAT_VERSION", "Location", "Store", "Transaction", "store_at"]

Location = str | os.PathLike[str]


def store_at(location: Location) -> Store:
    """The store at a path or a `postgresql://` URL. Nothing is opened or made yet."""
    text = os.fspath(location)
    # One slash as well as two, which is what a URL has left after passing through `Path`.
    url = re.match(r"([a-zA-Z][\w+.-]+):(?://|(?<=postgresql:)/|(?<=postgres:)/)(.*)", text, re.DOTALL)
    if url is None:
        return FolderStore(Path(text))
    if url[1] not in ("postgresql", "postgres"):
        raise InputError(
            f"An archive cannot be kept at a {url[1]}:// address. Give a folder or postgresql://."
        )
    require_extra("cluster", "psycopg", purpose="An archive in PostgreSQL")
    from askroute.store.postgres import PostgresStore

    return PostgresStore(f"postgresql://{url[2]}")
