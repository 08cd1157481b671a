"""`remit peer`, for an agent during its run."""

import click

from remit.adapters.cli.frame import Call, group
from remit.adapters.cli.inputs import text_argument
from remit.adapters.cli.run import answer_run, interrupted, render_peers, render_referrals
from remit.service.queries.peers import PeerList, list_peers
from remit.service.queries.runs import result_of
from remit.service.runs.commands import ask_peer


@group()
def peer() -> None:
    """During a run, see who could take a task, and hand it over."""


@peer.command("list")
def list_(call: Call) -> None:
    """List the peers that this run may ask."""

    def render(listed: PeerList) -> None:
        render_peers(listed.peers)
        render_referrals(listed.referrals)

    call.answer(list_peers(call.app, call.caller), render)


@peer.command()
@click.argument("name")
@click.argument("task")
def ask(call: Call, name: str, task: str) -> None:
    """Hand a task to a peer, and wait for its answer."""
    task = text_argument(task, "task")
    with interrupted() as stop:
        returned = ask_peer(call.app, call.caller, name, task, stop)
    answer_run(call, result_of(call.app, returned.run_id, returned.commit, returned.adopted))
