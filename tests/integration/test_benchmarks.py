"""The benchmarks that fill a home through the use cases still can. Nothing is timed here."""

from contextlib import ExitStack

from benchmarks import branches, hall
from benchmarks.table.whole import without_recipe


def test_the_table_has_a_recipe_for_every_command_hook_tool_and_page():
    assert without_recipe() == set(), "Mend benchmarks/table/."


def test_the_halls_benchmark_fills_a_home_whose_pages_open(tmp_path, remit):
    with ExitStack() as stack:
        hall.visitor(stack, tmp_path, len(hall.ENDINGS))("/missions/{id}")
    board = remit.at(tmp_path / "shop-10").with_env(REMIT_HOME=str(tmp_path / "home-10"))("board")
    assert {each["phase"] for each in board["missions"]} == set(hall.ENDINGS)


def test_the_branches_benchmark_makes_the_states_that_it_names(tmp_path, remit):
    project = branches.Project(tmp_path / "five", branches.FEW)
    board = remit.at(project.root).with_env(REMIT_HOME=project.environment["REMIT_HOME"])("board")
    assert sorted(each["state"] for each in board["missions"]) == ["merged", "ready", "ready", "ready", "uncommitted"]
