"""Telling a file of tests from what only supports them."""

import pytest

from remit.domain.ranking.covering_tests import holds_tests


@pytest.mark.parametrize(
    "path", ["tests/test_helpers.py", "src/utils.test.ts", "a/b_test.go", "tests/io.rs", "src/test/java/CartTest.java"]
)
def test_a_file_of_tests(path):
    assert holds_tests(path)


@pytest.mark.parametrize(
    "path",
    [
        *("tests/conftest.py", "tests/__init__.py", "test/test_helper.rb", "src/test/java/TestUtils.java"),
        *("tests/support/mod.rs", "testdata/a_test.go", "tests/test_page.html", "test/helpers/server.js"),
    ],
)
def test_what_only_supports_tests(path):
    assert not holds_tests(path)
