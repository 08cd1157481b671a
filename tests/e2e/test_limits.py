"""Input that never ends is refused, and a run leaves no process and no packet file."""

import itertools
import json
import os
import subprocess
import sys

import psutil
import pytest

from remit.domain.log import export
from remit.domain.refusals import Refusal
from tests.support.runners import eventually, gone, runners  # noqa: F401

REPORT = json.dumps({"ts": "2026-03-01T09:30:00Z", "class": "bug", "what": "The discount is wrong"})
only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows another process's limits.")


@pytest.mark.parametrize(
    "command",
    [
        ("report", "import"),
        ("log", "import"),
        ("log", "verify", "--file"),
        ("mission", "post", "--file"),
        ("debrief", "--outcome", "success", "--diff"),
    ],
    ids=" ".join,
)
def test_an_endless_line_is_refused(remit, command):
    assert remit.refused(*command, "/dev/zero")["refused"] == "too_large"


@pytest.mark.parametrize(
    "command", [("report", "import"), ("log", "import"), ("log", "verify", "--file")], ids=" ".join
)
def test_endless_blank_lines_are_refused(remit, command):
    with subprocess.Popen(["yes", ""], stdout=subprocess.PIPE) as blank:
        with remit.start("--json", *command, "-", stdin=blank.stdout) as reader:
            assert json.loads(reader.communicate()[0])["refused"] == "too_large"
        blank.kill()


def test_the_library_refuses_an_endless_export(monkeypatch):
    monkeypatch.setattr(export, "MAX_EXPORTED_BYTES", 1000)
    with open("/dev/zero", "rb") as binary, open("/dev/zero") as text:
        for source in ("/dev/zero", binary, text, itertools.repeat("\n")):
            with pytest.raises(Refusal) as refused:
                list(export.read_export(source))
            assert refused.value.code == "too_large"


def test_an_endless_request_ends_the_mcp_server(remit):
    with open("/dev/zero", "rb") as zeros, remit.start("mcp", stdin=zeros) as server:
        said = server.communicate()[1]
    assert (server.returncode, "over the limit" in said, "Traceback" in said) == (1, True, False)


@pytest.mark.parametrize(("filler", "count"), [("x", 65 * 1024 * 1024), ("y\n", 30_000)], ids=["one line", "many"])
def test_the_reports_before_what_seems_endless_are_kept(remit, filler, count):
    assert remit.refused("report", "import", "-", stdin=f"{REPORT}\n{filler * count}")["refused"] == "too_large"
    assert len(remit("report", "list")["reports"]) == 1


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("/dev/zero")], ids=["pipe", "device"])
def test_a_spool_that_is_no_file_does_not_hold_up_the_sweep(remit, home, make):
    remit("board")
    make(home / "field-reports.jsonl")
    assert "is not a plain file" in remit.run("--json", "sweep").output


def escape(folder):
    """A command whose grandchild leaves its parent, its session and its environment, and says who it is."""
    script = f"echo $$ > {folder}/new; mv {folder}/new {folder}/pid; exec sleep 60"
    return f"(setsid env -i /bin/sh -c '{script}' >/dev/null 2>&1 &); until [ -e {folder}/pid ]; do sleep 0.05; done"


@only_on_linux
def test_a_child_that_hides_does_not_outlive_a_run(remit, runners, tmp_path):
    runners.add("hider", escape(tmp_path))
    remit("run", "hider", "Hide")
    assert gone(int((tmp_path / "pid").read_text()))


@only_on_linux
def test_a_child_that_hides_does_not_outlive_a_gate(remit, repo, tmp_path):
    remit("brain", "set", "--gate", escape(tmp_path))
    (tree := repo.worktree("fix")).commit("Fix", {"a.txt": ""})
    remit.at(tree)("mission", "gate", remit.at(tree)("mission", "open", "Fix")["mission_id"])
    assert gone(int((tmp_path / "pid").read_text()))


@only_on_linux
@pytest.mark.parametrize("with_all_its_children", [False, True])
def test_a_killed_run_leaves_no_packet_file(remit, runners, home, tmp_path, with_all_its_children):
    hides = "true" if with_all_its_children else escape(tmp_path)
    runners.add("hider", f"{hides}; touch {tmp_path}/ready; exec sleep 60")
    with remit.start("run", "hider", "Hide") as run:
        eventually((tmp_path / "ready").exists)
        remit("sweep")
        assert len(list(home.rglob("*.packet"))) == 1
        if with_all_its_children:
            psutil.Process(run.pid).suspend()
            for child in psutil.Process(run.pid).children():
                child.kill()
        run.kill()
    if with_all_its_children:
        remit("sweep")
    else:
        eventually(lambda: gone(int((tmp_path / "pid").read_text())))
    assert list(home.rglob("*.packet")) == []
