"""Which files a careful person would not commit, and which of those are worth keeping."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum

from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.ranking.vocabulary import listed
from remit.domain.secrets import MASK, holds_secret, shapes
from remit.domain.secrets.names import is_secret_file
from remit.domain.secrets.spans import replaced
from remit.domain.values import Value

HUGE_FILE_BYTES = 5 * 1024 * 1024
MANY_FILES = 50
MUCH_OUTPUT_BYTES = 1024 * 1024

_INSTALLED = listed("node_modules bower_components .pnpm-store .venv site-packages __pypackages__ .eggs .tox .nox")
_CACHES = listed(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .ipynb_checkpoints htmlcov .nyc_output .cache "
    ".gradle .next .nuxt .svelte-kit .turbo .parcel-cache .vite .dart_tool .terraform .zig-cache CMakeFiles "
    ".DS_Store Thumbs.db .coverage .eslintcache"
)
_CACHE_ENDINGS = (".pyc", ".pyo", ".egg-info", ".tsbuildinfo", ".swp")
_FOLDER_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt")
"""What a tool puts into a folder that it made, whatever the folder is called."""
_OUTPUT = listed("build _build dist out target obj coverage _site")
_IGNORED_OUTPUT = _OUTPUT | listed("vendor deps Pods")
_IGNORED_OUTPUT_ENDINGS = (".o", ".a", ".so", ".dylib", ".dll", ".pdb", ".class", ".log", "coverage.xml", "lcov.info")
_COMPILED_ENDINGS = (".js", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts")
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.py|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt|mix\.exs"
    r"|Gemfile|Podfile|Makefile|conf\.py|composer\.json|.*\.csproj"
)
# Git always labels these two. The `=======` between them is also how many documents underline a heading.
_CONFLICT_MARKER = re.compile(r"^(?:<{7,}|>{7,}) \S", re.M)
_TEXTS = {
    WarningKind.SECRET_LEFT_OUT: "Each is left out with all its changes, and the gate ran without them.",
    WarningKind.EDIT_LEFT_OUT: "The gate ran on an earlier version of each.",
}


class Storage(StrEnum):
    """How git stores a file."""

    PLAIN = "plain"
    LFS = "lfs"
    ENCRYPTED = "encrypted"


class ChangedFile(Value, frozen=True):
    path: str
    size: int
    ignored: bool = False
    storage: Storage = Storage.PLAIN


class Unfit(StrEnum):
    """Why a file does not belong in a commit."""

    SECRET = "secret"
    BY_PRODUCT = "by_product"
    """A tool made it, and can make it again. Only these are not kept."""
    BULK = "bulk"
    """It is huge, or looks like a tool's work, but someone may have written it."""
    IGNORED = "ignored"


class Objection(Value, frozen=True):
    unfit: Unfit
    name: str
    """The file, or the folder that it is in, with a slash."""


AddedText = Callable[[str], str]
"""Gives the lines that a path has gained."""


def added_lines(text: str, earlier: Iterable[str]) -> str:
    """Give the lines of a text that no earlier version of it has as often, whatever their endings."""
    known: Counter[str] = Counter()
    for version in earlier:
        known |= Counter(version.splitlines())
    added = []
    for line in text.splitlines():
        known[line] -= 1
        if known[line] < 0:
            added.append(line)
    return "\n".join(added)


def has_conflict_markers(text: str) -> bool:
    return _CONFLICT_MARKER.search(text) is not None


def _holds_evident_secret(text: str) -> bool:
    """Whether something is secret whatever it is called: a provider's token, or a value of Remit's environment."""
    found = shapes.spans(text)
    return any(map(holds_secret, (*(text[start:end] for start, end in found), replaced(text, found, MASK))))


def is_tools_folder(name: str, children: Collection[str] = ()) -> bool:
    """Whether a folder holds only installed packages or a cache, so that nobody need look inside."""
    return name in _INSTALLED or _is_cache(name) or any(mark in children for mark in _FOLDER_MARKS)


def to_leave_out(files: Sequence[ChangedFile], tracked: Collection[str], added: AddedText) -> dict[str, Objection]:
    """Choose the uncommitted files that stay out of Remit's commit.

    A test's secret is most often made up, and so is a manual's unless it is evident. Those are committed and warned of.
    """

    def suspect_text(path: str) -> str:
        kind = kind_of(path)
        if kind is FileKind.TEST:
            return ""
        is_manual = kind in (FileKind.DOC, FileKind.EXAMPLE) and not path.endswith(".txt")
        return "" if is_manual and not _holds_evident_secret(added(path)) else added(path)

    return _objections(files, tracked, suspect_text)


def left_out_warnings(
    left_out: Mapping[str, Objection], ignored: Collection[str], partly_committed: Collection[str]
) -> list[CandidateWarning]:
    """Name what stayed out, but for the by-products that git was told to ignore."""
    kinds = {Unfit.SECRET: WarningKind.SECRET_LEFT_OUT, Unfit.IGNORED: WarningKind.IGNORED_LEFT_OUT}
    named = (
        (
            WarningKind.EDIT_LEFT_OUT
            if each.unfit is Unfit.SECRET and path in partly_committed
            else kinds.get(each.unfit, WarningKind.BULK_LEFT_OUT),
            each.name,
        )
        for path, each in left_out.items()
        if each.unfit is not Unfit.BY_PRODUCT or path not in ignored
    )
    return _grouped(named)


def committed_warnings(
    files: Sequence[ChangedFile], tracked: Collection[str], ever_added: AddedText, added: AddedText
) -> list[CandidateWarning]:
    """Warn of what a branch's commits hold. A secret that a later commit removed would still land in the history."""
    objections = _objections(files, tracked, ever_added)
    found = [
        (WarningKind.SECRET_COMMITTED if each.unfit is Unfit.SECRET else WarningKind.BULK_COMMITTED, each.name)
        for each in objections.values()
    ]
    marked = (file.path for file in files if file.path not in objections and has_conflict_markers(added(file.path)))
    return _grouped([*found, *((WarningKind.CONFLICT_MARKERS, path) for path in marked)])


def message_warnings(messages: Mapping[str, str]) -> list[CandidateWarning]:
    """Warn of the secrets in commits' messages, which are given by commit."""
    telling = ", ".join(commit[:8] for commit, message in messages.items() if holds_secret(message))
    return [warning(WarningKind.SECRET_COMMITTED, text=f"See the message of {telling}.")] if telling else []


def _objections(files: Sequence[ChangedFile], tracked: Collection[str], added: AddedText) -> dict[str, Objection]:
    """Judge each file. What the repository tracks already is its owner's choice, unless it gains a secret."""
    new = [file for file in files if file.path not in tracked]
    folders, found = _NewFolders(new, tracked), {}
    for file in files:
        objection = None if file.path in tracked else folders.objection(file) or _objection(file)
        if objection is None and file.storage is Storage.PLAIN and holds_secret(added(file.path)):
            objection = Objection(Unfit.SECRET, file.path)
        if objection:
            found[file.path] = objection
    return found


def _objection(file: ChangedFile) -> Objection | None:
    name = file.path.rpartition("/")[2]
    is_sample = name.endswith(".log") and kind_of(file.path) in (FileKind.TEST, FileKind.EXAMPLE, FileKind.DOC)
    is_output = file.ignored and name.endswith(_IGNORED_OUTPUT_ENDINGS) and not is_sample
    if is_output or is_tools_folder(name):  # It may be a link to one.
        return Objection(Unfit.BY_PRODUCT, file.path)
    if file.ignored:
        return Objection(Unfit.IGNORED, file.path)
    if is_secret_file(file.path) and file.size and file.storage is not Storage.ENCRYPTED:
        return Objection(Unfit.SECRET, file.path)
    if file.size > HUGE_FILE_BYTES and file.storage is not Storage.LFS:
        return Objection(Unfit.BULK, file.path)
    return None


class _NewFolders:
    """Judges a file by the outermost folder around it that a tool made."""

    def __init__(self, new: Sequence[ChangedFile], tracked: Collection[str]) -> None:
        self._tracked = {folder for path in tracked for folder in _folders_of(path)}
        self._counts: Counter[str] = Counter()
        self._sizes: Counter[str] = Counter()
        self._marked: set[str] = set()
        for file in new:
            for folder in _folders_of(file.path):
                self._counts[folder] += 1
                self._sizes[folder] += file.size
                if file.path[len(folder) :].partition("/")[0] in _FOLDER_MARKS:
                    self._marked.add(folder)
        self._tracked_names = {path.rpartition("/")[2] for path in tracked}
        places = (path.rpartition("/") for path in (*tracked, *(file.path for file in new)))
        self._projects = {folder for folder, _, name in places if _MANIFEST.fullmatch(name)}

    def objection(self, file: ChangedFile) -> Objection | None:
        for folder in _folders_of(file.path):
            if folder not in self._tracked and (unfit := self._unfit(folder, file)):
                return Objection(unfit, folder)
        return None

    def _unfit(self, folder: str, file: ChangedFile) -> Unfit | None:
        parent, _, name = folder[:-1].rpartition("/")
        many = self._counts[folder] >= MANY_FILES
        if _is_cache(name):
            is_written = not (many or file.ignored) and self._may_be_written_by_hand(file.path[len(folder) :], many)
            return Unfit.BULK if is_written else Unfit.BY_PRODUCT
        if name in _INSTALLED or folder in self._marked:  # A few files may be a test's fixture.
            return Unfit.BY_PRODUCT if many or file.ignored else Unfit.BULK
        is_built = parent in self._projects and not self._may_be_written_by_hand(file.path[len(folder) :], many)
        if file.ignored:
            return Unfit.BY_PRODUCT if name in _IGNORED_OUTPUT and is_built else None
        return Unfit.BULK if name in _OUTPUT and (is_built or many or self._sizes[folder] > MUCH_OUTPUT_BYTES) else None

    def _may_be_written_by_hand(self, path: str, among_many: bool) -> bool:
        """Whether a path inside an output folder is such as `release.sh`: source, and not compiled or a copy."""
        name = path.rpartition("/")[2]
        if name.endswith(_COMPILED_ENDINGS) or (name != path and (among_many or name in self._tracked_names)):
            return False
        is_script_or_setting = name == path and ("." not in name or name.endswith((".yml", ".yaml", ".toml")))
        return is_script_or_setting or kind_of(name) in (FileKind.SOURCE, FileKind.TEST, FileKind.DOC)


def _is_cache(name: str) -> bool:
    return name in _CACHES or name.endswith(_CACHE_ENDINGS)


def _folders_of(path: str) -> Iterator[str]:
    """The folders around a path, outermost first, each with its slash."""
    return (path[: slash.end()] for slash in re.finditer("/", path))


def _grouped(found: Iterable[tuple[WarningKind, str]]) -> list[CandidateWarning]:
    names: dict[WarningKind, set[str]] = {}
    for kind, name in found:
        names.setdefault(kind, set()).add(name)
    return [warning(kind, names[kind], _TEXTS.get(kind, "")) for kind in WarningKind if kind in names]
