"""`remit tidy`."""

from collections import Counter

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.tidying.decide import WhyLeft
from remit.domain.tidying.events import ItemKind, TidyItem
from remit.domain.wording import counted
from remit.service import tidying
from remit.service.queries.tidying import Tidying

_USUAL = {WhyLeft.NO_MISSION: "that no mission owns", WhyLeft.OPEN_MISSION: "of open missions"}
"""These are only counted, since a busy repository has dozens."""


@command()
@click.option("--yes", is_flag=True, help="Remove it. Only the owner may.")
def tidy(call: Call, yes: bool) -> None:
    """List merged branches, their clean worktrees, old failures and old logs."""
    call.answer(tidying.tidy(call.app, call.caller, remove=yes), _render)


def _render(found: Tidying) -> None:
    if found.removed:
        _render_items("Removed", found.removed)
        if any(each.kind is ItemKind.BRANCH for each in found.removed):
            screen.hint("`git branch NAME COMMIT` makes a branch again.")
    elif found.finished:
        _render_items("Finished", found.finished)
        screen.hint("`remit tidy --yes` removes these.")
    else:
        screen.say("Nothing to tidy.")
    if told := [each for each in found.left if each.reason not in _USUAL]:
        screen.say()
        screen.heading("Left")
        screen.table((), [(each.kind, Toned(each.name, Tone.NAME), each.message) for each in told])
    usual = Counter(each.reason for each in found.left if each.reason in _USUAL and each.kind is ItemKind.BRANCH)
    for reason, count in usual.items():
        screen.hint(f"Left {counted(count, 'branch', 'branches')} {_USUAL[reason]}.")


def _render_items(title: str, items: list[TidyItem]) -> None:
    screen.heading(title)
    commits = ((each, each.commit if each.kind in (ItemKind.BRANCH, ItemKind.REPLACED) else "") for each in items)
    screen.table((), [(each.kind, Toned(each.name, Tone.NAME), commit) for each, commit in commits])
