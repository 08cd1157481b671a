"""`remit why` follows an agent's lines through all that git and people do to them, and never guesses."""

from datetime import UTC, datetime

import pytest
from freezegun import freeze_time

from benchmarks.why import Tally, judged
from benchmarks.why_generated import Story
from benchmarks.why_history import Worktree
from tests.support.repository import SHOP, Repository
from tests.support.writers import Editor, blame, by_hand

FILE = "shop/stock.js"
STOCK = """\
function count(items) {
  const known = items.filter(isKnown);
  return known.length;
}

function clear(items) {
  log("clearing the stock");
  items.length = 0;
}
"""
RESERVE = "function reserve(item) {\n  item.reserved = true;\n  return item;\n}\n\n"
WITH_RESERVE = ". . . . . a a a a a . . . ."
CHECK = "  assertFresh(items);\n"


@pytest.fixture
def repo(tmp_path):
    return Repository.create(tmp_path / "shop", SHOP | {FILE: STOCK})


@pytest.fixture
def claude(repo):
    return Editor(repo.root, "a")


def reserve(agent):
    agent.replace(FILE, "function clear", f"{RESERVE}function clear")


def check(agent, after="function count(items) {\n"):
    agent.replace(FILE, after, after + CHECK)


def test_runs_have_their_commit_or_none_and_a_persons_edit_in_the_same_commit_has_no_agent(claude, remit, repo):
    start = repo.head
    reserve(claude)
    by_hand(repo, FILE, "return item;", "return { ...item };")
    assert [run["commit"] for run in remit("why", f"{FILE}:5-7")["lines"]] == [start, None]
    commit = repo.commit("Both")
    answer = remit("why", FILE)
    assert [(run["start"], run["end"], run["commit"], run["agent"]) for run in answer["lines"]] == [
        (1, 5, start, None),
        (6, 7, commit, claude.name),
        (8, 8, commit, None),
        (9, 10, commit, claude.name),
        (11, 14, start, None),
    ]
    assert answer["agents"] == [{"agent": None, "count": 10}, {"agent": claude.name, "count": 4}]


@pytest.mark.parametrize("way", ["merge", "rebase", "squash", "cherry-pick", "amend", "staged squash"])
def test_lines_are_followed_however_they_reach_the_target(remit, repo, way):
    branch = repo.worktree("work")
    reserve(Editor(branch.root, "a"))
    branch.commit("Reserve")
    repo.commit("Meanwhile", {FILE: STOCK.replace("function count", "function tally")})
    if way == "rebase":
        branch.git("rebase", "trunk")
    if way == "amend":
        branch.git("commit", "--amend", "-m", "Reworded")
    repo.git(
        *(["cherry-pick"] if way == "cherry-pick" else ["merge", "--squash" if "squash" in way else "--ff"]), "work"
    )
    if way == "squash":
        repo.commit("Squashed")
    repo.git("worktree", "remove", branch.root)
    repo.git("branch", "-D", "work")
    assert blame(remit, FILE) == WITH_RESERVE


@pytest.mark.parametrize("edit_is_committed", [True, False])
@pytest.mark.parametrize("state", ["untracked", "staged", "committed"])
def test_a_rename_is_followed(claude, remit, repo, edit_is_committed, state):
    reserve(claude)
    if edit_is_committed:
        repo.commit("Reserve")
    (repo.root / FILE).rename(repo.root / 'ware "haus" é.js')
    if state != "untracked":
        repo.git("add", "-A")
    if state == "committed":
        repo.commit("Rename")
    assert blame(remit, 'ware "haus" é.js') == WITH_RESERVE


def test_a_rename_that_git_never_saw_is_followed_and_a_copy_is_not(claude, remit, repo):
    claude.put("draft.js", RESERVE)
    repo.write({"copy.js": RESERVE})
    assert blame(remit, "copy.js") == ". . . . ."
    repo.write({"copy.js": None, "draft.js": None, "final.js": RESERVE})
    assert blame(remit, "final.js") == "a a a a a"
    repo.commit("Reserve")
    assert blame(remit, "final.js") == "a a a a a"


def test_a_line_that_was_there_before_or_was_copied_in_the_file_is_not_the_agents(claude, remit, repo):
    by_hand(repo, FILE, "  items.length", f"{CHECK}  items.length")
    check(claude)
    by_hand(repo, FILE, "  return known", f"{CHECK}  return known")
    assert blame(remit, FILE) == ". a . . . . . . . . . ."


@pytest.mark.parametrize("remover", ["person", "edit", "edit with no response", "write with no response"])
def test_a_line_that_a_person_types_again_in_the_same_place_is_theirs(claude, remit, repo, remover):
    check(claude)
    if remover == "person":
        repo.commit("Check")
        repo.commit("Take it out", {FILE: STOCK})
    elif remover.startswith("edit"):
        claude.replace(FILE, CHECK, "", shown=remover == "edit")
    else:
        claude.put(FILE, STOCK, shown=False)
    by_hand(repo, FILE, "  const known", f"{CHECK}  const known")
    assert blame(remit, f"{FILE}:2") == "."
    repo.commit("Put it back")
    assert blame(remit, f"{FILE}:2") == "."


def test_a_line_that_a_person_types_again_elsewhere_is_theirs(claude, remit, repo):
    check(claude)
    repo.write({FILE: STOCK.replace("  items.length", f"{CHECK}  items.length")})
    assert "a" not in blame(remit, FILE)


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_block_that_a_person_moves_in_its_file_is_still_the_agents(claude, remit, repo, is_committed):
    reserve(claude)
    if is_committed:
        repo.commit("Reserve")
    repo.write({FILE: f"{STOCK}\n{RESERVE.rstrip()}\n"})
    assert blame(remit, FILE) == ". . . . . . . . . . a a a a"
    repo.commit("Move it")
    assert blame(remit, FILE) == ". . . . . . . . . . a a a a"


def test_a_block_that_a_person_removed_and_later_wrote_elsewhere_is_theirs(claude, remit, repo):
    reserve(claude)
    repo.commit("Reserve")
    repo.commit("Drop it", {FILE: STOCK})
    repo.write({FILE: f"{STOCK}\n{RESERVE}"})
    assert "a" not in blame(remit, FILE)


def test_a_block_that_either_of_two_agents_may_have_written_before_it_moved_is_nobodys(claude, remit, repo):
    for agent in (claude, Editor(repo.root, "b")):
        reserve(agent)
        repo.write({FILE: STOCK})
    repo.write({FILE: f"{STOCK}\n{RESERVE.rstrip()}\n"})
    assert set(blame(remit, FILE).split()) == {"."}


def test_a_symlink_is_followed_to_a_file_of_the_worktree_and_no_further(claude, remit, repo, tmp_path):
    reserve(claude)
    (tmp_path / "outside").write_text("one\ntwo\n")
    (repo.root / "link.js").symlink_to(FILE)
    (repo.root / "away").symlink_to(tmp_path / "outside")
    assert (remit("why", "link.js:6")["path"], blame(remit, "link.js")) == (FILE, WITH_RESERVE)
    assert blame(remit, "away") == "."


def test_a_brace_is_the_agents_only_where_its_neighbours_settle_that(claude, remit, repo):
    claude.replace(FILE, "  items.length = 0;\n", "  if (items) {\n  items.length = 0;\n  }\n")
    assert blame(remit, f"{FILE}:8-11") == "a . a ."
    repo.write({FILE: STOCK.replace("  items.length = 0;\n", "  while (items.pop()) {\n  released++;\n  }\n")})
    assert "a" not in blame(remit, FILE)


def test_a_brace_stays_the_agents_where_git_shows_that_a_persons_line_came_above_it_later(claude, remit, repo):
    reserve(claude)
    repo.commit("Reserve")
    by_hand(repo, FILE, "  return item;\n", "  return item;\n  // One.\n  // Two.\n")
    assert blame(remit, f"{FILE}:6-12") == "a a a . . a a"


def test_a_removal_that_never_came_here_takes_no_line_from_its_agent(claude, remit, repo):
    twin = "function recount(items) {\n  items.forEach(touch);\n  return known.length;\n}\n\n"
    claude.replace(FILE, "function clear", f"{twin}function clear")
    repo.commit("Recount")
    Editor(repo.worktree("abandoned").root, "b").replace(FILE, f"{twin}function clear", "function clear")
    assert blame(remit, FILE) == WITH_RESERVE


def test_two_agents_with_the_same_text_are_told_apart_by_where_they_put_it(claude, remit, repo):
    check(claude)
    check(Editor(repo.root, "b"), after="function clear(items) {\n")
    repo.commit("Both")
    assert blame(remit, FILE) == ". a . . . . . b . . ."


@pytest.mark.parametrize(("way", "expected"), [("--ff", "a"), ("--squash", ".")])
def test_of_two_agents_with_one_change_the_branch_of_the_commit_decides_or_nobody_has_it(remit, repo, way, expected):
    first, second = repo.worktree("first"), repo.worktree("second")
    check(Editor(first.root, "a"))
    check(Editor(second.root, "b"))
    assert (blame(remit.at(first), f"{FILE}:2"), blame(remit.at(second), f"{FILE}:2")) == ("a", "b")
    first.commit("Check")
    repo.git("merge", way, "first")
    repo.commit("Done")
    assert blame(remit, f"{FILE}:2") == expected


def test_a_persons_uncommitted_line_is_not_that_of_an_agent_in_another_worktree(remit, repo):
    check(Editor(repo.worktree("work").root, "a"))
    by_hand(repo, FILE, "  const known", f"{CHECK}  const known")
    assert blame(remit, f"{FILE}:2") == "."


def test_a_formatters_indentation_and_line_endings_change_no_author(claude, remit, repo):
    reserve(claude)
    repo.commit("Reserve")
    text = (repo.root / FILE).read_text().replace("  ", "\t").replace("\n", "\r\n")
    (repo.root / FILE).write_bytes(b"\xef\xbb\xbf" + text.encode())
    repo.commit("Format")
    assert blame(remit, FILE) == WITH_RESERVE


def test_autocrlf_and_other_encodings(claude, remit, repo):
    repo.git("config", "core.autocrlf", "true")
    (repo.root / "menu.txt").write_bytes(b"caf\xe9 au lait\r\nth\xe9 vert\r\n")
    repo.commit("Menu")
    claude.replace("menu.txt", "lait\r\n", "lait\r\nplain water\r\n")
    assert blame(remit, "menu.txt") == ". a ."
    commit = repo.commit("Water")
    assert [(run["agent"], run["commit"]) for run in remit("why", "menu.txt:2")["lines"]] == [(claude.name, commit)]


def test_commits_with_made_up_dates_rule_nothing_out(claude, remit, repo, monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2020-01-01T00:00:00Z")
    repo.commit("Backdated")
    reserve(claude)
    repo.commit("Reserve")
    assert blame(remit, FILE) == WITH_RESERVE


def test_it_answers_from_a_folder_a_clone_and_a_commit_and_writes_nothing_to_the_repository(
    claude, remit, repo, tmp_path
):
    repo.git("remote", "add", "origin", "https://example.invalid/shop.git")
    repo.git("config", "blame.ignoreRevsFile", "missing")
    reserve(claude)
    commit = repo.commit("Reserve")
    repo.git("clone", "-q", repo.root, clone := tmp_path / "clone")
    Repository(clone).git("remote", "set-url", "origin", "https://example.invalid/shop.git")
    assert blame(remit.at(clone / "shop"), "stock.js") == WITH_RESERVE
    (repo.root / FILE).rename(repo.root / "moved.js")

    def git_files():
        return {file: file.stat().st_mtime_ns for file in (repo.root / ".git").rglob("*")}

    before = git_files()
    assert blame(remit.at(repo.root / "shop"), "../moved.js") == blame(remit, FILE, "--commit", commit) == WITH_RESERVE
    assert git_files() == before


def test_a_repository_with_no_commit(remit, tmp_path):
    fresh = Repository.create(tmp_path / "fresh", {})
    Editor(fresh.root, "a").put("first.js", RESERVE)
    fresh.write({"empty": "", "odd:12": "named so\n"})
    assert [blame(remit.at(fresh), name) for name in ("first.js", "empty", "odd:12")] == ["a a a a a", "", "."]


@pytest.mark.parametrize(
    "place", ["nowhere.js", "shop", f"{FILE}:0", f"{FILE}:10", f"{FILE}:3-2", "../x", ".git/HEAD", ""]
)
def test_what_is_no_line_of_a_file_is_refused(remit, place):
    assert remit.refused("why", place)["refused"] == "invalid_input"


@pytest.mark.parametrize("place", [":8-99", "#L8-L9", ":8,9"])
def test_lines_are_also_taken_as_other_tools_write_them(remit, place):
    assert [(run["start"], run["end"]) for run in remit("why", FILE + place)["lines"]] == [(8, 9)]


def test_generated_histories_meet_both_targets(tmp_path, monkeypatch):
    """git dates by the second, so on the real clock chance would decide which of these quick steps share one."""
    run = Worktree.git

    def in_a_second_of_its_own(tree, *arguments):
        clock.tick()
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, f"{datetime.now(UTC):%FT%T%z}")
        clock.tick()
        return run(tree, *arguments)

    monkeypatch.setattr(Worktree, "git", in_a_second_of_its_own)
    with freeze_time(datetime.now(UTC).replace(microsecond=0)) as clock:
        tally = sum((judged(Story(tmp_path / f"story{seed}", seed).tell(15)) for seed in (1, 2)), Tally())
    assert tally.by_agents > 200
    assert tally.holds, str(tally)
