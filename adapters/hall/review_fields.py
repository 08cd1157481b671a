"""The fields of the review's form: the note, and comments, each named for its place.

`comment:COMMIT:PATH:SIDE:FIRST:LAST` holds a comment. Without JavaScript one is begun in a file's `new:COMMIT:PATH`,
with its place in the fields of that name that end in `:side` and `:lines`.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from remit.domain.feedback.events import LineComment, Side

_FILE = r"([0-9a-f]{40,64}):([\w%/.~-]+)"
_COMMENT = re.compile(rf"comment:{_FILE}:(old|new):([0-9]{{1,9}}):([0-9]{{1,9}})", re.ASCII)
_NEW = re.compile(rf"new:{_FILE}(:side|:lines)?", re.ASCII)


class Review(NamedTuple):
    note: str = ""
    comments: tuple[LineComment, ...] = ()


def file_key(commit: str, path: str) -> str:
    return f"{commit}:{quote(path)}"


def field_of(comment: LineComment) -> str:
    return f"comment:{file_key(comment.commit, comment.path)}:{comment.side}:{comment.first}:{comment.last}"


def is_review_field(name: str) -> bool:
    return name == "note" or bool(_COMMENT.fullmatch(name) or _NEW.fullmatch(name))


def settled(fields: Mapping[str, str]) -> dict[str, str]:
    """Give a form's review fields, with each new comment moved to the field of its place."""
    found = {name: "" if _NEW.fullmatch(name) else text for name, text in fields.items() if is_review_field(name)}
    for name, text in fields.items():
        if (new := _NEW.fullmatch(name)) and not new[3] and text.strip():
            numbers = [int(each) for each in re.findall(r"[1-9][0-9]{0,8}", fields.get(f"{name}:lines", ""))] or [0]
            side = Side.OLD if fields.get(f"{name}:side") == Side.OLD and numbers[0] else Side.NEW
            field = field_of(LineComment(unquote(new[2]), side, min(numbers), max(numbers), new[1], "", text))
            found[field] = "\n\n".join(filter(None, (found.get(field), text)))
    return found


def review_in(fields: Mapping[str, str]) -> Review:
    comments = []
    for name, text in sorted(fields.items()):
        if (place := _COMMENT.fullmatch(name)) and text.strip():
            first, last = sorted(map(int, place.group(4, 5)))
            comments.append(LineComment(unquote(place[2]), Side(place[3]), first, last, place[1], "", text))
    return Review(fields.get("note", ""), tuple(comments))
