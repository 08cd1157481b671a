"""Writing a tree's shelf: whole, or as a patch on a base that is nearly the same."""

import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import msgpack

from remit.adapters.codemap.cache import Memo, Shelf
from remit.adapters.codemap.contents import Contents
from remit.adapters.codemap.languages.outline import Outline
from remit.adapters.codemap.languages.registry import Resolver, is_configuration, language_of
from remit.adapters.codemap.reader import Reader, memo_key
from remit.adapters.codemap.readings import UNREAD, Reading, import_keys
from remit.adapters.codemap.stored_tree import (
    BLOBS,
    CATALOGUE,
    DEFINITIONS,
    IMPORTERS,
    IMPORTS,
    POSTING,
    WORDING,
    Catalogue,
    StoredTree,
)
from remit.domain.ranking.kinds import FileKind, kind_of, split, subject_of
from remit.domain.ranking.tree import Field
from remit.domain.ranking.words import name_key, terms_in

_ENTRY_STEMS = ("__init__", "index", "mod", "lib", "main")
_WHOLE_PACKAGE_SUFFIXES = ("go",)

_Row = tuple[str, int, bytes | bytearray]


def fingerprint_of(listing: Mapping[str, str]) -> str:
    return hashlib.sha256(msgpack.encode(listing, order="sorted")).hexdigest()[:16]


def write_base(file: Path, contents: Contents, reader: Reader) -> None:
    paths = sorted(contents.listing)
    numbers = {path: number for number, path in enumerate(paths)}
    readings = reader.readings(paths)
    resolver = _resolver(contents, reader, readings)
    imports = [sorted(numbers[target] for target in resolver.imports(path)) for path in paths]
    importers: list[list[int]] = [[] for _ in paths]
    for number, targets in enumerate(imports):
        for target in targets:
            importers[target].append(number)
    kinds = bytes(_kind(path, readings[path]) for path in paths)
    catalogue = Catalogue(fingerprint_of(contents.listing), paths, kinds, [readings[path].length for path in paths])
    edges = _edge_rows(dict(enumerate(imports)), dict(enumerate(importers)))
    rows = [_row(CATALOGUE, catalogue), _row(BLOBS, contents.listing), *edges]
    Shelf.write(file, [*rows, *_file_rows(readings, numbers, Counter())])


def write_patch(file: Path, base: StoredTree, contents: Contents, reader: Reader, memo: Memo) -> None:
    """Write what differs from a base. A file that the base knows keeps its number, and a new one takes the next."""
    before, after = base.listing(), contents.listing
    changed = sorted({path for path, _ in before.items() ^ after.items()})
    old = _old_readings(base, {path: before[path] for path in changed if path in before}, memo)
    new = reader.readings([path for path in changed if path in after])
    added = [path for path in new if path not in before]
    numbers = base.numbers | {path: number for number, path in enumerate(added, len(base.paths))}
    paths = base.paths + added
    kinds = bytearray(base.kinds) + bytes(len(added))
    lengths = base.lengths + [0] * len(added)
    for path in changed:
        reading, number = new.get(path, UNREAD), numbers[path]
        paths[number] = path if path in new else ""
        kinds[number] = _kind(path, reading)
        lengths[number] = reading.length
    lost = Counter(key for path, reading in old.items() for key in (*reading.keys.split(), *_path_keys(path)))
    suspects = [path for path in _may_resolve_differently(base, old, new) if path in after]
    resolver = _resolver(contents, reader, reader.readings(suspects))
    imports = {numbers[path]: {numbers[target] for target in resolver.imports(path)} for path in suspects}
    imports |= {numbers[path]: set() for path in changed if path not in after}
    catalogue = Catalogue(
        fingerprint_of(after), paths, bytes(kinds), lengths, base.name, tuple(numbers[path] for path in old)
    )
    edges = _edge_rows(imports, _patched_importers(base, imports))
    Shelf.write(file, [_row(CATALOGUE, catalogue), *edges, *_file_rows(new, numbers, lost)])


def _old_readings(base: StoredTree, blobs: Mapping[str, str], memo: Memo) -> dict[str, Reading]:
    """Recall the readings that the base was made from, or raise `KeyError` if the memo no longer has them."""
    keys = {
        path: memo_key(path, blob) for path, blob in blobs.items() if base.kinds[base.numbers[path]] != FileKind.OPAQUE
    }
    remembered = memo.get(keys.values(), Reading)
    return {path: remembered[keys[path]] if path in keys else UNREAD for path in blobs}


def _may_resolve_differently(base: StoredTree, old: Mapping[str, Reading], new: Mapping[str, Reading]) -> set[str]:
    """The changed files, and every file whose imports could lead to, through or past one of them."""
    if any(map(is_configuration, (*old, *new))):
        return {*base.numbers, *new}
    keys: set[str] = set()
    folders: set[str] = set()
    files: set[int] = set()
    for path in old.keys() | new.keys():
        was, now = (_offers(side[path].outline) if path in side else None for side in (old, new))
        if was == now:
            continue
        folder, stem, _ = split(path)
        for name in (was or set()) ^ (now or set()):
            keys.update((*terms_in(name)[-1:], *import_keys(name)))
        if path in old:
            files.update(base.importers(base.numbers[path]))
        if was is None or now is None:
            keys.update(import_keys(stem))
            if _answers_for_its_folder(path, base):
                keys.update(import_keys(folder.rpartition("/")[2]))
            folders.add(folder)
    if folders:
        files.update(number for number, path in enumerate(base.paths) if path.rpartition("/")[0] in folders)
        upward = base.postings(Field.IMPORT).counts
        files.update(number for number in upward if base.paths[number].startswith(tuple(folders)))
    files.update(file for key in keys for file in base.postings(key).counts)
    return {*new, *(base.paths[file] for file in files)}


def _answers_for_its_folder(path: str, base: StoredTree) -> bool:
    """Whether an import that names only the folder could be changed by this file's coming or going.

    A top package's name is in every import, so assuming that it could would resolve the whole tree again.
    """
    folder, stem, suffix = split(path)
    has_company = any(other != path and other.startswith(f"{folder}/") for other in base.paths)
    return stem in _ENTRY_STEMS or suffix in _WHOLE_PACKAGE_SUFFIXES or not has_company


def _offers(outline: Outline) -> set[str]:
    """The names by which another file could come to depend on this one."""
    passed_on = (f"{binding.module} {binding.name} {binding.alias}" for binding in outline.bindings if binding.alias)
    return {*(definition.name for definition in outline.definitions), *passed_on, *outline.package.split()}


def _patched_importers(base: StoredTree, imports: Mapping[int, set[int]]) -> dict[int, set[int]]:
    known = len(base.paths)
    importers: dict[int, set[int]] = {number: set() for number in imports if number >= known}
    for number, targets in imports.items():
        for target in targets.symmetric_difference(base.imports(number) if number < known else ()):
            if target not in importers:
                importers[target] = set(base.importers(target))
            importers[target] ^= {number}
    return importers


def _resolver(contents: Contents, reader: Reader, at_hand: Mapping[str, Reading]) -> Resolver:
    def outline_of(path: str) -> Outline | None:
        if path not in contents.listing or language_of(path) is None:
            return None
        return (at_hand.get(path) or reader.readings([path])[path]).outline

    return Resolver(contents.listing.keys(), outline_of, contents.read)


def _kind(path: str, reading: Reading) -> FileKind:
    return kind_of(path) if reading.kind is None else reading.kind


def _path_keys(path: str) -> set[str]:
    folder, stem, _ = split(path)
    name = path.rpartition("/")[2]
    words = (Field.FILE_NAME + term for term in terms_in(name.rpartition(".")[0] or name))
    return {*_folder_keys(folder), *words, Field.STEM + name_key(stem), Field.SUBJECT + subject_of(path)}


@lru_cache(maxsize=64)
def _folder_keys(folder: str) -> list[str]:
    return [Field.FOLDER + term for term in terms_in(folder)]


def _file_rows(readings: Mapping[str, Reading], numbers: Mapping[str, int], lost: Counter[str]) -> Iterator[_Row]:
    postings: defaultdict[str, bytearray] = defaultdict(bytearray, {key: bytearray() for key in lost})
    pack = POSTING.pack
    for path, reading in readings.items():
        number = numbers[path]
        yield _row(DEFINITIONS.format(number), reading.spans)
        yield _row(WORDING.format(number), reading.wording)
        counts, regions = memoryview(reading.counts).cast("I"), memoryview(reading.regions).cast("Q")
        for key, count, where in zip(reading.keys.split(), counts, regions, strict=True):
            postings[key] += pack(number, count, where)
        for key in _path_keys(path):
            postings[key] += pack(number, 1, 0)
    for key, packed in postings.items():
        yield key, len(packed) // POSTING.size - lost.get(key, 0), packed


def _edge_rows(imports: Mapping[int, Collection[int]], importers: Mapping[int, Collection[int]]) -> Iterator[_Row]:
    for key, edges in ((IMPORTS, imports), (IMPORTERS, importers)):
        for number, others in edges.items():
            yield key.format(number), 0, array("I", others).tobytes()


def _row(key: str, value: object) -> _Row:
    return key, 0, msgpack.encode(value)
