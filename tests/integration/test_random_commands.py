"""Random commands keep the laws, and keep every projection equal to a fold from zero.

`WALKS=50 pytest tests/integration/test_random_commands.py` takes more seeds.
"""

import os
from datetime import UTC, datetime

import pytest
from freezegun import freeze_time

from remit.domain.limits import tokens
from remit.domain.log.export import understood
from remit.projections.presences import Roster
from remit.projections.projection import fold
from remit.projections.registry import every_projection
from remit.service.queries.log import head
from tests.support.repository import SHOP, Repository
from tests.support.runners import runners, workers_inline  # noqa: F401
from tests.support.walk import WORDS, Walk

STEPS = 50
OPENING = ("ratify", "open", "gate", "open", "spawn", "delegate", "remember", "beat")


def contents(projection, now):
    """A view of the past folds only a window of beats, so of the roster it knows those who may be live."""
    if isinstance(projection, Roster):
        return projection.possibly_live(now)
    return {rows.table.name: rows.range() for rows in projection.tables}


def assert_folded_from_zero(view, events, kinds):
    for kind in kinds:
        assert contents(view.of(kind), view.now) == contents(fold(kind, events), view.now), (kind, len(events))


def assert_step_kept_the_laws(step, answer, appended):
    topics = {event.topic for event in appended if not event.topic.startswith("presence.")}
    if step not in Walk.OWNERS_STEPS:
        assert not any(getattr(event, "stamp", None) for event in appended)
        assert not any(event.letter.phase == "landed" for event in appended if hasattr(event, "letter"))
    if "refused" in answer:
        assert all((answer["message"], answer["next_move"]))
        assert topics == set()
    if step == "report":
        assert topics <= {"report.filed"}


def assert_views_keep_the_laws(walk):
    (other,) = set(WORDS) - {walk.brain}
    agent = walk.commands[walk.brain].with_env(AI_AGENT="1")
    north = agent.text("north")
    assert tokens(north) <= 2000
    assert tokens(agent.text("cockpit")) <= 800
    if walk.isolated:
        views = (("board", "--all-brains"), ("memory", "recall", "discount", "--tier", "all-brains"), ("portfolio",))
        assert WORDS[other] not in north + "".join(str(agent(*view)) for view in views)
    missions = [mission for remit in walk.commands.values() for mission in remit("board")["missions"]]
    assert sum(each["origin"] == "immune" and each["phase"] not in ("landed", "failed") for each in missions) <= 3


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", "1"))))
def test_random_commands_keep_the_laws_and_the_projections(
    database, app, remit, repo, runners, workers_inline, tmp_path, seed
):
    repositories = {"shop": repo, "vault": Repository.create(tmp_path / "vault", SHOP)}
    for repository in repositories.values():
        remit.at(repository)("brain", "set", "--gate", "true")
    runners.add("fixer", "[ -d .git ] || echo '# mended' >> shop/prices.py; echo hunter2", brains=list(repositories))
    draft, kinds = repo.root / ".env", every_projection()
    draft.write_text("the user's own\n")

    with freeze_time(datetime.now(UTC), tick=True) as clock:
        walk = Walk(f"{seed} {bool(database.url)}", app, remit, repositories, clock)
        for number, step in enumerate([*OPENING * 2, *walk.chance.choices(Walk.STEPS + Walk.OWNERS_STEPS, k=STEPS)]):
            known, answer = head(app).position, walk.take(step)
            events = [understood(entry) for entry in app.log.entries()]
            assert_step_kept_the_laws(step, answer, events[known:])
            with app.log.read() as view:  # Some are left unread, so that they fall behind as they do in use.
                assert_folded_from_zero(view, events, walk.chance.sample(kinds, len(kinds) // 2))
            if number % 6 == 0:
                assert_views_keep_the_laws(walk)

    for position, event in enumerate(events, 1):
        with app.log.read(position) as past:
            assert_folded_from_zero(past, events[:position], [k for k in kinds if isinstance(event, k.folds)])
    assert [event.at for event in events] == sorted(event.at for event in events)
    graded = [event.stream for event in events if event.topic == "delegation.debriefed"]
    assert len(graded) == len(set(graded))
    assert draft.read_text() == "the user's own\n"
    assert remit("log", "audit")["ok"]
