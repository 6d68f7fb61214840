"""`askroute serve`."""

import os
import secrets
from typing import Any

import click

from askroute.cli.options import archive_argument
from askroute.cli.output import say
from askroute.errors import require_extra
from askroute.server.config import ServerConfig

expose_stored_option = click.option(
    "--expose-stored",
    is_flag=True,
    help="Show matched questions and metadata to every caller, and let them filter on metadata.",
)


@click.command("serve")
@archive_argument
@click.option("--host", default=ServerConfig.host, show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one."
)
@click.option(
    "--workers", type=click.IntRange(1), default=1, show_default=True, metavar="N", help="Processes."
)
@click.option("--public", is_flag=True, help="Let other machines ask without ASKROUTE_API_KEY.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A host name that a proxy passes on. Repeatable."
)
@click.option(
    "--allow-origin", multiple=True, metavar="URL", help="A site whose pages may call the API. Repeatable."
)
@expose_stored_option
@click.option("--review/--no-review", default=True, help="Keep unanswered questions for review, or not.")
@click.option("--auto-refit/--no-auto-refit", default=True, help="Refit when enough has changed, or not.")
@click.option(
    "--max-waiting",
    type=click.IntRange(1),
    default=ServerConfig.max_waiting,
    show_default=True,
    metavar="N",
    help="Questions that may wait in a worker before it replies 503.",
)
@click.option("--access-log", is_flag=True, help="Log each request's route, status and time.")
def serve(location: str, port: int, workers: int, **options: Any) -> None:
    """Serve the HTTP API and the web console.

    Asking needs ASKROUTE_API_KEY, if that is set. All else needs ASKROUTE_ADMIN_KEY; if that is not set, a
    key is made and printed.

    \b
    Examples:
      askroute serve faq.askroute
      ASKROUTE_API_KEY=... askroute serve faq.askroute --host 0.0.0.0 --workers 4
    """
    given_key = os.environ.get("ASKROUTE_ADMIN_KEY")
    config = ServerConfig(
        archive=location,
        admin_key=given_key or secrets.token_urlsafe(24),
        api_key=os.environ.get("ASKROUTE_API_KEY") or None,
        **options,
    )
    require_extra("serve", "fastapi", "uvicorn", "prometheus_client", purpose="askroute serve")
    from askroute.server.running import run_server

    def announce(address: str) -> None:
        say(f"Serving {location} at {address}")
        if not given_key:
            say(f"Admin key, for this run only: {config.admin_key}")
        # A fragment is never sent, so the key stays out of every log between the browser and here.
        say(f"Console: {address}/" + ("" if given_key else f"#key={config.admin_key}"))

    run_server(config, port=port, workers=workers, announce=announce)
