"""One worker's open archive, and the work that goes on around it."""

import asyncio
from typing import Annotated, cast

from fastapi import Depends, Request

from askroute.archive import Archive
from askroute.errors import AskrouteError
from askroute.records import Reply
from askroute.server.batching import Batcher, Query
from askroute.server.config import ServerConfig
from askroute.server.failures import logger
from askroute.server.jobs import Jobs
from askroute.server.metrics import Metrics

REFIT_CHECK_SECONDS = 5.0
_BUSY_ELSEWHERE_SECONDS = 30.0
_AFTER_FAILURE_SECONDS = 120.0


class Service:
    """Ready to answer once it is made: the model is loaded and warm."""

    def __init__(self, config: ServerConfig, metrics: Metrics) -> None:
        self.config = config
        self.metrics = metrics
        self.archive = Archive.open(config.archive)
        self.archive.warm()
        self.batcher = Batcher(self._answer, max_waiting=config.max_waiting)
        self.jobs = Jobs(config.archive)

    def _answer(self, questions: list[str], query: Query) -> list[Reply]:
        where = dict(query.where) or None
        replies = self.archive.ask_many(questions, top=query.top, category=query.category, where=where)
        self.metrics.count_batch(replies)
        return replies

    def queue_for_review(self, question: str, reason: str) -> None:
        """Returns at once: the archive buffers, masks and writes on a thread of its own."""
        if self.config.review and question.strip():
            self.archive.review.record(question, reason)

    async def refit(self, task: str) -> bool:
        """Run the task `refit` or `refit_if_needed`, and say whether it made a new model."""
        try:
            refitted: bool = await self.jobs.run(task)
        except AskrouteError:
            self.metrics.refits.labels("failed").inc()
            raise
        if refitted:
            self.metrics.refits.labels("done").inc()
            logger.info("Refitted the model.")
        return refitted

    async def keep_fitted(self) -> None:
        """Refit whenever enough has changed, until cancelled."""
        while True:
            await asyncio.sleep(REFIT_CHECK_SECONDS)
            try:
                due = self.archive.available and await asyncio.to_thread(self.archive.needs_refit)
                if due and not await self.refit("refit_if_needed"):
                    await asyncio.sleep(_BUSY_ELSEWHERE_SECONDS)
            except AskrouteError as error:
                logger.warning("The refit failed, and the last model stays in use: %s", error)
                await asyncio.sleep(_AFTER_FAILURE_SECONDS)

    def close(self) -> None:
        self.jobs.close()
        self.batcher.close()
        self.archive.close()


async def service_of(request: Request) -> Service:
    return cast(Service, request.scope["state"]["service"])


Serving = Annotated[Service, Depends(service_of)]
