"""An archive as read-only MCP tools, for an assistant to consult."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from askroute.archive import Archive
from askroute.errors import AskrouteError
from askroute.server.disclosure import FILTER_REFUSAL, disclose
from askroute.server.schemas import MAX_QUESTIONS, MAX_TOP

_INSTRUCTIONS = (
    "Looks questions up in a team's archive of approved answers. Follow a reply's `decision`: with `answer`, "
    "use the first answer; with `clarify`, ask the person which of the first `offer` answers they mean; with "
    "`unknown`, say that the archive does not cover it, and use none of the answers."
)
_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)

Top = Annotated[int, Field(ge=1, le=MAX_TOP, description="How many answers to return.")]
Within = Annotated[str | None, Field(description="Search only this path from list_categories.")]
Where = Annotated[dict[str, str] | None, Field(description="Metadata that must match, if that is allowed.")]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except AskrouteError as error:
        raise ToolError(str(error)) from None


def create_mcp_server(archive: Archive, *, expose_stored: bool) -> MCPServer:
    """Nothing is written to the archive, not even to its review queue."""
    # At INFO the library logs a refused call's arguments, and so its question.
    server = MCPServer(
        "askroute", version=version("askroute"), instructions=_INSTRUCTIONS, log_level="WARNING"
    )

    def replies(questions: list[str], top: Top, category: Within, where: Where) -> list[dict[str, Any]]:
        if where and not expose_stored:
            raise ToolError(FILTER_REFUSAL)
        with _explained():
            found = archive.ask_many(questions, top=top, category=category, where=where)
        return [disclose(reply, stored=expose_stored) for reply in found]

    @server.tool(annotations=_READ_ONLY)
    def ask(question: str, top: Top = 3, category: Within = None, where: Where = None) -> dict[str, Any]:
        """Find a question's category and best stored answers. Pass the person's own words, untranslated."""
        return replies([question], top, category, where)[0]

    @server.tool(annotations=_READ_ONLY)
    def ask_many(
        questions: Annotated[list[str], Field(max_length=MAX_QUESTIONS)],
        top: Top = 1,
        category: Within = None,
        where: Where = None,
    ) -> dict[str, Any]:
        """Like ask, for several questions. The replies come in the same order."""
        return {"replies": replies(questions, top, category, where)}

    @server.tool(annotations=_READ_ONLY)
    def list_categories() -> dict[str, Any]:
        """What the archive covers: each category's path, with its number of stored questions."""
        with _explained():
            return {"categories": archive.categories()}

    return server
