import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from askroute import Archive
from askroute.server.mcp import create_mcp_server


def test_the_official_client_asks_over_standard_input_and_output(archive_path):
    command = ["-m", "askroute", "mcp", str(archive_path)]

    async def converse():
        parameters = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        async with Client(parameters) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {"ask", "ask_many", "list_categories"}
            assert all(tool.annotations.read_only_hint for tool in tools)

            reply = (await client.call_tool("ask", {"question": "I forgot my password"})).structured_content
            assert (reply["decision"], reply["answers"][0]["id"]) == ("answer", "reset_password")
            assert set(reply["answers"][0]) == {"id", "text", "category", "score"}

            many = await client.call_tool("ask_many", {"questions": ["기린은 키가 몇인가요?", ""]})
            assert [one["decision"] for one in many.structured_content["replies"]] == ["unknown", "unknown"]
            listed = await client.call_tool("list_categories")
            assert listed.structured_content["categories"]["account/sign-in"] > 0

            for arguments, message in (
                ({"where": {"a": "b"}}, "--expose-stored"),
                ({"category": "zzz"}, "zzz"),
            ):
                refused = await client.call_tool("ask", {"question": "invoice", **arguments})
                assert refused.is_error
                assert message in refused.content[0].text

    asyncio.run(converse())
    with Archive.open(archive_path) as archive:
        assert archive.review.groups() == []


def test_an_operator_can_expose_stored_questions(faq_archive):
    async def converse(archive):
        async with Client(create_mcp_server(archive, expose_stored=True)) as client:
            return await client.call_tool("ask", {"question": "I forgot my password"})

    with Archive.open(faq_archive) as archive:
        reply = asyncio.run(converse(archive)).structured_content
    assert reply["answers"][0]["matched_question"] == "I forgot my password"
