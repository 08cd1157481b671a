"""Waiting candidates for the tests of what follows a gate: real commits, made with three git calls and never gated."""

import subprocess
import time

from remit.domain.callers import Caller
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Phase
from remit.service.brains.binding import bind
from remit.service.missions.lifecycle import append_letter, start_mission
from tests.support.missions import candidate
from tests.support.repository import Repository


def waiting(app, repo, command, on="HEAD", **branches):
    """For each branch, with the files that it adds to `on`, a mission whose candidate passed `command`."""
    base, brain = repo.git("rev-parse", on), bind(app, Caller(str(repo.root))).brain
    stream = "".join(
        f"commit refs/heads/{name}\ncommitter T <t@example.invalid> now\ndata 0\nfrom {base}\n"
        + "".join(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
        for name, files in branches.items()
    )
    subprocess.run(
        ["git", "fast-import", "--quiet", "--date-format=now"], cwd=repo.root, input=stream.encode(), check=True
    )
    made = repo.git("show", "-s", "--format=%H %T", *branches, "--").splitlines()
    place, missions = {"host": app.host, "common_dir": str(repo.root / ".git"), "base": base}, []
    for (name, files), (commit, tree) in zip(branches.items(), map(str.split, made), strict=True):
        own = candidate(commit, tree=tree, branch=name, paths=tuple(files), command=command, **place)
        with app.log.transaction() as log:
            opening = Draft(Phase.EXECUTING, title=f"Work on {name}", branch=name)
            missions.append(start_mission(app, log, brain.brain_id, Opener.AGENT, opening).mission_id)
            append_letter(log, missions[-1], Draft(Phase.MERGE_WAIT, candidate=own))
        time.sleep(0.001)  # So that no two have waited equally long.
    return missions


def waiting_in_worktree(app, repo, branch, files, command="true"):
    """One such mission's id, and a worktree of its branch."""
    [mission_id] = waiting(app, repo, command, **{branch: files})
    repo.git("worktree", "add", "-q", root := repo.root.with_name(f"{repo.root.name}-{branch}"), branch)
    return mission_id, Repository(root)
