"""Runs the application under uvicorn, in one process or several."""

import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import TemporaryDirectory

import uvicorn
from uvicorn.supervisors import Multiprocess

from askroute.archive import Archive
from askroute.errors import InputError
from askroute.server.app import create_app
from askroute.server.config import ServerConfig
from askroute.server.metrics import SHARED_FOLDER_VARIABLE

GRACE_SECONDS = 20
"""How long requests in progress may take after a signal to stop: within Kubernetes' default of 30."""

_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {
        "askroute": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
    },
}


def run_server(config: ServerConfig, *, port: int, workers: int, announce: Callable[[str], None]) -> None:
    """Serve until a signal says to stop. `announce` gets the address once connections are taken."""
    with Archive.open(config.archive) as archive:
        archive.warm()  # Here a damaged archive gives one message; in the workers, a traceback from each.
    del archive
    with _listen(config.host, port) as listener, _shared_metrics(workers):
        settings = uvicorn.Config(
            partial(create_app, config),
            factory=True,
            workers=workers,
            lifespan="on",
            ws="none",
            log_config=_LOGGING,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            # Longer than the minute for which proxies reuse a connection, or they meet one that is closing.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=GRACE_SECONDS,
            # A worker that is loading its model on a busy machine is not hung.
            timeout_worker_healthcheck=60,
        )
        announce(_address(listener))
        if workers > 1:
            Multiprocess(settings, sockets=[listener]).run()
        else:
            # uvicorn raises the signal again once it has stopped, which would look like a failure.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                uvicorn.Server(settings).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host} port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another with --host or --port."
        ) from None
    # Connections inherit this. Without it the body of a reply waits for the client to acknowledge the head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _shared_metrics(workers: int) -> Iterator[None]:
    if workers == 1:
        yield
        return
    with TemporaryDirectory(prefix="askroute-metrics-") as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        yield
