"""Watching fenced files that git ignores, such as `.env`, or was told not to look at."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from remit.adapters.git import program
from remit.adapters.git.snapshots import content_id, path_name
from remit.domain.paths import covering, is_glob

# A larger ignored folder is watched as a whole, so that a fence cannot swell the log.
MAX_FILES_WATCHED_SINGLY = 200
# A glob such as `*.pem` could match in any ignored folder, and a packet cannot wait for a search of a large one.
MAX_FILES_SEARCHED = 500

# Running the tests of a fenced folder must not be a breach, so these count only where a fence names them.
_BY_PRODUCT_FOLDERS = frozenset(
    {
        *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".venv", "venv"),
        *("node_modules", ".cache", ".next", ".turbo", ".gradle", "coverage", "htmlcov"),
        *("build", "_build", "dist", "obj", "out", "target"),
    }
)
_BY_PRODUCT_ENDINGS = (".pyc", ".o", ".class", ".log", ".swp", ".tsbuildinfo", ".egg-info", ".coverage", ".DS_Store")


def guarded_files(root: str, ignored: Sequence[bytes], fences: Sequence[str]) -> dict[str, str]:
    """The content id of each fenced file that git's status omits. `ignored` is its list of files and folders."""
    base = os.fsencode(root)
    found: dict[str, str | None] = {}
    for entry in (*ignored, *_overlooked(root)) if fences else ():
        name = path_name(entry)
        if not entry.endswith(b"/"):
            found |= {name: content_id(base, entry, None)} if _watched(name, fences) else {}
        elif len(files := _fenced_inside(base, entry, fences)) <= MAX_FILES_WATCHED_SINGLY:
            found |= {path_name(file): content_id(base, file, None) for file in files}
        else:
            found[path_name(os.path.commonpath(files))] = _folder_id(base, files)
    return {name: content for name, content in found.items() if content}


def _overlooked(root: str) -> list[bytes]:
    """Tracked files marked assume-unchanged or skip-worktree, as a local copy of a settings file often is."""
    entries = program.run(root, "ls-files", "-v", "-z").stdout.split(b"\0")
    return [entry[2:] for entry in entries if entry[:1] in (b"h", b"s", b"S")]


def _fenced_inside(base: bytes, folder: bytes, fences: Sequence[str]) -> list[bytes]:
    name = path_name(folder)
    files: Iterable[bytes] = ()
    if _watched(name, fences) or any(fence.startswith(name) for fence in fences):
        files = _walk(base, folder)
    elif any(map(is_glob, fences)) and not any(map(_is_by_product, name.split("/"))):
        first = list(islice(_walk(base, folder), MAX_FILES_SEARCHED + 1))
        files = first if len(first) <= MAX_FILES_SEARCHED else ()
    return [file for file in files if _watched(path_name(file), fences)]


def _is_by_product(name: str) -> bool:
    return name in _BY_PRODUCT_FOLDERS or name.endswith(_BY_PRODUCT_ENDINGS)


def _watched(path: str, fences: Sequence[str]) -> bool:
    parts = path.rstrip("/").split("/")
    for depth, part in reversed(list(enumerate(parts))):
        if _is_by_product(part):
            above = "/".join(parts[:depth])
            fences = [fence for fence in fences if not covering([fence], f"{above}/any".lstrip("/"))]
            break
    return covering(fences, path) is not None


def _walk(base: bytes, folder: bytes) -> Iterator[bytes]:
    for parent, folders, files in os.walk(os.path.join(base, folder)):
        if b".git" in folders or b".git" in files:  # Another repository, or another agent's worktree.
            folders.clear()
            continue
        folders.sort()
        yield from (os.path.relpath(os.path.join(parent, name), base) for name in sorted(files))


def _folder_id(base: bytes, files: Sequence[bytes]) -> str:
    digest = hashlib.sha256()
    for file in files:
        try:
            found = os.lstat(os.path.join(base, file))
        except OSError:
            continue
        digest.update(b"%b\0%d %d\0" % (file, found.st_size, found.st_mtime_ns))
    return digest.hexdigest()
