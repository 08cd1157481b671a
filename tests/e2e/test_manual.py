"""The manual's commands are run, and its links are followed."""

import re
import shlex
import subprocess
from pathlib import Path

import click
import pytest

from remit.adapters.cli.root import remit as root

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def session(page):
    typed = "\n".join(blocks(page, "console")).replace("\\\n", " ")
    return [line.removeprefix("$ ") for line in typed.splitlines() if line.startswith("$ ")]


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each_page([page for page in PAGES if session(page)])
def test_a_page_can_be_typed_as_it_stands(page, repo):
    repo.git("config", "user.name", "Test")
    repo.git("config", "user.email", "test@example.invalid")
    (Path.home() / ".claude").mkdir()  # The reader has an agent program.
    script = ["bash", "-euxo", "pipefail", "-c", "\n".join(session(page))]
    done = subprocess.run(script, cwd=repo.root, input="", capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr[-3000:]


@each_page(PAGES)
def test_every_command_and_option_that_a_page_names_exists(page):
    lines = (line for block in blocks(page, "sh") for line in re.findall(r"\bremit ([^#|>&)\n]*)", block))
    for line in (*lines, *re.findall(r"`remit ([^`]+)`", page.read_text())):
        command, words = root, shlex.split(re.sub(r"[\[\]]|\\?\|\S+", "", line))
        while isinstance(command, click.Group) and words and words[0].islower() and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        if command is not root:
            known = {"--help", *(name for param in command.params for name in (*param.opts, *param.secondary_opts))}
            assert {word for word in words if word.startswith("--")} <= known, line


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page([*PAGES, PROJECT / "CHANGELOG.md"])
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
