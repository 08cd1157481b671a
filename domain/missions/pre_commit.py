"""The repository's pre-commit hook: how it is run on work that is committed already, and what its answer means."""

import re
import shlex
from collections.abc import Iterable

from remit.domain.gates import GateResult, GateRun
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.values import Value

SETTINGS_FILES = re.compile(
    r"\.pre-commit-config\.ya?ml|\.?lefthook\.\w+|\.overcommit\.yml|\.huskyrc.*|husky\.config\.js|\.husky/.*"
    r"|\.lintstagedrc.*|lint-staged\.config\..*"
)
"""What the usual managers of hooks read from the worktree that they run in."""
_RUN_AS_SCRIPT = re.compile(
    r"""(?:^|[;&|]|\b(?:exec|then|if|source|entry:|run:|(?:ba)?sh|python3?|node)[ \t]|[!.][ \t]|["']:[ \t])[ \t]*"?"""
    r"""(?:\./|\$\(git rev-parse --show-toplevel\)"?/|\$\{?\w+\}?"?/)?(?=([\w./-]+))""",
    re.M,
)

NOT_RUN = warning(WarningKind.PRE_COMMIT_UNDECIDED, text="A letter brought it. `remit mission gate` runs the hook.")
NOT_TRUSTED = warning(WarningKind.PRE_COMMIT_UNDECIDED, text="It was not run, as the runner may have edited it.")


class PreCommitHook(Value, frozen=True):
    """The hook that a commit in the owner's checkout would run."""

    folder: str
    text: str
    """Its script, and the settings and scripts beside it that say what it runs."""


def command(hook: PreCommitHook, base: str) -> str:
    """Stage all the work, since a hook looks only at that, and show what a hook that fails has mended."""
    run = f"git -c core.hooksPath={shlex.quote(hook.folder)} hook run pre-commit"
    return f"git reset -q --soft {base} && {run} || {{ status=$?; git --no-pager diff | head -n 40; exit $status; }}"


def parts_of(hook: PreCommitHook, paths: Iterable[str]) -> list[str]:
    """Choose the files that are part of the hook. The owner's versions are run, so that work cannot pass itself."""
    scripts = set(_RUN_AS_SCRIPT.findall(hook.text))
    return [path for path in paths if path in scripts or SETTINGS_FILES.fullmatch(path)]


def changed(hook: PreCommitHook) -> CandidateWarning:
    """Warn that the owner's next commit will run another hook, or none. Hooks and settings are shared by worktrees."""
    return warning(
        WarningKind.PRE_COMMIT_CHANGED, text=f"If that was not you, check `core.hooksPath` and {hook.folder}."
    )


def warnings_of(run: GateRun) -> list[CandidateWarning]:
    """A hook that lacks a tool, or fails just as it does without the work, has refused nothing."""
    if run.result is GateResult.GREEN:
        return []
    kind = WarningKind.PRE_COMMIT_REFUSED if run.result is GateResult.RED else WarningKind.PRE_COMMIT_UNDECIDED
    return [warning(kind, text=run.output_tail)]
