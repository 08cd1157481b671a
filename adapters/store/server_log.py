"""The `Log` port on a server, which can go away for a while."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import Context, ContextVar
from typing import TYPE_CHECKING

from remit.adapters.store.database import Outage, Session
from remit.adapters.store.log import StoredLog
from remit.domain.refusals import Refusal
from remit.service.ports.log import T, Transaction, View

if TYPE_CHECKING:  # A hook is never patient, and need not import this.
    from remit.adapters.store.outages import Patience, SteadySession

ANSWER_S = 2.0
"""How long a poll waits. A pooler or a dead network can hold a query for minutes."""
_PATIENCE: ContextVar["Patience | None"] = ContextVar("patience", default=None)


class ServerLog(StoredLog):
    @contextmanager
    def patiently(self, give_up: Callable[[], bool] = lambda: False) -> Iterator[None]:
        from remit.adapters.store.outages import Patience

        token = _PATIENCE.set(_PATIENCE.get() or Patience(give_up))
        try:
            yield
        finally:
            _PATIENCE.reset(token)

    def watch(self, question: Callable[[View], bool]) -> Callable[[], bool]:
        ask = super().watch(question)
        pending: list[Future[bool]] = []

        def answer(future: Future[bool]) -> None:
            try:
                future.set_result(ask())
            except Outage:
                future.set_result(False)
            except Exception as error:
                future.set_exception(error)

        def holds() -> bool:
            if not pending:
                pending.append(Future())
                threading.Thread(target=Context().run, args=(answer, pending[0]), daemon=True).start()
                wait(pending, ANSWER_S)
            return pending[0].done() and pending.pop().result()

        return holds

    @contextmanager
    def transaction(self, wait_s: float | None = None) -> Iterator[Transaction]:
        if patience := _PATIENCE.get():
            with self._steady(self._writing, patience) as session, self._transaction_in(session) as transaction:
                yield transaction
            while session.lost and (lost := transaction).appended:
                with self._steady(self._writing, patience) as session, self._transaction_in(session) as transaction:
                    transaction.make_good(lost)
            self._committed(transaction)
        else:
            with super().transaction(wait_s) as plain:
                yield plain
            self._committed(plain)

    def transact(self, step: Callable[[Transaction], T]) -> T:
        if not (patience := _PATIENCE.get()):
            return super().transact(step)
        unsure = None
        while True:
            with self._steady(self._writing, patience) as session, self._transaction_in(session) as transaction:
                if not (unsure and transaction.has_stored(unsure)):
                    result = step(transaction)
            if not (session.lost and transaction.appended):
                self._committed(transaction)
                return result
            unsure = transaction

    def _committed(self, transaction: Transaction) -> None:
        self._location.note_write(transaction.head)
        with suppress(Refusal):  # If those were the log's first events, the home now learns which log it is.
            self._location.database()

    def _reading(self) -> AbstractContextManager[Session]:
        patience = _PATIENCE.get()
        return self._steady(super()._reading, patience) if patience else super()._reading()

    def _steady(
        self, begin: Callable[[], AbstractContextManager[Session]], patience: "Patience"
    ) -> AbstractContextManager["SteadySession"]:
        from remit.adapters.store.outages import steady

        return steady(begin, super()._reading, patience)
