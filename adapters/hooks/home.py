"""Where the home is, for the parts of a hook that import nothing else of Remit."""

import os


def home_path() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("REMIT_HOME") or "~/.remit"))
