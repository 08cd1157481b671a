"""`remit plan`."""

from collections import defaultdict
from collections.abc import Iterator

import click
from msgspec.structs import asdict

from remit.adapters import plan_phrases
from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, group
from remit.adapters.cli.inputs import read_text
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.missions.derived_state import MissionState
from remit.domain.plans.proposal import MAX_PLAN_BYTES
from remit.domain.plans.state import PlanState
from remit.domain.wording import counted
from remit.service.ports.log import At
from remit.service.queries import plans as queries
from remit.service.queries.plans import PlanSummary, PlanView, TaskView

_ID = click.argument("plan_id", metavar="ID")
_MAX_INDENT = 12


@group()
def plan() -> None:
    """Propose tasks that depend on each other, and have runners do them unattended."""


@plan.command()
@click.argument("file")
@click.option("--to", metavar="ID", help="Add the tasks to this plan. They may come after its tasks, by key.")
def add(call: Call, file: str, to: str | None) -> None:
    """Open a mission for each task in a TOML file, or none. It starts nothing."""
    from remit.adapters.plan_file import parse_plan  # Only this command needs pydantic.
    from remit.service.plans.proposals import Proposed, propose

    def render(proposed: Proposed) -> None:
        _render(queries.show(call.app, call.caller, proposed.plan_id))

    proposal = parse_plan(read_text(call.caller.cwd, file, "plan", MAX_PLAN_BYTES))
    call.answer(propose(call.app, call.caller, proposal, to), render)


@plan.command()
@_ID
@click.option("--runner", metavar="NAME", required=True, help="It does each task that names no runner of its own.")
@click.option("--budget-usd", type=float, metavar="X", help="For the whole plan. Default: the daily ceiling applies.")
@click.option("--shown", metavar="DIGEST", help="Refuse if the plan has changed since `plan show` printed this.")
@click.option("--wait", is_flag=True, help="Return when nothing more can go on. Interrupting the wait stops nothing.")
def start(call: Call, plan_id: str, runner: str, budget_usd: float | None, shown: str | None, wait: bool) -> None:
    """Run a plan as it is now. What is added or changed later waits for another start."""
    from remit.service.plans import running

    with screen.progress(f"{runner} is at work"):
        plan_id = running.start(call.app, call.caller, plan_id, runner, budget_usd, shown, wait=wait)
    _answer(call, queries.show(call.app, call.caller, plan_id))


@plan.command()
@_ID
def stop(call: Call, plan_id: str) -> None:
    """Stop a plan's runners. Their work is kept, and another start goes on with it."""
    from remit.service.plans import running

    _answer(call, queries.show(call.app, call.caller, running.stop(call.app, call.caller, plan_id)))


@plan.command()
@click.argument("plan_id", metavar="[ID]", required=False)
@click.option("--briefs", is_flag=True, help="Print each task's brief, paths and fences, also once it is started.")
@at_option
def show(call: Call, plan_id: str | None, briefs: bool, at: At) -> None:
    """Draw a plan's graph, with each task's state and cost. With no ID, the newest plan's."""
    _answer(call, queries.show(call.app, call.caller, plan_id, at), briefs=briefs)


@plan.command("list")
@at_option
def list_(call: Call, at: At) -> None:
    """List the plans, the newest first."""
    plans = queries.list_plans(call.app, call.caller, at)
    rows = [(x.plan_id, x.state, plan_phrases.tally(x.missions), str(x.cost), x.title) for x in plans]

    def render(_: object) -> None:
        screen.table(("Plan", "State", "Tasks", "Cost", "Title"), rows) if rows else screen.hint("There is no plan.")

    call.answer({"plans": plans}, render)


def _answer(call: Call, view: PlanView, *, briefs: bool = False) -> None:
    call.answer(asdict(view.plan) | {"terms": view.terms, "shown": view.shown}, lambda _: _render(view, briefs=briefs))


def _render(view: PlanView, *, briefs: bool = False) -> None:
    shown, terms = view.plan, view.terms
    unstarted = [each for each in shown.missions if each.awaits_a_start]
    screen.heading(shown.title)
    facts = [
        ("plan", shown.plan_id),
        ("state", f"{shown.state}: {plan_phrases.tally(shown.missions)}"),
        ("proposed by", shown.proposed_by),
        ("stopped by", shown.stopped_by),
        ("runner", shown.runner),
        ("cost", shown.cost and str(shown.cost)),
        ("budget", shown.runner and plan_phrases.budget(shown)),
        *(("gate", gate) for gate in (terms.gates if terms and unstarted else ())),
        ("set-up", terms and unstarted and terms.setup),
    ]
    screen.fields((label, value) for label, value in facts if value)
    screen.say()
    screen.table(("Task", "Mission", "State", "Cost", "Title"), list(_rows(shown)))
    for turn in shown.turns:
        screen.say(plan_phrases.turn(turn))
    hindered = defaultdict(list)
    for task in () if shown.state is PlanState.PROPOSED else shown.missions:  # Till then, the graph says it all.
        if hindrance := plan_phrases.hindrance(task):
            hindered[hindrance].append(task.key)
    for hindrance, keys in hindered.items():
        screen.say(Toned(f"{', '.join(keys)}:", Tone.NAME), hindrance)
    for task in shown.missions if briefs else unstarted:
        _render_brief(task)
    if ready := sum(each.state is MissionState.WAITING for each in shown.missions):
        screen.hint(f"Land {counted(ready, 'candidate')} on the plan's page, in `remit hall`.")
    if unstarted and view.shown:
        screen.hint(f"Start it with `remit plan start {shown.plan_id} --shown {view.shown} --runner NAME`.")


def _rows(shown: PlanSummary) -> Iterator[tuple[str, ...]]:
    """Draw the graph as a tree: each task under the last of those that it stands on, and with the keys of them all."""
    turns = {task.key: [turn.behind for turn in shown.turns if turn.key == task.key] for task in shown.missions}
    under: dict[str | None, list[TaskView]] = defaultdict(list)
    for task in shown.missions:
        before = (each.key for each in reversed(shown.missions) if each.key in (*task.after, *turns[task.key]))
        under[next(before, None)].append(task)

    def rows_under(key: str | None, indent: str) -> Iterator[tuple[str, ...]]:
        for task in under[key]:
            fork, trunk = ("", "") if key is None else ("└ ", "  ") if task is under[key][-1] else ("├ ", "│ ")
            before = ", ".join([*task.after, *(f"({each})" for each in turns[task.key])])
            drawn = f"{indent[:_MAX_INDENT]}{fork}{task.key}{' ← ' if before else ''}{before}"
            yield drawn, task.mission_id, task.state, str(task.cost) if task.cost else "", task.title
            yield from rows_under(task.key, indent + trunk)

    return rows_under(None, "")


def _render_brief(task: TaskView) -> None:
    asked = [("paths", ", ".join(task.paths)), ("fences", ", ".join(task.fences)), ("runner", task.runner)]
    if facts := [
        (label, value)
        for label, value in (("brief", task.brief), *(("note", each) for each in task.notes), *asked)
        if value
    ]:
        screen.heading(f"\n{task.key}")
        screen.fields(facts)
