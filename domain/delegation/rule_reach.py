"""How far other rules for paths reached into the record, and what the record cannot say of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from remit.domain.delegation.path_rules import PathRules, RuleKind
from remit.domain.delegation.replay import Replay
from remit.domain.limits import clip
from remit.domain.paths import matches
from remit.domain.values import Value
from remit.domain.wording import counted

_OVERRULED_BY = {
    RuleKind.FENCE: "an ignored path is not graded",
    RuleKind.ALLOW: "a fence or an ignored path outranks a scope",
}


class PatternUse(Value, frozen=True):
    """What one pattern met in the replayed changes."""

    rule: RuleKind
    pattern: str
    paths: int
    """How many different recorded paths it matches."""
    delegations: int
    overruled: int
    """How many of those paths a stronger rule took, in one delegation or more."""


class RuleReach:
    """Counts what each pattern meets, one replay at a time."""

    def __init__(self, rules: PathRules) -> None:
        self._rules, self._patterns = rules, rules.patterns
        self._paths: defaultdict[tuple[RuleKind, str], set[str]] = defaultdict(set)
        self._overruled: defaultdict[tuple[RuleKind, str], set[str]] = defaultdict(set)
        self._delegations: Counter[tuple[RuleKind, str]] = Counter()
        self._replayed = self._unlisted = 0
        self.unsettled: list[str] = []
        """The delegations whose new verdict could be another, since it rests on paths that the log only counts."""

    def add(self, replayed: Replay) -> None:
        if replayed.seen is None or replayed.today is None:
            return
        graded, breached = {each.path for each in replayed.today.paths}, set(replayed.today.conformance.breached)
        for kind, pattern in self._patterns:
            matched = {change.path for change in replayed.seen.changes if matches(pattern, change.path)}
            self._paths[kind, pattern] |= matched
            self._delegations[kind, pattern] += bool(matched)
            if kind is not RuleKind.IGNORE:
                self._overruled[kind, pattern] |= matched - graded
            if kind is RuleKind.ALLOW:
                self._overruled[kind, pattern] |= matched & breached
        self._replayed += 1
        self._unlisted += sum(replayed.seen.unlisted.values())
        if not self._rules.settles(replayed.today, replayed.seen.unlisted):
            self.unsettled.append(replayed.delegation_id)

    def uses(self) -> tuple[PatternUse, ...]:
        return tuple(
            PatternUse(*named, len(self._paths[named]), self._delegations[named], len(self._overruled[named]))
            for named in self._patterns
        )

    def notes(self) -> Iterator[str]:
        """The sentences that keep a reader from taking too much from the figures."""
        if not (self._patterns and self._replayed):
            return
        for use in self.uses():
            if not use.paths:
                yield f"The pattern {use.pattern}, to {use.rule}, matches no recorded path."
            elif use.overruled:
                lost = counted(use.overruled, "path")
                yield f"The pattern {use.pattern}, to {use.rule}, is overruled on {lost}: {_OVERRULED_BY[use.rule]}."
        if self._unlisted:
            unlisted = counted(self._unlisted, "path")
            yield f"The log counts {unlisted} of large changes without names. They keep their recorded classes."
        if self.unsettled:
            yield f"These verdicts rest on such paths, and could be others: {clip(', '.join(self.unsettled), 300)}."
        if self._rules.fence:
            yield "A file that git ignores was watched only if its packet fenced it, so a new fence cannot find it."
