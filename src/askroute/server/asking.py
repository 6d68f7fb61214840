"""The routes that a help widget calls. The two that ask read their own bodies, which is much quicker."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from askroute.server import schemas
from askroute.server.batching import Query
from askroute.server.disclosure import FILTER_REFUSAL, disclose
from askroute.server.failures import json_response
from askroute.server.gate import Role
from askroute.server.service import Serving, service_of

router = APIRouter(tags=["Asking"])


def _documented(body: type[schemas.Body]) -> dict[str, Any]:
    content = {"application/json": {"schema": body.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


async def _replies(
    request: Request, questions: Sequence[str], options: schemas.AskOptions
) -> list[dict[str, Any]]:
    service = await service_of(request)
    stored = service.config.expose_stored or request.scope["role"] is Role.ADMIN
    if options.where and not stored:
        raise HTTPException(403, FILTER_REFUSAL)
    query = Query(options.top, options.category, tuple(sorted((options.where or {}).items())))
    replies = await service.batcher.ask(questions, query)
    for reply in replies:
        if options.record and reply.decision != "answer":
            service.queue_for_review(reply.question, reply.decision)
    return [disclose(reply, stored=stored) for reply in replies]


@router.post("/v1/ask", response_model=schemas.Reply, openapi_extra=_documented(schemas.Ask))
async def ask(request: Request) -> Response:
    """Route one question, and return its best stored answers."""
    body = schemas.Ask.model_validate_json(await request.body())
    return json_response((await _replies(request, [body.question], body))[0])


@router.post("/v1/ask-many", response_model=schemas.Replies, openapi_extra=_documented(schemas.AskMany))
async def ask_many(request: Request) -> Response:
    """One reply for each question, in order."""
    body = schemas.AskMany.model_validate_json(await request.body())
    return json_response({"replies": await _replies(request, body.questions, body)})


@router.post("/v1/feedback", status_code=202)
async def feedback(service: Serving, body: schemas.Feedback) -> dict[str, bool]:
    """Report a right or wrong reply. A wrong one joins the review queue; no answer changes."""
    service.metrics.feedback.labels("right" if body.correct else "wrong").inc()
    if not body.correct:
        service.queue_for_review(body.question, "wrong")
    return {"accepted": True}


DIRECT = {"/v1/ask": ask, "/v1/ask-many": ask_many}
