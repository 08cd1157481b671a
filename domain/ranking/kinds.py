"""What sort of file a path names, by conventions that hold across languages."""

from enum import IntEnum

from remit.domain.ranking.vocabulary import listed
from remit.domain.ranking.words import parts_of


class FileKind(IntEnum):
    """What a file is for. The kinds are numbered, so that the index keeps one byte for each file."""

    SOURCE = 0
    TEST = 1
    DOC = 2
    EXAMPLE = 3
    CONFIG = 4
    OTHER = 5
    BOOKKEEPING = 6
    """Changelogs and lock files: they repeat every task's words, and are never the work itself."""
    FOREIGN = 7
    """Vendored or generated."""
    OPAQUE = 8
    """Binary, huge or a symlink: known by its path alone."""


_CODE = listed(
    "py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte astro go rs java kt scala groovy c h cc cpp cxx hpp hh cs fs "
    "rb php swift m mm dart ex exs erl hs ml clj lua pl r jl zig nim sh bash zsh fish ps1 sql proto tf sol"
)
_PROSE = listed("md mdx markdown rst txt adoc asciidoc org tex")
_SETTINGS = listed("toml yaml yml json jsonc ini cfg conf xml gradle kts properties mod cmake mk bazel csproj gemspec")
_BUILD_FILES = listed("makefile dockerfile gemfile rakefile justfile cmakelists.txt requirements.txt setup.py")
_LOCKS = listed("package-lock.json pnpm-lock.yaml go.sum npm-shrinkwrap.json")
_RECORDS = listed("changelog changes history news releasenotes")
_NOTICES = listed("readme license licence copying notice authors contributors contributing todo")
_RECORD_FOLDERS = listed("changelog changelogs changelog.d .changeset newsfragments")
_FOREIGN_FOLDERS = listed("vendor vendored _vendor third_party third-party thirdparty node_modules dist __generated__")
_FOREIGN_ENDINGS = (".min.js", ".min.css", ".map", ".pb.go", "_pb2.py", ".pb.cc", ".pb.h", ".designer.cs")
_TEST_WORDS = listed("test tests spec specs conftest unittest tst")
_TEST_FOLDERS = listed("test tests spec specs testdata fixtures e2e snapshots mocks")
_EXAMPLE_FOLDERS = listed("example examples sample samples demo demos bench benches benchmark benchmarks")
_DOC_FOLDERS = listed("doc docs documentation website man")


def split(path: str) -> tuple[str, str, str]:
    """A path's folder, its name up to the first dot, and its last suffix in lower case."""
    folder, _, name = path.rpartition("/")
    stem, dot, rest = name.lstrip(".").partition(".")
    return folder, stem, rest.rpartition(".")[2].lower() if dot else ""


def kind_of(path: str) -> FileKind:
    folder, stem, suffix = split(path)
    name = path.rpartition("/")[2]
    folders = folder.lower().split("/")
    if not _FOREIGN_FOLDERS.isdisjoint(folders) or name.lower().endswith(_FOREIGN_ENDINGS):
        return FileKind.FOREIGN
    is_record = "".join(parts_of(stem)) in _RECORDS or not _RECORD_FOLDERS.isdisjoint(folders)
    if name in _LOCKS or suffix in ("lock", "lockb") or (is_record and suffix not in _CODE):
        return FileKind.BOOKKEEPING
    if not _EXAMPLE_FOLDERS.isdisjoint(folders[:2]):
        return FileKind.EXAMPLE
    if _is_test(folders, name, suffix):
        return FileKind.TEST
    if name.lower() in _BUILD_FILES or suffix in _SETTINGS or name.startswith("."):
        return FileKind.CONFIG
    if suffix in _PROSE or folders[0] in _DOC_FOLDERS:
        return FileKind.DOC
    return FileKind.SOURCE if suffix in _CODE else FileKind.OTHER


def is_prose(path: str) -> bool:
    """Whether a file only speaks of the code: a doc, a changelog, a lock file, or a notice such as `README`."""
    _, stem, suffix = split(path)
    return kind_of(path) in (FileKind.DOC, FileKind.BOOKKEEPING) or (not suffix and stem.lower() in _NOTICES)


def subject_words(path: str) -> list[str]:
    """What a file is about: the same for `parser.py`, `test_parser.py`, `ParserTest.java` and `parser/mod.rs`."""
    folder, stem, _ = split(path)
    words = [part for part in parts_of(stem) if part not in _TEST_WORDS]
    if folder and "".join(words) in ("", "init", "index", "mod", "lib", "main"):
        return parts_of(folder.removesuffix("/src").rpartition("/")[2])
    return words


def subject_of(path: str) -> str:
    return "".join(subject_words(path))


def _is_test(folders: list[str], name: str, suffix: str) -> bool:
    if any(folder.strip("_") in _TEST_FOLDERS or folder.endswith((".tests", "-tests")) for folder in folders):
        return True
    parts = parts_of(name.rpartition(".")[0].removesuffix("-d"))
    return suffix in _CODE and bool(parts) and (parts[0] in ("test", "conftest") or parts[-1] in _TEST_WORDS)
