"""Clearing a secret from the files that Remit keeps beside the log."""

import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from remit.adapters.spool import SPOOL_NAME
from remit.domain.log.secret import Secret
from remit.domain.reports.report import report_id
from remit.domain.secrets import BLANK
from remit.domain.secrets.spans import Span, replaced

# Only the files that Remit reads or writes are named. An export that was changed would no longer verify.
LOGS = ("logs/*", "dropped.jsonl*", "drafts/*")
RUNNERS = "runners/*.toml"
CODE_INDEX = "index"


class HomeTraces:
    def __init__(self, home: Path) -> None:
        self._home = home

    def find(self, secret: Secret) -> Iterator[tuple[str, str, list[Span]]]:
        for name, text, spans in self._holding(secret):
            yield name, re.sub("[\ud800-\udfff]", "\ufffd", text), spans

    def blank(self, secret: Secret, is_filed: Callable[[str], bool]) -> list[str]:
        """Overwrite the secret in each file, and drop the code index, which holds packed words and is made anew."""
        shutil.rmtree(self._home / CODE_INDEX, ignore_errors=True)
        changed = []
        for name, text, spans in self._holding(secret):
            file = self._home / name
            if Path(name).match(RUNNERS):
                file.write_bytes(_encoded(replaced(text, spans, BLANK)))
            elif name == SPOOL_NAME:
                _overwrite(file, text, spans, b"*")
                # Changed, a line that was filed would be filed again as a new report. A blank one is passed over.
                _overwrite(file, text, _filed_lines(text, spans, is_filed), b" ")
            else:
                _overwrite(file, text, spans, b"*")
            changed.append(name)
        return changed

    def _holding(self, secret: Secret) -> Iterator[tuple[str, str, list[Span]]]:
        for file in sorted(file for pattern in (*LOGS, RUNNERS, SPOOL_NAME) for file in self._home.glob(pattern)):
            with suppress(FileNotFoundError):
                text = "" if file.is_symlink() or not file.is_file() else _decoded(file.read_bytes())
                name = file.relative_to(self._home).as_posix()
                if spans := secret.whole_spans(text) if Path(name).match(RUNNERS) else secret.spans_in_file(text):
                    yield name, text, spans


def _filed_lines(text: str, spans: list[Span], is_filed: Callable[[str], bool]) -> list[Span]:
    lines = {(text.rfind("\n", 0, start) + 1, text.find("\n", stop) % (len(text) + 1)) for start, stop in spans}
    ids = {line: report_id(_encoded(text[slice(*line)]).removeprefix(BOM_UTF8).strip()) for line in lines}
    return sorted(line for line in lines if is_filed(ids[line]))


def _overwrite(path: Path, text: str, spans: list[Span], filler: bytes) -> None:
    """Overwrite stretches in place, at the same length, so that whoever appends to the file or follows it goes on."""
    with suppress(FileNotFoundError), path.open("r+b") as file:
        offset = done = 0
        for start, stop in spans:
            gap, held = _encoded(text[done:start]), _encoded(text[start:stop])
            file.seek(offset + len(gap))
            file.write(b"\n".join(filler * len(line) for line in held.split(b"\n")))
            offset, done = offset + len(gap) + len(held), stop


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
