"""Where a push goes, what its page may show, and what a request's body says."""

import pytest

from remit.domain.chain import Head
from remit.domain.pushes.forges import new_request_link, repository_at, shown_url
from remit.domain.pushes.remotes import Remote, request_branch, request_remotes
from remit.domain.pushes.request_text import request_body
from tests.support.missions import candidate


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ops:p@ss@forge.example/a/b.git", "https://[masked]@forge.example/a/b.git"),
        ("https://token@forge.example/a/b?private=1", "https://[masked]@forge.example/a/b?[masked]"),
        ("ssh://git@forge.example/a/b", "ssh://git@forge.example/a/b"),
        ("git@forge.example:a/b.git", "git@forge.example:a/b.git"),
    ],
)
def test_a_url_is_shown_without_its_login(url, shown):
    assert shown_url(url) == shown


@pytest.mark.parametrize(
    ("url", "said", "link"),
    [
        ("ssh://git@ssh.github.com:443/A/b.git", "", "https://github.com/A/b/compare/main...fix/%231?expand=1"),
        ("git@bitbucket.org:a/b.git", "", "https://bitbucket.org/a/b/pull-requests/new?source=fix/%231&dest=main"),
        ("git@x.example:a/b", "remote:   https://x.example/a/b/pulls/new\n", "https://x.example/a/b/pulls/new"),
        ("https://t@x.example:8443/a/b/", "", "https://x.example:8443/a/b"),
        ("/srv/a/b.git", "", None),
        ("file:///srv/a/b.git", "", None),
    ],
)
def test_the_link_is_the_forges_own(url, said, link):
    assert new_request_link("fix/#1", repository_at(url), "main", repository_at(url), said) == link


def test_only_a_remote_on_the_same_forge_is_a_fork():
    parent, fork = (Remote(name, (), repository_at(f"git@forge.example:{name}/b")) for name in ("up", "origin"))
    backup = Remote("backup", (), repository_at("git@nas.example:a/b"))
    assert request_remotes(parent, [parent, backup], "backup") == (parent, parent)
    assert request_remotes(parent, [parent, backup, fork], "backup") == (fork, parent)


def test_a_push_url_can_name_a_fork():
    parent = repository_at("https://forge.example/acme/b")
    assert Remote("origin", ("git@forge.example:ops/b.git",), parent).pushed_to.path == "ops/b"
    assert Remote("origin", ("git@mirror.example:all/b.git",), parent).pushed_to == parent


@pytest.mark.parametrize(("wanted", "name"), [("fix", "fix"), ("Main", "remit/msn_1"), (None, "remit/msn_1")])
def test_a_request_is_never_pushed_to_a_shared_branch(wanted, name):
    assert request_branch("msn_1", wanted, "trunk", "main", None) == name


def test_the_body_names_its_issue_and_does_not_pass_a_letters_word_off_as_a_run():
    body = request_body(
        "msn_1", candidate(command="`a` @all", reported=True), "log_1", Head(7, "ab"), "#12", flaky=False
    )
    assert body.startswith("Fixes #12\n\nThe gate `` `a` @all `` was reported green by a letter. Remit has not run it.")
    assert body.endswith("Remit-Log: log_1 7:ab\n")
