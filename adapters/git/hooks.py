"""Finding the pre-commit hook of the owner's checkout."""

import os
import re
from pathlib import Path

from remit.adapters.git import program as git
from remit.domain.missions.pre_commit import SETTINGS_FILES, PreCommitHook

_LINT_STAGED = re.compile(r'"lint-staged"\s*:\s*\{(?:[^"}]|"(?:[^"\\]|\\.)*")*')


def pre_commit(root: str, folder: str | None = None) -> PreCommitHook | None:
    """Read the hook that git would run at `root`, or the one in `folder`."""
    script = Path(folder := folder or folder_of(root), "pre-commit")
    if not (script.is_file() and os.access(script, os.X_OK)):
        return None
    settings = sorted(name for name in os.listdir(root) if SETTINGS_FILES.fullmatch(name))
    files = (script, *(Path(root, name) for name in (".husky/pre-commit", *settings)))
    texts = [file.read_text(errors="replace") for file in files if file.is_file()]
    if (package := Path(root, "package.json")).is_file():
        texts += _LINT_STAGED.findall(package.read_text(errors="replace"))
    return PreCommitHook(folder, "\n".join(texts))


def folder_of(root: str) -> str:
    """The folder in which the owner's own git looks for hooks."""
    said = git.fields(
        git.run(root, "config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath").stdout
    )
    # Remit's own command line turns hooks off.
    if configured := [path for scope, path in zip(said[::2], said[1::2], strict=True) if scope != "command"]:
        return os.path.join(root, configured[-1])
    return os.path.join(git.common_dir(root), "hooks")
