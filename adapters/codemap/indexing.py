"""Writing a tree's shelf: whole, or as a patch on a base that is nearly the same.

Rows are made one file at a time. Memory holds a little for each path, and nothing for each word or definition.
"""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from msgspec import msgpack

from remit.adapters.codemap.cache import Memo, Row, Shelf
from remit.adapters.codemap.contents import Contents
from remit.adapters.codemap.imports import Imports
from remit.adapters.codemap.inverter import Inverter
from remit.adapters.codemap.reader import Reader, memo_key
from remit.adapters.codemap.readings import UNREAD, Reading
from remit.adapters.codemap.spill_file import SpillFile
from remit.adapters.codemap.stale_imports import StaleImports
from remit.adapters.codemap.stored_tree import (
    BLOBS,
    CATALOGUE,
    DEFINITIONS,
    FUNCTIONS,
    IMPORTERS,
    IMPORTS,
    WORDING,
    Catalogue,
    StoredTree,
)
from remit.domain.ranking.kinds import FileKind, kind_of, split, subject_of
from remit.domain.ranking.tree import Field
from remit.domain.ranking.words import name_key, terms_in

_Rows = Generator[Row, None, None]


def fingerprint_of(listing: Mapping[str, str]) -> str:
    return hashlib.sha256(msgpack.encode(listing, order="sorted")).hexdigest()[:16]


def changed_paths(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str | None]:
    """The paths that differ between two listings, in order, each with the blob id that it had before."""
    differing = [path for path, blob in after.items() if before.get(path) != blob]
    return {path: before.get(path) for path in sorted([*differing, *(path for path in before if path not in after)])}


def write_base(file: Path, contents: Contents, reader: Reader) -> None:
    with closing(SpillFile(file.parent)) as spill, closing(_base_rows(contents, reader, spill)) as rows:
        Shelf.write(file, rows)


def write_patch(
    file: Path, base: StoredTree, changed: Mapping[str, str | None], contents: Contents, reader: Reader, memo: Memo
) -> None:
    """Write what differs from a base, or raise `KeyError` if the memo has lost a reading that it was made from."""
    with (
        closing(SpillFile(file.parent)) as spill,
        closing(_patch_rows(base, changed, contents, reader, memo, spill)) as rows,
    ):
        Shelf.write(file, rows)


def _base_rows(contents: Contents, reader: Reader, spill: SpillFile) -> _Rows:
    yield _row(BLOBS, contents.listing)
    paths, kinds, lengths = sorted(contents.listing), bytearray(), []
    inverter, imports = Inverter(spill), Imports(contents, reader, spill)
    with closing(reader.readings(paths)) as readings:
        for number, (path, reading) in enumerate(readings):
            yield from _file_rows(number, reading)
            _invert(inverter, number, path, reading)
            imports.keep(path, reading.outline)
            kinds.append(_kind(path, reading))
            lengths.append(reading.length)
    yield _row(CATALOGUE, Catalogue(fingerprint_of(contents.listing), paths, bytes(kinds), lengths))
    yield from inverter.rows()
    numbers = {path: number for number, path in enumerate(paths)}
    importers = [array("I") for _ in paths]
    for number, path in enumerate(paths):
        targets = [numbers[target] for target in imports.of(path)]
        yield _edge_row(IMPORTS, number, targets)
        for target in targets:
            importers[target].append(number)
    yield from (_edge_row(IMPORTERS, number, others) for number, others in enumerate(importers))


def _patch_rows(
    base: StoredTree,
    changed: Mapping[str, str | None],
    contents: Contents,
    reader: Reader,
    memo: Memo,
    spill: SpillFile,
) -> _Rows:
    """A file that the base knows keeps its number, and a new one takes the next."""
    after = contents.listing
    added = [path for path, blob in changed.items() if blob is None]
    numbers = base.numbers | {path: number for number, path in enumerate(added, len(base.paths))}
    paths, kinds, lengths = (
        base.paths + added,
        bytearray(base.kinds) + bytes(len(added)),
        base.lengths + [0] * len(added),
    )
    inverter, imports, stale_imports = Inverter(spill), Imports(contents, reader, spill), StaleImports(base)
    with closing(reader.readings([path for path in changed if path in after])) as readings:
        for path, blob in changed.items():
            number = numbers[path]
            old = None if blob is None else _old_reading(base, path, blob, memo)
            new = next(readings)[1] if path in after else None
            if old:
                inverter.take_away((*old.keys.split(), *_path_keys(path)))
            if new:
                yield from _file_rows(number, new)
                _invert(inverter, number, path, new)
                imports.keep(path, new.outline)
            stale_imports.note(path, old.outline if old else None, new.outline if new else None)
            paths[number] = path if new else ""
            kinds[number], lengths[number] = _kind(path, new or UNREAD), (new or UNREAD).length
    replaced = tuple(numbers[path] for path, blob in changed.items() if blob is not None)
    yield _row(CATALOGUE, Catalogue(fingerprint_of(after), paths, bytes(kinds), lengths, base.name, replaced))
    yield from inverter.rows()
    stale = sorted(stale_imports.paths().union(changed))
    imports.fetch(path for path in stale if path in after)
    resolved = ((path, imports.of(path) if path in after else ()) for path in stale)
    yield from _changed_edge_rows(base, ((numbers[path], {numbers[to] for to in found}) for path, found in resolved))


def _old_reading(base: StoredTree, path: str, blob: str, memo: Memo) -> Reading:
    key = memo_key(path, blob)
    return UNREAD if base.kinds[base.numbers[path]] == FileKind.OPAQUE else memo.get([key], Reading)[key]


def _changed_edge_rows(base: StoredTree, imports: Iterable[tuple[int, set[int]]]) -> Iterator[Row]:
    """The rows of imports and importers that a base lacks, or has otherwise."""
    known = len(base.paths)
    flipped: defaultdict[int, array[int]] = defaultdict(lambda: array("I"))  # Who came to import each, or ceased to.
    for number, targets in imports:
        differing = targets.symmetric_difference(base.imports(number) if number < known else ())
        if differing or number >= known:
            yield _edge_row(IMPORTS, number, targets)
        if number >= known:
            flipped.setdefault(number, array("I"))
        for target in differing:
            flipped[target].append(number)
    for number, others in flipped.items():
        yield _edge_row(IMPORTERS, number, set(others) ^ set(base.importers(number) if number < known else ()))


def _file_rows(number: int, reading: Reading) -> Iterator[Row]:
    """What a base and a patch keep of each file, apart from its postings and imports."""
    yield _row(DEFINITIONS.format(number), reading.outline.definitions)
    yield _row(FUNCTIONS.format(number), reading.functions)
    yield _row(WORDING.format(number), reading.wording)


def _invert(inverter: Inverter, number: int, path: str, reading: Reading) -> None:
    counts, regions = memoryview(reading.counts).cast("I"), memoryview(reading.regions).cast("Q")
    inverter.add(number, reading.keys.split(), counts, regions)
    keys = _path_keys(path)
    inverter.add(number, keys, [1] * len(keys), [0] * len(keys))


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


def _edge_row(key: str, number: int, others: Collection[int]) -> Row:
    return key.format(number), 0, array("I", sorted(others)).tobytes()


def _row(key: str, value: object) -> Row:
    return key, 0, msgpack.encode(value)
