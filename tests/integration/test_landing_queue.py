"""Several candidates at one press, with a real gate whose runs are counted."""

import shlex
import time

import pytest

from remit.domain.refusals import Refusal
from remit.service.owner import landing
from remit.service.owner.landing_gates import LineGates
from tests.support.candidates import waiting
from tests.support.hall import Page, Visitor
from tests.support.owner import Owner, offer
from tests.support.plain_shop import PLAIN_SHOP, repo  # noqa: F401
from tests.support.repository import Repository


class Gate:
    """A gate that counts its runs, and from some moment on also runs a script."""

    def __init__(self, folder):
        self._runs, self._script = folder / "runs", folder / "script"
        self.then("true")
        self.command = f"echo >> {self._runs}; sh {self._script}"

    def then(self, script):
        self._script.write_text(script)
        self._runs.write_text("")

    def once(self, script):
        self.then(f'if [ "$(wc -l < {self._runs})" -eq 1 ]; then {script}; fi')

    @property
    def runs(self):
        return len(self._runs.read_text())


@pytest.fixture
def gate(tmp_path, remit):
    gate = Gate(tmp_path)
    remit("brain", "set", "--gate", gate.command, "--target", "trunk")
    return gate


@pytest.fixture
def owner(app, gate):
    return Owner(app)


@pytest.fixture
def offers(app, gate, repo):
    """A candidate for each name, which adds a file of that name, or else the files that are given."""
    return lambda *names, **given: waiting(app, repo, gate.command, **given, **{name: {name: name} for name in names})


def results(outcomes, missions):
    return [outcomes[name].code if isinstance(outcomes[name], Refusal) else "landed" for name in missions]


def landed_on(repo):
    return repo.git("log", "--first-parent", "--reverse", "--format=%(trailers:key=Remit-Mission,valueonly)").split()


def test_ten_with_one_bad_cost_at_most_eight_runs_and_the_target_moves_once(owner, offers, gate, remit, repo):
    missions = offers(*"abcdefghij")
    gate.then("! test -e e")
    moves = len(repo.git("reflog", "trunk").splitlines())

    outcomes = owner.land_all(*reversed(missions))

    good = missions[:4] + missions[5:]
    assert (outcomes[missions[4]].code, landed_on(repo)) == ("gate_failed", good)
    assert gate.runs <= 8
    assert len(repo.git("reflog", "trunk").splitlines()) == moves + 1
    assert {outcomes[name].tree for name in good} == {repo.git("rev-parse", "trunk^{tree}")}
    added = repo.git("log", "-9", "--first-parent", "--reverse", "--name-only", "--format=%H").split()
    assert (added[::2], added[1::2]) == ([outcomes[name].landed_commit for name in good], list("abcdfghij"))
    shown = remit("mission", "show", missions[4])
    assert (shown["landing"]["refusal"]["code"], shown["feedback"][-1]["kind"]) == ("gate_failed", "red_gate")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("! test -e a && ! test -e c", ["gate_failed", "landed", "gate_failed"]),
        ("! { test -e a && test -e b; }", ["landed", "gate_failed"]),
        ("! test -e b || no-such-program", ["landed", "gate_failed"]),
        ("false", ["base_red"] * 2),
        ("no-such-program", ["gate_unrunnable"] * 2),
    ],
    ids=["two culprits", "red only together", "breaks the gate", "red target", "unrunnable"],
)
def test_only_a_candidate_that_turns_the_gate_red_is_blamed(owner, offers, gate, repo, script, expected):
    missions = offers(*"abc"[: len(expected)])
    gate.then(script)
    assert results(owner.land_all(*missions), missions) == expected
    assert landed_on(repo) == [name for name, result in zip(missions, expected, strict=True) if result == "landed"]


def test_a_flaky_run_blames_nobody_and_is_told(owner, offers, gate):
    missions = offers(*"ab")
    gate.once("exit 1")
    assert [[each.kind for each in done.warnings] for done in owner.land_all(*missions).values()] == [["flaky"]] * 2


def test_a_conflict_sets_one_aside_unless_its_rival_turns_out_to_be_red(owner, offers, gate, remit, repo):
    missions = offers("last", **{name: {"same": name, name: ""} for name in ("bad", "first", "second")})
    _, first, second, _ = missions
    gate.then("! test -e bad")
    outcomes = owner.land_all(*missions)
    assert results(outcomes, missions) == ["gate_failed", "landed", "merge_conflict", "landed"]
    assert first in outcomes[second].message
    assert remit("mission", "show", second)["feedback"][-1]["paths"] == ["same"]


def test_each_distinct_gate_runs_once_on_the_whole_and_each_receipt_names_its_own(owner, offers, gate, remit, repo):
    remit("block", "set", "special", "--path", "special", "--gate", special := f"{gate.command} # special")
    owner.ratify("special")
    worktree = repo.worktree("special")
    worktree.commit("Special", {"special/one": ""})
    own = remit.at(worktree)("mission", "open", "Special", "--block", "special")["mission_id"]
    remit.at(worktree)("mission", "gate", own)
    plain = offers("a", "b")
    gate.then("true")
    outcomes = owner.land_all(own, *plain)
    assert ([outcomes[name].command for name in (own, *plain)], gate.runs) == ([special, *[gate.command] * 2], 2)


def test_a_target_that_moves_meanwhile_is_merged_with_and_gated_again(owner, offers, gate, repo):
    missions = offers("a", "b")
    git = f"git -C {repo.root} -c user.name=T -c user.email=t@example.invalid"
    gate.once(f"touch {repo.root}/theirs; {git} add theirs; {git} commit -qm Theirs")
    assert (results(owner.land_all(*missions), missions), gate.runs) == (["landed"] * 2, 2)
    assert (repo.git("status", "--porcelain"), (repo.root / "theirs").exists()) == ("", True)


def test_work_that_appears_in_the_checkout_meanwhile_stops_only_the_candidate_that_touches_it(
    owner, offers, gate, repo
):
    missions = offers(*"abc")
    gate.once(f"echo mine > {repo.root}/b")
    assert (results(owner.land_all(*missions), missions), gate.runs) == (["landed", "target_dirty", "landed"], 2)
    assert (repo.root / "b").read_text() == "mine\n"


def test_one_that_is_replaced_while_the_gate_runs_stays_back_with_its_dependant(
    owner, offers, remit, repo, monkeypatch
):
    low, work = offer(remit, repo, "low", {"low": "1\n"})
    missions, test = [low, *offers("high", on="low"), *offers("other")], LineGates.test

    def test_and_replace(*arguments):
        monkeypatch.setattr(LineGates, "test", test)
        work.commit("More", {"low": "2\n"})
        remit.at(work)("mission", "gate", low)
        return test(*arguments)

    monkeypatch.setattr(LineGates, "test", test_and_replace)
    assert results(owner.land_all(*missions), missions) == ["stale_head", "predecessor_pending", "landed"]
    assert not (repo.root / "low").exists()
    assert remit("mission", "show", missions[1])["carries"][0]["mission_id"] == low


def test_a_squashed_diamond_lands_in_order_and_its_top_without_a_false_conflict_later(owner, offers, app, remit, repo):
    remit("brain", "set", "--squash")
    (root,) = offers(root={"left": "1\n", "right": "1\n", "gone": ""})
    left, right = offers("left", "right", on="root")
    top, work = offer(remit, repo, "top", {"left": "3\n", "right": "3\n", "gone": None}, on=["left", "right"])

    assert results(owner.land_all(top, left, right), [top, left, right]) == ["predecessor_pending"] * 3
    owner.land_all(right, left, root)
    assert "Conflicts with" not in Visitor(app).open("/").text
    assert remit("tray")["warnings"] == {}
    owner.land(top)

    assert landed_on(repo) == [root, left, right, top]
    assert repo.git("rev-parse", "trunk^{tree}") == work.git("rev-parse", "HEAD^{tree}")


def test_setting_one_aside_sets_its_dependants_aside(owner, offers, gate):
    missions = [*offers("low"), *offers("high", on="low"), *offers("other")]
    gate.then("! test -e low")
    assert results(owner.land_all(*missions), missions) == ["gate_failed", "predecessor_pending", "landed"]


def test_two_that_carry_each_other_land_together(owner, remit, repo):
    main, work = offer(remit, repo, "main-work", {"one": ""})
    side, _ = offer(remit, repo, "side", {"two": ""}, on=["main-work"])
    work.git("merge", "--no-ff", "--no-edit", "side")
    remit.at(work)("mission", "gate", main)
    assert results(owner.land_all(side), [side]) == ["predecessor_pending"]
    assert results(owner.land_all(side, main), [side, main]) == ["landed"] * 2


def test_land_all_is_one_signature_over_the_ticked_commits_of_several_brains(app, offers, gate, remit, repo, tmp_path):
    elsewhere = Repository.create(tmp_path / "other", PLAIN_SHOP | {"other": ""})
    remit.at(elsewhere)("brain", "set", "--gate", "true")
    (far,) = waiting(app, elsewhere, "true", far={"far": ""})
    first, unticked, last = offers(*"abc")
    offers("conftest.py")
    (stacked,) = offers("stacked", on="a")
    hall = Visitor(app)
    hall.add_passkey()
    form = hall.open("/").selection("Land all")
    assert [each.split(":")[0] for each in form.fields["subjects"] if each] == [far, first, unticked, last, stacked]
    assert "Nothing is selected" in hall.post(form.action, form.fields | {"subjects": []}).text
    gate.then("true")

    page = hall.submit(form, subjects=[each for each in form.fields["subjects"] if unticked not in each])

    assert (landed_on(repo), landed_on(elsewhere), gate.runs) == ([first, last, stacked], [far], 1)
    assert "Landing queue 4 landed" in page.text
    stamps = [each["payload"]["stamp"] for each in remit("log", "show", "--topic", "landing.stamped")["events"]]
    assert len({each["signature"]["signature"] for each in stamps}) == 1
    remit("log", "verify")


def test_land_all_offers_more_candidates_than_the_page_has_cards(app, offers, monkeypatch):
    monkeypatch.setattr("remit.adapters.hall.pages.tray.CANDIDATES", 1)
    first, _, last = offers("a", "conftest.py", "b")
    page = Visitor(app).open("/")
    assert (page.buttons.count("Land"), "left out" in page.text) == (1, False)
    assert [each.split(":")[0] for each in page.selection("Land all").fields["subjects"] if each] == [first, last]


def test_a_batch_is_listed_in_the_order_in_which_it_lands(app, owner, offers, remit):
    names = offers(*"abcdef")
    landing.queue(app, [owner.subject(name) for name in names], owner.stamp())
    assert [each["mission_id"] for each in remit("tray")["queue"]] == list(names)


def test_presses_return_while_the_gate_runs_and_a_refusal_stays_on_its_own_card(
    app, offers, gate, remit, repo, tmp_path
):
    first, second, bad = offers("a", "b", "bad")
    repo.commit("Move on", {"moved": ""})
    go, hall = shlex.quote(str(tmp_path / "go")), Visitor(app)
    gate.then(f"until test -e {go}; do sleep 0.02; done; ! test -e bad")
    forms = [hall.open("/").form("Land", name) for name in (first, first, bad, second)]
    try:
        pages = [Page(hall.send(form)) for form in forms]
        while not gate.runs:
            time.sleep(0.01)
        assert "is in the landing queue" in pages[-1].text
        assert not {"Land", "Land all"} & set(Visitor(app).open("/").buttons)  # Nor does a second Hall offer them.
        steps = [(each["mission_id"], each["step"]) for each in remit("tray")["queue"]]
        assert sorted(steps) == sorted([(first, "gating"), (bad, "queued"), (second, "queued")])
    finally:
        (tmp_path / "go").touch()
        hall.wait()

    assert landed_on(repo) == [first, second]
    for page in (hall.open("/"), hall.open("/"), Visitor(app).open(f"/missions/{bad}")):
        assert "was not landed" in page.text
    assert "Landed on" not in hall.open(f"/missions/{bad}").text
    assert "was not landed" not in hall.press("/", "Dismiss").text
