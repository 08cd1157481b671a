import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from remit.adapters.git.gates import WorktreeGates
from remit.domain.gates import Gate, GateResult
from tests.support.repository import Repository
from tests.support.runners import eventually, gone

CHECK = "import shop, dependency\nassert shop.RIGHT\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "gates").mkdir()
    return tmp_path / "gates"


@pytest.fixture
def gate(folder):
    return lambda repo, *gate, **limits: WorktreeGates(folder, **limits).run(str(repo.root), "HEAD", Gate(*gate))


def owners_environment(root, editable):
    """A virtualenv with a dependency, a script, and the project installed editable."""
    venv.create(root, symlinks=True)
    site = next(root.glob("lib/*/site-packages"))
    (site / "dependency.py").write_text("")
    (site / "shop.pth").write_text(f"{editable}\n")
    (root / "bin/check").write_text(f"#!{root}/bin/python\n{CHECK}")
    (root / "bin/check").chmod(0o755)
    return f"{root}/bin:/usr/bin:/bin"


@pytest.mark.parametrize(("layout", "command"), [(".", "check"), ("src", "check"), ("lib", "{venv}/bin/check")])
def test_a_gate_tests_the_candidate_though_the_main_checkout_is_installed_editable(tmp_path, gate, layout, command):
    module = f"{layout}/shop/__init__.py"
    repo = Repository.create(tmp_path / "p", {module: "RIGHT = False\n", "setup.py": "", ".gitignore": ".venv\n"})
    path = owners_environment(repo.root / ".venv", (repo.root / layout).resolve())
    command = command.format(venv=repo.root / ".venv")
    branch = repo.worktree("fix")
    branch.commit("Fix", {module: "RIGHT = True\n"})
    assert gate(branch, command, None, path).result is GateResult.GREEN

    repo.commit("Fix", {module: "RIGHT = True\n"})
    branch.commit("Break", {module: "RIGHT = False\n"})
    assert gate(branch, command, None, path).result is GateResult.RED


def test_what_a_set_up_installs_stays_out_of_the_owners_environment(tmp_path, repo, gate):
    path = owners_environment(tmp_path / "venv", repo.root)
    install = """python -c "import sysconfig; open(sysconfig.get_path('purelib') + '/added.py', 'w')" """
    assert gate(repo, "python -c 'import added'", install, path).result is GateResult.GREEN
    assert not list((tmp_path / "venv").rglob("added.py"))


@pytest.mark.parametrize("broken", [("no-such-program",), ("python3 -m no_such_tester",), ("true", "exit 3")])
def test_a_gate_that_cannot_start_is_unrunnable_and_not_red(repo, gate, broken):
    assert gate(repo, *broken).result is GateResult.UNRUNNABLE


def test_a_gate_runs_as_an_agent_without_the_callers_python(repo, gate, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", "/elsewhere")
    monkeypatch.setenv("PYTHONPATH", "/elsewhere")
    assert gate(repo, 'echo "$AI_AGENT:$VIRTUAL_ENV:$PYTHONPATH"').output_tail == "remit::\n"


def test_a_gate_that_hangs_is_red_and_leaves_no_process_or_worktree(tmp_path, repo, gate, folder):
    daemon = f"import os, time; os.fork() and exit(); os.setsid(); open('{tmp_path}/pid', 'w').write(str(os.getpid()))"
    run = gate(repo, f'{sys.executable} -c "{daemon}; time.sleep(60)"; yes', timeout_s=1)
    assert (run.result, len(run.output_tail) < 17_000) == (GateResult.RED, True)
    assert gone(int((tmp_path / "pid").read_text()))
    assert (os.listdir(folder), repo.git("worktree", "list").count("\n")) == ([], 0)


def test_nothing_is_left_when_remit_is_killed_during_a_gate(tmp_path, repo, folder):
    command = f"echo $$ > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; sleep 60"
    program = (
        "from remit.adapters.git.gates import *\n"
        f"WorktreeGates(Path({str(folder)!r})).run({str(repo.root)!r}, 'HEAD', Gate({command!r}))"
    )
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        eventually((tmp_path / "pid").exists)
        process.kill()
    eventually(lambda: gone(int(Path(tmp_path, "pid").read_text())) and not os.listdir(folder))
    assert repo.git("worktree", "list").count("\n") == 0


def test_a_gate_has_the_submodules(tmp_path, repo, gate):
    library = Repository.create(tmp_path / "library", {"data.txt": "here"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor/library")
    repo.commit("Add a library")
    library.root.rename(tmp_path / "unreachable")
    assert gate(repo, "cat vendor/library/data.txt").output_tail == "here"
    assert repo.git("status", "--porcelain") == ""
