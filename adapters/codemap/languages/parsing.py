"""Running tree-sitter within a budget."""

import math
import time
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

MAX_PARSE_SECONDS = 1.0
"""Of processor time, so that a busy machine reads the same. Real code takes about 0.2 s a megabyte."""
_CHUNK_BYTES = 4096


@cache
def _grammar(entry: str) -> Language:
    module, _, function = entry.partition(":")
    return Language(getattr(import_module(module), function or "language")())


def parse(grammar: str, source: bytes) -> Node:
    """Parse a file as far as its budget of time allows, since recovering from errors can take quadratic time."""
    deadline = time.thread_time() + MAX_PARSE_SECONDS

    def read(offset: int, _point: object) -> bytes:
        return source[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""

    tree = Parser(_grammar(grammar)).parse(read)
    deadline = math.inf  # Nodes read their text through the same function.
    return tree.root_node
