"""Running git so that the caller's environment cannot redirect it."""

import os
import re
import subprocess
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache

from remit.adapters.git.pointer_files import common_dir_at, git_dir_at
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask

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
_WRITES_THROUGH_FILTERS = frozenset({"read-tree", "checkout", "checkout-index", "add", "--add"})
_PROGRAM_NOT_FOUND = re.compile(rb"external filter|filter '.*' failed|: (?:command )?not found|cannot run ")
_OPTION_OR_ID = r"-.*|[0-9a-f]{40,64}(?:\^\{tree\})?"

PATH_SOURCES: set[Callable[[], list[str]]] = set()
"""Each open home's way to read the PATHs that its owner saved. Cron's own lacks a filter such as git-lfs."""


def unbound_environment() -> dict[str, str]:
    """This process's environment, less what ties git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def environment(extra: Mapping[str, str] | None = None, *, with_saved_paths: bool = True) -> dict[str, str]:
    """Git's own environment. It runs a repository's filters, which have no business with Remit's database."""
    inherited = {name: value for name, value in unbound_environment().items() if name not in _DATABASE_VARIABLES}
    if with_saved_paths and (paths := [path for read in tuple(PATH_SOURCES) for path in read()]):
        # A relative folder would be looked for in an agent's worktree.
        saved = (folder for path in paths for folder in path.split(os.pathsep) if os.path.isabs(folder))
        inherited["PATH"] = os.pathsep.join(dict.fromkeys((*os.get_exec_path(), *saved)))
    return inherited | _SETTINGS | dict(extra or {})


def run(
    cwd: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, ok: Collection[int] = (0,)
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `cwd`, and refuse unless it exits with a status in `ok`."""

    def attempt(with_saved_paths: bool) -> subprocess.CompletedProcess[bytes]:
        command, variables = [*PROGRAM, "-C", cwd, *args], environment(env, with_saved_paths=with_saved_paths)
        return subprocess.run(command, input=stdin, env=variables, capture_output=True, check=False)

    # The saved paths are in the log, so a command that can be repeated gets them only once it has missed a program.
    writes = not _WRITES_THROUGH_FILTERS.isdisjoint(args)
    try:
        done = attempt(with_saved_paths=writes)
        if not writes and _PROGRAM_NOT_FOUND.search(done.stderr):
            done = attempt(with_saved_paths=True)
    except FileNotFoundError:
        raise Refusal(Code.GIT_FAILED, "git is not on the PATH.", "Install git 2.38 or later.") from None
    if done.returncode not in ok:
        said = mask(done.stderr.decode(errors="replace").strip())  # A filter or a remote may say anything.
        name = next(word for word in args[::2] if word != "-c")
        message = f"git {name} failed: {said}"
        raise Refusal(Code.GIT_FAILED, message, "Mend what git names, then try again.", directory=cwd)
    return done


def text(cwd: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    return run(cwd, *args, stdin=stdin, env=env).stdout.decode(errors="replace").strip()


def lookup(cwd: str, *args: str) -> str | None:
    """The answer to a question that git may answer with "there is none"."""
    done = run(cwd, *args, ok=(0, 1, 128))
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else None


def about_objects(cwd: str, command: str, *args: str) -> bytes:
    """Ask what commits or trees hold. Those named by their ids never change, so that answer is remembered."""
    if all(re.fullmatch(_OPTION_OR_ID, word) for word in args):
        return _remembered(cwd, command, *args)
    return run(cwd, command, *args).stdout


@lru_cache(maxsize=32)
def _remembered(cwd: str, *args: str) -> bytes:
    return run(cwd, *args).stdout


def tree_of(cwd: str, commit: str) -> str:
    return about_objects(cwd, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}").decode().strip()


def fields(output: bytes) -> list[str]:
    """Split `-z` output. A byte that is not UTF-8 becomes an escape, so that every name can be stored."""
    return output.decode(errors="backslashreplace").split("\0")[:-1]


def as_lines(items: Iterable[str]) -> bytes:
    """Write one item a line, for a command's standard input."""
    return "".join(f"{item}\n" for item in items).encode()


def is_ancestor(cwd: str, ancestor: str, commit: str) -> bool:
    """Whether `ancestor` is `commit` or comes before it. False if git knows either of them no more."""
    return lookup(cwd, "merge-base", "--is-ancestor", ancestor, commit) is not None


def common_dir(cwd: str) -> str:
    """The folder that all of a clone's worktrees share."""
    return common_dir_at(git_dir(cwd))


def git_dir(cwd: str) -> str:
    """The folder that holds one worktree's own head and index. git is asked only where `cwd` is no worktree's top."""
    return git_dir_at(cwd) or text(cwd, "rev-parse", "--absolute-git-dir")


def resolve(cwd: str, revision: str) -> str | None:
    """The id of the object that a ref or revision names, if it names one."""
    return lookup(cwd, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)


def has_commit(cwd: str, commit: str, env: Mapping[str, str] | None = None) -> bool:
    return run(cwd, "cat-file", "-e", f"{commit}^{{commit}}", env=env, ok=(0, 1, 128)).returncode == 0


def file_at(cwd: str, commit: str, path: str) -> bytes | None:
    """A file's content in a commit. None if the clone lacks the commit, or the commit has no such file."""
    done = run(cwd, "cat-file", "blob", f"{commit}:{path}", ok=(0, 128))
    return None if done.returncode else done.stdout


def changed_paths(cwd: str, *compared: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> list[str]:
    """List the paths that `diff-tree` finds changed. A renamed file counts under both of its names."""
    naming = ("-r", "-z", "--name-only", "--no-renames", "--no-commit-id")
    return fields(run(cwd, "diff-tree", *naming, *compared, stdin=stdin, env=env).stdout)


def conflicted_paths(cwd: str) -> list[str]:
    return fields(run(cwd, "diff-files", "-z", "--name-only", "--diff-filter=U").stdout)
