"""Checkouts whose origins have come to differ are different brains, and a project that only moved is one."""

import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from freezegun import freeze_time
from msgspec.structs import replace

from remit.domain.refusals import Code, Refusal
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.service.brains import binding
from tests.support.memory import owner_rules
from tests.support.owner import Owner, offer
from tests.support.repository import Repository
from tests.support.runners import arm, runners  # noqa: F401

TEMPLATE, NEW_HOME = "https://example.org/starters/shop", "https://example.org/moved/shop"


def clone(source, name, origin=None):
    source.git("clone", "-q", source.root, source.root.with_name(name))
    copy = Repository(source.root.with_name(name))
    return point(copy, origin) if origin else copy


def point(checkout, origin=None):
    checkout.git("remote", "set-url", "origin", origin or f"git@example.org:{checkout.root.name}/shop.git")
    return checkout


@pytest.fixture
def pair(remit, repo):
    """Two clones of one template, which are one brain."""
    pair = clone(repo, "acme", TEMPLATE), clone(repo, "bolt", TEMPLATE)
    assert [brain_at(remit, each) for each in pair] == ["acme", "acme"]
    remit.at(pair[0])("brain", "set", "--gate", "true")
    return pair


def brain_at(remit, place):
    return remit.at(place)("north")["binding"]["brain"]


def brains(remit):
    return [brain["name"] for brain in remit("brain", "list")["brains"]]


def work(remit, word):
    remit("mission", "open", f"Mend the {word} discount")
    remit("memory", "add", f"The discount is {word}")
    remit("delegate", f"Round the {word} discount")
    remit("report", "add", "--class", "bug", "--what", f"The discount in shop/prices.py is {word}")


def words(remit, *sought):
    """For each kind of record in the brain, the words that it holds."""
    own = remit("north")["binding"]["brain_id"]
    reports = [each for each in remit("report", "list")["reports"] if each["brain_id"] == own]
    views = [remit("board")["missions"], remit("memory", "recall", "discount"), remit("delegations"), reports]
    return [[word for word in sought if word in str(view)] for view in views]


@pytest.mark.parametrize(("order", "used_between"), [((0,), False), ((1,), False), ((0, 1), False), ((1, 0), True)])
def test_clones_that_are_pointed_apart_each_keep_their_own_records(remit, pair, order, used_between):
    acme, bolt = map(remit.at, pair)
    work(acme, "walrus")
    work(bolt, "quokka")
    for number in order:
        point(pair[number])
        if used_between:
            brain_at(remit, pair[number])
    assert words(bolt, "walrus", "quokka") == [["quokka"]] * 4
    assert words(acme, "walrus", "quokka") == [["walrus"]] * 4
    assert brains(remit) == ["acme", "bolt"]
    assert acme("memory", "add", "The discount is quokka")["deduped"] is False
    assert bolt("debrief", "--outcome", "success")["delegation_id"]
    assert remit("log", "audit")["ok"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_project_that_moves_one_clone_after_the_other_keeps_all_its_history(remit, pair, order):
    first, second = (pair[number] for number in order)
    work(remit.at(first), "walrus")
    work(remit.at(point(first, NEW_HOME)), "quokka")
    work(remit.at(second), "numbat")
    point(second, "git@example.org:moved/shop.git")
    everything = ["walrus", "quokka", "numbat"]
    assert [words(remit.at(each), *everything) for each in pair] == [[everything] * 4] * 2
    assert [(each["name"], each["origin"]) for each in remit("brain", "list")["brains"]] == [
        ("acme", "example.org/moved/shop")
    ]
    assert remit("log", "audit")["ok"]


def test_a_brain_that_has_rejoined_is_not_counted_as_left_out(remit, pair):
    for each in pair:
        brain_at(remit, point(each, NEW_HOME))
    assert remit.at(pair[0])("portfolio")["excluded_count"] == 0
    remit.at(pair[0])("brain", "isolate")
    views = ["portfolio", "brain list", "report list", "memory recall shop", "memory recall shop --tier all-brains"]
    views += ["board --all-brains", "activity --all-brains", "cost"]
    assert [remit.at(pair[0])(*view.split())["excluded_count"] for view in views] == [0] * len(views)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_three_clones_that_move_one_after_the_other_end_as_one_brain(remit, repo, pair, order):
    clones = (*pair, clone(repo, "cove", TEMPLATE))
    brain_at(remit, clones[2])
    for number in order:
        brain_at(remit, point(clones[number], NEW_HOME))
    assert [brain_at(remit, each) for each in clones] == ["acme"] * 3


@pytest.mark.parametrize("mistaken", [0, 1, 2])
def test_one_mistyped_origin_does_not_mix_two_clients(remit, repo, pair, mistaken):
    clones = (*map(point, pair), clone(repo, "copy", "https://example.org/acme/shop"))
    for checkout, word in zip(clones, ("walrus", "quokka", "numbat"), strict=True):
        work(remit.at(checkout), word)
    right, wrong = ("bolt", "acme") if mistaken == 1 else ("acme", "bolt")
    point(clones[mistaken], f"git@example.org:{wrong}/shop.git")
    assert words(remit.at(clones[1]), "walrus", "quokka", "numbat") == [["quokka"]] * 4
    assert [words(remit.at(each), "quokka") for each in clones[::2]] == [[[]] * 4] * 2
    assert "have the same origin" in remit.text("brain", "list")

    point(clones[mistaken], f"git@example.org:{right}/shop.git")
    assert [brain_at(remit, each) for each in clones] == ["acme", "bolt", "acme"]
    assert words(remit.at(clones[0]), "walrus", "quokka", "numbat") == [["walrus", "numbat"]] * 4


@pytest.mark.parametrize("since", ["a day", "commits", "one isolation", "two isolations", "an arming", "armed work"])
def test_halves_that_have_gone_their_own_ways_join_only_by_hand(app, remit, pair, runners, since):
    acme, bolt = map(remit.at, pair)
    runners.add("fixer", brains=["acme", "bolt"])
    if since == "armed work":
        arm(Owner(app), "fixer", "acme")
    assert brain_at(remit, point(pair[1])) == "bolt"
    match since:
        case "commits":
            for each in pair:
                each.commit("Begin", {"client.txt": each.root.name})
        case "one isolation" | "two isolations":
            for each in (bolt,) if since == "one isolation" else (acme, bolt):
                each("brain", "isolate")
        case "an arming":
            arm(Owner(app), "fixer", "bolt")
        case "armed work":
            work(bolt, "quokka")
    with freeze_time(datetime.now(UTC) + timedelta(hours=25 * (since == "a day")), tick=True):
        assert brain_at(remit, point(pair[1], TEMPLATE)) == "bolt"
        assert bolt("brain", "link", "acme")["isolated"] == ("isolation" in since)


@pytest.mark.parametrize(
    "change",
    [
        ("remote", "remove", "origin"),
        ("remote", "rename", "origin", "upstream"),
        ("remote", "set-url", "origin", "ssh://git@ssh.example.org:443/Starters/shop.git/"),
        ("remote", "set-url", "origin", "ex:starters/shop"),
        ("remote", "set-url", "--add", "origin", "https://example.org/a/mirror"),
        ("remote", "set-url", "--push", "origin", "https://example.org/a/fork"),
    ],
)
def test_no_other_address_is_no_other_brain(remit, pair, change):
    pair[1].git("config", "url.https://example.org/.insteadOf", "ex:")
    pair[1].git(*change)
    assert [brain_at(remit, each) for each in pair[::-1]] == ["acme", "acme"]


@pytest.mark.skipif(not shutil.which("ssh"), reason="Only ssh reads its own configuration.")
@pytest.mark.parametrize(
    ("alias", "host_name", "brain"),
    [("work", "example.org", "acme"), ("example.org-work", "example.org", "acme"), ("work", "example.net", "bolt")],
)
def test_a_host_alias_of_ssh_stands_for_its_host(remit, pair, tmp_path, monkeypatch, alias, host_name, brain):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh/config").write_text(f"Host {alias}\n  HostName {host_name}\n  User git\n")
    assert brain_at(remit, point(pair[1], f"{alias}:starters/shop.git")) == brain


def test_a_new_clone_joins_a_brain_whose_origin_was_recorded_as_a_shorthand(remit, repo):
    acme, bolt = (clone(repo, name, "ex:starters/shop") for name in ("acme", "bolt"))
    remit.at(acme)("brain", "isolate")
    for each in (acme, bolt):
        each.git("config", "url.https://example.org/.insteadOf", "ex:")
    assert [brain_at(remit, each) for each in (bolt, acme)] == ["acme", "acme"]


def test_a_clone_that_git_cannot_list_still_leaves(remit, pair):
    point(pair[1]).write({".git/index": "damaged"})
    assert brains(remit.at(pair[0])) == ["acme", "bolt"]


def test_a_local_clone_follows_its_source(remit, pair):
    copies = [clone(each, f"{each.root.name}-copy") for each in pair]
    assert [brain_at(remit, each) for each in copies] == ["acme", "acme"]
    for each in pair:
        point(each)
    assert [brain_at(remit, each) for each in (*copies, *pair)] == ["acme", "bolt", "acme", "bolt"]


@pytest.mark.parametrize("template_is_used", [False, True])
def test_clones_of_a_template_on_this_disk_come_apart_too(remit, repo, template_is_used):
    pair = clone(repo, "acme"), clone(repo, "bolt")
    assert len({brain_at(remit, each) for each in ([repo] * template_is_used + [*pair])}) == 1
    assert [brain_at(remit, point(each)) for each in pair] == ["acme", "bolt"]
    assert brain_at(remit, repo) == "shop"


def test_a_new_clone_of_the_template_is_not_the_brain_that_has_moved_away(remit, repo):
    acme = clone(repo, "acme", TEMPLATE)
    remit.at(acme)("delegate", "Round the discount")
    point(acme)
    bolt = clone(repo, "bolt", TEMPLATE)
    assert remit.at(bolt)("delegations")["delegations"] == []
    assert [brain_at(remit, bolt), brain_at(remit, acme)] == ["bolt", "acme"]


def test_a_clone_that_is_away_while_the_project_moves_is_decided_when_it_is_back(remit, pair, tmp_path):
    acme, bolt = pair
    remit.at(acme)("brain", "isolate")
    bolt.root.rename(tmp_path / "away")
    assert (brain_at(remit, point(acme)), brains(remit.at(acme))) == ("acme", ["acme"])
    (tmp_path / "away").rename(bolt.root)
    assert [(each["name"], each["isolated"]) for each in remit.at(bolt)("brain", "list")["brains"]] == [("bolt", True)]


def test_a_clone_on_another_host_is_decided_there(remit, repo):
    here, there = remit.at(clone(repo, "acme", TEMPLATE)), remit.with_env(REMIT_HOST="there")
    bolt = clone(repo, "bolt", TEMPLATE)
    assert [brain_at(remit, here.cwd), brain_at(there, bolt)] == ["acme", "acme"]
    point(Repository(here.cwd), NEW_HOME)
    assert (brains(here), brain_at(there, bolt)) == (["acme"], "bolt")
    assert brain_at(there, point(bolt, NEW_HOME)) == "acme"


def test_a_clone_that_is_linked_back_stays_with_its_own_origin(remit, pair):
    acme, bolt = remit.at(pair[0]), remit.at(point(pair[1]))
    work(bolt, "quokka")
    bolt("brain", "link", "acme")
    assert [brain_at(remit, each) for each in (clone(pair[1], "copy"), *pair)] == ["acme"] * 3
    assert (words(acme, "quokka"), brains(acme)) == ([["quokka"]] * 4, ["acme"])


def test_both_halves_keep_isolation_and_fences_and_nothing_else_is_ratified(app, remit, repo, pair):
    acme, bolt = map(remit.at, pair)
    remit("delegate", "Round the discount")
    acme("block", "set", "billing", "--human-only")
    Owner(app).ratify()
    acme("delegate", "Round the discount")
    acme("brain", "isolate")
    point(pair[1])
    assert bolt("delegations")["delegations"] == []
    assert bolt("delegate", "Round the discount")["scope"]["must_not_touch"] == ["billing"]
    assert acme("delegate", "Round the discount")["scope"]["must_not_touch"] == ["billing"]
    with app.log.read() as view:
        old, new = map(view.of(Brains).named, ("acme", "bolt"))
        assert (old.isolated, new.isolated, new.settings.gate) == (True, True, "true")
        assert [block.name for block in view.of(Blocks).of_brain(new.brain_id) if block.ratified] == ["billing"]
    assert remit("log", "audit")["ok"]


def test_a_view_of_the_past_shows_nothing_that_has_left_for_an_isolated_half(remit, pair):
    acme, bolt = map(remit.at, pair)
    work(acme, "walrus")
    work(bolt, "quokka")
    before = remit("log", "head")["position"]
    remit.at(point(pair[1]))("brain", "isolate")
    for view in ("board", "north", "delegations", "memory list", "report list", "cockpit missions"):
        shown = str(acme(*view.split(), "--at", before))
        assert (view, "walrus" in shown, "quokka" in shown) == (view, True, False)


def test_no_copy_or_merge_carries_a_claim_out_of_the_half_that_it_left_for(remit, pair):
    acme, bolt = map(remit.at, pair)
    pair[0].commit("Add notes", {"acme.md": "Ours\n"})
    ours = acme("memory", "add", "The discount price is walrus", "--evidence", "acme.md")["claim_id"]
    theirs = bolt("memory", "add", "The discount price is quokka")["claim_id"]
    owner_rules(theirs)
    bolt("memory", "promote", theirs, "--reason", "It holds anywhere")
    acme.as_agent("editor")(
        "memory", "approve", acme.as_agent("coder")("memory", "consolidate", ours, theirs)["claim_id"]
    )
    assert "quokka" in str(remit("memory", "recall", "discount"))
    remit.at(point(pair[1]))("brain", "isolate")
    told = str(acme("delegate", "Round the discount price"))
    assert ("walrus" in told, "quokka" in told + str(remit("memory", "recall", "discount"))) == (True, False)


@pytest.mark.parametrize("how", ["re-pointed", "restored", "included"])
def test_land_never_merges_into_the_other_half_though_no_command_has_run_since(app, remit, pair, how):
    acme, bolt = pair
    mission_id, _ = offer(remit, bolt, "fix", {"bolt.txt": "Theirs\n"})
    before = acme.head
    if how == "included":
        bolt.git("remote", "remove", "origin")
        bolt.git("config", "include.path", "remotes.conf")
        brain_at(remit, bolt)
        bolt.write({".git/remotes.conf": '[remote "origin"]\nurl = https://example.org/bolt/shop\n'})
    else:
        point(bolt)
    if how == "restored":
        (bolt.root / ".git/description").touch()
    with pytest.raises(Refusal) as raised:
        Owner(app).land(mission_id)
    assert raised.value.code is Code.BRAIN_MISMATCH
    Owner(app).land(mission_id)
    assert (acme.head, (bolt.root / "bolt.txt").exists()) == (before, True)


def test_the_sweep_charters_no_report_in_the_other_half(app, remit, pair):
    Owner(app).ratify()
    report = ("report", "add", "--class", "bug", "--what")
    remit.at(pair[1])(*report, "The discount in shop/prices.py is wrong")
    (charter,) = remit("sweep")["charters"]
    remit.at(pair[1])(*report, "The total in shop/cart.py is wrong")
    remit.at(pair[0].root.parent)(*report, "The upload in shop/uploader.py fails", "--repo", "starters/shop")
    point(pair[1])
    assert remit("sweep")["charters"] == []
    assert remit.at(pair[0])("board")["missions"] == []
    assert remit.at(pair[1])("mission", "show", charter["mission_id"])["brain"] == "bolt"
    assert sorted(each["fate"] for each in remit("report", "list")["reports"]) == ["in_flight", "pending", "refused"]


@pytest.fixture
def as_in_format_1(monkeypatch):
    """No record names the clone in which it was made."""
    monkeypatch.setattr(binding, "Binding", lambda *found, made=binding.Binding: replace(made(*found), clone_id=None))


def test_format_1_records_go_where_their_named_author_stood(remit, pair, as_in_format_1):
    for checkout, word in zip(pair, ("walrus", "quokka"), strict=True):
        work(remit.at(checkout).as_agent("coder"), word)
    point(pair[1])
    assert [words(remit.at(each), "walrus", "quokka") for each in pair] == [[["walrus"]] * 4, [["quokka"]] * 4]


@pytest.mark.parametrize("placed_by", ["a move", "its words"])
def test_a_claim_that_nothing_places_rides_in_neither_half(remit, repo, as_in_format_1, placed_by):
    def riding(checkout):
        return sorted(note["text"] for note in remit.at(checkout)("delegate", task)["context"]["memory"])

    acme, bolt = (clone(repo, name, TEMPLATE) for name in ("acme", "bolt"))
    task, early, late = "Round the discount price", "The discount price is walrus", "The discount price is quokka"
    remit.at(acme)("memory", "add", early)
    brain_at(remit, bolt)
    claim_id = remit.at(bolt)("memory", "add", late)["claim_id"]
    point(acme, NEW_HOME)
    assert (riding(acme), riding(bolt)) == ([early], [])
    assert remit.at(acme)("memory", "show", claim_id)["state"] == "unplaced"
    if placed_by == "a move":
        point(bolt, NEW_HOME)
    else:
        remit.at(acme)("memory", "add", late)
    assert riding(acme) == [late, early]
    assert remit("log", "audit")["ok"]


def test_no_agent_reads_a_claim_that_may_be_an_isolated_halfs(remit, pair, as_in_format_1):
    remit.at(pair[1])("memory", "add", "The discount is quokka")
    remit.at(point(pair[1]))("brain", "isolate")
    person = remit.at(pair[0])
    found = [len(each("memory", "recall", "discount")["claims"]) for each in (person, person.with_env(AI_AGENT="1"))]
    assert found == [1, 0]


def test_a_charter_that_nothing_places_gets_no_runner(app, remit, pair, runners, as_in_format_1):
    Owner(app).ratify()
    runners.add("fixer", brains=["acme"])
    remit.at(pair[1])("report", "add", "--class", "bug", "--what", "The discount in shop/prices.py is wrong")
    (charter,) = remit("sweep")["charters"]
    arm(Owner(app), "fixer", "acme")
    point(pair[1])
    assert remit("sweep", "--wait")["started"] == []
    assert [(each["mission_id"], each["wait"]["code"]) for each in remit("tray")["held"]] == [
        (charter["mission_id"], "foreign_brain")
    ]


@pytest.mark.parametrize("meanwhile", [False, True])
def test_what_a_runner_builds_in_one_half_for_the_other_never_lands(app, remit, pair, runners, meanwhile):
    acme, bolt = pair
    repoint = f"git -C {bolt.root} remote set-url origin {NEW_HOME}; remit -C {bolt.root} north"
    runners.add(
        "fixer", f"echo x > new.txt; {repoint if meanwhile else ''}", brains=["acme"], capability="build-runner"
    )
    mission_id = remit.at(bolt)("mission", "open", "Add a file")["mission_id"]
    remit.at(bolt).run("mission", "spawn", mission_id, "--runner", "fixer", "--wait")
    shown = remit.at(point(bolt, NEW_HOME))("board")["missions"]
    assert [(each["brain"], each["phase"]) for each in shown] == [("bolt", "failed" if meanwhile else "merge_wait")]
    if not meanwhile:
        with pytest.raises(Refusal, match="made in a checkout that is now another brain's"):
            Owner(app).land(mission_id)
    assert (runners.calls("fixer"), acme.head) == (["work"], bolt.head)


def test_format_1_records_go_where_their_branches_and_evidence_are(remit, pair, as_in_format_1):
    for checkout, word in zip(pair, ("walrus", "quokka"), strict=True):
        checkout.commit("Differ", {"README.md": word})
        there = remit.at(checkout.worktree(word))
        there("mission", "open", f"Mend the {word} discount")
        there("memory", "add", f"The discount is {word}", "--evidence", "README.md")
        there("delegate", f"Round the {word} discount")
        there("report", "add", "--class", "bug", "--what", f"The discount is {word}")
    point(pair[1])
    found = [words(remit.at(each), "walrus", "quokka") for each in pair]
    assert found == [[["walrus"]] * 3 + [[]], [["quokka"]] * 3 + [[]]]


def test_binding_starts_no_git_once_an_origin_has_been_seen(app, remit, caller, pair, monkeypatch):
    pair[1].git("config", "url.https://example.org/.insteadOf", "ex:")
    for checkout in (point(pair[1], "ex:bolt/shop"), clone(pair[0], "copy"), clone(pair[0], "gone")):
        brain_at(remit, checkout)
    shutil.rmtree(checkout.root)
    monkeypatch.setattr(subprocess, "Popen", None)
    assert [binding.bind(app, replace(caller, cwd=str(each.root))).brain.name for each in pair] == ["acme", "bolt"]
