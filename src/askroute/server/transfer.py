"""The routes that take or give a whole file. An upload is the request's body, as it is."""

from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field

from askroute.errors import InputError
from askroute.formats import SUFFIXES
from askroute.server.service import Serving

router = APIRouter(prefix="/v1", tags=["Files"])

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_UPLOAD = {"requestBody": {"required": True, "content": _BYTES}}

Mapping = Annotated[str, Field(pattern="^[a-z_]+=", max_length=1000)]


async def _uploaded(
    request: Request,
    name: Annotated[
        str, Query(max_length=1000, examples=["faq.csv"], description="Its suffix is the format.")
    ],
) -> AsyncIterator[str]:
    given = Path(name)
    if given.suffix.lower() not in SUFFIXES:
        raise InputError(f"That kind of file cannot be read. Its name must end in: {', '.join(SUFFIXES)}.")
    # The name only has to be recognisable in messages, and must be safe on any file system.
    stem = "".join(letter if letter.isalnum() or letter in "-_ " else "_" for letter in given.stem[:50])
    with TemporaryDirectory(prefix="askroute-") as folder:
        path = Path(folder, stem + given.suffix)
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        yield str(path)


Upload = Annotated[str, Depends(_uploaded)]


@router.post("/import", openapi_extra=_UPLOAD)
async def import_file(
    service: Serving,
    path: Upload,
    column: Annotated[list[Mapping], Query(default_factory=list, description="ROLE=NAME, as `--column`.")],
    no_header: bool = False,
    encoding: Annotated[str | None, Query(max_length=50)] = None,
    skip_bad_rows: bool = False,
    allow_personal_details: bool = False,
    history: Annotated[bool, Query(description="The rows are past tickets. This refits.")] = False,
    dry_run: Annotated[bool, Query(description="Change nothing, and show what would be read.")] = False,
) -> dict[str, Any]:
    """Add a file's rows to the archive, as `askroute add` does."""
    columns = defaultdict(list)
    for pair in column:
        role, _, name = pair.partition("=")
        columns[role].append(name)
    return await service.jobs.run(
        "preview_file" if dry_run else "import_file",
        path=path,
        history=history,
        column=columns or None,
        no_header=no_header,
        encoding=encoding,
        skip_bad_rows=skip_bad_rows,
        allow_personal_details=allow_personal_details,
    )


@router.post("/quality", openapi_extra=_UPLOAD)
async def quality_on_file(service: Serving, path: Upload) -> dict[str, Any]:
    """Like `GET /v1/quality`, on a test file of labelled questions."""
    return await service.jobs.run("quality", path=path)


@router.get("/export", response_class=Response, responses={200: {"content": _BYTES}})
async def export(
    service: Serving,
    format: Literal["csv", "tsv", "xlsx", "jsonl"] = "csv",
    propose_categories: Annotated[bool, Query(description="Fill in the audit's proposals.")] = False,
) -> Response:
    """All entries, in a file that `askroute build` accepts."""
    with TemporaryDirectory(prefix="askroute-") as folder:
        path = Path(folder, f"entries.{format}")
        await service.jobs.run("export", path=str(path), propose_categories=propose_categories)
        headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
