"""The official MCP client, talking to a real `remit mcp` process."""

import json
import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.command import PROGRAM


class Session:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def texts(self, name, **arguments):
        return [each.text for each in self.portal.call(self.client.call_tool, name, arguments).content]

    def answer(self, name, **arguments):
        """Whether it was refused, and its JSON."""
        result = self.portal.call(self.client.call_tool, name, arguments)
        return result.is_error, json.loads(result.content[0].text)

    def __call__(self, name, **arguments):
        refused, answer = self.answer(name, **arguments)
        assert not refused, answer
        return answer

    def refused(self, name, **arguments):
        refused, answer = self.answer(name, **arguments)
        assert refused, answer
        return answer["refused"]


@contextmanager
def connected(cwd, **env):
    server = StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=cwd, env=os.environ | env)
    with (
        open(os.devnull, "w") as quiet,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server, quiet))) as client,
    ):
        yield Session(portal, client)
