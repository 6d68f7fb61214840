"""What is special in Amazon Kendra's FAQ files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from askroute.formats.columns import key
from askroute.formats.table import Fault, NumberedRow, Table, filled

DOCUMENTS = "FaqDocuments"


def flatten(document: Any) -> Any:
    """A JSON document with its attributes as columns, as in Kendra's CSV."""
    if not isinstance(document, Mapping) or not isinstance(document.get("Attributes"), Mapping):
        return document
    return {**document["Attributes"], **{name: v for name, v in document.items() if name != "Attributes"}}


def is_access_list(name: str) -> bool:
    return name.strip().lower().startswith("_acl_") or key(name) == "accesscontrollist"


def adapt(table: Table) -> Table:
    """Refuse the rows that only some people may see. Other tables pass unchanged."""
    lists = [position for position, name in enumerate(table.header) if is_access_list(name)]
    return replace(table, rows=_rows(table, lists)) if lists else table


def _rows(table: Table, lists: Sequence[int]) -> Iterator[NumberedRow]:
    for number, cells in table.rows:
        if not isinstance(cells, Fault):
            names = [table.header[position].strip() for position in lists if filled([cells[position] or ""])]
            if names:
                reason = (
                    f"it has an access list ({', '.join(names)}), and importing it would publish its answer"
                )
                yield number, Fault(reason, "Remove the row, or its list if anyone may see the answer")
                continue
            cells = ["" if position in lists else cell for position, cell in enumerate(cells)]
        yield number, cells
