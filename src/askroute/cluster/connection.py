"""Joining a Ray cluster, or starting a private one that talks to nothing beyond this machine."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from askroute.errors import InputError, require_extra

LOCAL = "local"
NO_ACCELERATORS = {"num_gpus": 0, "resources": {"TPU": 0}}
"""A node that finds a TPU asks Google's metadata server about it."""

_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this binds every process to loopback on any system. Otherwise Ray listens on the
    # address that it finds by routing a socket to a public name server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@contextmanager
def keeping_to_loopback() -> Iterator[None]:
    """Nodes started in this block listen only on loopback, report nothing and probe nothing."""
    with (
        patch.dict(os.environ, _ENVIRONMENT),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # in case Ray was imported before
        # Even with the dashboard and usage reporting off, Ray starts this server, which asks three clouds'
        # metadata addresses where it is running. No option stops that, and tasks do not need the server.
        # Should a later Ray rename it, `patch` fails, and nothing starts.
        patch("ray._private.services.start_api_server", return_value=(None, None)),
    ):
        yield


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Be on the cluster at `address` for this block. A connection that the caller already has is used."""
    require_extra("cluster", "ray", purpose="--ray")
    with keeping_to_loopback():
        import ray

        joined = ray.is_initialized()
        if not joined:
            _join(address)
    try:
        yield
    finally:
        if not joined:
            ray.shutdown()


def _join(address: str) -> None:
    import ray

    private: dict[str, Any] = {"include_dashboard": False, **NO_ACCELERATORS} if address == LOCAL else {}
    try:
        # Workers' logs would be mixed into the results on standard output.
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **private)
    except (ConnectionError, ValueError, RuntimeError, ImportError) as error:
        raise InputError(
            f"Ray cannot be used at {address!r} ({str(error).strip()}). "
            "Give --ray the HOST:PORT of a running cluster's head, or `local`."
        ) from error
