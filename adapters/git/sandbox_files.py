"""Recognising the empty files that agent programs' sandboxes put in a worktree. They are nobody's work.

On Linux a sandbox protects a settings file by mounting over it, so it first creates each one that is missing. Claude
Code's are read-only, and stay while a command runs, or for good if it is killed. Gemini CLI never removes its two.
"""

import os
import re
import stat
from pathlib import Path

_CLAUDES = re.compile(
    rb"(?:^|/)(?:\.(?:bash_profile|bashrc|gitconfig|gitmodules|idea|mcp\.json|profile|ripgreprc|vscode|zprofile|zshrc)"
    rb"|\.claude(?:/[^/]+)?)\Z"
)
_GEMINIS = re.compile(rb"(?:^|/)\.(?:gemini|git)ignore\Z")


def is_sandbox_file(root: str | bytes | Path, path: bytes) -> bool:
    """Whether a file that git has just listed, and that the head lacks, is a sandbox's."""
    if _CLAUDES.search(path):
        try:
            found = os.lstat(os.path.join(os.fsencode(root), path))
        except OSError:
            return True  # Its command has ended meanwhile.
        # Seen from inside the sandbox, it is /dev/null.
        return stat.S_ISCHR(found.st_mode) or (_is_empty(found) and not found.st_mode & 0o222)
    if _GEMINIS.search(path):
        file = os.path.join(os.fsencode(root), path)
        try:
            return _is_empty(os.lstat(file)) and os.path.exists(os.path.join(os.path.dirname(file), b".geminiignore"))
        except OSError:
            pass
    return False


def without_sandbox_files(root: str | Path, status: bytes) -> list[bytes]:
    """Split what `git status --porcelain -z --no-renames` printed into records, and drop those of a sandbox's files."""
    return [each for each in status.split(b"\0")[:-1] if not (is_new(each) and is_sandbox_file(root, each[3:]))]


def is_new(record: bytes) -> bool:
    """Whether a record of `git status --porcelain` is of a path that the head lacks."""
    return record[:2] in (b"??", b"!!", b"A ", b" A")


def _is_empty(found: os.stat_result) -> bool:
    return stat.S_ISREG(found.st_mode) and found.st_size == 0
