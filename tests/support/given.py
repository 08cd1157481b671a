"""Tests of a rule read as: given these events, when this is decided, then these events or this refusal."""

from functools import reduce

import pytest

from remit.domain.events import Event
from remit.domain.refusals import Refusal


class Given:
    def __init__(self, evolve, *events, initial=None):
        self.evolve = evolve
        self.state = reduce(evolve, events, initial)

    def when(self, decide):
        """`decide` takes the state, and returns an event or a sequence of them."""
        self.decide = decide
        return self

    def then(self, *events):
        """Exactly these events follow. With none given, nothing does."""
        assert self._decided() == list(events)

    def leaves(self, **fields):
        """After the events that follow, the state has these fields."""
        after = reduce(self.evolve, self._decided(), self.state)
        assert {name: getattr(after, name) for name in fields} == fields

    def refuses(self, code, **evidence):
        with pytest.raises(Refusal) as raised:
            self._decided()
        assert raised.value.code == code
        assert all(isinstance(said, str) and said for said in (raised.value.message, raised.value.next_move))
        assert raised.value.message
        assert raised.value.next_move
        assert {name: raised.value.evidence.get(name) for name in evidence} == evidence

    def _decided(self):
        decided = self.decide(self.state)
        return [decided] if isinstance(decided, Event) else list(decided)
