"""The routes of the review queue."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from askroute.server import schemas
from askroute.server.service import Serving
from askroute.server.views import change_view

router = APIRouter(prefix="/v1/review", tags=["Review queue"])


@router.get("")
def list_groups(service: Serving, limit: Annotated[int, Query(ge=1, le=500)] = 50) -> dict[str, Any]:
    """Unanswered questions and unlinked tickets, grouped by meaning, the most frequent first."""
    review = service.archive.review
    limits = review.limits()
    groups = [group.to_dict() for group in review.groups(limit)]
    return {**limits, "enabled": limits["enabled"] and service.config.review, "groups": groups}


@router.post("/attach", response_model=schemas.Change)
def attach(service: Serving, body: schemas.Attachment) -> Any:
    """Make the questions phrasings of a stored answer."""
    return change_view(service.archive, service.archive.review.attach(body.ids, body.answer_id))


@router.post("/answer", response_model=schemas.Change)
def write_answer(service: Serving, body: schemas.NewAnswer) -> Any:
    """Store a new answer for the questions."""
    return change_view(service.archive, service.archive.review.write_answer(**body.model_dump()))


@router.post("/unanswerable")
def mark_unanswerable(service: Serving, body: schemas.Queued) -> dict[str, int]:
    """Teach the next refit that the questions have no answer here."""
    return {"marked": service.archive.review.mark_unanswerable(body.ids)}


@router.post("/dismiss")
def dismiss(service: Serving, body: schemas.Queued) -> dict[str, int]:
    """Drop the questions from the queue, and learn nothing from them."""
    return {"dismissed": service.archive.review.dismiss(body.ids)}
