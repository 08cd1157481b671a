"""Turning each file's keys into each key's files, without holding them all.

When memory fills, the postings are dealt by the hash of their key into buckets in a spill file. At the end each bucket
is put together by itself. A shelf needs no order, and this takes less time than merging sorted runs.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from remit.adapters.codemap.cache import Row
from remit.adapters.codemap.spill_file import SpillFile
from remit.adapters.codemap.stored_tree import POSTING
from remit.domain.values import Value

MAX_HELD_BYTES = 32_000_000
"""About the most memory that the postings take before they are written out."""
BUCKETS = 1024
"""Enough that one bucket fits in that memory until the source passes 10 GB."""
_KEY_BYTES = 200
"""What Python spends on a key, apart from its postings."""


class _Part(Value, frozen=True, array_like=True):
    """What one spill puts in one bucket."""

    postings: dict[str, bytearray]
    lost: dict[str, int]


class Inverter:
    def __init__(self, spill: SpillFile) -> None:
        self._file = spill
        self._buckets: defaultdict[int, list[int]] = defaultdict(list)
        """The addresses of each bucket's parts, oldest first."""
        self._postings: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._lost: Counter[str] = Counter()
        self._added = 0

    def add(self, file: int, keys: Collection[str], counts: Iterable[int], regions: Iterable[int]) -> None:
        """Add a file's keys. Each key's files stay in the order in which they were added."""
        postings, pack = self._postings, POSTING.pack
        for key, count, where in zip(keys, counts, regions, strict=True):
            postings[key] += pack(file, count, where)
        self._added += len(keys)
        self._spill_if_full()

    def take_away(self, keys: Iterable[str]) -> None:
        """Count one file less for each key, as a patch does for a file of its base that no longer holds."""
        self._lost.update(keys)
        self._spill_if_full()

    def rows(self) -> Iterator[Row]:
        """Give up each key, with its count of files and its postings."""
        if self._buckets:
            self._spill()
        yield from self._held_rows()
        for addresses in self._buckets.values():
            postings = self._postings
            for address in addresses:
                part = self._file.get(address, _Part)
                for key, packed in part.postings.items():
                    postings[key] += packed
                self._lost.update(part.lost)
            yield from self._held_rows()

    def _held_rows(self) -> Iterator[Row]:
        postings, lost, size = self._postings, self._lost, POSTING.size
        for key, packed in postings.items():
            yield key, len(packed) // size - lost.pop(key, 0), packed
        for key, count in lost.items():
            yield key, -count, b""
        self._clear()

    def _spill_if_full(self) -> None:
        if (len(self._postings) + len(self._lost)) * _KEY_BYTES + self._added * POSTING.size > MAX_HELD_BYTES:
            self._spill()

    def _spill(self) -> None:
        parts = [_Part({}, {}) for _ in range(BUCKETS)]
        for key, packed in self._postings.items():
            parts[hash(key) % BUCKETS].postings[key] = packed
        for key, count in self._lost.items():
            parts[hash(key) % BUCKETS].lost[key] = count
        for bucket, part in enumerate(parts):
            self._buckets[bucket].append(self._file.put(part))
        self._clear()

    def _clear(self) -> None:
        self._postings.clear()
        self._lost.clear()
        self._added = 0
