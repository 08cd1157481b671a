"""`remit memory` and `remit portfolio`."""

from collections.abc import Callable
from functools import partial

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command, group
from remit.adapters.cli.inputs import Choice, text_argument
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.agent_advice import advice_for
from remit.domain.limits import clip
from remit.domain.memory.events import Feedback
from remit.domain.memory.state import DEFAULT_CONFIDENCE
from remit.domain.notes import NOTE_BYTES, ClaimKind, ClaimState, Note, Reach
from remit.domain.wording import counted, duration, percent
from remit.service.memory import commands
from remit.service.ports.log import At
from remit.service.queries import claims
from remit.service.queries import portfolio as portfolios
from remit.service.queries.claims import LISTED, RECALLED, ClaimView, Recall

_COLUMNS = (ClaimState.VERIFIED, ClaimState.AUTHORED, ClaimState.STALE, ClaimState.OUTDATED, ClaimState.WRONG)

_id = click.argument("claim_id", metavar="ID")
_tier = click.option("--tier", type=Choice(Reach), help="Where to look. Default: this brain and the medulla.")


def _limit(default: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--limit", type=click.IntRange(1, 10_000), default=default, metavar="N", show_default=True)


@group()
def memory() -> None:
    """Remember, recall and share claims."""


@memory.command()
@click.argument("text")
@click.option("--evidence", multiple=True, metavar="PATH", help="A file that shows it. Repeat it for each.")
@click.option("--kind", type=Choice(ClaimKind), default=ClaimKind.CODE, help="About the code, or about working on it.")
@click.option("--confidence", type=float, default=DEFAULT_CONFIDENCE, metavar="X", help="From 0 to 1. Default: 0.5.")
def add(call: Call, text: str, evidence: tuple[str, ...], kind: ClaimKind, confidence: float) -> None:
    """Write a claim. It goes stale when its evidence changes."""
    written = commands.add(call.app, call.caller, text_argument(text, "claim"), evidence, kind, confidence)
    added = claims.added(call.app, call.caller, *written)
    call.answer(added, lambda claim: _render_claim(claim, "Already known." if claim.deduped else None))


@memory.command()
@click.argument("query")
@_tier
@_limit(RECALLED)
@at_option
def recall(call: Call, query: str, tier: Reach | None, limit: int, at: At) -> None:
    """Find the claims that fit some words or a path."""
    call.answer(
        claims.recall(call.app, call.caller, text_argument(query, "query"), tier, limit, at), partial(_render_all, call)
    )


@memory.command("list")
@_tier
@_limit(LISTED)
@at_option
def list_(call: Call, tier: Reach | None, limit: int, at: At) -> None:
    """List the latest claims, and the merges that wait."""
    call.answer(claims.list_claims(call.app, call.caller, tier, limit, at), partial(_render_all, call))


@memory.command()
@_id
@at_option
def show(call: Call, claim_id: str, at: At) -> None:
    """Show one claim, with its origin and evidence."""
    _show(call, claim_id, at)


@memory.command()
@_id
@click.argument("feedback", type=Choice(Feedback))
def learn(call: Call, claim_id: str, feedback: Feedback) -> None:
    """Say that a claim helped, or that it is wrong."""
    _show(call, commands.learn(call.app, call.caller, claim_id, feedback))


@memory.command()
@_id
@click.option("--reason", required=True, metavar="TEXT", help="Why other brains should know it.")
def promote(call: Call, claim_id: str, reason: str) -> None:
    """Copy a verified claim to the medulla, for all brains."""
    _show(call, commands.promote(call.app, call.caller, claim_id, text_argument(reason, "reason")))


@memory.command()
@_id
def demote(call: Call, claim_id: str) -> None:
    """Take a copy out of the medulla. The original stays."""
    _show(call, commands.demote(call.app, call.caller, claim_id))


@memory.command()
@click.argument("claim_ids", metavar="ID...", nargs=-1, required=True)
def consolidate(call: Call, claim_ids: tuple[str, ...]) -> None:
    """Propose to merge claims into one."""
    _show(call, commands.consolidate(call.app, call.caller, claim_ids))


@memory.command()
@_id
def approve(call: Call, claim_id: str) -> None:
    """Put another agent's merge into effect."""
    _show(call, commands.approve(call.app, call.caller, claim_id))


@command()
@at_option
def portfolio(call: Call, at: At) -> None:
    """Show what each brain knows, gave and took."""
    call.answer(portfolios.portfolio(call.app, call.caller, at), _render_portfolio)


def _show(call: Call, claim_id: str, at: At = None) -> None:
    call.answer(claims.show(call.app, call.caller, claim_id, at), _render_claim)


def _render_claim(claim: ClaimView, remark: str | None = None) -> None:
    rows: list[tuple[str, object]] = [
        ("Claim", claim.claim_id),
        ("Says", claim.text),
        ("State", Toned(claim.state + (f" ({claim.proof})" if claim.proof else ""), screen.toned(claim.state).tone)),
        ("Kind", f"{claim.kind}, confidence {claim.confidence:g}"),
        ("Author", f"{claim.author or 'unnamed'}, {duration(claim.age)} ago"),
        ("Origin", f"{claim.tier}, {claim.provenance()}"),
        *(("Evidence", f"{cited.brain}:{cited.path} ({cited.standing})") for cited in claim.evidence),
        ("Merges", ", ".join(claim.children)),
        ("Merged into", claim.merged_into),
    ]
    screen.fields(row for row in rows if row[1])
    if claim.state is ClaimState.PROPOSED:
        remark = f"It takes effect when another agent runs `remit memory approve {claim.claim_id}`."
    if remark:
        screen.hint(remark)


def _render_all(call: Call, found: Recall) -> None:
    _render_notes(list(found.claims))
    if not found.claims:
        screen.hint(advice_for(call.caller, "No claim found. Write one with `remit memory add TEXT --evidence PATH`."))
    if found.more:
        screen.hint("There are more; raise --limit.")
    screen.excluded(found.excluded_count)


def _render_notes(notes: list[Note]) -> None:
    def said(note: Note) -> str:
        origin = f"\n{note.provenance()}" if note.crossed else ""
        return clip(note.text, NOTE_BYTES) + origin + "\nevidence unverifiable" * note.evidence_unverifiable

    screen.table(
        ("Claim", "State", "Tier", "Age", "Author", "Says"),
        [(n.claim_id, screen.toned(n.state), n.tier, duration(n.age), n.author or "unnamed", said(n)) for n in notes],
    )


def _render_portfolio(shown: portfolios.Portfolio) -> None:
    screen.table(
        ("Brain", *(state.capitalize() for state in _COLUMNS), "Fresh", "Gave", "Reused", "Took"),
        [
            (
                Toned(brain.name + " (isolated)" * brain.isolated, Tone.NAME),
                *(brain.claims[state] for state in _COLUMNS),
                *(percent(brain.freshness), brain.gave, brain.reused, brain.took),
            )
            for brain in shown.brains
        ],
    )
    if shown.crossings:
        screen.heading(f"Recent crossings; {counted(shown.reuse_events, 'reuse')} in all")
        _render_notes(shown.crossings)
    else:
        screen.hint("Nothing has crossed. Share a verified claim with `remit memory promote ID --reason TEXT`.")
    screen.excluded(shown.excluded_count)
