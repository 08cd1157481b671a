import pytest

from remit.adapters.git import previews
from remit.adapters.hall import act_endpoints, charts
from remit.adapters.hall.pages import record, tray
from remit.adapters.hall.routes import PAGES
from remit.domain.delegation.calibration import AnchorBin, DayEnd, Sums, Tally
from remit.domain.review.lines import lines_of
from remit.projections.presences import Roster
from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.reports import later
from tests.support.repository import SHOP, Repository
from tests.support.runners import runners, says  # noqa: F401

PLAIN_PAGES = [path for path in PAGES if "{" not in path]


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "echo 3 passed", "--target", "trunk")
    return Visitor(app)


def test_an_empty_home_shows_every_page_and_says_what_to_do_next(app):
    owner = Visitor(app)
    for path in PLAIN_PAGES:
        page = owner.open(path)
        assert (page.status, "could not be read" in page.text) == (200, False), path
    assert "remit install" in owner.open("/").text


def test_what_does_not_exist_is_refused_in_words(owner):
    unknown = ("/missions/msn_0", "/delegations/%00", "/runs/x", "/?at=soon", "/?at=99999999", "/nowhere", "/acts/land")
    for path in unknown:
        page = owner.open(path)
        assert (page.status in (400, 404), "Go back" in page.text) == (True, True), path


def test_the_tray_comes_first_and_can_be_narrowed_to_one_brain(owner, remit, repo, tmp_path):
    offer(remit, repo, "work", {"new.py": ""}, "To land")
    remit.as_agent("coder")("presence", "beat", "--theme", "A theme")
    remit.at(Repository.create(tmp_path / "blog", SHOP))("mission", "open", "Elsewhere")
    text = owner.open("/").text
    assert text.startswith("(1) Tray")
    assert text.index("To land") < text.index("Elsewhere") < text.index("A theme")
    narrowed = owner.open("/?brain=blog").text
    assert [each in narrowed for each in ("To land", "A theme", "Elsewhere")] == [False, False, True]


def test_collisions_that_do_not_fit_are_counted(owner, remit):
    for agent in ("coder", "editor", "linter", "planner", "tester"):
        remit.as_agent(agent)("presence", "beat", "--path", "shop/cart.py")
    text = owner.open("/").text
    assert (text.count("Collision."), "Show more (2 left out)" in text) == (8, True)
    assert owner.open("/?more=1").text.count("Collision.") == 10


def test_a_collision_stands_above_the_candidates_with_its_brain_and_its_blocks_name(owner, remit, repo):
    offer(remit, repo, "work", {"new.py": ""}, "To land")
    for agent in ("coder", "editor"):
        remit.at(repo.worktree(agent)).as_agent(agent)("presence", "beat", "--block", "billing")
    text = owner.open("/").text
    assert text.index("Collision. In shop, coder and editor are both changing the block billing.") < text.index(
        "To land"
    )


def test_the_log_cuts_its_list_and_never_an_event(owner, remit, monkeypatch):
    monkeypatch.setattr(record, "PAGE_BYTES", 15_000)
    for ending in ("the older end", "the newer end"):
        remit("memory", "add", "A word. " * 2_500 + ending)
    page = owner.open("/log")
    assert ("the newer end" in page.text, "the older end" in page.text) == (True, False)
    assert "the older end" in owner.open(next(link for link in page.links if "through=" in link)).text


def test_metrics_lead_with_what_waits_and_how_work_ends(owner, remit, repo):
    offer(remit, repo, "landed", {"a.py": ""})
    owner.press("/", "Land")
    owner.reject(offer(remit, repo, "rejected", {"b.py": ""})[0])
    offer(remit, repo, "waiting", {"c.py": ""})
    with later(2):
        text, shown = owner.open("/metrics").text, remit("metrics")
    wanted = ("Candidates 1 the oldest for 2 d", "Failed missions 1", "Landed 50% 1 of 2", "first try 100%", "North")
    assert sorted(wanted, key=text.index) == list(wanted)
    assert (shown["backlog"]["candidates"], shown["outcomes"]["landed_share"]) == (1, 0.5)


def test_a_mission_shows_its_packet_each_files_class_and_the_gates_output(owner, remit, repo):
    work = repo.worktree("work")
    agent = remit.at(work)
    delegation = agent("delegate", "Make upload in shop/uploader.py retry", "--fence", "billing")["delegation_id"]
    mission = agent("mission", "open", "Retry", "--delegation", delegation)["mission_id"]
    work.commit("Retry", {"shop/uploader.py": "retried = True\n", "billing/invoice.py": ""})
    agent("mission", "gate", mission)
    text = owner.open(f"/missions/{mission}").text
    for shown in (
        "billing/invoice.py breach",
        "+retried = True",
        "3 passed",
        f"Remit packet {delegation}",
        "cost unknown",
    ):
        assert shown in text

    agent("debrief", delegation, "--outcome", "success")
    assert "must_not_touch billing" in owner.open(f"/delegations/{delegation}").text
    assert "breach" in owner.open("/delegations").text
    assert "1 graded delegation" in owner.open("/calibration").text


def test_a_diff_that_weakens_the_gate_is_a_warning_and_one_that_adds_tests_is_not(owner, remit, repo):
    repo.commit("Another test", {"tests/test_old.py": "def test_old():\n    pass\n"})
    weaker = {"tests/test_old.py": None, "tests/test_cart.py": "pass\n", "tests/conftest.py": "collect_ignore = []\n"}
    page = owner.open(f"/missions/{offer(remit, repo, 'weaker', weaker)[0]}")
    assert "Deletes existing tests: tests/test_old.py" in page.text
    assert "Edits existing tests: tests/test_cart.py" in page.text
    assert "Changes the gate's own configuration: tests/conftest.py" in page.text
    assert page.tags.count(("li", {"class": "warn"})) == 3

    more = {"tests/test_cart.py": f"{SHOP['tests/test_cart.py']}    assert cart_total([]) == 0\n", "test_new.py": ""}
    offer(remit, repo, "more", more)
    page = owner.open("/")
    assert ("only by adding lines" in page.text, page.tags.count(("li", {"class": "warn"}))) == (True, 3)


def test_conflicts_and_a_changed_gate_are_pointed_out_and_looking_writes_nothing(owner, remit, repo):
    first, _ = offer(remit, repo, "a", {"README.md": "a\n"}, "The first")
    remit("brain", "set", "--gate", "true")
    second, _ = offer(remit, repo, "b", {"README.md": "b\n"})
    objects = repo.git("count-objects")
    assert "Conflicts with another candidate, The first, in README.md" in owner.open(f"/missions/{second}").text
    assert repo.git("count-objects") == objects

    remit("brain", "set", "--gate", "echo 3 passed")
    land_second = owner.open("/").form("Land", second)
    owner.press("/", "Land", first)
    text = owner.open(f"/missions/{second}").text
    assert "Conflicts with trunk in README.md" in text
    assert "The gate command has changed since the last stamp. It was echo 3 passed" in text
    assert "merge_conflict" in owner.submit(land_second).text
    assert "+a" in owner.open(f"/missions/{first}").text


def test_the_diff_shows_all_that_would_land_from_another_clone(owner, remit, repo, tmp_path):
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    clone = Repository(tmp_path / "clone")
    clone.commit("On its own trunk", {"stowaway.py": "hidden = True\n"})
    mission, _ = offer(remit, clone, "work", {"new.py": ""})
    assert "+hidden = True" in owner.open(f"/missions/{mission}").text


def test_long_binary_and_retyped_files_leave_the_others_their_own_hunks(repo):
    base = repo.head
    (repo.root / "README.md").unlink()
    (repo.root / "README.md").symlink_to("elsewhere")
    (repo.root / "a.bin").write_bytes(b"\0\1")
    repo.commit("Odd", {"b.lock": "x\n" * 2000, "c d.txt": "diff --git a/x b/x\n", "empty": "", "é.py": "last\n"})
    files = previews.GitPreviews().diff(str(repo.root), [str(repo.root / ".git")], base, repo.head)
    added = {f.path: f.patch and [line.text for line in lines_of(f.patch) if line.kind == "add"] for f in files}
    assert added == {
        "README.md": ["+elsewhere"],
        "a.bin": "",
        "b.lock": None,
        "c d.txt": ["+diff --git a/x b/x"],
        "empty": "",
        "é.py": ["+last"],
    }


def test_one_stamp_all_covers_all_that_arrived_some_other_way_however_far_down(owner, remit, repo, monkeypatch):
    monkeypatch.setattr(tray, "CANDIDATES", 1)
    merged, waiting, squashed = (offer(remit, repo, name, {f"{name}.py": name})[0] for name in "abc")
    assert "Stamp all" not in owner.open("/").buttons
    repo.git("merge", "a")
    repo.git("merge", "--squash", "c")
    tip = repo.commit("Squashed")

    page = owner.open("/")
    assert (page.buttons.count("Land"), "Show more" in page.text) == (1, False)
    assert page.form("Land", waiting)
    assert "Stamped 2 merged missions" in owner.send(page.form("Stamp all")).text

    assert ([remit("mission", "show", each)["phase"] for each in (merged, squashed)], repo.head) == (
        ["landed"] * 2,
        tip,
    )
    assert "Stamp all" not in owner.open("/").buttons


def test_receipts_alone_colour_the_map_and_a_change_shows_as_a_difference(owner, remit, repo):
    def colours():
        return sorted(a["class"].split()[2] for tag, a in owner.open("/map").tags if tag == "article")

    owner.press("/map", "Ratify all")
    offer(remit, repo, "work", {"shop/new.py": ""})
    assert set(colours()) == {"none"}
    owner.press("/", "Land")
    remit("block", "set", "shop", "--path", "shop/cart.py")
    shown = owner.open("/map")
    assert (colours().count("fresh"), "<del>shop</del>" in shown.html, "<ins>shop/cart.py</ins>" in shown.html) == (
        1,
        True,
        True,
    )

    remit("block", "set", "shop", "--gate", "exit 0")
    assert "stale_scope" in owner.submit(shown.form("Ratify")).text
    owner.press("/map", "Ratify")
    assert (colours().count("fresh"), colours().count("stale")) == (0, 1)


def test_a_run_is_drawn_with_its_whole_tree(owner, remit, runners):
    runners.priced("expert", cost=0.25)
    runners.priced("front", ask=says("expert", 0.1), delegation={"enabled": True, "when": ["on_start"]})
    child = remit("lineage", remit("run", "front", "The task")["run_id"])["children"][0]["run_id"]
    text = owner.open(f"/runs/{child}").text
    assert text.index("front success The task cost $0.35") < text.index(
        "expert success delegation, on_start cost $0.25"
    )


def test_calibration_is_drawn_from_the_day_that_it_is_known():
    def point(day, rows, in_scope):
        return DayEnd(day, Sums(Tally(rows=rows, touched=100, in_scope=in_scope)).calibration())

    history = charts.over_time([point("2030-01-01", 29, 10), point("2030-01-02", 30, 50), point("2030-01-09", 40, 75)])
    places = {series.metric: series.places for series in history.series}
    assert (places["scope_precision"], places["anchor_precision"]) == ([(0, 50), (100, 25)], [])
    [dot] = charts.reliability([AnchorBin(0.8, 0.9, offered=10, touched=6, probability_sum=8.5)])
    assert (dot.x, dot.y) == (85, 40)


def test_the_board_of_the_past_has_no_buttons(owner, remit, repo):
    offer(remit, repo, "work", {"new.py": ""}, "Once waiting")
    then = remit("log", "head")["position"]
    owner.press("/", "Land")
    past = owner.open(f"/?at={then}")
    assert ("Gate green" in past.text, past.buttons) == (True, ["Show the board"])
    assert "Once waiting" not in owner.open("/?at=2001-01-01 10:00").text
    assert "the chain holds" in owner.open("/log").text


def test_a_long_gate_hands_over_to_a_page_that_waits(owner, remit, repo, tmp_path, monkeypatch):
    monkeypatch.setattr(act_endpoints, "PATIENCE_S", 0)
    _, work = offer(remit, repo, "work", {"new.py": ""}, "The work")
    work.commit("More", {"more.py": ""})
    remit("brain", "set", "--gate", f"until test -e {tmp_path}/go; do sleep 0.02; done")
    form = owner.open("/").form("Gate the newest")
    try:
        assert "Still working" in owner.submit(form).text
        assert "Still working" in owner.submit(form).text
        assert "The gate is running on the newest commit" in owner.open("/").text
    finally:
        (tmp_path / "go").touch()
    assert (owner.hall.jobs.find(1).ended.wait(60), owner.hall.jobs.find(2)) == (True, None)
    assert "The work: The gate is green" in owner.open("/outcomes/1").text


def test_a_broken_section_drops_out_and_says_so(owner, remit, repo, monkeypatch):
    offer(remit, repo, "work", {"new.py": ""})
    monkeypatch.setattr(Roster, "possibly_live", None)
    page = owner.open("/")
    assert ("could not be read: the presences" in page.text, "Land" in page.buttons) == (True, True)


def test_a_candidate_whose_checkout_is_gone_can_still_be_rejected(owner, remit, repo, tmp_path):
    mission, _ = offer(remit, repo, "work", {"new.py": ""})
    repo.root.rename(tmp_path / "moved")
    assert "Its diff cannot be read" in owner.open("/").text
    assert "Rejected" in owner.reject(mission).text


def test_users_text_stays_text_on_every_page(owner, remit, repo):
    marked = "<marquee id=x>\"'\u202e\x1b"
    remit("brain", "set", "--gate", "echo '<marquee>'")
    remit("block", "set", "<marquee>", "--path", "<marquee>")
    mission, _ = offer(remit, repo, "<marquee>", {"<marquee>.py": marked}, marked)
    agent = remit.as_agent("<marquee>")
    agent("presence", "beat", "--theme", marked, "--path", "<marquee>.py")
    agent("report", "add", "--class", "bug", "--what", f"`{marked}`", "--snippet", marked, "--tool", marked)
    agent("memory", "add", marked)
    delegation = agent("delegate", f"shop/cart.py {marked}")["delegation_id"]
    for path in (*PLAIN_PAGES, f"/missions/{mission}", f"/delegations/{delegation}", "/missions/`<marquee>`"):
        page = owner.open(f"{path}?brain=shop&x=<marquee>")
        assert "marquee" not in [tag for tag, _ in page.tags], path
        assert not {"\u202e", "\x1b"} & set(page.html), path
    assert "+<marquee id=x>\"'\\u202e\\x1b" in owner.open(f"/missions/{mission}").text
