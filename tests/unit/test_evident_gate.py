import pytest

from remit.domain.blocks.events import Shape
from remit.domain.blocks.state import Block, BlockState
from remit.domain.brains.events import Settings
from remit.domain.gates import Gate, choose_gate
from remit.domain.toolchains import PYTEST, evident_gate


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"pyproject.toml": "[tool.pytest.ini_options]"}, PYTEST),
        ({"package.json": '{"scripts": {"test": "vitest"}}'}, "npm test"),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'}, None),
        ({"package.json": "{"}, None),
        ({"Cargo.toml": ""}, "cargo test"),
        ({"go.mod": "module x"}, "go test ./..."),
        ({"Makefile": "all:\r\n\r\ntest: all\r\n"}, "make test"),
        ({"Makefile": "test := 1\n"}, None),
        ({}, None),
    ],
)
def test_the_gate_is_the_test_command_that_the_repository_declares(files, command):
    assert evident_gate(files.get, lambda _: ()) == command


@pytest.mark.parametrize(("name", "command"), [("test_cart.py", PYTEST), ("cart_test.py", PYTEST), ("cart.py", None)])
def test_python_tests_that_nothing_declares_are_run_with_pytest(name, command):
    assert evident_gate({}.get, lambda folder: [name] if folder == "tests" else []) == command


@pytest.mark.parametrize(
    ("state", "of_block", "of_brain", "chosen"),
    [
        ("ratified", "make api", "make all", "make api"),
        ("proposed", "make api", "make all", "make all"),
        ("ratified", None, "make all", "make all"),
        ("proposed", "make api", None, "cargo test"),
    ],
)
def test_a_ratified_blocks_gate_outranks_the_brains_and_that_the_evident_one(state, of_block, of_brain, chosen):
    block = Block("sb_1", "brn_1", "api", BlockState(state), Shape(("api",), of_block))
    settings = Settings(of_brain, "make deps", search_path="/bin")
    assert choose_gate(block, settings, {"Cargo.toml": ""}.get, lambda _: ()) == Gate(chosen, "make deps", "/bin")
