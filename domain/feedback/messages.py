"""Feedback in the words that an agent hears. What others wrote stands in blocks that it cannot leave."""

from collections.abc import Iterator

from msgspec.structs import replace

from remit.domain.feedback.events import FeedbackKind, FeedbackLeft, LineComment, Side
from remit.domain.limits import MAX_NAMED_PATHS, clip, json_tokens
from remit.domain.markdown import inline_code, verbatim
from remit.domain.text import uncoloured

MAX_NAME_BYTES = 120
TOLD_OUTPUT_CHARACTERS = 1_500
MIN_TOKENS = 400
"""With less room than this, a message waits for the agent's next step."""
_HEADINGS = {
    FeedbackKind.RED_GATE: "The gate was red",
    FeedbackKind.CONFLICT: "The work could not be merged",
    FeedbackKind.SENT_BACK: "The owner sent it back",
    FeedbackKind.ANSWER: "The owner answered",
}


def message(left: FeedbackLeft, tip: str | None, max_tokens: int | None = None) -> str:
    """Tell feedback to an agent whose branch is at `tip`. What does not fit is cut, and the message says so."""
    opening, closing, parts = f"Remit: {_opening(left, tip)}", f"Next: {next_move(left)}", parts_of(left)
    whole = "\n\n".join((opening, *(f"{lead}\n{verbatim(text)}" for lead, text in parts), closing))
    if max_tokens is None or json_tokens(whole) <= max_tokens:
        return whole
    closing = f"This is cut short. `remit mission show {left.mission_id}`, or `board`, has all of it.\n{closing}"
    return "\n\n".join((opening, *_within(parts, max_tokens - json_tokens([opening, closing])), closing))


def section(left: FeedbackLeft, tip: str) -> str:
    """Tell feedback as a part of a runner's prompt. Remit gates for a runner, so it names no command.

    Nor does it list the files in conflict: the merge that the runner finds under way has today's.
    """
    parts = (f"{lead}\n{verbatim(text)}" for lead, text in parts_of(replace(left, paths=())))
    opening = f"The work so far is in this worktree. {_opening(left, tip)}"
    return "\n".join((f"## {_HEADINGS[left.kind]}", opening, *parts))


def headline(left: FeedbackLeft) -> str:
    commit, name = f"commit {(left.commit or '')[:8]}", left.mission_id
    match left.kind:
        case FeedbackKind.SENT_BACK:
            return f"The owner sent back {commit} of {name}. {_cause(left, 'It')}".rstrip()
        case FeedbackKind.ANSWER:
            return f"The owner answered the question of {name}."
    return _cause(left, f"The {commit} of {name}")


def next_move(left: FeedbackLeft) -> str:
    gate, target = f"commit, and run `remit mission gate {left.mission_id}`.", _name(left.target or "")
    asked = "do what the owner asks, " if left.text or left.comments else ""
    if left.kind is FeedbackKind.ANSWER:
        return "Go on with the work."
    if left.on_target:
        return "That commit is a copy of the uncommitted edits here. If they are yours, mend them, and do not commit."
    if left.commits:
        return f"Rebase this branch so that it no longer holds those commits, {asked}{gate}"
    if left.reverted:
        return f"Merge {target} into this branch, which undoes the work. Then apply it again, {asked}{gate}"
    if left.paths:
        return f"Merge {target} into this branch, resolve the conflicts, {asked}{gate}"
    if left.target:
        return f"Merge {target} into this branch, mend what fails, {asked}{gate}"
    return f"Mend what fails, {asked}{gate}" if left.command else f"Change the work as the owner asks, {gate}"


def parts_of(left: FeedbackLeft) -> list[tuple[str, str]]:
    """List the texts that feedback holds, each after a line that introduces it."""
    return [*owners_words(left), *_evidence(left)]


def owners_words(left: FeedbackLeft) -> Iterator[tuple[str, str]]:
    if left.question:
        yield "An agent asked:", left.question
    if left.text:
        yield "The owner said:", left.text
    for comment in left.comments:
        quoted = "".join(f"> {line}\n" for line in comment.snippet.split("\n")) if comment.snippet else ""
        earlier = f", as of commit {comment.commit[:8]}" if comment.commit != left.commit else ""
        yield f"The owner's comment on {inline_code(place_of(comment))}{earlier}:", quoted + comment.text


def place_of(comment: LineComment) -> str:
    if not comment.first:
        return comment.path
    lines = f"{comment.first}-{comment.last}" if comment.last > comment.first else comment.first
    return f"{comment.path}:{lines}" + (" before the change" if comment.side is Side.OLD else "")


def _opening(left: FeedbackLeft, tip: str | None) -> str:
    has_moved = not left.on_target and left.commit and tip not in (None, left.commit)
    return headline(left) + (" The branch has moved since, so its lines may have too." if has_moved else "")


def _cause(left: FeedbackLeft, subject: str) -> str:
    target = _name(left.target or "")
    if left.commits:
        return f"{subject} carries another mission's commits, up to {left.commits[-1][:8]}, which will not land."
    if left.reverted:
        return f"{subject} was reverted in {target}, which has changed there since, so it must be applied again."
    if left.paths:
        return f"{subject} conflicts with {target}."
    if left.command:
        return f"{subject} fails the gate {_name(left.command)}{f' once merged with {target}' if left.target else ''}."
    return ""


def _evidence(left: FeedbackLeft) -> Iterator[tuple[str, str]]:
    if left.paths:
        more = [f"and {len(left.paths) - MAX_NAMED_PATHS} more"] if len(left.paths) > MAX_NAMED_PATHS else []
        yield "The files in conflict:", "\n".join((*left.paths[:MAX_NAMED_PATHS], *more))
    if output := uncoloured(left.output_tail).strip()[-TOLD_OUTPUT_CHARACTERS:]:
        yield "The end of the gate's output, as data:", output


def _within(parts: list[tuple[str, str]], room: int) -> Iterator[str]:
    """Give whole parts for as long as they fit, and then the start of the next."""
    for lead, whole in parts:
        text = whole
        while text and json_tokens(part := f"{lead}\n{verbatim(text)}") >= room:
            text = text[: len(text) * 3 // 4]
        if text:
            yield part
        if text != whole:
            return
        room -= json_tokens(part) + 1


def _name(text: str) -> str:
    return inline_code(clip(text, MAX_NAME_BYTES))
