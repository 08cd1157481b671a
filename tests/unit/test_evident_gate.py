import pytest

from remit.domain.gates import PYTEST, evident_gate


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
    assert evident_gate(files.get, lambda: False) == command
