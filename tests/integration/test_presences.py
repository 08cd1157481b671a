import subprocess

import pytest
from freezegun import freeze_time
from msgspec.structs import replace

from remit.service.brains.binding import bind
from remit.service.presences import record_beat
from tests.support.repository import SHOP, Repository


def beat(remit, name, *options):
    return remit("--agent", name, "presence", "beat", *options)


def agents(remit, *options):
    return [presence["agent_id"] for presence in remit("presence", "list", *options)["presences"]]


def collisions(remit):
    return [(each["agents"], each["kind"], each["overlap"]) for each in remit("presence", "list")["collisions"]]


def hooked(app, caller, name, **fields):
    binding = bind(app, caller)
    with app.log.transaction() as log:
        record_beat(app, log, binding.brain.brain_id, binding.checkout, name, lambda was: replace(was, **fields))


@pytest.fixture
def apart(remit, repo):
    return remit.at(repo.worktree("other"))


def test_a_presence_is_gone_after_its_ttl_and_still_shows_in_the_past(remit):
    with freeze_time("2030-01-01") as clock:
        beat(remit, "one", "--ttl", 30)
        beat(remit, "two")
        clock.tick(31)
        assert agents(remit) == ["two"]
        clock.tick(90)
        assert agents(remit) == []
        assert agents(remit, "--at", "2030-01-01T00:00:10Z") == ["one", "two"]


def test_the_same_beat_within_five_seconds_is_no_event(remit):
    with freeze_time("2030-01-01") as clock:
        for seconds in (0, 4, 1):
            clock.tick(seconds)
            beat(remit, "one", "--theme", "prices")
        beat(remit, "one", "--theme", "cart")
    assert len(remit("log", "show", "--topic", "presence.beat")["events"]) == 3


def test_any_call_by_a_named_agent_is_a_beat_that_keeps_what_it_declared(remit):
    with freeze_time("2030-01-01") as clock:
        beat(remit, "one", "--kind", "pool-hand", "--path", "shop")
        clock.tick(100)
        remit("board", "--agent", "one")
        clock.tick(100)
        (presence,) = remit("presence", "list")["presences"]
    assert (presence["kind"], presence["working_set"], presence["branch"]) == ("pool-hand", ["shop"], "trunk")


def test_an_agent_that_leaves_is_gone_at_once(remit):
    beat(remit, "one")
    assert remit("--agent", "one", "presence", "leave")["left"]
    assert agents(remit) == []


def test_a_beat_needs_a_name(remit):
    assert remit.refused("presence", "beat")["refused"] == "invalid_input"


def test_a_busy_agent_stays_for_as_long_as_its_process_lives(remit, app, caller):
    with subprocess.Popen(["sleep", "60"]) as program, freeze_time("2030-01-01") as clock:
        hooked(app, caller, "one", busy=True, process=app.processes.identify(program.pid))
        clock.tick(3600)
        assert agents(remit) == ["one"]
        program.kill()
        program.wait()
        assert agents(remit) == []


@pytest.mark.parametrize("pattern", ["shop/cart.py", "shop", "shop/*.py", "./shop/", "."])
def test_two_agents_collide_on_a_file_that_both_of_their_paths_contain(remit, apart, pattern):
    beat(remit, "one", "--path", pattern)
    assert beat(apart, "two", "--path", "shop/cart.py")["collisions"]
    assert collisions(remit) == [(["one", "two"], "path", ["shop/cart.py"])]
    for name, place in (("one", remit), ("two", apart)):
        assert "shop/cart.py" in place("north", "--agent", name)["honest_gaps"][0]


def test_separate_worktrees_with_separate_files_are_quiet(remit, apart):
    beat(remit, "one", "--path", "shop/prices.py")
    beat(apart, "two", "--path", "shop/cart.py")
    assert collisions(remit) == []


def test_a_declared_block_or_a_shared_worktree_is_a_collision(remit, apart, repo):
    block = beat(remit, "one", "--block", "billing")["presence"]["blocks"]
    beat(apart, "two", "--block", "billing")
    beat(remit, "three", "--intent", "mutate")
    assert sorted(collisions(remit)) == [
        (["one", "three"], "worktree", [str(repo.root)]),
        (["one", "two"], "block", block),
    ]


def test_a_reader_and_an_agent_of_another_brain_collide_with_nobody(remit, tmp_path):
    beat(remit, "one", "--path", "shop")
    beat(remit, "reader", "--path", "shop", "--intent", "read")
    beat(remit.at(Repository.create(tmp_path / "other", SHOP)), "stranger", "--path", "shop")
    assert (agents(remit), collisions(remit)) == (["one", "reader"], [])


def test_a_parent_and_its_sub_agents_collide_only_on_a_path(remit, app, caller):
    beat(remit, "parent", "--path", "README.md")
    hooked(app, caller, "first", parent="parent", intent="mutate", working_set=("shop/cart.py",))
    hooked(app, caller, "second", parent="parent", intent="mutate", working_set=("README.md",))
    assert collisions(remit) == [(["parent", "second"], "path", ["README.md"])]


def test_a_path_longer_than_any_files_is_refused_before_it_can_slow_every_reader(remit):
    assert remit.refused("--agent", "one", "presence", "beat", "--path", "a/" * 5_000)["refused"] == "too_large"
