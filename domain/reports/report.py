"""A report, and when two reports say the same."""

import re
from enum import StrEnum
from hashlib import sha256

from msgspec import field
from msgspec.structs import replace

from remit.domain.ids import ID_DIGITS
from remit.domain.instants import Instant
from remit.domain.limits import MAX_TEXT_BYTES, clip, within
from remit.domain.secrets import MASK, admit_required, mask
from remit.domain.values import Value

MAX_NAME_BYTES = 120
MAX_REPO_BYTES = 4096


class ReportClass(StrEnum):
    """The classes that Remit offers. A spool may bring others."""

    BUG = "bug"
    HONESTY = "honesty"
    FRICTION = "friction"
    WIN = "win"


ELIGIBLE = frozenset({ReportClass.BUG, ReportClass.HONESTY})
"""The classes that may become charters."""


class ForgeIssue(Value, frozen=True):
    number: int
    url: str


class Report(Value, frozen=True):
    report_id: str
    written_at: Instant
    kind: str = field(name="class")
    what: str
    expected: str | None = None
    snippet: str | None = None
    tool: str | None = None
    agent: str | None = None
    repo: str | None = None
    """As its author spelled it."""
    masked: bool = False
    """Whether a secret in it was masked."""
    issue: ForgeIssue | None = None
    """Where it was imported from. Anyone may have written it, so only the owner charters it."""

    @property
    def text(self) -> str:
        """All that it says of the fault."""
        return "\n".join(filter(None, (self.what, self.expected, self.snippet, self.tool)))


_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[ap]m\b)?(?: ?(?:z|utc|gmt)\b)?(?: ?[+-]\d\d:?\d\d)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DAY = rf"(?:(?:mon|tue|wed|thu|fri|sat|sun),? )?(?:{_MONTH} \d\d?|\d\d?[ /]{_MONTH})(?:,?[ /]\d{{4}})?"
_INCIDENTAL = "|".join(
    (
        rf"\b\d{{4}}[-/]\d\d[-/]\d\d(?:[t ]{_CLOCK})?",
        rf"\b{_DAY}[ :]{_CLOCK}(?: \d{{4}}\b)?",
        r"\b\d{8}t\d{6}z?\b",
        r"\b1\d{9}(?:\d{3}|\.\d{1,9})?\b",  # Seconds or milliseconds since 1970.
        r"\b0x[0-9a-f]{4,}\b",
        r"\b(?:\d{1,3}(?:\.\d{1,3}){3}|localhost)\b(?::\d{1,5})?",
        rf"(?<![\w:]){_CLOCK}",  # But not the line and column in `cart.py:12:30`.
    )
)


def admitted(report: Report) -> Report:
    """Return the report as it may enter the log, with its secrets masked. One over the limit is refused."""
    within("report", len(report.text.encode()), MAX_TEXT_BYTES)
    within("report's repo", len((report.repo or "").encode()), MAX_REPO_BYTES)
    expected, snippet, tool, repo = (
        mask(text) if text and text.strip() else None
        for text in (report.expected, report.snippet, report.tool, report.repo)
    )
    kind, agent = (clip(mask(name or ""), MAX_NAME_BYTES) for name in (report.kind, report.agent))
    what = admit_required(report.what, "report's `what`")
    kept = Report(
        report.report_id, report.written_at, kind.casefold(), what, expected, snippet, tool, agent or None, repo
    )
    return replace(kept, masked=kept.text.count(MASK) > report.text.count(MASK), issue=report.issue)


def report_id(line: bytes) -> str:
    return sha256(line).hexdigest()[:ID_DIGITS]


def signature(report: Report) -> str:
    """Digest a report's tool, class and `what`, leaving out case, spacing, timestamps and addresses."""
    what = re.sub(_INCIDENTAL, "", " ".join(report.what.casefold().split()))
    parts = ("".join(part.casefold().split()) for part in (report.tool or "", report.kind, what))
    return sha256("\n".join(parts).encode()).hexdigest()[:32]
