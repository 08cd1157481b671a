"""Reading a settings file, and writing it back as it was saved."""

import os
import shutil
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from remit.adapters.install.document import Document, Unreadable
from remit.adapters.install.json_text import JsonText
from remit.domain.limits import within
from remit.domain.refusals import Code, Refusal

MAX_SETTINGS_BYTES = 32 * 1024 * 1024


class SettingsFile:
    """One settings file; a missing one reads as empty. Open and edit it inside `refusing_unreadable`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.existed = path.exists()
        if self.existed and not path.is_file():
            raise Unreadable("it is not a file")
        within("settings file", path.stat().st_size if self.existed else 0, MAX_SETTINGS_BYTES)
        self.saved = path.read_bytes() if self.existed else b""
        try:
            text = self.saved.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise Unreadable(f"it is not UTF-8 text, at byte {error.start}") from None
        self._is_crlf = 0 < text.count("\n") == text.count("\r\n")
        self.text = text.replace("\r\n", "\n") if self._is_crlf else text
        if path.suffix == ".toml":
            from remit.adapters.install.toml_text import TomlText

            self.document: Document = TomlText(self.text)
        else:
            self.document = JsonText(self.text)

    def encoded(self, text: str) -> bytes:
        mark = BOM_UTF8 if self.saved.startswith(BOM_UTF8) else b""
        return mark + (text.replace("\n", "\r\n") if self._is_crlf else text).encode()


@contextmanager
def refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as cause:
        message, next_move = f"{path} cannot be edited: {cause}.", "Mend the file, then try again. Nothing was changed."
        raise Refusal(Code.SETTINGS_UNREADABLE, message, next_move, file=str(path)) from None


def names_remit(path: Path) -> bool:
    """Whether the file mentions Remit. One that does not is none of Remit's concern, however broken it is."""
    return path.is_file() and b"remit" in path.read_bytes()


def require_writable(path: Path) -> None:
    """Refuse a read-only file, which a replacement would overwrite since that needs only its folder."""
    real = path.resolve()
    folder = next(folder for folder in real.parents if folder.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)) or (real.exists() and not os.access(real, os.W_OK)):
        next_move = "Make it writable, then try again. Nothing was changed."
        raise Refusal(Code.SYSTEM_ERROR, f"{real} cannot be written.", next_move, path=str(real))


def write(path: Path, content: bytes) -> None:
    """Replace the file all at once, through a symlink, and with the mode that it had. A new one is private."""
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=real.parent, prefix=f".{real.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if real.exists():
            shutil.copymode(real, draft)
        os.replace(draft, real)
    finally:
        Path(draft).unlink(missing_ok=True)
