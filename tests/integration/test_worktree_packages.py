import json
import os
import pwd
import venv
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from remit.adapters.git.spares import MAX_SPARES
from remit.domain.gates import GateResult
from tests.support.programs import require
from tests.support.projects import contents, gate, shell, tarball, wheel
from tests.support.repository import Repository

GREEN, RED = GateResult.GREEN, GateResult.RED
NODE_TEST = """
const assert = require('assert'), fs = require('fs')
assert.equal(require('prices'), 'right')
assert.equal(require('tool'), '%s')
assert(!(process.env.NODE_PATH || '').includes('/shop/'))
if (!process.versions.pnp) fs.writeFileSync(require.resolve('tool'), 'spoiled')
"""
PYTHON_TEST = """
import pathlib, prices, tool
assert (prices.ANSWER, tool.VERSION) == ("right", %s)
pathlib.Path(tool.__file__).write_text("spoiled")
"""


def ends(run, result):
    assert run.result is result, run.output_tail


@pytest.fixture(autouse=True)
def offline(home, tmp_path):
    (tmp_path / "user/.npmrc").write_text("offline=true\nupdate-notifier=false\naudit=false\n")
    (tmp_path / "user/.config/uv").mkdir(parents=True)
    (tmp_path / "user/.config/uv/uv.toml").write_text("offline = true\n")


def node_files(manager, version):
    own = {"prices": "workspace:*" if manager == "pnpm" else "*", "tool": f"file:tool-{version}.tgz"}
    manifest = {"private": True, "workspaces": ["packages/*"], "scripts": {"test": "tool"}, "dependencies": own}
    return {"package.json": json.dumps(manifest), "test.js": NODE_TEST % version}


def node_project(tmp_path, manager):
    require(manager)
    files = node_files(manager, "1.0.0") | {
        ".gitignore": "node_modules/\n",
        "packages/prices/package.json": '{"name": "prices", "version": "1.0.0"}',
        "packages/prices/index.js": "module.exports = 'right'",
    }
    repo = Repository.create(tmp_path / "shop", files)
    repo.write({"pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n"} if manager == "pnpm" else {})
    for version in ("1.0.0", "2.0.0"):
        tarball(repo.root, "tool", version)
    shell(repo, f"{manager} install")
    repo.commit("Lock")
    return repo


@pytest.mark.parametrize("manager", ["npm", "pnpm"])
def test_a_workspace_is_tested_on_the_owners_packages_until_it_asks_for_others(tmp_path, manager):
    repo = node_project(tmp_path, manager)
    branch = repo.worktree("work")
    (repo.root / "node_modules/tool/owners").touch()
    owners = contents(repo.root)
    ends(gate(branch, f"test -e node_modules/tool/owners && {manager} test"), GREEN)
    branch.commit("Break", {"packages/prices/index.js": "module.exports = 'wrong'"})
    ends(run := gate(branch), RED)
    assert "wrong" in run.output_tail

    branch.write(node_files(manager, "2.0.0") | {"packages/prices/index.js": "module.exports = 'right'"})
    shell(branch, f"{manager} install")
    branch.commit("Upgrade")
    ends(gate(branch), GREEN)
    assert contents(repo.root) == owners
    if manager == "npm":  # The change lands, and the owner does not install.
        repo.git("merge", "work")
        ends(gate(repo), GREEN)


@pytest.fixture
def installed(tmp_path):
    """A project with a package that no manager knows of, so that only a copy can supply it."""
    files = {"package.json": "{}", ".gitignore": "node_modules/\n", "src/own.js": "own"}
    return Repository.create(tmp_path / "shop", files | {"node_modules/tool/index.js": "one"})


@pytest.mark.parametrize(
    "spoil",
    [
        "cp -p $f old; printf two >$f; touch -r old $f",
        "rm -r node_modules/tool",
        "chmod 755 $f; touch node_modules/tool/extra",
        "rm -r node_modules/tool; ln -s {owners}/tool node_modules/tool",
        "rm -r node_modules; ln -s {owners} node_modules",
    ],
)
def test_nothing_that_a_gate_does_to_its_packages_reaches_the_owner_or_the_next_gate(installed, spoil):
    owners = contents(installed.root)
    ends(
        gate(installed, "f=node_modules/tool/index.js; " + spoil.format(owners=installed.root / "node_modules")), GREEN
    )
    seen = gate(installed, "cd node_modules; find tool ! -type l ! -type f -o ! -perm -100; cat tool/*")
    assert seen.output_tail == "tool\ntool/index.js\none"
    assert contents(installed.root) == owners


def test_a_copy_serves_the_next_gate_and_follows_what_the_owner_changes(installed):
    installed.write({"node_modules/other/index.js": "other", "node_modules/gone/index.js": ""})
    shell(installed, "sleep 0.02")  # A copy made within the same tick of the file system's clock is made again.
    first = gate(installed, "ls -i node_modules/*/index.js").output_tail
    shell(installed, "cd node_modules; rm -r gone; cp -p tool/index.js old; printf two >tool/index.js")
    shell(installed, "cd node_modules; touch -r old tool/index.js; rm old")
    assert gate(installed, "ls node_modules; cat node_modules/tool/index.js").output_tail == "other\ntool\ntwo"
    assert gate(installed, "ls -i node_modules/other/index.js").output_tail.split()[0] in first


def test_spares_are_few_and_go_when_nothing_uses_them(installed, tmp_path):
    other = Repository.create(tmp_path / "other", {"a": ""})
    gate(installed, "true")
    [spare] = tmp_path.glob("**/spares/*/*")
    for number in range(3):
        for name in (f"{number}.a", f"tmp{number}", f"tmp{number}.free"):
            (spare.parent / name).mkdir()
    for days, left in ((0, MAX_SPARES), (2, 1), (15, 0)):
        with freeze_time(datetime.now(UTC) + timedelta(days=days), tick=True):
            gate(other, "true")
        names = set(os.listdir(spare.parent))
        assert len([name for name in names if "." in name]) == left
        assert all(f"{name}.free" in names for name in names if "." not in name)


def test_links_among_the_packages_lead_into_the_worktree_or_still_out_of_the_project(installed, tmp_path):
    (tmp_path / "sibling").write_text(" sibling")
    (installed.root / "node_modules/own").symlink_to(installed.root / "src")
    (installed.root / "node_modules/sibling").symlink_to("../../sibling")
    branch = installed.worktree("work")
    branch.commit("Change", {"src/own.js": "changed"})
    for _ in range(2):
        assert gate(branch, "cat node_modules/own/own.js node_modules/sibling").output_tail == "changed sibling"


def test_the_owners_set_up_takes_the_place_of_the_copy(installed):
    ends(gate(installed, "test ! -e node_modules/tool", setup="mkdir node_modules"), GREEN)


@pytest.mark.parametrize("name", [".venv", "venv"])
def test_the_projects_own_environment_is_used_though_nobody_activated_it(tmp_path, name):
    files = {"lib/prices.py": "ANSWER = 'right'", "check.py": PYTHON_TEST % 1, "setup.py": ""}
    repo = Repository.create(tmp_path / "a b/shop", files)
    branch = repo.worktree("work")
    venv.create(environment := repo.root / name, symlinks=True)
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "tool.py").write_text("VERSION = 1")
    (packages / "shop.pth").write_text(f"{repo.root}/lib\n")
    (environment / "bin/check").write_text(f"#!{environment}/bin/python\n{PYTHON_TEST % 1}")
    (environment / "bin/check").chmod(0o755)
    owners = contents(repo.root)
    for command in ("python3 check.py", "check", f"{name}/bin/check && test -z $(git status -s {name})"):
        ends(gate(branch, command), GREEN)
    branch.commit("Break", {"lib/prices.py": "ANSWER = 'wrong'"})
    ends(gate(branch, "check"), RED)
    assert contents(repo.root) == owners


def test_a_package_of_the_project_that_was_installed_as_a_copy_is_taken_from_the_worktree(tmp_path):
    repo = Repository.create(tmp_path / "shop", {"libs/prices/setup.py": "", "libs/prices/prices.py": "print('new')"})
    venv.create(repo.root / ".venv", symlinks=True)
    origin = json.dumps({"url": (repo.root / "libs/prices").as_uri(), "dir_info": {}})
    packages = Repository(next(repo.root.glob(".venv/lib/*/site-packages")))
    packages.write({"prices.py": "print('old')", "prices-1.dist-info/direct_url.json": origin})
    assert gate(repo, "python3 -c 'import prices'").output_tail == "new\n"


def test_uninstalling_what_is_recorded_by_whole_paths_leaves_the_owners_files(tmp_path):
    repo = Repository.create(tmp_path / "shop", {"shop.py": ""})
    venv.create(repo.root / ".venv", symlinks=True)
    packages = Repository(next(repo.root.glob(".venv/lib/*/site-packages")))
    packages.write({"shop.pth": "", "shop-1.dist-info/RECORD": f"{packages.root}/shop.pth,,\n"})
    ends(gate(repo, "rm $(cut -d, -f1 .venv/lib/*/site-packages/shop-1.dist-info/RECORD)"), GREEN)
    assert (packages.root / "shop.pth").exists()


def uv_files(*dependencies, version=1):
    project = f'[project]\nname = "shop"\nversion = "1"\ndependencies = {json.dumps(dependencies)}\n'
    return {"pyproject.toml": project, "check.py": PYTHON_TEST % version}


def test_uv_installs_what_a_change_asks_for_into_a_copy_and_takes_out_what_it_dropped(tmp_path):
    require("uv")
    files = uv_files(wheel(tmp_path, "tool", 1)) | {"prices.py": "ANSWER = 'right'"}
    repo = Repository.create(tmp_path / "shop", files)
    shell(repo, "uv sync")
    repo.commit("Lock")
    owners, branch = contents(repo.root), repo.worktree("work")
    ends(gate(branch, "uv run python3 check.py"), GREEN)

    def gate_with(files):
        branch.write(files)
        shell(branch, "uv lock")
        branch.commit("Change the dependencies")
        return gate(branch, "uv run python3 check.py")

    ends(gate_with(uv_files(wheel(tmp_path, "tool", 2), version=2)), GREEN)
    assert "No module named 'tool'" in gate_with(uv_files()).output_tail
    assert contents(repo.root) == owners


def test_cargo_compiles_a_dependency_once_and_the_project_every_time(tmp_path, monkeypatch):
    require("cargo")
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", f"{pwd.getpwuid(os.getuid()).pw_dir}/.rustup"))
    package = '[package]\nname = "%s"\nversion = "1.0.0"\n'
    Repository.create(tmp_path / "tool", {"Cargo.toml": package % "tool", "src/lib.rs": ""})
    manifest = f'{package % "shop"}[dependencies]\ntool = {{ path = "{tmp_path}/tool" }}\n'
    source = "fn main() { assert!(%s) }"
    repo = Repository.create(
        tmp_path / "shop", {"Cargo.toml": manifest, "src/main.rs": source % "true", ".gitignore": "/target/\n"}
    )
    branch = repo.worktree("work")
    branch.commit("Break", {"src/main.rs": source % "false"})
    command = "cargo build --offline && mkdir -p $CARGO_TARGET_DIR/tmp && mkdir $CARGO_TARGET_DIR/tmp/kept"
    first, broken = (gate(checkout, f"{command} && target/debug/shop") for checkout in (repo, branch))
    assert (first.result, broken.result) == (GREEN, RED), first.output_tail
    assert "Compiling tool" in first.output_tail
    assert "Compiling tool" not in broken.output_tail
    ends(gate(repo, "test ! -e target/debug/shop"), GREEN)
    assert not (repo.root / "target").exists()
    assert "panicked" in broken.output_tail
