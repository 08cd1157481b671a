"""Seeds: files, folders or symbols from which the caller knows that the work starts."""

from collections.abc import Sequence

from remit.domain.paths import is_glob, matches
from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.mentions import files_named, modules_named, namesakes, tidy
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.words import WORD, name_key, terms_in
from remit.domain.refusals import Code, Refusal

MAX_SUGGESTIONS = 5


def files_of(tree: Tree, seed: str) -> list[int]:
    """Find a seed's files by the first reading that fits: a path, a folder or glob, a symbol, a module."""
    token = tidy(seed.strip())
    path, colon, _ = token.partition(":")  # As in `cart.py:12` or `cart.py::total`.
    files = files_named(tree, token) or (files_named(tree, path) if colon else [])
    if not files and ("/" in token or is_glob(token)):
        files = _under(tree, token)
    return files or _defining(tree, token) or _under(tree, token) or _modules(tree, token)


def unresolvable(tree: Tree, seeds: Sequence[str]) -> Refusal:
    near = {seed: _near(tree, seed) for seed in seeds}
    suggestions = list(dict.fromkeys(name for names in near.values() for name in names))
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


def _defining(tree: Tree, symbol: str) -> list[int]:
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
