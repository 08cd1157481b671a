"""The languages that the code map reads. A language's module and grammar load only when a file needs them."""

import codecs
import gc
from collections.abc import Callable, Collection, Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from remit.adapters.codemap.languages.files import Files, name_of
from remit.adapters.codemap.languages.outline import Outline
from remit.domain.values import Value

if TYPE_CHECKING:
    from tree_sitter import Node


MAX_SOURCE_BYTES = 2_000_000
"""Only this much of a file is parsed."""
MAX_NAMES_REMEMBERED = 200_000
"""Linkers keep whatever they look up, so they are made anew once they have seen files with about this many names."""
_NAMES_PER_FILE = 20


class Linker(Protocol):
    def dependencies(self, path: str, outline: Outline) -> Iterable[str]:
        """The repository's files that this one depends on, repeats allowed."""


class Language(Value, frozen=True):
    """What a language's module provides, as its `LANGUAGE`."""

    outline: Callable[["Node", bytes], Outline]
    linker: Callable[[Files], Linker]
    """Serves one state of the repository, so it may remember what it looks up."""
    prepare: Callable[[bytes], bytes] = bytes
    """Rewrites what the grammar cannot read, and leaves every line in its place."""


class _Entry(Value, frozen=True):
    name: str
    module: str
    grammar: str
    suffixes: str


_ENTRIES = (
    _Entry("python", "python", "tree_sitter_python", "py pyi pyw"),
    _Entry("javascript", "javascript", "tree_sitter_javascript", "js jsx mjs cjs"),
    _Entry("typescript", "javascript", "tree_sitter_typescript:language_typescript", "ts mts cts"),
    _Entry("tsx", "javascript", "tree_sitter_typescript:language_tsx", "tsx"),
    _Entry("go", "go", "tree_sitter_go", "go"),
    _Entry("rust", "rust", "tree_sitter_rust", "rs"),
    _Entry("java", "java", "tree_sitter_java", "java"),
    _Entry("c", "c", "tree_sitter_c", "c"),
    # A `.h` may be either language, and the grammar of C++ reads both.
    _Entry("cpp", "c", "tree_sitter_cpp", "h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp"),
    _Entry("csharp", "csharp", "tree_sitter_c_sharp", "cs"),
    _Entry("ruby", "ruby", "tree_sitter_ruby", "rb rake gemspec ru"),
)
_BY_SUFFIX = {suffix: entry for entry in _ENTRIES for suffix in entry.suffixes.split()}
_CONFIGURATION = {"pyproject.toml", "package.json", "go.mod", "Cargo.toml"}
_TSCONFIG_WORDS = ("tsconfig", "jsconfig", "typescript-config")
"""A base that others extend may have any name, but its name or folder nearly always has one of these."""


def _entry(path: str) -> _Entry | None:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower()) if dot else None


@cache
def _language(module: str) -> Language:
    language: Language = import_module(f"{__package__}.{module}").LANGUAGE
    return language


def language_of(path: str) -> str | None:
    """Find a file's language. With none, its dependents are unknown."""
    entry = _entry(path)
    return entry.name if entry else None


def is_configuration(path: str) -> bool:
    """Whether a change to this file can alter what other files' imports mean."""
    name = name_of(path)
    is_tsconfig = name.endswith(".json") and any(word in path for word in _TSCONFIG_WORDS)
    return is_tsconfig or name in _CONFIGURATION or name.endswith(".csproj")


def outline(path: str, content: bytes) -> Outline:
    """Outline as much of a file as can be read. A file of no known language has an empty outline."""
    entry = _entry(path)
    if entry is None:
        return Outline()
    from remit.adapters.codemap.languages.parsing import parse

    language = _language(entry.module)
    source = language.prepare(content[:MAX_SOURCE_BYTES].removeprefix(codecs.BOM_UTF8))
    return language.outline(parse(entry.grammar, source), source)


class Resolver:
    """Resolves imports in one state of a repository. It reads only the outlines and build files that it needs."""

    def __init__(
        self, paths: Collection[str], outline_of: Callable[[str], Outline | None], read: Callable[[str], bytes | None]
    ) -> None:
        self._files = Files(paths, outline_of, read)
        self._linker = cache(lambda module: _language(module).linker(self._files))
        self._names_seen = 0

    def imports(self, path: str) -> set[str]:
        """The repository's files that `path` depends on."""
        entry = _entry(path)
        if entry is None:
            return set()
        if self._names_seen > MAX_NAMES_REMEMBERED:
            self._forget()
        own = self._files.outline(path)
        self._names_seen += _NAMES_PER_FILE + len(own.definitions) + len(own.bindings) + own.mentions.count(" ")
        return set(self._linker(entry.module).dependencies(path, own)) - {path}

    def _forget(self) -> None:
        self._linker.cache_clear()
        self._files.forget()
        self._names_seen = 0
        gc.collect()  # A linker and its caches refer to each other, and the program seldom collects by itself.
