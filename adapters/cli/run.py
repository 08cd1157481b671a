"""`remit run`, `remit lineage` and `remit peer`."""

from collections.abc import Iterable, Iterator

import click
from msgspec.structs import asdict

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command, group
from remit.adapters.cli.inputs import text_argument
from remit.adapters.cli.screen import Tone, Toned
from remit.adapters.cli.signals import interrupted
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.events import Referral, RunStatus
from remit.domain.runs.hand_offs import Peer
from remit.domain.runs.prompts import record_of
from remit.domain.wording import counted, dollars, percent
from remit.service.ports.log import At
from remit.service.queries import peers as plans
from remit.service.queries import runs as trees
from remit.service.queries.runs import RunNode, RunResult
from remit.service.runs import commands


@command()
@click.argument("name", required=False)
@click.argument("task", required=False)
@click.option("--fork", metavar="RUN", help="Repeat that run's task as an experiment, with its runner or with NAME.")
@click.option("--dry-run", is_flag=True, help="Show the peers, the floors and the cap, and spend nothing.")
def run(call: Call, name: str | None, task: str | None, fork: str | None, dry_run: bool) -> None:
    """Run a trusted runner on a task, in this folder."""
    if fork is not None and task is not None:
        raise click.UsageError("A fork repeats its run's task, so give no TASK.")
    if fork is None and (name is None or (task is None and not dry_run)):
        raise click.UsageError("Give NAME and TASK, or --fork RUN.")
    task = text_argument(task, "task") if task else ""
    if dry_run:
        call.answer(plans.dry_run(call.app, call.caller, name, fork), _render_dry_run)
        return
    with interrupted() as stop, screen.progress(f"Running {name or 'the fork'}"):
        run_id = commands.run(call.app, call.caller, name, task, fork, stop)
    _answer_run(call, trees.result_of(call.app, run_id))


@command()
@click.argument("run_id", metavar="[RUN]", required=False)
@at_option
def lineage(call: Call, run_id: str | None, at: At) -> None:
    """Draw a run's tree of hand-offs and forks, or the latest trees."""
    if run_id is None:
        call.answer(trees.latest(call.app, call.caller, at), lambda latest: _render_trees(latest.runs))
    else:
        call.answer(trees.lineage(call.app, call.caller, run_id, at), lambda tree: _render_trees([tree]))


@group()
def peer() -> None:
    """During a run, see who could take a task, and hand it over."""


@peer.command("list")
def list_(call: Call) -> None:
    """List the peers that this run may ask."""

    def render(listed: plans.PeerList) -> None:
        _render_peers(listed.peers)
        _render_referrals(listed.referrals)

    call.answer(plans.list_peers(call.app, call.caller), render)


@peer.command()
@click.argument("name")
@click.argument("task")
def ask(call: Call, name: str, task: str) -> None:
    """Hand a task to a peer, and wait for its answer."""
    task = text_argument(task, "task")
    with interrupted() as stop:
        returned = commands.ask_peer(call.app, call.caller, name, task, stop)
    _answer_run(call, trees.result_of(call.app, returned.run_id, returned.commit, returned.adopted))


def _answer_run(call: Call, result: RunResult) -> None:
    """Print a run's answer to standard output, and all else to standard error, so that it can be piped."""
    if result.status is RunStatus.SUCCESS:
        call.answer(result, _render_result)
        return
    failed = Refusal(Code.RUN_FAILED, f"The run ended as {result.status}.", f"See `remit lineage {result.run_id}`.")
    call.answer(asdict(result) | failed.document(), lambda _: _render_result(result))
    click.get_current_context().exit(1)


def _render_peers(peers: Iterable[Peer]) -> None:
    rows = [
        (
            Toned(peer.name, Tone.NAME),
            Toned(peer.barred, Tone.WARN) if peer.barred else f"up to {dollars(peer.cap_usd)}",
            *(record_of(peer), peer.description),
        )
        for peer in peers
    ]
    screen.table(("Peer", "Offered", "Fitness", "Description"), rows)
    if not rows:
        screen.hint("There is no peer to hand off to.")


def _render_referrals(referrals: Iterable[Referral]) -> None:
    for each in referrals:
        record = f"{percent(each.success_rate)} of {counted(each.total_runs, 'run')}" if each.total_runs else "no runs"
        about = f"{each.harness} ({record}) {each.description}".strip() if each.harness else "There is no peer."
        screen.say(Toned(f"{each.reason}:", Tone.WARN), about, err=True)


def _render_result(result: RunResult) -> None:
    if result.output:
        screen.say(result.output)
    if result.remark:
        screen.say(result.remark.rstrip(), err=True)
    if result.commit:
        fate = "is merged into this worktree" if result.adopted else "was not merged"
        screen.say(f"The peer's commit {result.commit} {fate}.", err=True)
    _render_referrals(result.referrals)
    handed = f", of which peers {dollars(result.delegated_cost_usd)}" if result.delegated_cost_usd != 0 else ""
    facts = f"{result.run_id}, cost {result.cost}{handed}"
    screen.say(_status(result.status), Toned(facts, Tone.QUIET), err=True)


def _render_dry_run(plan: plans.DryRun) -> None:
    policy = plan.delegation
    facts = [("runner", plan.runner), ("cap", dollars(plan.max_cost_usd)), ("its own budget", dollars(plan.budget_usd))]
    if not policy.enabled:
        screen.fields([*facts, ("hand-offs", "off")])
        return
    floors = f"{percent(policy.min_peer_success_rate)} success, over at least {counted(policy.min_peer_runs, 'run')}"
    floors += "" if policy.min_peer_success_rate else " (at 0%, they bar no peer)"
    when = f"{', '.join(policy.when)}, to depth {policy.max_depth}"
    screen.fields([*facts, ("a peer's cap", dollars(plan.child_cap_usd)), ("hand-offs", when), ("floors", floors)])
    screen.say()
    _render_peers(plan.peers)


def _render_trees(roots: list[RunNode]) -> None:
    screen.table(
        ("Run", "Runner", "As", "Status", "Cost", "Cap", "Task"), [row for r in roots for row in _rows(r, "", "")]
    )
    if not roots:
        screen.hint("Nothing has run yet. Start with `remit run NAME TASK`.")


def _rows(node: RunNode, branch: str, indent: str) -> Iterator[tuple[object, ...]]:
    kind = f"{node.kind} ({node.mode})" if node.mode else node.kind or node.mission_id or ""
    money = (str(node.cost), dollars(node.cap_usd))
    yield (
        f"{branch}{node.run_id}",
        Toned(node.runner, Tone.NAME),
        kind,
        _status(node.status),
        *money,
        clip(node.task, 60),
    )
    for child in node.children:
        twig, under = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _rows(child, indent + twig, indent + under)


def _status(status: RunStatus) -> Toned:
    return Toned(status, screen.toned(status).tone or Tone.BAD)
