"""Asking the code map which files a task's packet would expect to change."""

from collections.abc import Sequence
from functools import cached_property

from remit.domain.checkouts import Snapshot
from remit.domain.ranking.survey import Query
from remit.domain.refusals import Refusal
from remit.service.app import App
from remit.service.brains.binding import Binding


class ExpectedChanges:
    """It reads the checkout once, however many tasks it is asked about."""

    def __init__(self, app: App, binding: Binding) -> None:
        self.app, self.binding = app, binding

    def of(
        self, title: str, brief: str | None = None, paths: Sequence[str] = (), fences: Sequence[str] = ()
    ) -> tuple[str, ...]:
        """Give the files, or none where the code map cannot say."""
        from remit.service.ranking import with_brain_context  # Only opening a mission needs the ranker.

        query = Query("\n\n".join(filter(None, (title, brief))), scope=tuple(paths), fences=tuple(fences))
        with self.app.log.read() as view:
            query = with_brain_context(view, self.binding.brain.brain_id, query)
        try:
            return self.app.codemap.survey(self.binding.checkout, self._snapshot, query).expected_change
        except Refusal:
            return ()

    @cached_property
    def _snapshot(self) -> Snapshot:
        return self.app.changes.snapshot(self.binding.checkout)
