"""The `remit` command."""

import gc
import sys

_GC_THRESHOLD = 100_000


def main() -> None:
    """Run a command. A hook comes before every edit that an agent makes, so it is dispatched before click loads."""
    words = sys.argv[1:]
    while words[:1] in (["-C"], ["--agent"], ["--json"]):  # click exits 2 on wrong usage, which would block the agent.
        words = words[1 if words[0] == "--json" else 2 :]
    if words[:1] == ["hook"] and "--help" not in words:
        gc.set_threshold(_GC_THRESHOLD)  # Collecting while modules load finds nothing.
        from remit.adapters.hooks.entry import run

        run(words[1:])
    else:
        from remit.adapters.cli.root import remit
        from remit.adapters.hooks import pending

        pending.wait_for(pending.listed())
        remit(prog_name="remit")


if __name__ == "__main__":
    main()
