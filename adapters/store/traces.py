"""Clearing a secret from the files that Remit keeps beside the log."""

import shutil
from contextlib import suppress
from pathlib import Path

from remit.domain.log.secret import CUT, Secret

# Only Remit's own files are named. A changed export would no longer verify, and a changed line of a spool would be
# imported again as a new report.
KEPT_TEXT = ("logs/*", "dropped.jsonl*")
CODE_INDEX = "index"


class HomeTraces:
    def __init__(self, home: Path) -> None:
        self._home = home

    def blank(self, secret: Secret) -> list[str]:
        """Overwrite the secret in run logs, and drop the code index, which holds packed words and is made anew."""
        shutil.rmtree(self._home / CODE_INDEX, ignore_errors=True)
        found = (file for pattern in KEPT_TEXT for file in self._home.glob(pattern))
        files = sorted(file for file in found if file.is_file() and not file.is_symlink())
        return [file.relative_to(self._home).as_posix() for file in files if _overwrite(file, secret)]


def _overwrite(path: Path, secret: Secret) -> bool:
    """Star out the secret in place, at the same length, so that whoever appends to the file or follows it goes on."""
    with suppress(FileNotFoundError), path.open("r+b") as file:
        text = file.read().decode(errors="surrogateescape")
        spans = secret.spans(CUT + text + CUT)  # A log that was rotated may be cut at either end.
        offset = done = 0
        for start, stop in ((start - len(CUT), stop - len(CUT)) for start, stop in spans):
            gap, held = (part.encode(errors="surrogateescape") for part in (text[done:start], text[start:stop]))
            file.seek(offset + len(gap))
            file.write(b"\n".join(b"*" * len(line) for line in held.split(b"\n")))
            offset, done = offset + len(gap) + len(held), stop
        return bool(spans)
    return False
