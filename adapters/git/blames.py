"""The `Blames` port: which commit brought each line of a file, and which took lines out of it."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from threading import Thread
from typing import TypeVar

from remit.adapters.git import program as git
from remit.domain.checkouts import Checkout
from remit.domain.instants import DAY, Instant
from remit.domain.limits import within
from remit.domain.lines.digests import EDGE, MAX_FILE_BYTES, lines_of, text_of
from remit.domain.lines.history import BlamedFile, DatedCommit, FileCommit, Removal
from remit.domain.refusals import Code, Refusal

T = TypeVar("T")
RENAME_LEAD_S = 90 * DAY
"""How long a renamed file may have lived on under its old name, on a branch that lacked the rename."""
MAX_REMOVED_FILES = 1_000
"""How many are compared with a file that may be one of them, renamed."""

# A cached `textconv` writes notes to the repository, and an ignored revision's lines go to a commit that is guessed.
_BLAME = ("blame", "--incremental", "--no-textconv", "--no-ignore-revs-file")
_LOG = ("log", "--follow", "--date-order", "-p", "-U1", "--format=%x00%H %at %ct", "--no-show-signature", "--no-color")
_ENTRY = re.compile(r"^(\w{40,64}) \d+ (\d+) (\d+)\n((?:.*\n)*?)filename (.*)$", re.MULTILINE)
_TIMES = re.compile(r"^(?:author|committer)-time (-?\d+)$", re.MULTILINE)
_PREVIOUS = re.compile(r"^previous \w+ (.*)$", re.MULTILINE)
_MERGE_MARKS = ("MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD")


class GitBlames:
    def blame(self, checkout: Checkout, path: str, commit: str | None) -> Callable[[], BlamedFile]:
        lines = lines_of(_required_text(checkout.root, path, commit))
        said = _started(lambda: _blame_output(checkout, path, commit))

        def result() -> BlamedFile:
            commits, paths = _read_blame(output := said(), len(lines))
            source = None
            if commit is None and not any(commits) and not _PREVIOUS.search(output):
                source = _renamed_from(checkout, path, lines)
            if source:
                output = _blame_output(checkout, source, None, f"--contents={checkout.root}/{path}")
                commits, paths = _read_blame(output, len(lines))
            is_merging = any(os.path.exists(f"{checkout.git_dir}/{name}") for name in _MERGE_MARKS)
            return BlamedFile(lines, commits, list(dict.fromkeys((path, *paths))), checkout.root, is_merging, source)

        return result

    def history(self, checkout: Checkout, path: str, commit: str | None, since: int) -> Callable[[], list[FileCommit]]:
        asked = (*_LOG, "--no-textconv", "--no-ext-diff", f"--max-age={max(0, since)}", commit or "HEAD", "--", path)
        said = _started(lambda: git.run(checkout.root, *asked, ok=(0, 128)).stdout)
        return lambda: [_file_commit(part) for part in f"\n{said().decode(errors='replace')}".split("\n\0")[1:]]

    def former_paths(self, checkout: Checkout, path: str, since: Instant) -> list[str]:
        if os.path.isdir(os.path.join(checkout.root, path)):
            return []
        new_text = None if self.has(checkout, path, "HEAD") else file_text(checkout.root, path)
        committed = (new_text and _renamed_from(checkout, path, lines_of(new_text))) or path
        newest = git.lookup(checkout.root, "rev-list", "-1", "--no-commit-header", "--format=%ct", "HEAD", "--") or 0
        start = max(0, min(int(newest), int(datetime.fromisoformat(since).timestamp())) - RENAME_LEAD_S)
        return [each for each in dict.fromkeys((committed, *_names_before(checkout, committed, start))) if each != path]

    def has(self, checkout: Checkout, path: str, commit: str | None) -> bool:
        if commit is None:
            file = os.path.normpath(os.path.join(checkout.root, path))
            return file.startswith(f"{checkout.root}/") and os.path.lexists(file)
        return git.lookup(checkout.root, "cat-file", "-e", f"{commit}:{path}") is not None

    def linked_file(self, checkout: Checkout, path: str) -> str:
        file = os.path.realpath(os.path.join(checkout.root, path))
        is_own = file.startswith(f"{checkout.root}/") and os.path.isfile(file)
        return file.removeprefix(f"{checkout.root}/") if is_own else path

    def commit(self, checkout: Checkout, revision: str) -> str | None:
        return git.resolve(checkout.root, f"{revision}^{{commit}}")

    def commit_at(self, checkout: Checkout, moment: Instant) -> str | None:
        """Where the reflog does not go back that far, or there is none, the commits' own dates decide."""
        second = int(datetime.fromisoformat(moment).timestamp()) - 1  # git cannot order what shares a second.
        tip = self.commit(checkout, f"HEAD@{{{second}}}") or "HEAD"
        return git.lookup(checkout.root, "rev-list", "-1", "--first-parent", f"--min-age={second}", tip, "--") or None

    def made_on(self, checkout: Checkout, branch: str) -> list[str]:
        from remit.adapters.git.branch_history import commits_made_on

        return commits_made_on(checkout.root, branch)


def commits_of_lines(checkout: Checkout, path: str, count: int) -> list[DatedCommit | None]:
    return _read_blame(_blame_output(checkout, path, None), count)[0]


def file_text(root: str, path: str) -> str | None:
    """A file of the worktree: empty if it is not there, and None if it is no text within the limit."""
    if not os.path.lexists(file := os.path.join(root, path)):
        return ""
    with suppress(OSError):
        if os.path.isfile(file) and not os.path.islink(file):
            with open(file, "rb") as opened:
                return text_of(opened.read(MAX_FILE_BYTES + 1))
    return None


def texts_in(root: str, commit: str | None, paths: Sequence[str]) -> dict[str, str | None]:
    """The same for those of these paths that a commit has."""
    from remit.adapters.git import file_versions

    entries = file_versions.entries(root, commit) if commit and paths else {}
    blobs = {path: entries[path].blob for path in paths if path in entries}
    sizes = {blob: size for blob, size in file_versions.sizes(root, blobs.values()).items() if size <= MAX_FILE_BYTES}
    contents = file_versions.contents(root, sizes)
    return {path: text_of(contents[blob]) if blob in contents else None for path, blob in blobs.items()}


def _required_text(root: str, path: str, commit: str | None) -> str:
    file, content = os.path.join(root, path), None
    if commit and (size := git.lookup(root, "cat-file", "-s", f"{commit}:{path}")):
        within("file", int(size), MAX_FILE_BYTES)
        content = git.file_at(root, commit, path)
    elif not commit and os.path.islink(file):
        content = os.readlink(os.fsencode(file))
    elif not commit and os.path.isfile(file):
        within("file", os.path.getsize(file), MAX_FILE_BYTES)
        with open(file, "rb") as opened:
            content = opened.read()
    if content is None:
        message = f"{path!r} is no file of {f'the commit {commit[:12]}' if commit else 'this worktree'}."
        raise Refusal(Code.INVALID_INPUT, message, "Name a file, as PATH, PATH:12 or PATH:12-20.", path=path)
    if (text := text_of(content)) is None:
        raise Refusal(
            Code.INVALID_INPUT, f"{path!r} is binary, or UTF-16, so git sees no lines in it.", "Name a text file."
        )
    return text


def _blame_output(checkout: Checkout, path: str, commit: str | None, *flags: str) -> str:
    """Nothing, for a file that git does not track or a repository with no commit."""
    try:
        done = git.run(checkout.root, *_BLAME, *flags, *filter(None, [commit]), "--", path)
    except Refusal as refusal:
        if "no such path" in refusal.message or "no such ref: HEAD" in refusal.message:
            return ""
        raise
    return done.stdout.decode(errors="replace")


def _read_blame(output: str, count: int) -> tuple[list[DatedCommit | None], list[str]]:
    """Each line's commit, and the names that the file has had. Only a commit's first entry has its times."""
    commits: list[DatedCommit | None] = [None] * count
    known: dict[str, DatedCommit | None] = {}
    names = dict.fromkeys(_PREVIOUS.findall(output))
    for commit, first, length, details, name in _ENTRY.findall(output):
        if commit not in known:
            known[commit] = DatedCommit(commit, *map(int, _TIMES.findall(details))) if commit.strip("0") else None
        commits[int(first) - 1 : int(first) - 1 + int(length)] = [known[commit]] * int(length)
        names[name] = None
    return commits[:count], [_unquoted(name) for name in names]


def _renamed_from(checkout: Checkout, path: str, lines: Sequence[str]) -> str | None:
    """Find the file that was renamed to a new one, if any. git follows no rename that is not committed."""
    from remit.domain.lines.differences import source_of

    asked = ("diff-index", "-z", "--name-only", "--no-renames", "--diff-filter=D", "HEAD", "--")
    if not (gone := git.fields(git.run(checkout.root, *asked, ok=(0, 128)).stdout)):
        return None
    gone.sort(key=lambda each: os.path.basename(each) != os.path.basename(path))
    texts = texts_in(checkout.root, "HEAD", gone[:MAX_REMOVED_FILES])
    return source_of(lines, {name: lines_of(text) for name, text in texts.items() if text})


def _file_commit(part: str) -> FileCommit:
    head, _, patch = part.partition("\n")
    commit, authored, committed = head.split()
    hunks = [hunk.split("\n")[1:] for hunk in patch.split("\n@@ ")[1:]]
    return FileCommit(
        DatedCommit(commit, int(authored), int(committed)), list(_removals(hunks)) if "\n-" in patch else []
    )


def _removals(hunks: Sequence[Sequence[str]]) -> Iterator[Removal]:
    added = Counter(line[1:].strip() for hunk in hunks for line in hunk if line[:1] == "+")
    for hunk in hunks:
        old = [f" {EDGE}", *(line for line in hunk if line[:1] in (" ", "-")), f" {EDGE}"]
        for above, line, below in zip(old, old[1:], old[2:], strict=False):
            if line[0] == "-" and line[1:].strip() not in added:
                yield Removal(above[1:], line[1:], below[1:])


def _unquoted(name: str) -> str:
    """Undo git's quoting: it writes an unusual name as a C string, with each byte beyond ASCII in octal."""
    if not name.startswith('"'):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")


def _started(work: Callable[[], T]) -> Callable[[], T]:
    """Let git work while the log is read. `concurrent.futures` would take longer to import than this saves."""
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    def result() -> T:
        thread.join()
        if errors:
            raise errors[0]
        return results[0]

    (thread := Thread(target=run, daemon=True)).start()
    return result


def _names_before(checkout: Checkout, path: str, start: int) -> list[str]:
    """Follow a committed file's renames back to a time. That compares every commit, so it starts where the name did."""
    log = ("log", "--no-show-signature", f"--max-age={start}")
    last_added = ("--no-follow", "--diff-filter=A", "--min-parents=1", "--no-patch", "--format=%H", "-1")
    if not (added := git.lookup(checkout.root, *log, *last_added, "HEAD", "--", path)):
        return []
    renames = ("--follow", "--diff-filter=R", "--name-status", "-z", "--format=")
    return git.fields(git.run(checkout.root, *log, *renames, added, "--", path, ok=(0, 128)).stdout)[1::3]
