"""Finding a thing by the start of its id."""

from collections.abc import Iterable

from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal

ID_DIGITS = 12


def id_prefix(kind: str, typed: str) -> str:
    """What `typed` stands for among ids such as `msn_…`: case and the kind's own prefix are optional."""
    text = typed.strip().lower()
    if not text.isprintable() or not text:
        return "?"
    return text if not kind or text.startswith(f"{kind}_") else f"{kind}_{text}"


def only(found: Iterable[str], typed: str, unknown: Code, listing: str) -> str:
    """The one id that was found for `typed`. `listing` is the command that shows them all."""
    ids, shown = sorted(found), clip(typed, 80)
    noun = unknown.removeprefix("unknown_")
    if not ids:
        raise Refusal(unknown, f"No {noun} has the id {shown!r}.", f"See `{listing}`.", id=shown)
    if len(ids) > 1:
        message = f"More than one {noun} has an id that starts with {shown!r}."
        raise Refusal(Code.AMBIGUOUS_ID, message, "Give more of the id.", matches=ids[:10])
    return ids[0]
