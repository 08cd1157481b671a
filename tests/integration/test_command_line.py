"""What holds for every command, taken from the table of commands so that a new one cannot be missed."""

import json
import subprocess

import click
import pytest

from remit.adapters.cli.frame import Command
from remit.adapters.cli.root import remit as root
from remit.domain.limits import MAX_TEXT_BYTES
from tests.support.command import PROGRAM


def every_command(group=root, words=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from every_command(command, (*words, name))
        else:
            yield (*words, name), command


def test_every_command_shares_the_frame_and_says_what_it_does():
    for words, command in every_command():
        assert isinstance(command, Command), words
        assert command.get_short_help_str(100).endswith("."), words
        assert not command.get_short_help_str(100).endswith("..."), words


def test_every_view_answers_json_in_a_new_home_in_a_repository_and_outside_one(remit, tmp_path):
    views = [(w, c) for w, c in every_command() if any(p.name == "at" for p in c.params)]
    bare = [words for words, command in views if not any(param.required for param in command.params)]
    assert len(bare) > 10
    for words in (words for words in bare if words != ("replay",)):
        for place in (remit.at(tmp_path), remit):
            for past in ((), ("--at", "0"), ("--at", "2020-01-01")):
                result = place.run(*words, *past, "--json")
                assert result.exit_code == ("refused" in json.loads(result.stdout)), words
            assert place.run(*words).exit_code in (0, 1), words


def test_the_shared_options_work_before_and_after_the_command(remit, repo, tmp_path):
    away = remit.at(tmp_path)
    before = json.loads(away.run("--json", "-C", repo.root, "--agent", "one", "north").stdout)
    after = json.loads(away.run("north", "-C", repo.root, "--agent", "one", "--json").stdout)
    assert before == after
    assert after["binding"]["agent"] == "one"


@pytest.mark.parametrize(
    "words", [["nothing"], ["board", "--at", "soon"], ["mission", "post"], ["-C", "nowhere", "board"]]
)
def test_wrong_usage_exits_with_2(remit, words):
    assert remit.run(*words).exit_code == 2


def test_a_refusal_tells_a_person_what_to_do_on_standard_error(remit):
    result = remit.run("mission", "show", "msn_0")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.splitlines() == ["unknown_mission: No mission has the id 'msn_0'.", "Next: See `remit board`."]


@pytest.mark.parametrize(
    ("words", "stdin", "code"),
    [
        (["mission", "open", "\udcff"], None, "invalid_input"),
        (["mission", "open", "-"], b"\xff\xfe", "invalid_input"),
        (["mission", "open", "-"], b"x" * (MAX_TEXT_BYTES + 1), "too_large"),
        (["mission", "post", "--file", "missing.json"], None, "system_error"),
        (["--agent", "two\nlines", "north"], None, "invalid_input"),
        (["board", "--at", "999999"], None, "invalid_input"),
    ],
    ids=["argument", "encoding", "size", "file", "name", "position"],
)
def test_bad_input_is_refused_by_name(remit, words, stdin, code):
    assert remit.refused(*words, stdin=stdin)["refused"] == code


def test_a_home_that_cannot_be_made_is_named(remit, repo):
    refusal = remit.with_env(REMIT_HOME=repo.root / "README.md" / "home").refused("board")
    assert "README.md" in refusal["message"]


def test_the_log_can_be_read_from_a_folder_that_was_deleted(remit, repo):
    remit("delegate", "Round the discount")
    script = f'rm -rf "$PWD" && exec {PROGRAM} delegations --json'
    done = subprocess.run(["sh", "-c", script], cwd=repo.root, capture_output=True, check=True)
    assert len(json.loads(done.stdout)["delegations"]) == 1


def test_a_hook_exits_0_after_a_shared_option_that_is_wrong(remit):
    with remit.start("-C", "nowhere", "--json", "hook", "claude") as hook:
        hook.communicate("{}")
    assert hook.returncode == 0
