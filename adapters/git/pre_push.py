"""The owner's pre-push hook. It runs on each push, but never with a file of it that a candidate has changed."""

import os
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from remit.adapters.git import hooks
from remit.adapters.git import program as git
from remit.domain.missions.letters import Work
from remit.domain.missions.pre_commit import SETTINGS_FILES
from remit.service.ports.remotes import ChangedHook

NAME = "pre-push"
_LFS_SETTINGS = ".lfsconfig"
_MAX_SCRIPT_BYTES = 256 * 1024
_SCRIPT_ENDINGS = ("", ".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".rb")
_TASK_FILES = {
    **dict.fromkeys(("Makefile", "makefile", "GNUmakefile"), ("make",)),
    **dict.fromkeys(("justfile", "Justfile", ".justfile"), ("just",)),
    **dict.fromkeys(("Taskfile.yml", "Taskfile.yaml"), ("task",)),
    "package.json": ("npm", "pnpm", "yarn", "bun"),
    "tox.ini": ("tox",),
    "noxfile.py": ("nox",),
    "Rakefile": ("rake",),
}
"""Each with the programs that take their commands from it, though no script names it."""
_GIT_DIR_STAND_IN = ".remit-git"
"""As deep in a worktree as `.git` is, so that a hook's relative links and paths lead to that worktree's files."""


def changed(root: str, target: str, held: str | None, candidates: Sequence[Work]) -> ChangedHook | None:
    """Find the hook's files that the checkout has from a candidate, and the last commit before any was changed.

    They came with the branch that is checked out, with one of `candidates`, or with a landing since `held`.
    """
    owners, parts = git.text(root, "rev-parse", "--verify", f"refs/heads/{target}"), files(root)
    search = ("rev-list", "--parents", "--min-parents=1", "--topo-order", "--grep=^Remit-Mission: ", owners)
    landings = map(str.split, git.text(root, *search, *([f"^{held}"] if held else ()), "--").splitlines())
    changes = [(owners, "HEAD"), *((before, landed) for landed, before, *_ in landings)]
    changes += (
        (each.base, each.commit) for each in candidates if each.base and git.is_ancestor(root, each.commit, owners)
    )
    paths = set[str]()
    for before, after in changes:
        if touched := git.changed_paths(root, before, after, "--", *parts):
            paths.update(touched)
            owners = before if git.is_ancestor(root, before, owners) else owners
    return ChangedHook(tuple(sorted(paths)), owners) if paths else None


def restore(root: str, tree: str, hook: ChangedHook) -> None:
    """Give a scratch worktree the owner's versions of the hook's files, and of those that only these versions run."""
    left, paths = set(git.changed_paths(tree, hook.owners, "HEAD")), set(hook.paths)
    owners = git.fields(git.run(tree, "ls-tree", "-r", "-z", "--name-only", hook.owners).stdout)
    while paths := paths & left:
        git.run(tree, "restore", f"--source={hook.owners}", "--staged", "--worktree", "--", *paths)
        left -= paths
        paths = _files_of(_copy_into(Path(tree), Path(root)), Path(tree).resolve(), owners)


@contextmanager
def hooks_folder(root: str, tree: str | None) -> Iterator[str]:
    """Make a folder whose only hook runs the owner's pre-push, as `tree` has it if one is given."""
    script = _copy_into(Path(tree), Path(root)) if tree else Path(hooks.folder_of(root), NAME)
    common_dir = Path(git.common_dir(root))
    if script.is_file() and os.access(script, os.X_OK):
        run = f'{shlex.quote(str(script))} "$@"'
    else:  # With no hook to upload them, a push would send pointers to large files that the remote lacks.
        run = 'git lfs pre-push "$@"' if any(common_dir.glob("lfs/objects/*")) else "true"
    with TemporaryDirectory(prefix="remit-hooks-", dir=common_dir) as folder:
        unset = "unset GIT_CONFIG_PARAMETERS GIT_LITERAL_PATHSPECS GIT_NO_LAZY_FETCH GIT_DIR GIT_WORK_TREE"
        hook = Path(folder, NAME)
        hook.write_bytes(os.fsencode(f"#!/bin/sh\n{unset}\ncd {shlex.quote(tree or root)} && exec {run}\n"))
        hook.chmod(0o700)
        yield folder


def files(root: str) -> set[str]:
    """Find the checkout's files that make up the hook: its script, its manager's settings, and those that they run."""
    top, script = Path(root).resolve(), Path(hooks.folder_of(str(Path(root).resolve())), NAME)
    return _files_of(script, top, git.fields(git.run(root, "ls-files", "-z").stdout))


def _files_of(script: Path, top: Path, tracked: Sequence[str]) -> set[str]:
    by_name = defaultdict[str, list[str]](list)
    for path in tracked:
        by_name[path.rpartition("/")[2]].append(path)
    found = [script]
    if script.exists():
        found += (top / path for path in (f".husky/{NAME}", *filter(SETTINGS_FILES.fullmatch, tracked)))
        found += (file for file in [top / "package.json"] if NAME in _text_of(file))
    for file in found:
        # A script reaches another by way of any variable, so the file's name has to do.
        words = set(re.findall(r"[\w.-]+", _text_of(file) if _names_programs(file) else ""))
        named = {top / path for word in words for path in by_name.get(word, ())}
        if file.name in _TASK_FILES:  # It names the sources too, which are what the hook is there to check.
            named = {each for each in named if each.suffix == ".sh" or os.access(each, os.X_OK)}
        named |= {top / name for name, runners in _TASK_FILES.items() if not words.isdisjoint(runners)}
        found += named.difference(found)
    places = {Path(spell(file)) for file in found for spell in (os.path.normpath, os.path.realpath)}
    return {_LFS_SETTINGS, *(place.relative_to(top).as_posix() for place in places if place.is_relative_to(top))}


def _names_programs(file: Path) -> bool:
    is_script = file.suffix in _SCRIPT_ENDINGS or os.access(file, os.X_OK)
    return is_script or file.name in _TASK_FILES or SETTINGS_FILES.fullmatch(file.name) is not None


def _text_of(file: Path) -> str:
    return file.read_text(errors="replace") if file.is_file() and file.stat().st_size <= _MAX_SCRIPT_BYTES else ""


def _copy_into(tree: Path, root: Path) -> Path:
    """Give `tree` what git does not track of the hooks' folder, pointed at its own files. Return the hook's place."""
    root, folder = root.resolve(), Path(os.path.abspath(hooks.folder_of(str(root.resolve()))))
    inside = folder.relative_to(root).parts if folder.is_relative_to(root) else (".git", "hooks")
    copy = tree.joinpath(*(_GIT_DIR_STAND_IN if part == ".git" else part for part in inside))
    real = Path(os.path.realpath(folder))
    if real != folder and real.is_relative_to(root) and not real.is_relative_to(root / ".git"):
        copy = tree / real.relative_to(root)  # The folder is a link to one of the repository's.
    tracked = {root / path for path in git.fields(git.run(str(root), "ls-files", "-z").stdout)}
    for file in real.rglob("*"):
        new = copy / file.relative_to(real)
        if file in tracked or os.path.lexists(new) or not (file.is_file() or file.is_symlink()):
            continue
        new.parent.mkdir(parents=True, exist_ok=True)
        source = Path(os.path.realpath(file))
        if source in tracked:
            new.symlink_to(tree / source.relative_to(root))
        elif source.is_file():
            new.write_bytes(_pointed_at(tree, root, tracked, source.read_bytes()))
            shutil.copymode(source, new)
    return copy / NAME


def _pointed_at(tree: Path, root: Path, tracked: Collection[Path], script: bytes) -> bytes:
    """Replace the absolute paths by which a script names the checkout or its tracked files."""

    def moved(found: re.Match[bytes]) -> bytes:
        is_tracked = not found[1] or Path(os.fsdecode(found[0])) in tracked
        return bytes(tree) + found[1] if is_tracked else found[0]

    return re.sub(re.escape(bytes(root)) + rb"((?:/[\w.-]+)*)(?![\w.-])", moved, script)
