"""The name of this host, to which checkouts, worktrees and processes belong."""

import os
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from remit.domain.ids import ID_DIGITS

_CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv", "/var/run/secrets/kubernetes.io")


def host_of(home: Path, *, shared: bool) -> str:
    """Name this host. On a `shared` database it is the machine, so that a copied home cannot pass for another host.

    A SQLite log has one host at a time, and its home remembers which. So the checkouts follow the home to a new laptop
    or a new container.
    """
    if shared:
        return _machine()
    file = home / "host"
    with suppress(OSError, UnicodeDecodeError):
        if remembered := file.read_text().strip():
            return remembered
    host = _machine()
    with suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_text(f"{host}\n")
    return host


def _machine() -> str:
    """Digest the system's id, which is not for showing. Containers of one image share that id, but not a name."""
    system_id = _system_id()
    contained = any(map(os.path.exists, _CONTAINER_MARKS))
    name = os.uname().nodename if contained or not system_id else ""
    return f"hst_{sha256(b'remit ' + system_id + name.encode()).hexdigest()[:ID_DIGITS]}"


def _system_id() -> bytes:
    if sys.platform == "darwin":
        import ctypes

        uuid, no_time_limit = ctypes.create_string_buffer(16), (ctypes.c_long * 2)()
        return uuid.raw if ctypes.CDLL(None).gethostuuid(uuid, no_time_limit) == 0 else b""
    for path in ("/etc/machine-id", "/var/lib/dbus/machine-id"):
        with suppress(OSError):
            if found := Path(path).read_bytes().strip():
                return found
    return b""
