"""The zip that Azure's question answering exports. Its settings and synonyms are not read."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from askroute.errors import InputError
from askroute.formats import delimited
from askroute.formats.columns import Columns
from askroute.formats.files import open_zip, stream_lines
from askroute.formats.table import Table


def read(path: Path, columns: Columns) -> Iterator[Table]:
    with open_zip(path) as packed:
        members = [name for name in packed.namelist() if PurePosixPath(name).name.lower() == "qnas.tsv"]
    if not members:
        raise InputError(
            f"{path} holds no QnAs.tsv, so it is not an Azure export. Unpack it and name the files."
        )
    for member in members:
        yield from delimited.parse(
            _lines(path, member, columns.options.encoding), f"{path}/{member}", columns
        )


def _lines(path: Path, member: str, encoding: str | None) -> Iterator[str]:
    with open_zip(path) as packed, packed.open(member) as stream:
        yield from stream_lines(stream, f"{path}/{member}", encoding)
