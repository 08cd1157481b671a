"""The command that runs only the covering tests, or none where it might be wrong."""

import json

import pytest

from remit.domain.narrow_tests.command import narrow_command
from remit.domain.narrow_tests.project import Project


def command(gate, tests, files=(), changing=()):
    files = dict.fromkeys((*tests, *changing), "") | dict(files)

    def names(folder):
        prefix = "" if folder in ("", ".") else f"{folder}/"
        return {path.removeprefix(prefix).partition("/")[0] for path in files if path.startswith(prefix)}

    return narrow_command(Project(files.get, names, gate), tests, changing)


def package(script, **more):
    return {"package.json": json.dumps({"scripts": {"test": script, **more}})}


PY = "tests/test_a.py"
TOX = {"tox.ini": "[testenv]\ncommands = pytest -v {posargs:tests}\n"}


@pytest.mark.parametrize(
    ("gate", "files", "expected"),
    [
        ("uv run pytest -q tests", {}, f"uv run pytest -q {PY}"),
        (
            "ruff check . && A='b c' poetry run pytest --cov src --cov-fail-under=90",
            {},
            f"A='b c' poetry run pytest {PY}",
        ),
        (
            ".venv/bin/python3.12 -m pytest -m 'not slow' -n auto",
            {},
            f".venv/bin/python3.12 -m pytest -m 'not slow' {PY}",
        ),
        ("pip install pytest && pytest -c ci.ini tests/", {"ci.ini": ""}, f"pytest -c ci.ini {PY}"),
        ("uv run --with pytest pytest", {}, f"uv run --with pytest pytest {PY}"),
        ("cd tests && pytest", {}, "(cd tests && pytest test_a.py)"),
        ("python -m unittest", {}, f"python -m unittest {PY}"),
        ("python -m unittest discover -s tests", {}, "python -m unittest discover -s tests -p test_a.py"),
        ("python manage.py test", {}, "python manage.py test tests.test_a"),
        ("tox", TOX, f"tox -e py -- {PY}"),
        ("make test", {"pytest.ini": ""}, f"python3 -m pytest {PY}"),
        ("make test", {}, None),
        ("tox", {"tox.ini": "commands = pytest tests {posargs}"}, None),
        ("pytest --unknown tests", {}, None),
        ("docker compose run web pytest", {"pytest.ini": ""}, None),
        ("pytest 'unclosed", {}, None),
    ],
)
def test_python(gate, files, expected):
    assert command(gate, [PY], files) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a b/$(x)/test_a.py", "pytest 'a b/$(x)/test_a.py'"),
        ("-p/test_a.py", "pytest ./-p/test_a.py"),
        ("a\n/test_a.py", None),
    ],
)
def test_a_path_stays_one_argument(path, expected):
    assert command("pytest", [path]) == expected


JS = "src/a.test.js"


@pytest.mark.parametrize(
    ("gate", "files", "expected"),
    [
        ("npm test", package("tsc && vitest --run"), f"npx vitest run {JS}"),
        (
            "pnpm test",
            package("pnpm run unit", unit="TZ=UTC jest --coverage") | {"pnpm-lock.yaml": ""},
            f"TZ=UTC pnpm exec jest --runTestsByPath {JS}",
        ),
        (None, package("nyc mocha --require setup.js 'src/**/*.js'"), f"npx mocha --require setup.js {JS}"),
        ("npm test", package("node --import tsx --test src"), f"node --import tsx --test {JS}"),
        ("npm test", package("odd") | {JS: "require('node:test')"}, f"node --test {JS}"),
        ("bun test", {}, f"bun test ./{JS}"),
        ("deno test -A src", {}, f"deno test -A {JS}"),
        (
            "npm test",
            package("turbo test") | {"src/package.json": package("jest")["package.json"]},
            "(cd src && npx jest --runTestsByPath a.test.js)",
        ),
        ("npm test", package("mocha") | {".mocharc.yml": "spec: src"}, None),
        ("npm test", package("vitest") | {JS: "Deno.test('a')"}, None),
        ("npm test", package("vitest") | {"src/vitest.config.ts": ""}, None),
        ("npm test", package("npm test"), None),
        ("npm test", {"package.json": "[oops"}, None),
    ],
)
def test_javascript(gate, files, expected):
    assert command(gate, [JS], files) == expected


def test_go_tests_the_package_of_the_change_with_the_gates_options():
    files = {"go.mod": "", "a/other_test.go": ""}
    assert command("go test -race -tags x ./...", ["b/b_test.go"], files, ["a/a.go"]) == "go test -race -tags x ./a ./b"
    assert command(None, ["m/a_test.go"], {"m/go.mod": ""}) == "(cd m && go test .)"
    assert command(None, [], {"go.mod": ""}, ["a/a.go"]) is None


CRATE = '[package]\nname = "c"\n'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "cargo test --test io"),
        (
            {"src/net/tcp.rs": "#[test]", "src/lib.rs": "pub mod net;"},
            "cargo test --lib net::tcp:: && cargo test --test io",
        ),
        ({"tests/io.rs": '#![cfg(all(feature = "io", not(loom)))]'}, "cargo test --features io --test io"),
        ({"tests/io.rs": "#![cfg(loom)]"}, None),
        (
            {"Cargo.toml": f'{CRATE}autotests = false\n[[test]]\nname = "all"', "tests/all.rs": "mod io;"},
            "cargo test --test all io::",
        ),
        ({"Cargo.toml": f"{CRATE}autotests = false"}, None),
        ({"Cargo.toml": "[oops"}, None),
    ],
)
def test_rust(files, expected):
    assert command("cargo test", ["tests/io.rs"], {"Cargo.toml": CRATE} | files, ["src/net/tcp.rs"]) == expected


JAVA = "core/src/test/java/shop/CartTest.java"
MODULE = "mvn --batch-mode test -Dtest=CartTest -pl core -am -Dsurefire.failIfNoSpecifiedTests=false"


@pytest.mark.parametrize(
    ("test", "files", "expected"),
    [
        (JAVA, {"pom.xml": "<module>core</module>", "core/pom.xml": ""}, MODULE),
        (
            JAVA,
            {"settings.gradle": "include ':core'", "core/build.gradle": "", "gradlew": ""},
            "./gradlew :core:test --tests CartTest",
        ),
        (JAVA, {"settings.gradle": "include ':core'", "core/build.gradle": "id 'com.android.library'"}, None),
        (JAVA, {"settings.gradle": "", "core/build.gradle": ""}, None),
        ("spec/cart_spec.rb", {"Gemfile": ""}, "bundle exec rspec spec/cart_spec.rb"),
        ("test/cart_test.rb", {}, "ruby -Ilib -Itest test/cart_test.rb"),
        ("test/cart_test.rb", {"Gemfile": "", "bin/rails": ""}, "bundle exec rails test test/cart_test.rb"),
        (
            "T/CartTests.cs",
            {"T/T.csproj": "", "T/CartTests.cs": "class CartTests"},
            "dotnet test T/T.csproj --filter 'FullyQualifiedName~CartTests'",
        ),
        ("tests/test_a.sh", {}, None),
    ],
)
def test_other_runners(test, files, expected):
    assert command(None, [test], files) == expected
