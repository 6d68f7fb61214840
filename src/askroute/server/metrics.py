"""What Prometheus can read. Labels hold route patterns and decisions, never anyone's text."""

import os
from collections.abc import Sequence
from functools import cache
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from askroute.records import Decision, Reply, Stage

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
"""Names the folder through which several workers add up their counts."""

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    """The counters of one worker."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"askroute_{name}", meaning, labels, registry=registry)

        # Looking a label up costs more than counting, and the sets of labels are small and fixed.
        self._requests = cache(counter("requests", "HTTP requests.", "route", "status").labels)
        self._seconds = cache(
            Histogram(
                "askroute_request_seconds", "Time to reply.", ["route"], buckets=_SECONDS, registry=registry
            ).labels
        )
        replies = counter("replies", "Questions answered.", "decision", "stage")
        self._replies = {(d, s): replies.labels(d, s) for d in get_args(Decision) for s in get_args(Stage)}
        self._batches = counter("batches", "Batches that the questions were answered in.")
        self.feedback = counter("feedback", "Reports of a right or wrong answer.", "verdict")
        self.refits = counter("refits", "Refits run by this server.", "outcome")

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._seconds(route).observe(seconds)

    def count_batch(self, replies: Sequence[Reply]) -> None:
        self._batches.inc()
        for reply in replies:
            self._replies[reply.decision, reply.stage].inc()

    def exposition(self) -> bytes:
        """The counts of all workers, in Prometheus's text format."""
        if SHARED_FOLDER_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        merged = CollectorRegistry()
        MultiProcessCollector(merged)
        return generate_latest(merged)
