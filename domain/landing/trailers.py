"""The trailers of a landed commit, which record the log's head in git."""

import re

from remit.domain.chain import Head
from remit.domain.text import printable_line


def log_trailer(log_id: str, head: Head | None = None) -> str:
    """Write the trailer that names a head of the log or, with no head, the start that all its trailers share."""
    return f"Remit-Log: {log_id} " + (f"{head.position}:{head.hash}" if head else "")


def commit_message(title: str, issue: str | None, mission_id: str, log_id: str, stamped: Head) -> str:
    """Write a landing's commit message. The title is one line, and the first, so it cannot pose as a trailer."""
    subject, fixes = printable_line(title) or f"Land {mission_id}", f"Fixes {issue}\n\n" if issue else ""
    return f"{subject}\n\n{fixes}Remit-Mission: {mission_id}\n{log_trailer(log_id, stamped)}\n"


def heads_in(body: str, log_id: str) -> list[Head]:
    """The heads of one log that a commit's body names."""
    pattern = rf"^{re.escape(log_trailer(log_id))}(\d{{1,18}}):([0-9a-f]{{64}})\r?$"
    return [Head(int(position), digest) for position, digest in re.findall(pattern, body, re.M)]
