"""Finding the files that a piece of text names: as a path, a stack frame, a link or a module."""

import re
from collections.abc import Iterator, Sequence

from remit.domain.ranking.frames import Frame
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.words import name_key

TOKEN = re.compile(r"[\w@~*./\\-]+(?:::\w+)*")
_SEPARATOR = re.compile(r"[./]|::")

MAX_MENTIONS = 200
ASIDE = 0.4
"""What a mention counts for outside the statement of the task, as in "read CONTRIBUTING.md first"."""
MODULE = 0.3
OUTER_FRAME = 0.7
"""A trace's innermost frame in the repository counts in full, and its callers this much."""


def mentions(tree: Tree, text: str, statement: str, trace: Sequence[Frame]) -> dict[int, float]:
    """How surely the text names each file. An ambiguous name is shared among its files."""
    stated = _tokens(statement)
    frames = [token for frame in trace if files_named(tree, token := tidy(frame.path))]
    framed = {token: 1.0 if token == frames[0] else OUTER_FRAME for token in frames}
    tokens = framed | {token: 1.0 for token in stated if token not in framed}
    tokens |= {token: ASIDE for token in _tokens(text) if token not in tokens}
    named: dict[int, float] = {}
    for token in [token for token in tokens if _SEPARATOR.search(token) or token in tree.numbers][:MAX_MENTIONS]:
        files, strength = files_named(tree, token), tokens[token]
        if not files:
            files, strength = list(set(modules_named(tree, token))), MODULE * strength
        for file in files:
            named[file] = max(named.get(file, 0.0), strength / len(files))
    return named


def _tokens(text: str) -> Iterator[str]:
    return map(tidy, dict.fromkeys(TOKEN.findall(text)))


def tidy(token: str) -> str:
    """A token without the sentence's full stop, Markdown's emphasis, an editor's `@` or Windows' backslashes."""
    token = token.replace("\\", "/").rstrip(".")
    if token.startswith("**") and token.endswith("**") and not token.startswith("**/"):
        token = token[2:-2].rstrip(".")
    return token.removeprefix("@").removeprefix("./")


def files_named(tree: Tree, token: str) -> list[int]:
    """The files whose path ends with `token`, or the one with which it ends, as a frame or a link does."""
    segments = token.partition("::")[0].split("/")
    for start in range(max(0, len(segments) - 16), len(segments)):
        tail = "/".join(segments[start:])
        # Another folder's namesake is not the root's file, but an absolute path may end with one.
        if tail in tree.numbers and (start == 0 or "/" in tail or _is_absolute(segments)):
            return [tree.numbers[tail]]
    name = segments[-1].lower()
    if "." not in name and len(segments) == 1:
        return []
    shared = {file: _shared_tail(tree.paths[file].lower().split("/"), segments) for file in namesakes(tree, name)}
    most = max(shared.values(), default=0)
    return [file for file, count in shared.items() if count == most >= min(2, len(segments))]


def modules_named(tree: Tree, token: str) -> Iterator[int]:
    """The files that a qualified name such as `shop.cart.Cart` or `shop::cart` leads through."""
    segments = [segment for segment in _SEPARATOR.split(token) if segment][-6:]
    for end in range(2, len(segments) + 1):
        for file in tree.postings(Field.SUBJECT + name_key(segments[end - 1])).counts:
            if name_key(segments[end - 2]) in map(name_key, tree.paths[file].split("/")[:-1]):
                yield file


def namesakes(tree: Tree, name: str) -> list[int]:
    """The files whose name is the same as `name` up to the first dot."""
    return list(tree.postings(Field.STEM + name_key(name.lstrip(".").partition(".")[0])).counts)


def _is_absolute(segments: list[str]) -> bool:
    return segments[0] in ("", "~", "..") and not {"site-packages", "node_modules", "lib"} & set(segments)


def _shared_tail(path: list[str], segments: list[str]) -> int:
    count = 0
    for ours, theirs in zip(reversed(path), reversed(segments), strict=False):
        if ours != theirs.lower():
            break
        count += 1
    return count
