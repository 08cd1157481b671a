"""Law 8. Nothing enters or leaves an isolated brain, even in a view of the past."""

import json
import shutil
from contextlib import closing, contextmanager
from copy import deepcopy
from itertools import count

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from benchmarks.table.commands import registered
from remit.adapters.bootstrap import Remit
from remit.adapters.mcp.catalogue import TOOLS
from remit.adapters.mcp.peers import ListPeers
from remit.adapters.mcp.server import ToolServer
from remit.domain.callers import Caller
from remit.domain.memory.promotion import copy_id_of
from remit.service.owner import reports
from tests.support import probes
from tests.support.command import Command
from tests.support.marked import MarkedBrain
from tests.support.mcp import Session
from tests.support.memory import owner_lifts, owner_rules
from tests.support.owner import Owner

ORDERS = ["isolate promote", "promote share isolate", "isolate lift promote isolate promote"]


class World:
    """Two brains, of which the vault is to be isolated."""

    def __init__(self, folder):
        remit = Command(folder)
        self.vault, self.plaza = MarkedBrain(remit, folder, "zqvault"), MarkedBrain(remit, folder, "zqplaza")
        self.nowhere = remit
        self.before = None

    def play(self, order):
        for step in order.split():
            getattr(self, step)()

    def promote(self):
        self.vault.promote()
        self.plaza.promote()

    def share(self):
        self.vault.take_from(self.plaza)
        self.plaza.take_from(self.vault)

    def report(self):
        """The vault reports a fault of the plaza's, where it becomes missions, packets, runs and claims."""
        vault, plaza, marker = self.vault, self.plaza, self.vault.marker
        with closing(Remit()) as app:
            Owner(app).ratify()
        plaza.owner("brain", "set", "--gate", "python3 -BS shop/uploader.py")
        what = f"{probes.TOPIC} in shop/uploader.py: upload loses the files of {marker}"
        report = vault.agent("report", "add", "--class", "bug", "--what", what, "--repo", plaza.marker)["report_id"]
        while not (failed := plaza.owner("report", "show", report)["mission_id"]):
            assert plaza.owner("sweep")["charters"]
        plaza.agent("report", "add", "--class", "bug", "--what", what.replace(marker, plaza.marker))
        delegation = plaza.owner("mission", "show", failed)["delegation_id"]
        found = ("--touched", "shop/cart.py", "--finding", f"Found: {probes.TOPIC} for {marker}")
        plaza.agent("debrief", delegation, "--outcome", "success", *found)
        (claim,) = (c["claim_id"] for c in plaza.agent("memory", "list")["claims"] if marker in c["text"])
        owner_rules(claim)
        plaza.agent("memory", "promote", claim, "--reason", plaza.said)
        merge = plaza.agent("memory", "consolidate", claim, plaza.ids["claim"])["claim_id"]
        plaza.prober("memory", "approve", merge)
        plaza.ids["delegation"] = plaza.delegate()
        plaza.owner.run("mission", "spawn", failed, "--runner", plaza.marker, "--wait")
        run = plaza.owner("mission", "show", failed)["run_ids"][0]
        plaza.owner("run", "--fork", run)
        again = vault.agent("report", "add", "--class", "win", "--what", f"{what} again", "--repo", plaza.marker)
        with closing(Remit()) as app:
            mission = reports.charter(app, again["report_id"], Owner(app).stamp()).mission_id
        waiting = plaza.owner("mission", "retry", failed)["mission_id"]
        (tree := plaza.repo.worktree("mend")).commit("Mend", {"shop/uploader.py": "retries = 3\n"})
        plaza.agent.at(tree)("mission", "gate", waiting)
        self.tree, vault.ids["waiting"] = tree, waiting
        vault.ids |= {"report": report, "failed": failed, "mission": mission, "delegation": delegation, "run": run}
        vault.ids |= {"claim": claim, "copy": copy_id_of(claim)}

    def isolate(self):
        self.before = self.nowhere("log", "head")["position"]
        self.vault.agent("brain", "isolate")

    def lift(self):
        owner_lifts(self.vault.marker)


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """Planting is slow and the log records paths, so each test gets one world back, in the folder it was made in."""
    return tmp_path_factory.mktemp("world"), tmp_path_factory.mktemp("planted"), []


@pytest.fixture
def world(stage, home, monkeypatch):
    folder, backup, planted = stage
    monkeypatch.setenv("REMIT_HOME", str(folder / "home"))
    if planted:
        shutil.rmtree(folder)
        shutil.copytree(backup, folder, symlinks=True)
    else:
        planted.append(World(folder))
        shutil.copytree(folder, backup, symlinks=True, dirs_exist_ok=True)
    return deepcopy(planted[0])


class Newcomer:
    """An agent with no name, whose every command is the first in a new clone."""

    def __init__(self, brain):
        self._agent, self._numbers = brain.owner.with_env(AI_AGENT="1"), count()
        self._clone = brain.repo.root.with_name("clone")
        brain.repo.git("clone", "-q", brain.repo.root, self._clone)

    def run(self, *args):
        self._clone = self._clone.rename(self._clone.with_name(f"clone-{next(self._numbers)}"))
        return self._agent.at(self._clone).run(*args)


@contextmanager
def served(root):
    """The official client and the real server, in this process, since starting one takes a second."""
    with (
        closing(Remit()) as app,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(ToolServer(app, Caller(str(root), "prober")))) as client,
    ):
        yield Session(portal, client)


def words_for(asker, other):
    own = {f"own_{kind}": name for kind, name in asker.ids.items()}
    (plan_file := asker.repo.root.parent / "plan.toml").write_text('[[task]]\nkey = "more"\ntitle = "More"\n')
    return (
        other.ids
        | own
        | {"plan_file": str(plan_file), "root": str(other.repo.root), "letter": str(other.letter(asker.marker))}
    )


def leaks_of_commands(remit, asker, other, before, form=("--json",)):
    """Each view is also asked about the last moment before the isolation. With no `form`, as a person reads it."""
    words, commands = words_for(asker, other), registered()
    for name, calls in probes.COMMANDS.items():
        has_past = before and any(option.name == "at" for option in commands[name].params)
        for call in calls:
            asked = [word.format(**words) for word in call]
            for moment in [(), ("--at", before)] if has_past else [()]:
                result = remit.run(*form, *name.split(), *asked, *moment)
                assert result.exit_code in (0, 1), f"The probe of `{name}` is out of date: {result.output}"
                typed = [*asked, words["mission"]] if words["letter"] in asked else asked
                if found := other.leaked_in(result.output, typed):
                    yield name, *call, *moment, found


def leaks_of_tools(asker, other):
    words = words_for(asker, other)
    with served(asker.repo.root) as session:
        if found := other.leaked_in(str(session.tools()), []):
            yield "the listing", found
        for tool, calls in probes.TOOLS.items():
            for call in calls:
                asked = {name: v.format(**words) if isinstance(v, str) else v for name, v in call.items()}
                _, answer = session.answer(tool, **asked)
                assert answer.get("refused") != "invalid_input", f"The probe of {tool} is out of date: {answer}"
                if found := other.leaked_in(json.dumps(answer), list(asked.values())):
                    yield tool, call, found


def leaks_of_hooks(asker, other):
    for event in probes.HOOKS:
        given = json.dumps(event | {"session_id": "probe", "tool_use_id": asker.marker, "cwd": str(asker.repo.root)})
        if found := other.leaked_in("".join(asker.owner.start("hook", "claude").communicate(given)), []):
            yield event["hook_event_name"], found


def test_every_command_and_tool_has_a_probe():
    assert set(registered()) == {*probes.COMMANDS, *probes.NOT_PROBED}, "Mend tests/support/probes.py."
    assert {tool.name for tool in (*TOOLS, ListPeers)} == set(probes.TOOLS), "Mend tests/support/probes.py."


def test_the_probes_find_the_marker_of_a_brain_that_is_not_isolated(world):
    world.play("promote share")
    assert len(list(leaks_of_hooks(world.plaza, world.vault))) == len(probes.HOOKS)
    assert {"north", "delegate", "memory_recall"} <= {leak[0] for leak in leaks_of_tools(world.plaza, world.vault)}
    found = {leak[0] for leak in leaks_of_commands(world.plaza.prober, world.plaza, world.vault, None, form=())}
    assert {"board", "delegate", "north", "replay", "memory recall", "portfolio", "brain list", "log show"} <= found


@pytest.mark.parametrize("order", ORDERS)
def test_no_command_or_tool_carries_anything_out_of_or_into_an_isolated_brain(world, order):
    world.play(order)
    leaks = []
    for asker, other in ((world.plaza, world.vault), (world.vault, world.plaza)):
        leaks += [*leaks_of_hooks(asker, other), *leaks_of_tools(asker, other)]
        leaks += leaks_of_commands(asker.prober, asker, other, world.before)
    assert not leaks, "\n".join(map(str, leaks))


def test_an_agent_that_stands_in_no_brain_learns_nothing_of_an_isolated_one(world):
    world.play("promote share isolate")
    drifter = world.nowhere.as_agent("drifter")
    assert list(leaks_of_commands(drifter, world.plaza, world.vault, world.before, form=())) == []


def test_a_new_clone_of_an_isolated_brain_is_isolated_from_its_first_command(world):
    world.play("promote share isolate")
    assert list(leaks_of_commands(Newcomer(world.vault), world.vault, world.plaza, None, form=())) == []


def test_a_packet_that_waited_reaches_its_runner_without_what_was_isolated_meanwhile(world):
    world.play("promote share")
    plaza = world.plaza
    mission_id = plaza.owner("mission", "open", plaza.said, "--delegation", plaza.ids["delegation"])["mission_id"]
    world.isolate()
    plaza.owner.run("mission", "spawn", mission_id, "--runner", plaza.marker, "--wait")
    told = plaza.prober.text("mission", "logs", mission_id)
    assert plaza.ids["delegation"] in told
    assert world.vault.leaked_in(told, []) == []


@pytest.mark.parametrize("isolated", ["vault", "plaza"])
def test_nothing_that_was_made_from_a_report_outlives_the_isolation_of_either_brain(world, isolated):
    world.play("report")
    vault, plaza = world.vault, world.plaza
    before = world.nowhere("log", "head")["position"]
    views = [("board",), ("delegations",), ("lineage",), ("tray",), ("cockpit", "missions"), ("north", probes.TOPIC)]
    views += [("mission", "logs", vault.ids["failed"]), ("replay", plaza.ids["delegation"]), ("memory", "list")]
    assert [view for view in views if vault.marker not in plaza.prober.text(*view)] == []

    getattr(world, isolated).agent("brain", "isolate")
    assert [view for view in views if vault.marker in plaza.prober.run(*view).output] == []
    if isolated == "vault":
        leaks = [*leaks_of_hooks(plaza, vault), *leaks_of_tools(plaza, vault)]
        leaks += leaks_of_commands(plaza.prober, plaza, vault, before)
        assert not leaks, "\n".join(map(str, leaks))
    assert vault.marker not in plaza.prober.at(world.tree).text("north")
    assert vault.marker in plaza.owner.text("tray")


def test_no_runner_notification_or_commit_is_given_a_report_that_was_isolated_meanwhile(world, tmp_path):
    world.play("report isolate")
    vault, plaza, outside = world.vault, world.plaza, world.nowhere
    runs = outside("lineage")["runs"]
    refusals = [
        outside.refused("mission", "retry", vault.ids["failed"]),
        outside.refused("mission", "spawn", vault.ids["mission"], "--runner", plaza.marker, "--wait"),
    ]
    assert ({each["refused"] for each in refusals}, outside("lineage")["runs"]) == ({"isolated_brain"}, runs)

    outside("notify", "set", f"cat >> {tmp_path}/told")
    plaza.repo.git("-C", world.tree.root, "commit", "--allow-empty", "-qm", "More")
    world.lift()
    plaza.agent.at(world.tree)("mission", "gate", vault.ids["waiting"])
    world.isolate()
    assert vault.ids["waiting"] in outside("sweep", "--wait")["notified"]
    (told,) = (line for line in (tmp_path / "told").read_text().splitlines() if vault.ids["waiting"] in line)
    with closing(Remit()) as app:
        Owner(app).land(vault.ids["waiting"])
    assert vault.marker not in told + plaza.repo.git("log", "-1")


def test_views_count_what_they_leave_out_and_the_owner_sees_it_all(world):
    world.play("promote isolate")
    views = [("portfolio",), ("board", "--all-brains"), ("memory", "recall", "uploads", "--tier", "all-brains")]
    assert [world.plaza.agent(*view)["excluded_count"] for view in views] == [1, 1, 1]
    for view in (("log", "show"), ("tray",)):
        assert world.vault.marker in world.plaza.owner.text(*view)
