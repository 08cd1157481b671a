"""The tools with which a run hands its task to a peer."""

from remit.adapters.mcp.tool import Effect, Tool, is_cancelled
from remit.domain.callers import Caller
from remit.domain.limits import clip
from remit.domain.notes import quote
from remit.service.app import App

PEER_PREFIX = "delegate__"
_DESCRIPTION_BYTES = 200


class ListPeers(Tool, effect=Effect.READS):
    """The runners that could take a task from you, with their fitness and what each may spend."""

    name = "list_peers"

    def run(self, app: App, caller: Caller) -> object:
        from remit.service.queries.peers import list_peers

        return list_peers(app, caller)


def peer_tool(peer: str, description: str = "") -> type[Tool]:
    class AskPeer(Tool, effect=Effect.RUNS):
        name = PEER_PREFIX + peer
        task: str

        def run(self, app: App, caller: Caller) -> object:
            from remit.service.queries.runs import result_of
            from remit.service.runs.commands import ask_peer

            returned = ask_peer(app, caller, peer, self.task, is_cancelled)
            return result_of(app, returned.run_id, returned.commit, returned.adopted)

    AskPeer.__doc__ = (
        f"Hand a task to {peer}, and get its answer. It says: {quote(clip(description, _DESCRIPTION_BYTES))}"
    )
    return AskPeer
