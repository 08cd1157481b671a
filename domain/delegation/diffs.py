"""The paths that a unified diff changes."""

import codecs
import re
from collections.abc import Iterator

from remit.domain.delegation.changes import Change, ChangeStatus, status_of
from remit.domain.refusals import Code, Refusal
from remit.domain.text import uncoloured
from remit.domain.values import require

_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_NO_FILE = "/dev/null"
_HEADERS = (
    *("diff --git ", "diff --cc ", "--- ", "+++ ", "Binary files "),
    *("new file mode ", "deleted file mode ", "rename from ", "rename to ", "copy to "),
)
_MAX_HEADER_LENGTH = 4 * 4096 * 2  # Two of the longest paths, each byte escaped.


def changes_in(diff: str) -> tuple[Change, ...]:
    """The changed paths in the output of `git diff`, `git show`, `git format-patch` or `diff -u`, net of a series."""
    require(diff, str)
    existed: dict[str, bool] = {}
    exists: dict[str, bool] = {}
    for section in _sections(diff.removeprefix("\ufeff")):
        for change in _changes_of(section):
            existed.setdefault(change.path, change.status is not ChangeStatus.ADDED)
            exists[change.path] = change.status is not ChangeStatus.DELETED
    if "diff --git " not in diff and re.search(r"(?m)^Only in .", diff):
        message = "The diff says “Only in”, so it leaves out files that were added or deleted."
        raise Refusal(Code.INVALID_INPUT, message, "Make it with `diff -ruN` or `git diff`.")
    if not exists and diff.strip():
        raise Refusal(
            Code.INVALID_INPUT,
            "The diff names no file: it is not a unified diff in UTF-8.",
            "Give what `git diff` prints, or name the paths with --touched.",
        )
    return tuple(
        Change(path, status_of(existed=existed[path], exists=exists[path]))
        for path in sorted(exists)
        if existed[path] or exists[path]
    )


def _sections(diff: str) -> Iterator[dict[str, str]]:
    """Each file's header lines, by their opening words."""
    section: dict[str, str] = {}
    for line in _outside_hunks(diff):
        opening = next((opening for opening in _HEADERS if line.startswith(opening)), None)
        if opening is None:
            continue
        finished = "+++ " in section or "Binary files " in section
        if opening.startswith("diff ") or finished:
            yield section
            section = {}
        section[opening] = line.removeprefix(opening)
    yield section


def _outside_hunks(diff: str) -> Iterator[str]:
    """The lines between hunks. Hunks are counted off, since a removed line that began `-- ` looks like a header."""
    old = new = 0
    for found in re.finditer(r".*\n|.+", diff):
        line = uncoloured(found[0])
        mark = line[:1]
        if (old > 0 or new > 0) and mark in " +-\\\r\n":
            old -= mark not in "+\\"
            new -= mark not in "-\\"
        elif hunk := _HUNK.match(line):
            old, new = int(hunk[1] or 1), int(hunk[2] or 1)
        elif len(line) <= _MAX_HEADER_LENGTH:
            old = new = 0
            yield line.rstrip("\r\n")


def _changes_of(section: dict[str, str]) -> list[Change]:
    if "rename from " in section and "rename to " in section:
        old, new = _unquoted(section["rename from "]), _unquoted(section["rename to "])
        return [Change(old, ChangeStatus.DELETED), Change(new, ChangeStatus.ADDED)]
    if "copy to " in section:
        return [Change(_unquoted(section["copy to "]), ChangeStatus.ADDED)]
    old, new = _names(section)
    path = _unquoted(section["diff --cc "]) if "diff --cc " in section else _git_path(section) or _path(old, new)
    existed = "new file mode " not in section and old != _NO_FILE
    exists = "deleted file mode " not in section and new != _NO_FILE
    return [Change(path, status_of(existed=existed, exists=exists))] if path else []


def _names(section: dict[str, str]) -> tuple[str, str]:
    if "--- " in section and "+++ " in section:
        old, new = section["--- "], section["+++ "]
    else:
        old, _, new = section.get("Binary files ", "").removesuffix(" differ").partition(" and ")
    return _unquoted(old.partition("\t")[0]), _unquoted(new.partition("\t")[0])


def _git_path(section: dict[str, str]) -> str | None:
    """The path that `diff --git` gives twice. It is the only name of an empty file or a change of mode."""
    names = section.get("diff --git ", "").rstrip()
    if quoted := re.fullmatch(f"({_QUOTED}) ({_QUOTED})", names):
        return _shared(_unquoted(quoted[1]), _unquoted(quoted[2]))
    middle = len(names) // 2
    return _shared(names[:middle], names[middle + 1 :])


def _shared(old: str, new: str) -> str | None:
    """The path that both names stand for, whatever folder each is prefixed with."""
    if old == new:
        return new
    path = new.partition("/")[2]
    return path if path == old.partition("/")[2] else None


def _path(old: str, new: str) -> str:
    name = old.removeprefix("a/") if new == _NO_FILE else new.removeprefix("b/")
    return (_shared(old, new) or name).removeprefix("./")


def _unquoted(name: str) -> str:
    """Undo git's quoting: it writes an unusual name as a C string, with each byte beyond ASCII in octal."""
    if not re.fullmatch(_QUOTED, name.rstrip()):
        return name.rstrip()
    raw = codecs.decode(name.rstrip()[1:-1].encode(), "unicode_escape", "replace").encode("latin-1", "replace")
    return raw.decode(errors="backslashreplace")
