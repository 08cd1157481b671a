"""Running git so that the caller's environment cannot redirect it."""

import os
import subprocess
from collections.abc import Collection, Mapping

from remit.domain.refusals import Code, Refusal

# What `git rev-parse --local-env-vars` lists. Inside one of git's own hooks these point at another repository.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("ALTERNATE_OBJECT_DIRECTORIES", "COMMON_DIR", "CONFIG", "CONFIG_COUNT", "CONFIG_PARAMETERS", "DIR"),
        *("GRAFT_FILE", "IMPLICIT_WORK_TREE", "INDEX_FILE", "NO_REPLACE_OBJECTS", "OBJECT_DIRECTORY", "PREFIX"),
        *("REPLACE_REF_BASE", "SHALLOW_FILE", "WORK_TREE"),
    )
)
_DATABASE_VARIABLES = ("REMIT_DATABASE_URL", "PGPASSWORD")
_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
# Remit runs none of a repository's hooks or monitors, and reaches no network, even for a partial clone.
PROGRAM = ("git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")


def unbound_environment() -> dict[str, str]:
    """This process's environment, less what ties git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Git's own environment. It runs a repository's filters, which have no business with Remit's database."""
    inherited = {name: value for name, value in unbound_environment().items() if name not in _DATABASE_VARIABLES}
    return inherited | _SETTINGS | dict(extra or {})


def run(
    cwd: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, ok: Collection[int] = (0,)
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `cwd`, and refuse unless it exits with a status in `ok`."""
    command = [*PROGRAM, "-C", cwd, *args]
    try:
        done = subprocess.run(command, input=stdin, env=environment(env), capture_output=True, check=False)
    except FileNotFoundError:
        raise Refusal(Code.GIT_FAILED, "git is not on the PATH.", "Install git 2.38 or later.") from None
    if done.returncode not in ok:
        said = done.stderr.decode(errors="replace").strip()
        raise Refusal(
            Code.GIT_FAILED, f"git {args[0]} failed: {said}", "Mend what git names, then try again.", directory=cwd
        )
    return done


def text(cwd: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    return run(cwd, *args, stdin=stdin, env=env).stdout.decode(errors="replace").strip()


def lookup(cwd: str, *args: str) -> str | None:
    """The answer to a question that git may answer with "there is none"."""
    done = run(cwd, *args, ok=(0, 1, 128))
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else None


def fields(output: bytes) -> list[str]:
    """Split `-z` output. A byte that is not UTF-8 becomes an escape, so that every name can be stored."""
    return output.decode(errors="backslashreplace").split("\0")[:-1]
