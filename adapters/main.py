"""The `remit` command."""

import sys


def main() -> None:
    """A hook runs before every edit that an agent makes, so it is dispatched before click loads."""
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from remit.adapters.hooks.entry import run

        run(sys.argv[2:])
    else:
        from remit.adapters.cli.root import remit

        remit(prog_name="remit")


if __name__ == "__main__":
    main()
