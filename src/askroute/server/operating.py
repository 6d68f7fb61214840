"""The routes that say how the server and its model are doing."""

import asyncio
from typing import Any

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST

from askroute.server.service import Service, Serving

router = APIRouter(tags=["Operating"])


@router.get("/healthz")
async def health(service: Serving) -> dict[str, str]:
    """Ready to answer. While `store` is `unavailable`, asking works and edits get 503."""
    return {"status": "ok", "store": "ok" if service.archive.available else "unavailable"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: Serving) -> Response:
    """Counts and timings of all workers, for Prometheus."""
    return Response(service.metrics.exposition(), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/counts")
def counts(service: Serving) -> dict[str, int]:
    """How much the archive holds, and its revision. Quick enough to poll."""
    return service.archive.counts()


@router.get("/v1/info")
def info(service: Serving) -> dict[str, Any]:
    """What `askroute info --json` prints."""
    return service.archive.info()


@router.post("/v1/refit")
async def refit(service: Serving) -> dict[str, bool]:
    """Fit the model to the current entries, and reply when it is done. Asking goes on meanwhile."""
    return {"refitted": await service.refit("refit")}


@router.get("/v1/quality")
async def quality(service: Serving) -> dict[str, Any]:
    """Cross-validated figures, as `askroute eval --json` prints them. Slow the first time after a change."""
    return await _report(service, "quality")


@router.get("/v1/audit")
async def audit(service: Serving) -> dict[str, Any]:
    """The first findings of each kind that `askroute audit` reports. Slow the first time after a change."""
    return await _report(service, "audit")


async def _report(service: Service, task: str) -> Any:
    return await service.jobs.share(task, revision=await asyncio.to_thread(lambda: service.archive.revision))
