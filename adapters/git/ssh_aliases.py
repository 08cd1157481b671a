"""Reading a host alias of SSH, as people with two accounts at one forge have in their remotes."""

import os
import re
import subprocess

# A name that ends as a domain does is taken as it stands, since its HTTPS spelling has the same one.
_REMOTE = r"(ssh://)?(?:(?P<user>[\w.-]+)@)?(?P<host>\w[\w-]*|\w[\w.-]*\.\w*[-_][\w-]*)(?(1)/|:(?!//))(?P<path>.+)"
_WAIT_S = 5


def without_alias(url: str) -> str:
    """Put the forge's own name in place of an alias that `~/.ssh/config` gives it. Nothing is connected to."""
    remote, settings_file = re.fullmatch(_REMOTE, url), os.path.expanduser("~/.ssh/config")
    if not remote or not os.path.isfile(settings_file):
        return url
    command = ["ssh", "-G", "-F", settings_file, "-o", "CanonicalizeHostname=no", remote["host"]]
    try:
        listed = subprocess.run(command, input="", capture_output=True, errors="replace", timeout=_WAIT_S, check=True)
    except (OSError, subprocess.SubprocessError):
        return url
    settings = dict(line.partition(" ")[::2] for line in listed.stdout.splitlines())
    # Under another account or port, the same path on the same host may well be another repository.
    is_forge = (remote["user"] or settings["user"]) == "git" and settings["port"] in ("22", "443")
    return f"git@{settings['hostname']}:{remote['path']}" if is_forge else url
