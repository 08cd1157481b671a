"""Where the home is. A hook asks before it has imported anything else."""

import os


def home_path(named: str | None = None) -> str:
    """`named` stands in for `REMIT_HOME`. A `..` is left as it is, since it may follow a link."""
    path = os.path.expanduser((os.environ.get("REMIT_HOME") if named is None else named) or "~/.remit")
    return (path if os.path.isabs(path) else os.path.join(os.getcwd(), path)).rstrip("/") or "/"
