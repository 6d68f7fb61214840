"""The schema, and a consistent view of all that a store holds. The same SQL serves both databases."""

import json
from functools import cached_property
from typing import Any

from askroute.store.entries import Entries
from askroute.store.generations import Generation
from askroute.store.lessons import Tickets, Traffic
from askroute.store.queue import Queue
from askroute.store.snapshots import Snapshots
from askroute.store.sql import Sql, to_json

FORMAT_VERSION = 1

TABLES = {
    "meta": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "answers": "id TEXT PRIMARY KEY, answer TEXT",
    "entries": """place INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, question TEXT NOT NULL,
        answer_id TEXT, category TEXT NOT NULL, metadata TEXT NOT NULL""",
    "changes": """id TEXT PRIMARY KEY, answer_id TEXT, revision BIGINT NOT NULL, became TEXT,
        purged INTEGER NOT NULL""",
    "snapshots": """source TEXT NOT NULL, part INTEGER NOT NULL, origin TEXT NOT NULL,
        revision BIGINT NOT NULL, entries TEXT NOT NULL, PRIMARY KEY (source, part)""",
    "tickets": """id TEXT PRIMARY KEY, question TEXT NOT NULL, reply TEXT, category TEXT NOT NULL,
        reviewed INTEGER NOT NULL""",
    "proposals": "id TEXT PRIMARY KEY, topic TEXT NOT NULL",
    "traffic": """id TEXT PRIMARY KEY, question TEXT NOT NULL, answer_ids TEXT NOT NULL,
        category TEXT NOT NULL, times BIGINT NOT NULL""",
    "queue": """id TEXT PRIMARY KEY, question TEXT NOT NULL, reason TEXT NOT NULL, times BIGINT NOT NULL,
        last_asked BIGINT NOT NULL""",
}
_INDEXES = {"entries": "answer_id", "changes": "revision", "proposals": "topic"}


class Transaction:
    """The tables of one store, for as long as one transaction lasts."""

    def __init__(self, sql: Sql) -> None:
        self.sql = sql
        self.advanced = self.switched = False
        self.entries = Entries(sql, self.advance)
        self.snapshots = Snapshots(sql, self.advance)
        self.tickets = Tickets(sql)
        self.traffic = Traffic(sql)
        self.queue = Queue(sql)

    def create_tables(self) -> None:
        for table, columns in TABLES.items():
            self.sql.run(f"CREATE TABLE {table} ({columns})")
        for table, column in _INDEXES.items():
            self.sql.run(f"CREATE INDEX {table}_by_{column} ON {table} ({column})")
        self.set("format_version", FORMAT_VERSION)

    def copy_from(self, other: "Transaction") -> None:
        """Fill new tables with all of another store's rows."""
        self.sql.run("DELETE FROM meta")
        for table in TABLES:
            self.sql.load(table, other.sql.scan(f"SELECT * FROM {table}"))
        self._meta.update(other._meta)
        self.switch_to(other.generation)

    @cached_property
    def _meta(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.sql.run("SELECT name, value FROM meta")}

    def get(self, name: str, default: Any = None) -> Any:
        """One of the archive's single values, such as its settings."""
        return self._meta.get(name, default)

    def set(self, name: str, value: Any) -> None:
        self._meta[name] = value
        self.sql.run(
            "INSERT INTO meta VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            name,
            to_json(value),
        )

    @property
    def revision(self) -> int:
        """Counts the transactions that could change a reply."""
        return self.get("revision", 0)

    def advance(self) -> int:
        """Make this transaction a new revision, and give its number."""
        if not self.advanced:
            self.advanced = True
            self.set("revision", self.revision + 1)
        return self.revision

    @property
    def generation(self) -> Generation:
        return Generation(**self.get("generation"))

    def switch_to(self, generation: Generation) -> None:
        self.set("generation", vars(generation))
        self.switched = True
        self.advance()
