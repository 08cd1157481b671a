"""What the owner has typed about a mission and not sent yet. It is no part of the record, so it lives beside the log.

A draft is the fields of the review's form, each in a file of its own, so that two tabs never undo each other's saves.
"""

import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock

from remit.adapters.hall.review_fields import Review, is_review_field, review_in, settled
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask

MAX_SENT_REMEMBERED = 1_000


class Drafts:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, Lock()
        self._sent: deque[tuple[str, str, str]] = deque(maxlen=MAX_SENT_REMEMBERED)

    def review(self, mission_id: str) -> Review:
        return review_in(self._fields(mission_id))

    def settle(self, mission_id: str) -> None:
        """Put each comment that was begun in a file's form in its place, since a fresh page shows those forms empty."""
        fields = self._fields(mission_id)
        self.keep(mission_id, dict(settled(fields).items() - fields.items()))

    def keep(self, subject: str, fields: Mapping[str, str]) -> bool:
        """Save these fields, and delete the blank ones. False for a save that was overtaken by sending its text."""
        with self._lock:
            typed = {name: text for name, text in fields.items() if is_review_field(name)}
            unsent = {name: text for name, text in typed.items() if (subject, name, text) not in self._sent}
            for name, text in unsent.items():
                file = self._file(subject, name)
                if text.strip():
                    (new := file.with_suffix(".new")).write_bytes(f"{name}\n{mask(text)}".encode())
                    new.replace(file)
                else:
                    file.unlink(missing_ok=True)
            return bool(unsent)

    def forget(self, subject: str, sent: Mapping[str, str]) -> None:
        """Delete what has been sent, unless it was typed on meanwhile."""
        with self._lock:
            for name, text in sent.items():
                self._sent.append((subject, name, text))
                with suppress(FileNotFoundError):
                    if (file := self._file(subject, name)).read_bytes() == f"{name}\n{mask(text)}".encode():
                        file.unlink()

    def _fields(self, mission_id: str) -> dict[str, str]:
        with self._lock:
            saved = [file.read_bytes().decode(errors="replace") for file in self._folder.glob(f"{mission_id}-*.txt")]
        return dict(each.partition("\n")[::2] for each in saved)

    def _file(self, subject: str, name: str) -> Path:
        if not re.fullmatch(r"msn_[0-9a-f]{1,64}", mission_id := subject.partition(":")[0]):
            raise Refusal(Code.INVALID_INPUT, "The form names no mission.", "Reload the page.")
        return self._folder / f"{mission_id}-{sha256(name.encode()).hexdigest()[:16]}.txt"
