"""What the caller has said of where the work lies: seeds (files, folders or symbols), a scope and fences."""

import re
from collections.abc import Iterator, Mapping, Sequence

from remit.domain.limits import clip
from remit.domain.paths import covering, is_glob, matches
from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.mentions import files_named, modules_named, namesakes, tidy
from remit.domain.ranking.survey import Anchor, Query
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.words import WORD, name_key, terms_in
from remit.domain.refusals import Code, Refusal

MAX_POINTED_FILES = 4
"""A seed that names more files than this, such as a folder, only says where to look."""
ASKED_FOR_SHARE = 0.25
"""A file that a seed or the task names outright needs only this share of the usual probability to be expected."""
MAX_SUGGESTIONS = 5


class Bounds:
    def __init__(self, tree: Tree, query: Query, forbidden: Sequence[str]) -> None:
        self._tree = tree
        self._scope = query.scope
        self._closed = (*query.fences, *forbidden)
        self._resolved = {seed: _files_of(tree, seed) for seed in query.seeds}
        if query.seeds and not any(self._resolved.values()):
            raise _unresolvable(tree, query.seeds)
        self._covered = {pattern: _under(tree, pattern) for pattern in query.scope}
        self._inside = {file for files in self._covered.values() for file in files}
        self.seeds = {
            file: seed for seed, files in self._resolved.items() for file in files if not self._is_closed(file)
        }
        """The seed that names each file."""
        narrow = (files for files in self._resolved.values() if len(files) <= MAX_POINTED_FILES)
        self.pointed_at = {file for files in narrow for file in files if file in self.seeds}
        self.functions = {
            (file, index) for file in self.pointed_at for index in _functions_named(tree, file, self.seeds[file])
        }
        """Those that a seed names."""
        self.fillers = (self.seeds.keys() - self.pointed_at) or self._inside

    def is_open(self, file: int) -> bool:
        """Whether it may be offered. A scope of files that do not exist yet leaves the rest to be read."""
        return (not self._inside or file in self._inside or file in self.seeds) and not self._is_closed(file)

    def expected(self, anchors: Sequence[Anchor], named: Mapping[int, float], threshold: float) -> tuple[str, ...]:
        """The likely anchors in scope, or else the first. A declared file that is not there yet is to be made."""
        inside = [anchor for anchor in anchors if not self._scope or covering(self._scope, anchor.path)]
        asked_for = {self._tree.paths[file] for file in (*self.pointed_at, *(f for f in named if named[f] == 1))}
        likely = [
            anchor.path
            for anchor in inside
            if (anchor.probability or 0.0) >= threshold * (ASKED_FOR_SHARE if anchor.path in asked_for else 1)
        ]
        unmade = [
            pattern for pattern, files in self._covered.items() if not files and not covering(self._closed, pattern)
        ]
        files = [pattern for pattern in unmade if not is_glob(pattern) and "." in pattern.rpartition("/")[2]]
        return (*(likely or [anchor.path for anchor in inside[:1]]), *files) or tuple(unmade[:1])

    def gaps(self) -> Iterator[str]:
        if lost := [seed for seed, files in self._resolved.items() if not files]:
            yield f"No file or symbol was found for these seeds: {clip(', '.join(lost), 200)}."
        if shut := [seed for seed, files in self._resolved.items() if files and self.seeds.keys().isdisjoint(files)]:
            yield f"These seeds are fenced or forbidden, and were left out: {clip(', '.join(shut), 200)}."
        if empty := [pattern for pattern, files in self._covered.items() if not files]:
            yield f"In scope, but not there yet: {clip(', '.join(empty), 200)}."

    def _is_closed(self, file: int) -> bool:
        return covering(self._closed, self._tree.paths[file]) is not None


def _tidied(seed: str) -> str:
    """A link's `cart.py#L12` is read as `cart.py:12`."""
    return re.sub(r"#L(\d+)[-LC\d]*$", r":\1", tidy(seed.strip()))


def _files_of(tree: Tree, seed: str) -> list[int]:
    """Find a seed's files by the first reading that fits: a path, a folder or glob, a symbol, a module."""
    token = _tidied(seed)
    path, colon, _ = token.partition(":")  # As in `cart.py:12` or `cart.py::total`.
    files = files_named(tree, token) or (files_named(tree, path) if colon else [])
    if not files and ("/" in token or is_glob(token)):
        files = _under(tree, token)
    return files or _definers(tree, token) or _under(tree, token) or _modules(tree, token)


def _functions_named(tree: Tree, file: int, seed: str) -> list[int]:
    """The functions of a file that a seed such as `Cart.total`, `cart.py::total` or `cart.py:12` names."""
    path, colon, rest = _tidied(seed).partition(":")
    if files_named(tree, path) == [file] or "/" in path:
        seed = rest if colon else ""
    *owners, name = WORD.findall(seed) or [""]
    functions = list(enumerate(tree.functions(file)))
    if numbers := [int(word) for word in (*owners, name) if word.isdecimal() and len(word) < 10]:
        return [index for index, each in functions if each.line <= numbers[0] <= each.end_line]
    namesakes = [(index, each) for index, each in functions if WORD.findall(each.name)[-1:] == [name]]
    return [index for index, each in namesakes if [each.owner] == owners[-1:]] or [index for index, _ in namesakes]


def _unresolvable(tree: Tree, seeds: Sequence[str]) -> Refusal:
    suggestions = list(dict.fromkeys(name for seed in seeds for name in _near(tree, seed)))
    return Refusal(
        Code.SEEDS_UNRESOLVABLE,
        f"No file or symbol is named {' or '.join(seeds)}.",
        f"Did you mean {' or '.join(suggestions[:3])}?"
        if suggestions
        else "Check the spelling, or leave the seed out.",
        seeds=list(seeds),
        suggestions=suggestions,
    )


def _under(tree: Tree, pattern: str) -> list[int]:
    return [file for path, file in tree.numbers.items() if matches(pattern, path)]


def _modules(tree: Tree, token: str) -> list[int]:
    words = WORD.findall(token)
    if len(words) == 1:
        return namesakes(tree, token)
    last = name_key(words[-1]) if words else ""
    return [file for file in set(modules_named(tree, token)) if file in tree.postings(Field.SUBJECT + last).counts]


def _definers(tree: Tree, symbol: str) -> list[int]:
    """For `Cart.total`, the files that define `total` and also define, or are named, `Cart`."""
    *owners, name = WORD.findall(symbol) or [""]
    files = list(tree.postings(Field.DEFINES + name_key(name)).counts)
    if owners:
        owner = name_key(owners[-1])
        owning = {file for field in (Field.DEFINES, Field.SUBJECT) for file in tree.postings(field + owner).counts}
        mentioning = {file for term in terms_in(owners[-1])[-1:] for file in tree.postings(term).counts}
        files = [file for file in files if file in owning] or [file for file in files if file in mentioning]
    exact = [file for file in files if any(WORD.findall(span.name)[-1:] == [name] for span in tree.definitions(file))]
    return [file for file in exact if tree.kinds[file] != FileKind.FOREIGN] or exact or files


def _near(tree: Tree, seed: str) -> list[str]:
    """Paths and symbols spelt nearly the same."""
    from difflib import get_close_matches

    wanted = seed.rpartition("/")[2].lower()[:100]
    names: dict[str, str] = {}
    for path, file in sorted(tree.numbers.items(), reverse=True):
        names[path.rpartition("/")[2].lower()] = path
        if tree.kinds[file] in (FileKind.SOURCE, FileKind.TEST):
            names |= {span.name.lower(): span.name for span in tree.definitions(file)}
    return [names[match] for match in get_close_matches(wanted, names, MAX_SUGGESTIONS)]
