"""The first state that fits wins, and what a reflog shows of a branch's own work."""

import pytest
from msgspec.structs import replace

from remit.adapters.hooks.shell import read_command
from remit.adapters.phrases import STATES
from remit.domain.missions import reflogs
from remit.domain.missions.branches import BranchWork, DescribedCommit
from remit.domain.missions.derived_state import BY_URGENCY, MissionState, StateFacts, state_of
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Phase
from remit.domain.missions.reflogs import RefMove, WorkTrace
from remit.domain.missions.state import evolve
from tests.support.missions import EARLIER, NOW, opened


def test_each_state_outranks_all_that_follow_it():
    mission = replace(evolve(None, opened("landed", branch="fix")), red_commit="c1")
    work = BranchWork("c1", merged_into="main", is_dirty=True)
    flags = dict.fromkeys(StateFacts.__struct_fields__, True)
    steps = [
        ({}, {}, {}),
        ({}, {"merged_into": None}, {}),
        ({"phase": Phase.FAILED}, {"merged_into": "main"}, {}),
        ({"phase": Phase.MERGE_WAIT}, {}, {}),
        ({}, {}, {"has_open_question": False}),
        ({}, {"merged_into": None}, {}),
        ({}, {}, {"has_pull_request": False}),
        ({"phase": Phase.EXECUTING}, {}, {}),
        ({}, {}, {"agent_at_work": False, "gate_at_work": False}),
        ({}, {}, {"is_blocked": False, "gate_is_queued": False}),
        ({}, {"is_dirty": False}, {}),
        ({}, {"commit": "c2"}, {}),
        ({}, {"is_gone": True}, {}),
        ({"phase": Phase.JUDGING}, {"commit": None}, {}),
    ]
    states = []
    for of_mission, of_work, of_facts in steps:
        work, flags = replace(work, **of_work), flags | of_facts
        mission = replace(mission, **of_mission, work=work)
        states.append(state_of(mission, StateFacts(**flags)))
    assert states == list(MissionState)


def test_every_state_has_a_place_and_a_heading():
    assert set(BY_URGENCY) == set(STATES) == set(MissionState)


def moves(*actions):
    """Each moves the ref from one number to the next."""
    return [RefMove(NOW, str(number), str(number + 1), action) for number, action in enumerate(actions)]


@pytest.mark.parametrize(
    ("actions", "newest"),
    [
        (["merge main: Fast-forward", "pull: Fast-forward", "reset: moving to main"], None),
        (["merge origin/main: Merge made by the 'ort' strategy."], None),
        (["merge main: Fast-forward", "commit: A", "commit (amend): B"], ("3", ("1",))),
        (["commit: A", "merge main: Merge made by the 'ort' strategy."], ("2", ("0", "2^2"))),
        (["commit: A", "commit (merge): Merge branch 'main' into fix"], ("2", ("0", "2^2"))),
        (["merge helper: Fast-forward"], ("1", ("0",))),
        (["commit: A", "rebase (finish): refs/heads/fix onto abc"], ("2", ("abc",))),
        (["commit: A", "reset: moving to main"], ("1", ("0",))),
    ],
)
def test_only_what_was_made_on_a_branch_is_its_work(actions, newest):
    assert next(iter(reflogs.made(moves(*actions), "main")), None) == (newest and WorkTrace(*newest))


def test_a_worktrees_reflog_keeps_what_was_made_on_a_branch_that_it_left():
    log = moves("commit: A", "checkout: moving from main to fix", "commit: B", "checkout: moving from fix to main", "x")
    assert [each.action for each in reflogs.while_on("fix", log)] == [log[1].action, "commit: B"]


@pytest.mark.parametrize(
    ("subject", "names_it"),
    [
        ("Merge branch 'a/fix'", True),
        ("Merge branch 'a/fix' into 'main'", True),
        ("Merge remote-tracking branch 'origin/a/fix'", True),
        ("Merge pull request #7 from someone/a/fix", True),
        ("Merged in a/fix (pull request #7)", True),
        ("Merge branch 'main' into a/fix", False),
        ("Merge pull request #7 from someone/a/fix-2", False),
    ],
)
def test_a_forges_merge_commit_names_the_branch_that_it_merged(subject, names_it):
    mission, merge = (
        evolve(None, opened("executing", branch="a/fix")),
        DescribedCommit("m", ("t", "w"), NOW, NOW, subject),
    )
    assert list(reflogs.merges_of(mission, [], [merge])) == [WorkTrace("w", ("t",))] * names_it
    before_it_opened = replace(merge, committed_at=EARLIER)
    assert list(reflogs.merges_of(replace(mission, opened_at=NOW), [], [before_it_opened])) == []


@pytest.mark.parametrize(("title", "source"), [("fix", "placeholder"), ("A sub-agent's task", "prompt")])
def test_a_title_that_a_hook_gave_in_format_1_never_passes_for_the_owners(title, source):
    assert evolve(None, opened("executing", Opener.HOOK, title=title, branch="fix")).title_source == source


@pytest.mark.parametrize(
    ("command", "folders"),
    [
        ("git add -A && git -c a=b commit -m 'x' && git commit --amend", ("/shop", "/shop")),
        ("cd lib; git -C sub commit", ("/shop/lib/sub",)),
        ("git switch -c fix && git commit", ()),
        ("git log --grep commit; echo git commit", ()),
    ],
)
def test_a_shell_command_shows_where_it_commits_on_the_branch_that_is_checked_out(command, folders):
    assert read_command(command, "/shop").commits_in == folders
