"""Making a commit, signed if the repository asks for that and it can be done without a person."""

import os
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from remit.adapters.git import program as git

SIGNING_TIMEOUT_S = 10.0
"""A signer that takes longer is waiting for a person, such as for a touch on a hardware key."""
_COMMIT_TREE = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree")
_ROLES = ("AUTHOR", "COMMITTER")
_GNUPG = {"gpg", "gpg2", "gpgsm"}
_WAYS_TO_PROMPT = {"GPG_TTY", "DISPLAY", "WAYLAND_DISPLAY", "SSH_ASKPASS"}


class Author(NamedTuple):
    name: str
    email: str

    def variables(self, *roles: str) -> dict[str, str]:
        return {f"GIT_{role}_{part.upper()}": value for role in roles for part, value in self._asdict().items()}


_REMIT = Author("Remit", "remit@localhost")


def make_commit(root: str, tree: str, parents: Sequence[str], message: str, author: Author | None = None) -> str:
    """Make a commit that no branch holds yet. If it should be signed and cannot be, it is made unsigned.

    The committer is git's configured user, since that is whose key signs, or Remit where there is none.
    """
    unnamed = ("COMMITTER",) if author else _ROLES
    nobody = [role for role in unnamed if git.lookup(root, "var", f"GIT_{role}_IDENT") is None]
    env = _REMIT.variables(*nobody) | (author.variables("AUTHOR") if author else {})
    arguments = _arguments(tree, parents)
    signed = _signed(root, arguments, message, env) if wants_signatures(root) else None
    return signed or git.text(root, *arguments, "--no-gpg-sign", stdin=message.encode(), env=env)


def scratch_commit(root: str, tree: str, parents: Sequence[str], env: Mapping[str, str] | None = None) -> str:
    """Make a commit to gate or compare with, which no branch will hold. The same tree and parents give the same one."""
    # git walks history by date, and is slow or wrong about a commit that is older than its parents.
    newest = git.text(root, "rev-list", "-1", "--timestamp", *parents, "--", env=env).split()[0] if parents else "0"
    fixed = _REMIT.variables(*_ROLES) | {f"GIT_{role}_DATE": f"@{int(newest) + 1} +0000" for role in _ROLES}
    return git.text(root, *_arguments(tree, parents), "--no-gpg-sign", "-m", "Scratch", env={**(env or {}), **fixed})


def wants_signatures(root: str) -> bool:
    return git.lookup(root, "config", "--type=bool", "commit.gpgsign") == "true"


def _arguments(tree: str, parents: Sequence[str]) -> list[str]:
    return [*_COMMIT_TREE, tree, *(word for parent in parents for word in ("-p", parent))]


def _signed(root: str, arguments: Sequence[str], message: str, identity: Mapping[str, str]) -> str | None:
    """Try to make a signed commit, with no terminal or screen on which to ask for a passphrase."""
    from tempfile import TemporaryDirectory  # Views load this module too, and sign nothing.

    env = {name: value for name, value in git.environment(identity).items() if name not in _WAYS_TO_PROMPT}
    with TemporaryDirectory(prefix="remit-signing-") as folder:
        command = [*git.PROGRAM, "-C", root, *_batch_gnupg(root, Path(folder)), *arguments, "-S"]
        with subprocess.Popen(
            command,
            env=env | {"SSH_ASKPASS_REQUIRE": "never"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                made, _ = process.communicate(message.encode(), SIGNING_TIMEOUT_S)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return None
    return made.decode().strip() if process.returncode == 0 else None


def _batch_gnupg(root: str, folder: Path) -> list[str]:
    """Give the options that make GnuPG fail where its agent would prompt. git can pass it none, so a script does."""
    kind = git.lookup(root, "config", "gpg.format") or "openpgp"
    names = rf"^gpg\.({'openpgp.program|program' if kind == 'openpgp' else f'{kind}.program'})$"
    configured = (git.lookup(root, "config", "--get-regexp", names) or "").rpartition("\n")[2].partition(" ")[2]
    program = configured or {"openpgp": "gpg", "x509": "gpgsm"}.get(kind, "")
    if os.path.basename(program) not in _GNUPG:
        return []
    script = folder / "gpg"
    script.write_text(f'#!/bin/sh\nexec {shlex.quote(program)} --batch --no-tty --pinentry-mode loopback "$@"\n')
    script.chmod(0o700)
    return ["-c", f"gpg.{kind}.program={script}"]
