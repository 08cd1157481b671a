"""What each program's editing tools wrote, from their own input and response. An edit that failed wrote nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from remit.adapters.hooks.payload import Payload, files_in, text_in
from remit.domain.lines.differences import changed_stretches
from remit.domain.lines.digests import lines_of, text_of
from remit.domain.lines.edits import FileEdit, Overwrite, Passage, between, passages
from remit.domain.lines.replacements import PatchHunk, Replacement, applied, led_to, patched

_FAILED = re.compile(r"(?i)\A\W*(exit code: (?!0\b)|error|tool_use_error|fail|apply_patch \w+ failed|patch rejected)")
_COPIES_FILES = re.compile(r"\b(mv|cp|ln|rsync|tar|unzip|curl|wget)\s|\bgit\s+show\s")
_PATCH_HEAD = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?", re.MULTILINE)


def about_to_be_replaced(payload: Payload) -> Iterator[Overwrite]:
    for path in payload.glimpsed:
        if (text := _glimpsed(payload, path)) is not None:
            yield from (Overwrite(file, text) for file in files_in(payload.cwd, [path]))


def by_claude(payload: Payload) -> Iterator[FileEdit]:
    """`userModified` says that a person changed the proposal before accepting it, so its lines may be anyone's."""
    given, response = _fields(payload.tool_input), _fields(payload.tool_response)
    if _has_failed(payload.tool_response) or response.get("userModified"):
        return
    path, hunks = text_in(given, "file_path", "notebook_path"), _hunks(response.get("structuredPatch"))
    before = "" if response.get("type") == "create" else _text(response, "originalFile", "originalFileContents")
    if payload.tool_name == "NotebookEdit":
        yield from _edits(payload, path, [_notebook(given, response)], presumed="updated_file" not in response)
    elif payload.tool_name != "Write":
        asked = _replacements(given.get("edits") if payload.tool_name == "MultiEdit" else [given])
        found = applied(before, asked) if before is not None else None
        yield from _edits(payload, path, found or [patched(hunks)]) if found or hunks else _blind(payload, path, asked)
    elif (content := _text(given, "content")) is not None:
        if before is None and not hunks:
            yield from _whole(payload, path, content)
        else:
            yield from _edits(payload, path, [patched(hunks, content) if before is None else between(before, content)])


def by_claudes_shell(payload: Payload) -> Iterator[FileEdit]:
    """A formatter's new indentation is no authorship, nor is a file that a command may only have moved or fetched."""
    command = text_in(payload.tool_input, "command") or ""
    may_copy = _COPIES_FILES.search(command)
    for each in _records(_fields(_fields(payload.tool_response).get("bashEditDiff")).get("files")):
        found = patched(_hunks(each.get("hunks")), ignore_space=True)
        path = text_in(each, "filePath")
        is_link = files_in(payload.cwd, [path]) != files_in(payload.cwd, [path], through_links=False)
        if not is_link and (not may_copy or all(line in command for passage in found for line in passage.added)):
            yield from _edits(payload, path, [found])


def by_codex(payload: Payload) -> Iterator[FileEdit]:
    if _has_failed(payload.tool_response):
        return
    parts = _PATCH_HEAD.split((text_in(payload.tool_input, "command") or "").replace("\r\n", "\n"))
    for verb, named, moved_to, body in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        path, body = (moved_to or named).strip(), re.split(r"(?m)^\*\*\* ", body)[0]
        if verb == "Add":
            yield from _whole(payload, path, re.sub(r"(?m)^\+", "", body))
        elif verb == "Update":
            hunks = [PatchHunk(lines_of(hunk)) for hunk in re.split(r"(?m)^@@.*\n", body) if hunk]
            yield from _edits(payload, path, [patched(hunks, _glimpsed(payload, path))])


def by_gemini(payload: Payload) -> Iterator[FileEdit]:
    given, shown = _fields(payload.tool_input), _fields(_fields(payload.tool_response).get("returnDisplay"))
    by_user = given.get("modified_by_user") or _fields(shown.get("diffStat")).get("user_added_lines")
    if _has_failed(payload.tool_response) or by_user:
        return
    path, after = text_in(given, "file_path"), _text(shown, "newContent")
    before = "" if shown.get("isNewFile") else _text(shown, "originalContent")
    asked = _replacements([given])
    if before is not None and after is not None:
        # It mends an `old_string` that does not quite match, so the input counts only if it gives the same file.
        is_as_asked = len(asked) == 1 and before.replace(asked[0].old, asked[0].new, 1) == after
        yield from _edits(payload, path, (applied(before, asked) if is_as_asked else None) or [between(before, after)])
    elif (content := _text(given, "content")) is not None:
        yield from _whole(payload, path, content)
    else:
        yield from _blind(payload, path, asked)


def by_cursor(payload: Payload) -> Iterator[FileEdit]:
    return _blind(payload, payload.file_path, _replacements(payload.edits))


def _blind(payload: Payload, path: str | None, asked: Sequence[Replacement]) -> Iterator[FileEdit]:
    """Replacements in a file that the event does not show. One of nothing that fills the file has written it whole."""
    after = _glimpsed(payload, path)
    if len(asked) == 1 and not asked[0].old and (after is None or lines_of(after) == lines_of(asked[0].new)):
        return _whole(payload, path, asked[0].new)
    return _edits(payload, path, led_to(after, asked))


def _notebook(given: dict[str, Any], response: dict[str, Any]) -> list[Passage]:
    """A cell's lines stand in the file as JSON strings. The tool writes all of the file anew, in its own layout."""
    import json

    source = (_text(given, "new_source") or "") if given.get("edit_mode") != "delete" else ""
    before, after = _text(response, "original_file"), _text(response, "updated_file")
    quoted = [json.dumps(line, ensure_ascii=False) for line in source.splitlines(keepends=True)]
    if before is None or after is None:
        return [Passage(None, (), (), [*(f"{line}," for line in quoted[:-1]), *quoted[-1:]], ())] if quoted else []
    old, new = ([line.strip() for line in lines_of(text)] for text in (before, after))
    own = {*quoted, f'"source": {json.dumps(source, ensure_ascii=False)}'}
    found = passages(old, new, changed_stretches(old, new))
    return [each for each in found if any(line.removesuffix(",") in own for line in each.added)]


def _edits(
    payload: Payload, path: str | None, each_in_turn: Sequence[Sequence[Passage]], *, presumed: bool = False
) -> Iterator[FileEdit]:
    for file in files_in(payload.cwd, [path]):
        yield from (FileEdit(file, found, presumed=presumed) for found in each_in_turn if found)


def _whole(payload: Payload, path: str | None, content: str) -> Iterator[FileEdit]:
    return (FileEdit(file, content=content) for file in files_in(payload.cwd, [path]))


def _has_failed(response: object) -> bool:
    if not isinstance(response, dict):
        return isinstance(response, str) and _FAILED.match(response) is not None
    is_error = any(response.get(name) for name in ("error", "is_error", "isError", "exit_code"))
    return is_error or response.get("success") is False or _has_failed(text_in(response, "llmContent", "output"))


def _glimpsed(payload: Payload, path: str | None) -> str | None:
    return text_of(payload.glimpsed[path]) if path in payload.glimpsed else None


def _replacements(edits: object) -> list[Replacement]:
    return [
        Replacement(old, new, bool(each.get("replace_all") or each.get("allow_multiple")))
        for each in _records(edits)
        if (old := _text(each, "old_string")) is not None and (new := _text(each, "new_string")) is not None
    ]


def _hunks(hunks: object) -> list[PatchHunk]:
    return [
        PatchHunk([*map(str, lines)], max(0, start - 1) if isinstance(start := each.get("newStart"), int) else None)
        for each in _records(hunks)
        if isinstance(lines := each.get("lines"), list)
    ]


def _text(fields: dict[str, Any], *names: str) -> str | None:
    """The first of the named fields that holds a string, though it be empty."""
    return next((value for name in names if isinstance(value := fields.get(name), str)), None)


def _fields(document: object) -> dict[str, Any]:
    return document if isinstance(document, dict) else {}


def _records(document: object) -> list[dict[str, Any]]:
    return [each for each in document if isinstance(each, dict)] if isinstance(document, list) else []
