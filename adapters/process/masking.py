"""Masking, in what a program prints, the values of the secrets that it was given."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from remit.domain.secrets import MASK
from remit.domain.secrets.known import KnownSecrets
from remit.domain.secrets.names import is_secret_file
from remit.domain.secrets.spans import replaced

MAX_FILE_BYTES = 256 * 1024
"""A larger file is data, not settings."""
_MAX_HELD_BYTES = 64 * 1024


def secrets_given(variables: Mapping[str, str], folder: str, included: Iterable[str] = ()) -> KnownSecrets:
    """Gather the secrets in a program's variables, its included files, and files such as `.env` in its folder."""
    paths = [Path(folder, path) for path in included]
    with suppress(OSError):
        paths += [path for path in Path(folder).iterdir() if is_secret_file(path.name)]
    files = {}
    for path in paths:
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES and b"\0" not in (data := path.read_bytes()):
                files[str(path)] = data.decode(errors="replace")
    return KnownSecrets.given(variables, files)


def masked(data: bytes, secrets: KnownSecrets) -> bytes:
    text = data.decode(errors="surrogateescape")
    return replaced(text, secrets.spans(text), MASK).encode(errors="surrogateescape")


class MaskedStream:
    """Passes on masked lines. It holds back an unfinished line, value or private key, to mask a secret whole."""

    def __init__(self, secrets: KnownSecrets, sink: Callable[[bytes], None]) -> None:
        self._secrets = secrets
        self._sink = sink
        self._held = b""

    def write(self, chunk: bytes) -> None:
        held = self._held + chunk
        whole = held.rfind(b"\n") + 1
        if (key := held.rfind(b"-----BEGIN")) > held.rfind(b"-----END", 0, whole):
            whole = min(whole, key)
        while whole and self._secrets.may_go_on(held[max(whole - 64, 0) : whole].decode(errors="replace")):
            whole = held.rfind(b"\n", 0, whole - 1) + 1
        if len(held) - whole > _MAX_HELD_BYTES:
            whole = max(held.rfind(b" ", len(held) - _MAX_HELD_BYTES // 2) + 1, 0) or len(held)
        self._held = held[whole:]
        if whole:
            self._sink(masked(held[:whole], self._secrets))

    def close(self) -> None:
        if self._held:
            self._sink(masked(self._held.removesuffix(b"\n") + b"\n", self._secrets))
