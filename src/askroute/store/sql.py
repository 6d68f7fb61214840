"""What the tables need of a database connection. Statements are written once, with `?` for values."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

Row = Sequence[Any]
T = TypeVar("T")

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def to_json(value: Any) -> str:
    return _encode(value)


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


class Sql(ABC):
    """A connection inside a transaction."""

    @abstractmethod
    def run(self, statement: str, *values: Any) -> list[Row]:
        """Run a statement, and give its rows if it has any."""

    @abstractmethod
    def scan(self, query: str, *values: Any) -> Iterable[Row]:
        """The rows of a query, without holding them all in memory."""

    @abstractmethod
    def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        """Run a statement once for each row of values."""

    @abstractmethod
    def load(self, table: str, rows: Iterable[Row]) -> None:
        """Insert whole new rows by the quickest means."""

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    def lower_for(self, sought: str) -> str:
        """The name of an SQL function that puts text in lower case, well enough to find `sought`."""
        return "lower"

    def value(self, query: str, *values: Any) -> Any:
        """The first value of the first row, or `None` with no rows."""
        rows = self.run(query, *values)
        return rows[0][0] if rows else None

    def run_among(self, statement: str, keys: Iterable[Any]) -> list[Row]:
        """Run a statement that has `IN (...)` for any number of keys."""
        rows: list[Row] = []
        for chunk in chunks(dict.fromkeys(keys), 500):
            rows += self.run(statement.replace("(...)", f"({','.join('?' * len(chunk))})"), *chunk)
        return rows
