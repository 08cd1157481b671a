"""Commits that Remit makes, in a repository that asks for signatures."""

import subprocess
import tempfile

import pytest

from remit.adapters.git import commits
from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.plain_shop import repo  # noqa: F401
from tests.support.programs import require


def run(*command):
    require(command[0])
    subprocess.run(command, check=True, capture_output=True)


def configure(repo, settings):
    for name, value in (
        {"commit.gpgsign": "yes", "user.name": "Owner", "user.email": "o@example.invalid"} | settings
    ).items():
        repo.git("config", name, value)


@pytest.fixture
def prompt(tmp_path):
    """A program that stands for any dialog that asks for a passphrase. It leaves `asked` beside it."""
    (program := tmp_path / "prompt").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    program.chmod(0o700)
    return program


@pytest.fixture
def ssh(repo, tmp_path, prompt, monkeypatch):
    def with_key(passphrase):
        run("ssh-keygen", "-t", "ed25519", "-N", passphrase, "-f", key := tmp_path / "key")
        (allowed := tmp_path / "allowed").write_text("o@example.invalid " + key.with_suffix(".pub").read_text())
        configure(repo, {"gpg.format": "ssh", "user.signingkey": key, "gpg.ssh.allowedSignersFile": allowed})
        monkeypatch.setenv("SSH_ASKPASS", str(prompt))
        monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")

    return with_key


@pytest.fixture
def gpg(repo, prompt, monkeypatch):
    def with_key(passphrase):
        making = ("--batch", "--pinentry-mode", "loopback", "--passphrase", passphrase, "--quick-generate-key")
        run("gpg", *making, "Owner <o@example.invalid>", "ed25519")
        run("gpgconf", "--reload", "gpg-agent")
        configure(repo, {})

    with tempfile.TemporaryDirectory() as keys:  # A test's own folder is too long a path for the agent's socket.
        monkeypatch.setenv("GNUPGHOME", keys)
        with open(f"{keys}/gpg-agent.conf", "w") as settings:
            settings.write(f"pinentry-program {prompt}\ns2k-count 65536\n")
        yield with_key
        run("gpgconf", "--kill", "gpg-agent")


def made(repo):
    author = commits.Author("runner", "runner@remit.invalid")
    commit = commits.make_commit(str(repo.root), "HEAD^{tree}", [repo.head], "Kept\n", author)
    return repo.git("log", "-1", "--format=%G? %an %s", commit)


@pytest.mark.parametrize("kind", ["ssh", "gpg"])
@pytest.mark.parametrize(("passphrase", "verdict"), [("", "G"), ("locked away", "N")])
def test_a_commit_is_signed_unless_that_needs_a_person(request, repo, tmp_path, kind, passphrase, verdict):
    request.getfixturevalue(kind)(passphrase)
    assert (made(repo), (tmp_path / "asked").exists()) == (f"{verdict} runner Kept", False)


def test_a_signer_that_waits_is_given_up_on(repo, prompt, monkeypatch):
    prompt.write_text("#!/bin/sh\nsleep 600\n")
    configure(repo, {"gpg.program": prompt})
    monkeypatch.setattr(commits, "SIGNING_TIMEOUT_S", 0.3)
    assert made(repo) == "N runner Kept"


@pytest.mark.parametrize("passphrase", ["", "locked away"])
def test_the_landing_says_what_is_unsigned(app, remit, repo, ssh, passphrase):
    remit("brain", "set", "--gate", "true")
    _, work = offer(remit, repo, "work", {"a": "a"})
    ssh(passphrase)
    hall = Visitor(app)
    assert f"Unsigned: {work.head[:8]}." in hall.open("/").text
    notice = hall.press("/", "Land").text
    assert f"Unsigned: {f'{repo.head[:8]}, ' if passphrase else ''}{work.head[:8]}." in notice
