"""The name of this host, to which checkouts, worktrees and processes belong."""

import os
import sys
from contextlib import suppress
from hashlib import sha256

from remit.domain.ids import ID_DIGITS

_CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv", "/var/run/secrets/kubernetes.io")


def host_of(home: str, *, shared: bool) -> str:
    """Name this host. On a `shared` database it is the machine, so that a copied home cannot pass for another host.

    A SQLite log has one host at a time, and its home remembers which. So the checkouts follow the home to a new laptop
    or a new container.
    """
    if shared:
        return _machine()
    with suppress(OSError, UnicodeDecodeError), open(f"{home}/host", encoding="utf-8") as file:
        if remembered := file.read().strip():
            return remembered
    host = _machine()
    with suppress(OSError):
        os.makedirs(home, 0o700, exist_ok=True)
        with open(f"{home}/host", "w", encoding="utf-8") as file:
            file.write(f"{host}\n")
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
        with suppress(OSError), open(path, "rb") as file:
            if found := file.read().strip():
                return found
    return b""
