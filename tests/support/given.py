"""Tests of an aggregate read as: given these events, when this is decided, then these events or this refusal."""

from functools import reduce

import pytest

from remit.domain.refusals import Refusal


class Given:
    def __init__(self, evolve, *events):
        self.evolve = evolve
        self.state = reduce(evolve, events, None)

    def when(self, decide):
        self.decide = decide
        return self

    def then(self, **fields):
        """The decision is an event, after which the state has these fields."""
        after = self.evolve(self.state, self.decide(self.state))
        assert {name: getattr(after, name) for name in fields} == fields

    def refuses(self, code):
        with pytest.raises(Refusal) as raised:
            self.decide(self.state)
        assert raised.value.code == code
