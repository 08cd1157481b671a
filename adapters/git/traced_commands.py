"""Learning which git commands a runner ran, and what each `git stash` did.

Git's own trace names the commands, however git was called. No trace says which entry of the stash one removes, so a
`git` at the front of the runner's PATH lists the stash around each.
"""

import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from remit.adapters.git import program as git
from remit.adapters.git import stashes
from remit.domain.attempts.stash import Stash, StashAct, StashUse, TracedUse

# A sandbox may give every command the same process id, so that cannot name the folder.
_WRAPPER = """#!/bin/sh
list() {{ GIT_TRACE2=0 {git} --git-dir={common_dir} {listing}; }}
is_stash() {{
  while [ $# -gt 1 ]; do case $1 in -[Cc] | --git-dir | --work-tree) shift 2 ;; -*) shift ;; *) break ;; esac; done
  [ "$1" = stash ]
}}
is_stash "$@" || exec {git} "$@"
remit_use=$(mktemp -d {folder}/XXXXXXXX 2>/dev/null) || exec {git} "$@"
{{ printf '%s\\n' "$@" >"$remit_use/words" && list >"$remit_use/before"; }} 2>/dev/null
GIT_TRACE2=0 {git} "$@"
set -- $?
{{ list >"$remit_use/after"; }} 2>/dev/null
exit $1
"""
_FIELDS = re.compile(r"^(start|worktree|cmd_name|exit) (.*)", re.M)
_STASH_NAME = re.compile(r"(\d+)|'?(?:refs/)?stash@\{(\d+)\}'?")
_CLEARS_STASH = re.compile(r"\bstash clear\b|\b(update-ref|reflog (delete|expire))\b.*(stash|--all)")
_REMITS_OWN = " ".join(git.PROGRAM[1:])
"""An agent that calls Remit, as for a peer, has its commands traced too."""
_APPLYING = ("apply", "pop", "branch")


class GitCommand(NamedTuple):
    name: str
    line: str
    worktree: str
    failed: bool
    reset: bool
    """Whether it ran `git reset` or `git apply -R`, as a `git stash` does only if it made an entry."""


class TracedCommands:
    """The notes of one runner's git commands."""

    def __init__(self, folder: Path) -> None:
        self._traces = folder / "traces"
        self._uses = folder / "stash"

    def start(self, wrapper: Path, real_git: str, common_dir: str) -> dict[str, str]:
        """Write the wrapper, and give the variables that turn the trace on."""
        for folder in (self._traces, self._uses, wrapper.parent):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        places = {"git": real_git, "common_dir": common_dir, "folder": str(self._uses)}
        quoted = {name: shlex.quote(place) for name, place in places.items()}
        wrapper.write_text(_WRAPPER.format(**quoted, listing=shlex.join(stashes.LIST)))
        wrapper.chmod(0o700)
        return {"GIT_TRACE2": str(self._traces), "GIT_TRACE2_BRIEF": "1"}

    def commands(self) -> Iterator[GitCommand]:
        """List the commands that ran in some worktree, in order: git names each one's file by its time."""
        for file in sorted(self._traces.glob("*")):
            text = file.read_text(errors="replace")
            said = dict(_FIELDS.findall(text))
            is_own = "stash/" not in said.get("cmd_name", "") and _REMITS_OWN not in said.get("start", "")
            if is_own and {"start", "worktree", "cmd_name"} <= said.keys():
                lines = text.partition("start ")[2].partition("\nworktree ")[0]
                yield GitCommand(
                    said["cmd_name"].partition(" ")[0],
                    re.sub(r"'\\(['!])'", r"\1", lines),  # As the shell quotes those two.
                    said["worktree"],
                    failed=not said.get("exit", "code:0").endswith("code:0"),
                    reset=re.search(r"^child_start\S* git (reset|apply --index -R|apply -R)", text, re.M) is not None,
                )

    def stash_uses(self, now: Stash) -> Iterator[StashUse]:
        """List the stash around each `git stash` that went through the wrapper."""

        def listed(file: Path) -> Stash:
            return stashes.parse(file.read_text(errors="replace")) if file.exists() else now  # It was killed midway.

        for file in sorted(self._uses.glob("*/before"), key=lambda file: file.stat().st_mtime_ns):
            before, words = listed(file), file.with_name("words").read_text(errors="replace").split()
            if _REMITS_OWN not in " ".join(words):
                verb, depth = _stash_words(words)
                applied = before[-1 - depth] if verb in _APPLYING and depth < len(before) else None
                yield StashUse(before, listed(file.with_name("after")), applied)


def traced_uses(commands: Collection[GitCommand], own_worktree: str) -> Iterator[TracedUse]:
    """Say what each command that went past the wrapper did to the stash."""
    for each in commands:
        if each.name in ("stash", "update-ref", "reflog") and _CLEARS_STASH.search(each.line):
            yield TracedUse(StashAct.CLEAR)
        elif each.name == "stash":
            verb, depth = _stash_words(each.line.split())
            if verb in _APPLYING:  # One that fails may have left a conflict, and keeps the entry.
                yield TracedUse(StashAct.APPLY, depth)
            if verb in ("pop", "branch", "drop") and not each.failed:
                yield TracedUse(StashAct.DROP, depth)
            elif (verb == "store" or each.reset) and not each.failed and each.worktree == own_worktree:
                yield TracedUse(StashAct.PUSH)


def _stash_words(words: list[str]) -> tuple[str | None, int]:
    """Read a `git stash` command's verb, and how far below the top the entry is that it names."""
    after = words[words.index("stash") + 1 :] if "stash" in words else []
    names = filter(None, map(_STASH_NAME.fullmatch, after))
    return next(iter(after), None), next((int(name[1] or name[2]) for name in names), 0)
