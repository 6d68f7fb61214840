"""`askroute mcp`."""

import click

from askroute.cli.options import archive_argument
from askroute.cli.serve import expose_stored_option
from askroute.errors import require_extra


@click.command("mcp")
@archive_argument
@expose_stored_option
def mcp(location: str, expose_stored: bool) -> None:
    """Offer the archive to an assistant, as read-only MCP tools on standard input and output.

    \b
    Examples:
      askroute mcp faq.askroute
    """
    require_extra("serve", "mcp", purpose="askroute mcp")
    from askroute.archive import Archive
    from askroute.server.mcp import create_mcp_server

    with Archive.open(location) as archive:
        create_mcp_server(archive, expose_stored=expose_stored).run("stdio")
