"""The `remit` command."""

import atexit
import gc
import os
import sys

_GC_THRESHOLDS = (100_000, 2, 2)
"""Collecting while modules load finds nothing. The low later two keep a long-lived process from hoarding garbage."""


def main() -> None:
    """Run a command. A hook comes before every edit that an agent makes, so it is dispatched before click loads."""
    gc.set_threshold(*_GC_THRESHOLDS)
    words = sys.argv[1:]
    while words[:1] in (["-C"], ["--agent"], ["--json"]):  # click exits 2 on wrong usage, which would block the agent.
        words = words[1 if words[0] == "--json" else 2 :]
    if words[:1] == ["hook"] and "--help" not in words:
        from remit.adapters.hooks.entry import run

        run(words[1:])
    else:
        from remit.adapters.cli.root import remit
        from remit.adapters.hooks import pending
        from remit.domain.callers import marker_in

        pending.wait_for(pending.of_agents() if marker_in(os.environ) else pending.listed())
        ends: list[object] = []
        atexit.register(_leave_at_once, ends)  # The first to be registered runs last.
        try:
            remit(prog_name="remit")
        except SystemExit as end:
            ends.append(end.code)
            raise


def _leave_at_once(ends: list[object]) -> None:
    """Skip Python's taking apart of every module, which lasts an eighth of an import floor and serves no one."""
    if ends and isinstance(status := ends[0], int):
        try:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
        except (OSError, ValueError):
            return  # Python reports it as it would have.
        os._exit(status)


if __name__ == "__main__":
    main()
