"""Proposing blocks from a repository's folders."""

from collections import defaultdict
from collections.abc import Sequence

MAX_BLOCKS = 10
DOMINANT_SHARE = 0.4
"""A folder with more of the files than this is split into its own folders, if it is mostly folders."""
MIN_FILES_TO_SPLIT = 12
MAX_LOOSE_FILES = 15
REST = "root"
"""The block of the top-level files, and of folders too small for a block of their own."""
_CONTAINERS = frozenset({"src", "lib", "packages", "crates", "apps", "services", "modules", "internal", "pkg"})
_NEVER_SPLIT = frozenset({"test", "tests", "spec", "doc", "docs", "examples", "vendor", "third_party", "node_modules"})


def propose(files: Sequence[str]) -> dict[str, list[str]]:
    """Divide `files` into blocks, and give each block's name with its paths. Every file lies in exactly one."""
    folders, rest = _children("", files)
    rest += [folder for folder in folders if folder.startswith(".")]
    folders = {folder: inside for folder, inside in folders.items() if not folder.startswith(".")}
    leftovers: dict[str, list[str]] = {}
    for folder in sorted(folders, key=lambda name: -len(folders[name])):
        parts, loose = _parts(folder, folders[folder])
        room = MAX_BLOCKS - 1 - len(folders) - len(leftovers)
        if room >= 2 and len(parts) >= 2 and _worth_splitting(folder, len(folders[folder]), len(loose), len(files)):
            largest = _by_size(parts)
            del folders[folder]
            folders |= {part: parts[part] for part in largest[:room]}
            if remaining := loose + largest[room:]:
                leftovers[folder] = remaining
    largest = _by_size(folders)
    room = MAX_BLOCKS - 1 - len(leftovers)
    blocks = {folder: [folder] for folder in largest[:room]} | leftovers
    if rest := rest + largest[room:]:
        blocks[REST] = blocks.get(REST, []) + rest
    return {name: sorted(blocks[name]) for name in sorted(blocks)}


def _worth_splitting(folder: str, size: int, loose: int, total: int) -> bool:
    if folder in _NEVER_SPLIT or loose > MAX_LOOSE_FILES:
        return False
    return folder in _CONTAINERS or (size >= MIN_FILES_TO_SPLIT and size > DOMINANT_SHARE * total)


def _parts(folder: str, files: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
    """The folders and files in `folder`, looking through a chain such as `src/main/java/org`."""
    parts, loose = _children(f"{folder}/", files)
    return _parts(*next(iter(parts.items()))) if len(parts) == 1 and not loose else (parts, loose)


def _children(prefix: str, files: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
    folders, loose = defaultdict(list), []
    for path in files:
        name, slash, _ = path.removeprefix(prefix).partition("/")
        if slash:
            folders[prefix + name].append(path)
        else:
            loose.append(path)
    return dict(folders), loose


def _by_size(folders: dict[str, list[str]]) -> list[str]:
    return sorted(folders, key=lambda folder: (-len(folders[folder]), folder))
