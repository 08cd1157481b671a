import json

import pytest

from remit.domain.packages import node, python
from remit.domain.packages.python import Installer
from remit.domain.toolchains import PYTEST, NodeManager, evident_gate

TESTED = {"package.json": '{"scripts": {"test": "vitest"}}'}


def listing(files):
    def names(folder):
        prefix = "" if folder == "." else f"{folder}/"
        return [path.removeprefix(prefix).partition("/")[0] for path in files if path.startswith(prefix)]

    return names


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (TESTED | {"pnpm-lock.yaml": ""}, "pnpm test"),
        (TESTED | {"yarn.lock": ""}, "yarn test"),
        (TESTED | {"bun.lock": ""}, "bun run test"),
        (TESTED | {"bun.lock": "", "node_modules/.package-lock.json": ""}, "npm test"),
        ({"package.json": '{"scripts": {"test": "x"}, "packageManager": "yarn@4.1.0"}'}, "yarn test"),
        ({"bun.lock": "", "src/cart.test.ts": ""}, "bun test"),
        ({"conftest.py": "", "uv.lock": "", ".venv/pyvenv.cfg": "home = /bin\nuv = 0.9.0\n"}, f"uv run {PYTEST}"),
        ({"conftest.py": "", "uv.lock": "", ".venv/pyvenv.cfg": "home = /bin\n"}, PYTEST),
        ({"conftest.py": "", "poetry.lock": ""}, f"poetry run {PYTEST}"),
        ({"Cargo.toml": "[package]\n[workspace]\nmembers = ['a']"}, "cargo test --workspace"),
        ({"Cargo.toml": "[package]\n[workspace]\ndefault-members = ['a']"}, "cargo test"),
        ({"pom.xml": ""}, "mvn --batch-mode test"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw --batch-mode test"),
        ({"settings.gradle.kts": "", "gradlew": ""}, "./gradlew --no-daemon test"),
        ({"Gemfile": "", "spec/spec_helper.rb": ""}, "bundle exec rspec"),
        ({"Gemfile": "", "Rakefile": "Rake::TestTask.new"}, "bundle exec rake test"),
        ({"Gemfile": "gem 'jekyll'"}, None),
    ],
)
def test_the_evident_gate_uses_the_projects_own_tools(files, command):
    assert evident_gate(files.get, listing(files)) == command


@pytest.mark.parametrize(
    "declared",
    [
        {"package.json": '{"workspaces": ["./packages/*", "apps/**", "!apps/old"]}'},
        {"package.json": '{"workspaces": {"packages": ["packages/*/", "apps/web/*"]}}'},
        {"pnpm-workspace.yaml": "packages:\n  - 'packages/*' # site\n  - apps/web/*\ncatalog:\n  site: 1\n"},
    ],
)
def test_a_workspace_installs_its_members_and_every_other_package_itself(declared):
    others = ["site", "apps/old", "packages/a/fixture"]
    paths = ["package.json", *(f"{folder}/package.json" for folder in ("packages/a", "apps/web/ui", *others))]
    expected = {"": [".", "packages/a", "apps/web/ui"]} | {folder: ["."] for folder in others}
    assert node.projects_in(paths, declared.get) == expected


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        ({"package.json": json.dumps({"scripts": {"test": "x"}, "version": "2", "dependencies": {"a": "1"}})}, False),
        ({"package.json": "{"}, False),
        ({"package.json": "{}"}, True),
        ({"yarn.lock": "other"}, True),
        ({"patches/a.patch": ""}, True),
        ({"new/package.json": "{}"}, True),
    ],
)
def test_only_a_change_to_what_is_installed_needs_an_install(change, changed):
    owners = {"package.json": '{"dependencies": {"a": "1"}}', "yarn.lock": "lock"}
    assert node.has_changed([".", "new"], owners | change, (owners | change).get, owners.get) is changed


@pytest.mark.parametrize(
    "lock",
    ['"node_modules/a": {\n"version": "2.0.0"', "a@2.0.0:", 'a@^2:\n  version "2.0.0"', '"a": ["a@2.0.0", ""]'],
)
def test_a_package_at_another_version_than_the_locked_one_does_not_serve(lock):
    lock += "\n\n\nb@1.0.0"
    assert node.serves("a", "^2", node.Installed("2.0.0", linked=False), lock)
    assert not node.serves("a", "^2", node.Installed("1.0.0", linked=False), lock)


def test_a_copy_of_the_projects_own_package_does_not_serve():
    assert not node.serves("a", "file:./a", node.Installed("1.0.0", linked=False), "")
    assert node.serves("a", "file:./a", node.Installed("1.0.0", linked=True), "")


def test_yarn_is_asked_in_the_words_of_its_version():
    def command(lock):
        return node.install_command(NodeManager.YARN, ["yarn.lock"], {"yarn.lock": lock}.get).split()[-1]

    assert (command("# yarn lockfile v1"), command("__metadata:")) == ("--frozen-lockfile", "--immutable")


def project(main='"a"', test='"pytest"', docs='"sphinx"'):
    extras = f"[project.optional-dependencies]\ntest = [{test}]\ndocs = [{docs}]\n"
    return {"pyproject.toml": f"[project]\ndependencies = [{main}]\n{extras}", "uv.lock": 'name = "a"\nversion = "1"\n'}


HAS = {"a": "1", "pytest": "9"}


@pytest.mark.parametrize(
    ("installer", "files", "installed", "command"),
    [
        (Installer.UV, project(), HAS, None),
        (Installer.UV, project(), None, "uv sync --inexact --extra=test"),
        (Installer.UV, project(), HAS | {"a": "0.9"}, "uv sync --inexact --extra=test"),
        (Installer.PIP, project(docs='"mkdocs"'), HAS, None),
        (Installer.PIP, {"pyproject.toml": "[project"}, HAS, None),
        (Installer.PIP, project(test='"pytest", "b>2"'), HAS, "python3 -m pip install a 'b>2' pytest"),
        (Installer.PIP, project(), {"pytest": "9"}, "python3 -m pip install a pytest"),
        (Installer.UV_PIP, project(main=""), HAS, "uv pip uninstall a && uv pip install pytest"),
    ],
)
def test_python_installs_only_the_lists_that_the_owner_uses(installer, files, installed, command):
    assert python.install_command(installer, files, files.get, project().get, installed) == command
