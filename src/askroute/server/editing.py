"""The routes that list and change entries. They run on threads, beside the asking."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query

from askroute.server import schemas
from askroute.server.service import Service, Serving
from askroute.server.views import change_view, entry_views

router = APIRouter(prefix="/v1", tags=["Entries"])

Filter = Annotated[str | None, Query(max_length=1000)]
Purge = Annotated[bool, Query(description="Also erase it from the journal and the model. This refits.")]


@router.get("/entries", response_model=schemas.EntryPage)
def list_entries(
    service: Serving,
    text: Filter = None,
    category: Filter = None,
    answer_id: Filter = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Any:
    """A page of entries. `text` searches questions and answers; `category` includes those below it."""
    archive = service.archive
    entries = archive.entries(text, category=category, answer_id=answer_id, limit=limit, offset=offset)
    # A search reads every entry, so it is not repeated where the page already shows the total.
    whole = not offset and len(entries) < limit
    total = len(entries) if whole else archive.count(text, category=category, answer_id=answer_id)
    return {"total": total, "entries": entry_views(archive, entries)}


@router.post("/entries", response_model=schemas.Change)
def add_entries(service: Serving, body: schemas.NewEntries) -> Any:
    """Add entries, all or none. They are stored, and can be found, by the time the reply is sent."""
    rows = [entry.model_dump(exclude_defaults=True) for entry in body.entries]
    return change_view(service.archive, service.archive.add(rows, refit=False))


@router.patch("/entries/{entry_id}", response_model=schemas.Change)
def edit_entry(service: Serving, entry_id: str, body: schemas.EntryEdit) -> Any:
    """Change one entry. Its id follows its content, so take the new one from the reply."""
    return change_view(service.archive, service.archive.edit(entry=entry_id, **body.model_dump()))


@router.delete("/entries/{entry_id}", response_model=schemas.Change)
async def remove_entry(service: Serving, entry_id: str, purge: Purge = False) -> Any:
    """Remove one question. An answer goes with its last question."""
    return await _remove(service, purge, entry=[entry_id])


@router.patch("/answers/{answer_id:path}", response_model=schemas.Change)
def edit_answer(service: Serving, answer_id: str, body: schemas.AnswerEdit) -> Any:
    """Change an answer's text, or the category of all its questions."""
    return change_view(service.archive, service.archive.edit(answer_id, **body.model_dump()))


@router.delete("/answers/{answer_id:path}", response_model=schemas.Change)
async def remove_answer(service: Serving, answer_id: str, purge: Purge = False) -> Any:
    """Remove an answer with all its questions."""
    return await _remove(service, purge, answer_ids=[answer_id])


async def _remove(service: Service, purge: bool, **what: Any) -> Any:
    if purge:
        return await service.jobs.run("purge", **what)
    return change_view(service.archive, await asyncio.to_thread(service.archive.remove, **what))


@router.get("/categories")
def list_categories(service: Serving) -> dict[str, Any]:
    """Each category's path with its number of entries, and what separates a path's levels."""
    archive = service.archive
    return {"separator": archive.settings.category_separator, "categories": archive.categories()}
