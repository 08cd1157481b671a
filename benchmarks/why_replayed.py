"""The last commits of a real repository, made again hunk by hunk, as if by agents and a person."""

import re
import subprocess
from itertools import pairwise
from pathlib import Path
from random import Random

from benchmarks.why_generated import AGENTS, PERSONS_SHARE
from benchmarks.why_history import Line, Worktree, rewritten

MAX_FILES_OF_A_COMMIT = 20
MAX_LINES = 4_000
_HUNK = re.compile(r"^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def replayed(source: Path, root: Path, commits: int) -> Worktree:
    """A commit has one author, but the person makes some hunks of an agent's. A third are squashed into the next."""

    def git(*arguments: str) -> str:
        asked = ["git", "-c", "safe.directory=*", "-C", source, *arguments]
        return subprocess.run(asked, capture_output=True, check=False).stdout.decode(errors="replace")

    def lines(commit: str, path: str) -> list[str]:
        return git("show", f"{commit}:{path}").split("\n")[:-1]

    chain = git("rev-list", "--first-parent", f"-{commits + 1}", "HEAD").split()[::-1]
    root.mkdir(parents=True)
    random, tree = Random(0), Worktree(root)
    tree.git("init", "-q", "-b", "main")
    for path in git("diff", "-z", "--name-only", "--no-renames", "--diff-filter=MD", chain[0], chain[-1]).split("\0")[
        :-1
    ]:
        if _is_text(texts := lines(chain[0], path)):
            tree.save(path, [Line(text, None) for text in texts])
    tree.commit()
    for parent, commit in pairwise(chain):
        changes = [line.split("\t") for line in git("diff", "--name-status", "-M", parent, commit).splitlines()]
        is_agents = random.random() > PERSONS_SHARE and len(changes) <= MAX_FILES_OF_A_COMMIT
        agent = random.choice(AGENTS) if is_agents else None
        for status, *paths in changes:
            old, path, texts = paths[0], paths[-1], lines(commit, paths[-1])
            is_followed = _is_text(texts) and (status == "A" or old in tree.files)
            if old in tree.files and (old != path or not is_followed):
                (root / old).unlink()
                was = tree.files.pop(old)
                if is_followed:
                    tree.save(path, was)
            sides = (parent, commit, "--", path) if old == path else (f"{parent}:{old}", f"{commit}:{path}")
            for removed, first, added in _HUNK.findall(git("diff", "-U0", *sides)) if is_followed else ():
                start = int(first) - (added != "0")
                end, new = start + int(removed or 1), texts[start : start + int(added or 1)]
                if agent and random.random() > 0.1:
                    agent.replace(tree, path, start, end, new, whole=random.random() < 0.1)
                else:
                    tree.save(path, rewritten(tree.files.get(path, []), start, end, new, None))
        if random.random() > 1 / 3:
            tree.commit()
    return tree


def _is_text(lines: list[str]) -> bool:
    return 0 < len(lines) <= MAX_LINES and not any("\0" in line or "\r" in line for line in lines)
