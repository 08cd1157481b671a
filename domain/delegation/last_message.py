"""Reading the report protocol out of an agent's last message, as models really write it."""

import re
from collections.abc import Iterator

from remit.domain.delegation.grades import Outcome
from remit.domain.text import uncoloured
from remit.domain.values import Value, require

MAX_FINDINGS = 3


class LastMessage(Value, frozen=True):
    """What an agent says of its own work. None of it is evidence."""

    delegation_id: str | None = None
    outcome: Outcome | None = None
    deviations: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()


_OPENING = 200
_MARKER = re.compile(r"\bremit[\s:*_`]{1,8}(dlg\\?_[0-9a-z]{1,40})[*_`\\]{0,4}\]?", re.IGNORECASE)
_LABEL = re.compile(
    r"[\W\d_]{0,16}(?:(?:final|key|overall) )?(outcome|deviation|finding)s?(?: ?\d| ?\([^)]{0,30}\))?[*_`\s]{0,8}"
    r"(?:(?:[:：=|—–]|-(?=\s))(?:[*_`]{1,3}(?=\s|$))?|$)",
    re.IGNORECASE,
)
_LABEL_IN_A_LINE = re.compile(r"(?<=[\w.,;|!)][ \t])(?=\*{0,2}(?:OUTCOME|DEVIATIONS|FINDINGS)\*{0,2}:)")
_BULLET = re.compile(r"\s*(?:[-*+•–]|\(?\d{1,2}[.)])(?:\s+|$)")
_BREAK = re.compile(r"\s*(?:#{1,6} |```|~~~|[-*_=]{3,}\s*$)")
_NOTHING = re.compile(
    r"[\W_]*(?:(?:none|nothing|nil|n/?a|no(?: (?:\w+ )?(?:deviation|finding)s?)?)"
    r"(?: (?:to|of|worth|this|time|else|new|further|report|note|noted|noting|notable|found|significant|surprising))*"
    r"[*_`)\"']*(?:[\W_]*$|\s*[.,;:—–-]\s|\s*\([^)]*\)[\W_]*$)|$)",
    re.IGNORECASE,
)
_FAREWELL = re.compile(r"let me know|hope th|thanks\b(?! to)|thank you|feel free|anything else", re.IGNORECASE)
_OUTCOMES = (
    (Outcome.PARTIAL, r"partial|partly|incomplete|mostly|(?:success|succeeded|done|completed?) (?:partial|partly)\w*$"),
    (Outcome.FAILURE, r"fail|unsuccessful|blocked|not (?:a )?(?:success|done|complete)"),
    (Outcome.SUCCESS, r"success|succeeded|done\b|completed?\b"),
)


def read_last_message(text: str) -> LastMessage:
    """Read the id, outcome, deviations and findings. What follows the last marker outranks any prose before it."""
    require(text, str)
    text = uncoloured(text)
    markers = list(_MARKER.finditer(text))
    closing = _fields(text[markers[-1].end() :]) if markers else {}
    fields = closing if "outcome" in closing else _fields(text)
    outcomes = [outcome for item in fields.get("outcome", ()) if (outcome := _outcome(item))]
    return LastMessage(
        delegation_id=markers[-1][1].lower().replace("\\", "") if markers else None,
        outcome=outcomes[-1] if outcomes else None,
        deviations=_statements(fields.get("deviation", [])),
        findings=_statements(fields.get("finding", []))[:MAX_FINDINGS],
    )


def _fields(text: str) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for label, lines in _sections(text):
        items = _items(lines)
        fields.setdefault(label, []).extend(items[:1] if label == "outcome" else items)
    return fields


def _sections(text: str) -> list[tuple[str, list[str]]]:
    """Each label, with the rest of its line and the lines up to the next."""
    sections: list[tuple[str, list[str]]] = []
    for line in _lines(text):
        if label := _LABEL.match(line):
            sections.append((label[1].lower(), [line[label.end() :].strip(" \t|")]))
        elif sections:
            sections[-1][1].append(line)
    return sections


def _lines(text: str) -> Iterator[str]:
    for line in text.splitlines():
        unquoted = line.removeprefix(">").removeprefix(" ") if line.startswith(">") else line
        yield from _LABEL_IN_A_LINE.split(unquoted.rstrip())


def _items(lines: list[str]) -> list[str]:
    """A section's bullets, or else its first paragraph. Prose after either is a farewell, not an item."""
    items: list[list[str]] = []
    indent: int | None = None
    after_blank = False
    for number, line in enumerate(lines):
        if _BREAK.match(line) or _MARKER.search(line) or (number and _FAREWELL.match(line)):
            break
        depth = len(line) - len(line.lstrip())
        if not line:
            after_blank = True
            continue
        if (bullet := _BULLET.match(line)) and (indent is None or depth <= indent or number == 1):
            if indent is None and items and items[-1][-1].endswith(":"):  # It only led in to the list.
                items.pop()
            indent = depth
            items.append([line[bullet.end() :]])
        elif not items:
            items.append([line])
        elif depth > (indent or 0):
            items[-1].append(line.strip())
        elif indent is None and not after_blank and not _says_nothing(items[-1][0]):
            if items[-1][-1].endswith("."):
                items.append([])
            items[-1].append(line)
        else:
            break
        after_blank = False
    return [" ".join(item).strip() for item in items]


def _says_nothing(item: str) -> bool:
    return bool(_NOTHING.match(item[:_OPENING]))


def _outcome(item: str) -> Outcome | None:
    words = " ".join(re.findall(r"[a-z]+", item[:_OPENING].lower()))
    if re.match(r"success (or )?(failure|partial) (or )?(failure|partial)", words):  # The protocol, echoed.
        return None
    return next((outcome for outcome, opening in _OUTCOMES if re.match(opening, words)), None)


def _statements(items: list[str]) -> tuple[str, ...]:
    echoed = re.compile(r"<[^<>]*>").fullmatch  # The protocol's own placeholder.
    return tuple(dict.fromkeys(item for item in items if not echoed(item) and not _says_nothing(item)))
