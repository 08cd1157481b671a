"""The paths that a unified diff changes."""

import codecs
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence, Set

from remit.domain.delegation.changes import Change, ChangeStatus, status_of
from remit.domain.refusals import Code, Refusal
from remit.domain.text import uncoloured
from remit.domain.values import require

HUNK = re.compile(r"@@ -(?P<start>\d{1,9})(?:,(?P<old>\d{1,9}))? \+\d+(?:,(?P<new>\d{1,9}))? @@")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_NO_FILE = "/dev/null"
_HEADERS = (
    *("diff --git ", "diff --cc ", "--- ", "+++ ", "Binary files "),
    *("new file mode ", "deleted file mode ", "rename from ", "rename to ", "copy to "),
)
_MAIL = re.compile(r"^From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001\r?$", re.M)
_COVER_LETTER = re.compile(r"\s*+(?:.+\n){0,20}?Subject: \[[^]\n]*\b0+/\d+\]")
_DIFFSTAT = re.compile(
    r"^ \d+ files? changed.*\n(?: (?:create|delete|rename|copy|mode|rewrite) .*\n)*\r?\n(?=diff --git )", re.M
)
_MAX_HEADER_LENGTH = 4 * 4096 * 2  # Two of the longest paths, each byte escaped.


def changes_in(diff: str) -> tuple[Change, ...]:
    """The changed paths in the output of `git diff`, `git show`, `git format-patch` or `diff -u`, net of a series."""
    require(diff, str)
    existed: dict[str, bool] = {}
    exists: dict[str, bool] = {}
    for section, _ in _files(diff):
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


def patches_in(diff: str, paths: Set[str]) -> Iterator[tuple[str, str]]:
    """The parts of a diff that change these paths, each after its path. A series can have several for one."""
    for section, patch in _files(diff):
        yield from ((change.path, patch) for change in _changes_of(section) if change.path in paths)


def from_root(
    changes: Sequence[Change], here: str, changed: Set[str], exists: Callable[[str], bool]
) -> tuple[Change, ...]:
    """Spell a diff's paths from the root, since one made with `--relative` does not say from which folder it is.

    It is from the root, from `here` where it is given, or from a folder in which all of its paths have `changed`. The
    one that finds most of them changed, then existing, then in an existing folder, is taken.
    """
    paths = [change.path for change in changes]
    if not paths or any(map(posixpath.isabs, paths)):
        return tuple(changes)
    hinted = (path.removesuffix(f"/{paths[0]}") for path in changed if path.endswith(f"/{paths[0]}"))
    elsewhere = sorted(folder for folder in hinted if all(f"{folder}/{path}" in changed for path in paths))
    if not here and not elsewhere:
        return tuple(changes)

    def fit(folder: str) -> tuple[int, int, int]:
        whole = [posixpath.join(folder, path) for path in paths]
        housed = (path for path in whole if "/" in path.removeprefix(f"{folder}/") and exists(posixpath.dirname(path)))
        return sum(path in changed for path in whole), sum(map(exists, whole)), len(list(housed))

    fits = {folder: fit(folder) for folder in dict.fromkeys((here, "", *elsewhere))}
    top = max(fits.values())
    best = [folder for folder, score in fits.items() if score == top]
    plain = [folder for folder in best if folder in (here, "")] or best
    if len(plain) > 1 and any(top):
        message = f"The diff's paths fit {' and '.join(repr(folder or '.') for folder in plain[:2])} equally well."
        raise Refusal(Code.INVALID_INPUT, message, "Make it without --relative, and debrief at the repository's root.")
    folder = plain[0] if any(top) else ""
    return tuple(Change(posixpath.join(folder, change.path), change.status) for change in changes)


def _files(diff: str) -> Iterator[tuple[dict[str, str], str]]:
    return (each for part in _without_messages(diff.removeprefix("\ufeff")) for each in _sections(part))


def _without_messages(diff: str) -> Iterator[str]:
    """The diff of each mail of `git format-patch`, whose message is not indented and can quote any header."""
    before, *mails = _MAIL.split(diff)
    yield before
    for mail in mails:
        if not _COVER_LETTER.match(mail):
            after_stats = [found.end() for found in _DIFFSTAT.finditer(mail)]
            yield mail[after_stats[-1] if after_stats else _last_run(mail) :]


def _last_run(mail: str) -> int:
    """Where a diff with no diffstat starts: it has no blank line between files, but after a binary patch."""
    start = previous = 0
    for found in re.finditer(r"^(\r?\n)?diff --git ", mail, re.M):
        if found[1] and mail.find("\nGIT binary patch", previous, found.start()) < 0:
            start = found.end(1)
        previous = found.start()
    return start


def _sections(diff: str) -> Iterator[tuple[dict[str, str], str]]:
    """Each file's header lines, by their opening words, and its whole part of the diff."""
    section: dict[str, str] = {}
    start = 0
    for offset, line in _outside_hunks(diff):
        opening = next((opening for opening in _HEADERS if line.startswith(opening)), None)
        if opening is None:
            continue
        finished = "+++ " in section or "Binary files " in section
        if opening.startswith("diff ") or finished:
            yield section, diff[start:offset]
            section, start = {}, offset
        section[opening] = line.removeprefix(opening)
    yield section, diff[start:]


def _outside_hunks(diff: str) -> Iterator[tuple[int, str]]:
    """The lines between hunks, by offset. Hunks are counted off, since a removed `-- x` looks like a header."""
    old = new = 0
    for found in re.finditer(r".*\n|.+", diff):
        line = uncoloured(found[0])
        mark = line[:1]
        if (old > 0 or new > 0) and mark in " +-\\\r\n":
            old -= mark not in "+\\"
            new -= mark not in "-\\"
        elif hunk := HUNK.match(line):
            old, new = int(hunk["old"] or 1), int(hunk["new"] or 1)
        elif len(line) <= _MAX_HEADER_LENGTH:
            old = new = 0
            yield found.start(), line.rstrip("\r\n")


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
