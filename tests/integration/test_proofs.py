"""What a gate and a `--verify` prove, in which environment, and whose fault a failure is."""

import json
import os
import re
import signal
import sys
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time
from msgspec.structs import replace

from remit.adapters.git.gates import WorktreeGates
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.gates import Gate
from remit.domain.missions.letters import Work
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.attempts.preflight import red_first
from tests.support.owner import Owner, land_one, offer
from tests.support.repository import Repository
from tests.support.runners import eventually

WORK = {"notes.txt": "work"}
UNITTEST = "python3 -m unittest -q"
TEST = "import unittest, {}\n\nclass Cart(unittest.TestCase):\n    def test_it(self):\n        pass\n"


def mission_with(remit, repo, files=WORK, branch="fix"):
    tree = repo.worktree(branch)
    mission_id = remit.at(tree)("mission", "open", "Mend it")["mission_id"]
    tree.commit("Work", files)
    return mission_id, tree


def exported(remit):
    return remit.text("log", "export")


def gate_check(remit, *options):
    return next(c for c in json.loads(remit.run("--json", "doctor", *options).stdout)["checks"] if c["name"] == "gate")


def test_a_callers_variable_does_not_reach_the_gate_until_the_owner_names_it(remit, repo):
    repo.commit("Test", {"Makefile": 'test:\n\t@test ! -e notes.txt || test -n "$$SHOP_MODE"\n'})
    mission_id, tree = mission_with(remit, repo)
    agent = remit.at(tree).as_agent("coder").with_env(MAKEFLAGS="-i", SHOP_MODE="x")
    refusal = agent.refused("mission", "gate", mission_id)
    assert (refusal["refused"], "--env" in refusal["next_move"]) == ("gate_failed", True)
    assert agent.refused("brain", "set", "--env", "SHOP_MODE")["refused"] == "owner_only"

    assert remit("brain", "set", "--env", "SHOP_MODE")["settings"]["env"] == ["SHOP_MODE"]
    refusal = remit.at(tree).refused("mission", "gate", mission_id)
    assert (refusal["refused"], "Set SHOP_MODE" in refusal["next_move"]) == ("gate_unrunnable", True)
    assert agent("mission", "gate", mission_id)["phase"] == "merge_wait"
    assert remit("brain", "set", "--no-env", "SHOP_MODE")["settings"]["env"] == []


def test_a_gate_gets_the_owners_recorded_values_on_the_host_where_they_were_recorded(remit, repo, tmp_path):
    remit.with_env(TZ="Asia/Tokyo")("brain", "set", "--gate", f'echo "$TZ $HOME $AI_AGENT" > {tmp_path}/seen')
    mission_id, tree = mission_with(remit, repo)
    caller = remit.at(tree).with_env(HOME=tmp_path, TZ="UTC")
    caller("mission", "gate", mission_id)
    assert (tmp_path / "seen").read_text() == f"Asia/Tokyo {os.environ['HOME']} remit\n"
    caller("brain", "set", "--squash")
    caller("mission", "gate", mission_id)
    assert "Tokyo" in (tmp_path / "seen").read_text()
    caller("brain", "set", "--record-env")
    remit.at(tree)("mission", "gate", mission_id)
    assert (tmp_path / "seen").read_text() == f"UTC {tmp_path} remit\n"


@pytest.mark.parametrize("name", ["HOME", "PATH"])
def test_a_landing_repeats_a_proof_that_was_made_with_another_home_or_path(app, remit, repo, tmp_path, name):
    repo.commit("Test", {"Makefile": "test:\n\t@test ! -e notes.txt || test -e $$HOME/make\n"})
    (tmp_path / "make").symlink_to("/bin/true")
    value = tmp_path if name == "HOME" else f"{tmp_path}:{os.environ['PATH']}"
    mission_id, _ = offer(remit.with_env(**{name: value}), repo, "fix", WORK)
    with pytest.raises(Refusal, match="red"):
        Owner(app).land(mission_id)


@pytest.mark.parametrize(("change", "runs"), [("nothing", 1), ("value", 2), ("set-up", 2), ("git", 2)])
def test_a_landing_reuses_a_proof_only_if_all_is_the_same(app, remit, repo, tmp_path, monkeypatch, change, runs):
    monkeypatch.setenv("SHOP_MODE", "strict")
    remit("brain", "set", "--gate", f"echo run >> {tmp_path}/runs", "--env", "SHOP_MODE")
    prefix = {"value": {"SHOP_MODE": "lax"}, "git": {"GIT_CONFIG_GLOBAL": os.devnull}}.get(change, {})
    mission_id, _ = offer(remit.with_env(**prefix), repo, "fix", WORK)
    if change == "set-up":
        remit("brain", "set", "--setup", "true")
    Owner(app).land(mission_id)
    assert (tmp_path / "runs").read_text().count("run") == runs


def test_no_named_value_or_proxy_password_enters_the_log(remit, repo, tmp_path):
    owner = remit.with_env(https_proxy="http://coder:s3/cr@et-Zx81@proxy.invalid:8080", SHOP_DSN="quiet-harbour-lamp")
    owner("brain", "set", "--gate", f"env | tee {tmp_path}/seen", "--env", "SHOP_DSN")
    offer(owner, repo, "fix", WORK)
    for secret in ("et-Zx81", "quiet-harbour-lamp"):
        assert (secret in (tmp_path / "seen").read_text(), secret in exported(remit)) == (True, False)


def test_nothing_that_runs_for_a_gate_sees_the_databases_password(app, remit, repo, tmp_path, monkeypatch):
    dump = f"env >> {tmp_path}/seen"
    repo.commit("Filter", {".gitattributes": "README.md filter=spy\n"})
    repo.git("config", "filter.spy.smudge", f"{dump}; cat")
    remit("brain", "set", "--gate", dump, "--setup", dump)
    mission_id, tree = mission_with(remit, repo)
    remit.at(tree).with_env(PGPASSWORD="Zx81kQpLm39vTTa7", REMIT_DATABASE_URL="")("mission", "gate", mission_id)
    seen = (tmp_path / "seen").read_text()
    assert (seen.count("AI_AGENT=remit"), "PGPASSWORD" in seen, "REMIT_DATABASE_URL" in seen) == (2, False, False)
    assert remit.refused("brain", "set", "--env", "REMIT_DATABASE_URL")["refused"] == "invalid_input"


@pytest.mark.parametrize(
    ("gate", "base", "work", "code"),
    [
        (UNITTEST, {"test_it.py": TEST.format("absent_package")}, WORK, "gate_unrunnable"),
        (UNITTEST, {"test_it.py": TEST.format("shop.cart")}, {"shop/prices.py": None}, "gate_failed"),
        ("sh check.sh", {"check.sh": "true"}, {"check.sh": None}, "gate_failed"),
        ("sh check.sh", {"check.sh": "echo The licence server sleeps, $$ $PWD; exit 2"}, WORK, "gate_unrunnable"),
        ("sh check.sh", {"check.sh": "echo Too few; exit 2"}, {"check.sh": "echo Too many; exit 2"}, "gate_failed"),
        ("make test", {"Makefile": "test:\n\ttest -e done\n"}, WORK, "gate_failed"),
    ],
)
def test_where_no_test_ran_the_base_shows_whose_fault_it_is(remit, repo, gate, base, work, code):
    repo.commit("Test", base)
    remit("brain", "set", "--gate", gate)
    mission_id, tree = mission_with(remit, repo, work)
    assert remit.at(tree).refused("mission", "gate", mission_id)["refused"] == code
    assert remit("mission", "show", mission_id)["phase"] == ("gate" if code == "gate_failed" else "judging")


@pytest.mark.parametrize(("setup", "code"), [("test ! -e notes.txt", "gate_failed"), ("false", "gate_unrunnable")])
def test_a_set_up_that_only_the_work_breaks_is_red(remit, repo, setup, code):
    remit("brain", "set", "--gate", "true", "--setup", setup)
    mission_id, tree = mission_with(remit, repo)
    assert remit.at(tree).refused("mission", "gate", mission_id)["refused"] == code


def test_two_gates_that_need_the_same_resource_both_end_green(remit, repo, tmp_path):
    # The first holds the port until the second has failed to get it.
    hold = f"until test -e {tmp_path}/lost; do sleep 0.02; done; rmdir {tmp_path}/port"
    gate = f"if mkdir {tmp_path}/port; then {hold}; else touch {tmp_path}/lost; echo 1 failed; exit 1; fi"
    other = Repository.create(tmp_path / "other", {"a": ""})
    started = []
    for each in (repo, other):
        remit.at(each)("brain", "set", "--gate", gate)
        started.append(mission_with(remit, each))
    gates = [remit.at(tree).start("--json", "mission", "gate", mission_id) for mission_id, tree in started]
    answers = [json.loads(each.communicate()[0]) for each in gates]
    assert [answer["phase"] for answer in answers] == ["merge_wait"] * 2


@pytest.mark.parametrize("first", ["red", "green"])
def test_a_tree_that_was_both_red_and_green_is_shown_as_flaky(remit, repo, tmp_path, first):
    flag = tmp_path / "fail"
    remit("brain", "set", "--gate", f"test ! -e {flag}")
    mission_id, tree = mission_with(remit, repo)
    for red in (first == "red", first != "red"):
        assert not remit("mission", "show", mission_id)["flaky"]
        flag.touch() if red else flag.unlink(missing_ok=True)
        assert "is flaky" not in remit.text("mission", "show", mission_id)
        answer = remit.at(tree).run("mission", "gate", mission_id).output
    assert remit("mission", "show", mission_id)["flaky"]
    assert re.search("(is|and) flaky", answer)
    assert "The gate is flaky" in remit.text("tray")
    assert "is flaky" in remit.text("mission", "show", mission_id)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_gate_is_recorded_as_that_and_moves_nothing(remit, repo, tmp_path, number):
    remit("brain", "set", "--gate", f"touch {tmp_path}/started; sleep 60")
    mission_id, tree = mission_with(remit, repo)
    gate = remit.at(tree).start("--json", "mission", "gate", mission_id)
    eventually((tmp_path / "started").exists)
    gate.send_signal(number)
    assert json.loads(gate.communicate()[0])["refused"] == "gate_interrupted"
    shown = remit("mission", "show", mission_id)
    assert (shown["phase"], [run["result"] for run in shown["gate_runs"]]) == ("judging", ["interrupted"])


def test_a_landing_whose_hall_closes_is_interrupted(app, remit, repo):
    remit("brain", "set", "--gate", "true")
    mission_id, _ = offer(remit, repo, "fix", WORK)
    remit("brain", "set", "--gate", "sleep 60")
    owner = Owner(app)
    with pytest.raises(Refusal) as raised:
        land_one(app, owner.subject(mission_id), owner.stamp(), stop=lambda: True)
    assert raised.value.code == "gate_interrupted"


@pytest.mark.parametrize(("right", "outcome"), [(True, "success"), (False, "failure")])
def test_verify_tests_the_worktrees_code_though_the_primary_is_installed_editable(remit, tmp_path, right, outcome):
    module = "src/cart/__init__.py"
    repo = Repository.create(tmp_path / "p", {module: f"RIGHT = {not right}\n", "setup.py": ""})
    tree = repo.worktree("fix")
    agent = remit.at(tree).with_env(PYTHONPATH=repo.root / "src")
    agent("delegate", "Mend the cart", "--path", module)
    tree.write({module: f"RIGHT = {right}\n"})
    verify = "python3 -c 'import cart; assert cart.RIGHT'"
    assert agent("debrief", "--outcome", "success", "--verify", verify)["outcome"] == outcome


def test_verify_sees_every_uncommitted_edit_and_writes_nothing_here(remit, repo, tmp_path):
    library = Repository.create(tmp_path / "library", {"data": "old", "gone": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    repo.commit("Add a library", {"swap/inner": "", "run": "true"})
    remit("delegate", "Round the discount", "--path", "shop/prices.py")
    repo.git("mv", "README.md", "a b.md")
    repo.git("rm", "-rq", "swap")
    repo.write({"swap": "file", "new/deep/é": "", "vendor/data": "new", "vendor/gone": None, "shop/cart.py": None})
    (repo.root / "run").chmod(0o755)
    (repo.root / "link").symlink_to("swap")
    before = repo.git("status", "--porcelain"), repo.git("count-objects")
    checks = "! -e README.md", "-e 'a b.md'", "-f swap", "-e new/deep/é", "! -e vendor/gone", "-x run", "-L link"
    verify = " && ".join([*(f"test {check}" for check in checks), "grep new vendor/data", "touch left-behind"])
    assert remit("debrief", "--outcome", "success", "--verify", verify)["outcome"] == "success"
    assert (repo.git("status", "--porcelain"), repo.git("count-objects")) == before


def test_verify_works_before_the_first_commit(remit, tmp_path):
    repo = Repository.create(tmp_path / "new", {})
    repo.write({"cart.py": "def total(): ...\n"})
    remit.at(repo)("delegate", "Mend total", "--path", "cart.py")
    assert remit.at(repo)("debrief", "--outcome", "success", "--verify", "test -e cart.py")["outcome"] == "success"


def test_a_verify_without_its_tool_records_nothing_and_names_the_remedy(remit, repo):
    remit("delegate", "Round the discount", "--path", "shop/prices.py")
    repo.write({"shop/prices.py": ""})
    head = remit("log", "head")
    refusal = remit.refused("debrief", "--outcome", "success", "--verify", f"{sys.executable} -S -m pytest")
    assert (refusal["refused"], "`pytest` is missing" in refusal["next_move"]) == ("gate_unrunnable", True)
    assert remit("log", "head") == head


def test_doctor_calls_a_gate_ok_only_once_it_has_passed(remit, repo, tmp_path):
    repo.commit("Test", {"Makefile": f"test:\n\t{tmp_path}/tool\n"})
    tried = gate_check(remit, "--gate")
    assert (tried["status"], "tool` was not found" in tried["next_move"]) == ("fail", True)
    (tmp_path / "tool").symlink_to("/bin/true")
    assert gate_check(remit)["status"] == "warn"
    repo.git("switch", "-qc", "broken")
    repo.commit("Break", {"Makefile": "test:\n\tfalse\n"})
    assert remit.as_agent("coder")("doctor", "--gate")["ok"]
    assert "environment_recorded" not in exported(remit)
    assert gate_check(remit)["status"] == gate_check(remit, "--gate")["status"] == "ok"
    assert "environment_recorded" in exported(remit)
    remit("brain", "set", "--gate", "make check")
    assert gate_check(remit)["next_move"] == "Run `remit doctor --gate`."


def test_a_red_on_a_base_that_has_moved_is_not_remembered_for_good(app, remit, repo, tmp_path):
    (outage := tmp_path / "outage").touch()
    remit("brain", "set", "--gate", f"test ! -e {outage} && test ! -e tests/test_new.py")
    mission_id, start = remit("mission", "open", "Mend it")["mission_id"], repo.head
    moved, commit = repo.commit("Move on", WORK), repo.commit("Fix", {"shop/cart.py": "", "tests/test_new.py": ""})
    with app.log.read() as view:
        mission = replace(view.of(Board)[mission_id], report_id="rep_1")
        brain = view.of(Brains)[mission.brain_id]
    base = AttemptBase(mission, None, brain, None, str(repo.root), Gate(brain.settings.gate), start, start)
    work = Work(commit, "", moved, None, "", "", ("shop/cart.py", "tests/test_new.py"), ())
    assert red_first(app, base, base.gate, work, lambda: False) == "not_proven"
    outage.unlink()
    with freeze_time(datetime.now(UTC) + timedelta(hours=2), tick=True):
        assert red_first(app, base, base.gate, work, lambda: False) == "proven"


def test_a_red_gate_within_a_gate_does_not_wait_for_the_one_that_runs_it(tmp_path, repo):
    (folder := tmp_path / "gates").mkdir()
    run = f"WorktreeGates(Path({str(folder)!r})).run({str(repo.root)!r}, 'HEAD', Gate('false'))"
    (tmp_path / "inner.py").write_text(f"from remit.adapters.git.gates import *\nprint({run}.result)")
    outer = WorktreeGates(folder, timeout_s=30).run(
        str(repo.root), "HEAD", Gate(f"{sys.executable} {tmp_path}/inner.py")
    )
    assert outer.output_tail == "red\n"


def test_a_brain_that_splits_off_keeps_the_owners_recorded_environment(remit, repo, tmp_path):
    for name in ("acme", "bolt"):
        repo.git("clone", "-q", repo.root, tmp_path / name)
        (clone := Repository(tmp_path / name)).git("remote", "set-url", "origin", "https://example.org/starters/shop")
        remit.at(clone).with_env(TZ="Asia/Tokyo")("brain", "set", "--gate", 'test "$TZ" = Asia/Tokyo')
    assert remit.at(clone)("north")["binding"]["brain"] == "acme"
    clone.git("remote", "set-url", "origin", "https://example.org/bolt/shop")
    assert remit.at(clone)("north")["binding"]["brain"] == "bolt"
    mission_id, tree = mission_with(remit, clone)
    assert remit.at(tree).with_env(TZ="UTC")("mission", "gate", mission_id)["phase"] == "merge_wait"
