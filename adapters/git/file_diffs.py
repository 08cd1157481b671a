"""The difference between two trees, file by file, with as many hunks as a page can show."""

import io
import re
import subprocess
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from remit.adapters.git import program as git
from remit.domain.delegation.changes import status_of
from remit.domain.landing.review import FileDiff

MAX_FILE_LINES = 1_500
MAX_PATCH_BYTES = 1024 * 1024
MAX_TEXT_BYTES = 100_000
_PLAIN_MODES = {"000000", "100644"}
_DIFF = ("diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


def file_diffs(root: str, before: str, after: str, env: Mapping[str, str]) -> list[FileDiff]:
    files = summaries(root, (before, after), env)
    long = [path for file in files if (file.added or 0) + (file.removed or 0) > MAX_FILE_LINES for path in file.paths]
    if len(long) > MAX_FILE_LINES or any("\\" in path for path in long):
        return files  # They cannot be named to leave them out.
    rest = (before, after, "--", *(f":(exclude,literal){path}" for path in long))
    env = {**env, "GIT_LITERAL_PATHSPECS": "0"}
    sections, patches = iter(_sections(root, rest, env)), {}
    # With some files left out, git may pair the others differently.
    for file in summaries(root, rest, env) if long else files:
        # git prints a change of type as a deletion and then an addition.
        retyped = file.modes and "000000" not in file.modes and file.modes[0][:2] != file.modes[1][:2]
        parts = [next(sections, None) for _ in range(2 if retyped else 1)]
        patches[file.paths] = None if None in parts else "".join(filter(None, parts))
    return [replace(file, patch=patches.get(file.paths)) for file in files]


def with_patch(root: str, before: str, after: str, file: FileDiff, env: Mapping[str, str]) -> FileDiff:
    """Add its hunks to one file's summary, however much else has changed."""
    if (file.added or 0) + (file.removed or 0) > MAX_FILE_LINES:
        return file
    sections = _sections(root, (before, after, "--", *file.paths), env)
    return replace(file, patch="".join(sections)) if sections else file


def short_texts(root: str, names: Sequence[str], env: Mapping[str, str]) -> dict[str, str]:
    """Read the short ones of the files named as `COMMIT:PATH`, as far as the limit of a patch."""
    asked = [name for name in names if name.isprintable()]
    facts = git.text(root, "cat-file", "--batch-check=%(objecttype) %(objectsize)", stdin=git.as_lines(asked), env=env)
    sizes, room = {}, MAX_PATCH_BYTES
    for name, fact in zip(asked, facts.split("\n"), strict=False):
        if (blob := re.fullmatch(r"blob (\d+)", fact)) and (size := int(blob[1])) <= min(MAX_TEXT_BYTES, room):
            sizes[name], room = size, room - size
    printed = io.BytesIO(git.run(root, "cat-file", "--batch", stdin=git.as_lines(sizes), env=env).stdout)
    # Each has a line before it, and a line break after it.
    return {
        name: printed.read(size + 1)[:-1].decode(errors="replace") for name, size in sizes.items() if printed.readline()
    }


def summaries(root: str, compared: Sequence[str], env: Mapping[str, str]) -> list[FileDiff]:
    """Read each file's status and size. git lists all the first, and then all the second, in one order."""
    fields = iter(git.fields(git.run(root, *_DIFF, "-z", "--raw", "--numstat", *compared, env=env).stdout))
    files, sizes = [], []
    for field in fields:
        if field.startswith(":"):
            old, new, _, _, letter = field.removeprefix(":").split()
            renamed_from = next(fields) if letter.startswith("R") else None
            modes = None if old == new or {old, new} <= _PLAIN_MODES else (old, new)
            status = status_of(existed=letter != "A", exists=letter != "D")
            files.append(FileDiff(next(fields), status, None, None, None, modes, renamed_from))
        else:
            *counts, path = field.split("\t", 2)
            sizes.append([None if count == "-" else int(count) for count in counts])
            if not path:  # A rename's two paths follow.
                next(fields), next(fields)
    return [replace(file, added=added, removed=removed) for file, (added, removed) in zip(files, sizes, strict=True)]


def _sections(root: str, compared: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """Read each file's hunks in order, as far as the limit."""
    command = [*git.PROGRAM, "-C", root, *_DIFF, "-p", *compared]
    pipes = (subprocess.PIPE, subprocess.DEVNULL)
    with subprocess.Popen(command, env=git.environment(env), stdout=pipes[0], stderr=pipes[1]) as process:
        assert process.stdout is not None
        output = process.stdout.read(MAX_PATCH_BYTES + 1)
        process.kill()
    sections = re.split(r"^diff --git ", output.decode(errors="replace"), flags=re.M)[1:]
    whole = sections[:-1] if len(output) > MAX_PATCH_BYTES else sections
    return ["".join(section.partition("\n@@")[1:]).removeprefix("\n") for section in whole]
