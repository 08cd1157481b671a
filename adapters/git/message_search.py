"""Finding the commits whose messages hold a text.

A search of every branch reads each commit, which takes half a second for 60,000. So its result is kept with the tips
that it covered, and the next one reads only the commits that the branches have gained or lost since.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git import scratch_files
from remit.domain.refusals import Refusal
from remit.domain.values import Value


class _Search(Value, frozen=True, array_like=True):
    tips: frozenset[str]
    cut_at: bytes
    """Where a shallow clone's history ends. Deepening it adds commits beneath the same tips."""
    lines: dict[str, str]


def lines_holding(root: str, text: str, tips: Iterable[str], before: Iterable[str] = ()) -> dict[str, str]:
    """By commit, the lines of its message's body that hold the text, in the history of `tips` less that of `before`."""
    search = ("--stdin", "--no-commit-header", "--format=%x00%H%n%b", "--fixed-strings", f"--grep={text}")
    listed = git.text(root, "rev-list", *search, stdin=git.as_lines([*tips, *(f"^{each}" for each in before)]))
    bodies = (each.split("\n") for each in listed.split("\0")[1:])
    return {commit: "\n".join(line for line in lines if text in line) for commit, *lines in bodies}


def on_any_branch(root: str, common_dir: str, text: str, file: Path) -> dict[str, str]:
    """Search every branch, the fetched ones too. `file` keeps the result for the next search."""
    tips = frozenset(git.text(root, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes").split())
    cut_at = shallow.read_bytes() if (shallow := Path(common_dir, "shallow")).is_file() else b""
    last, lines = scratch_files.read_table(file, dict[str, _Search]).get(text), None
    if last and last.cut_at == cut_at:
        if last.tips == tips:
            return last.lines
        with suppress(Refusal):  # An old tip may have been pruned.
            lost, gained = lines_holding(root, text, last.tips, tips), lines_holding(root, text, tips, last.tips)
            lines = {commit: each for commit, each in last.lines.items() if commit not in lost} | gained
    if lines is None:
        lines = lines_holding(root, text, tips)
    with suppress(OSError):
        scratch_files.write_table(file, {text: _Search(tips, cut_at, lines)})
    return lines
