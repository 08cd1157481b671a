"""The sweep's fetch."""

from freezegun import freeze_time

from remit.domain.instants import plus
from remit.domain.sweep.fetching import AFTER_FAILURE_S, EVERY_S
from tests.support.forge import origin  # noqa: F401
from tests.support.reports import add


def later(remit, seconds):
    return freeze_time(plus(remit("board")["now"], seconds))


def test_the_sweep_fetches_only_once_the_owner_has_asked_and_moves_only_the_upstream(remit, repo, origin):
    def refs():
        return repo.git("for-each-ref", "--format=%(refname) %(objectname)")

    start, before, news = repo.head, refs(), origin.commit_on("trunk", "News")
    origin.git("tag", "v1", news)
    origin.git("branch", "other", news)
    repo.git("config", "--add", "remote.origin.fetch", "+refs/heads/trunk:refs/heads/copy")
    assert remit.as_agent("coder").refused("brain", "set", "--fetch")["refused"] == "owner_only"
    assert remit("sweep")["fetched"] == []
    remit("brain", "set", "--fetch")
    assert remit.text("sweep", "--dry-run") == "Would fetch the upstream of shop.\n"
    remit("pause")
    assert (remit("sweep")["fetched"], refs()) == ([], before)
    remit("resume")
    assert remit("sweep")["fetched"] == ["shop"]
    assert refs() == before.replace(f"origin/trunk {start}", f"origin/trunk {news}")

    origin.commit_on("trunk", "More news")
    assert remit("sweep")["fetched"] == []
    with later(remit, EVERY_S):
        assert remit("sweep")["fetched"] == ["shop"]
    with later(remit, 3 * EVERY_S):
        assert remit.text("sweep") == ""


def test_a_failed_fetch_stops_no_other_step_and_is_not_soon_repeated(remit, origin):
    remit("brain", "set", "--fetch", "--gate", "true")
    add(remit)
    origin.root.rename(origin.root.with_name("gone"))
    swept = remit.refused("sweep")
    assert (swept["refused"], swept["evidence"]) == ("remote_failed", {"step": "fetch"})
    assert swept["charters"] or swept["refusals"]
    with later(remit, 2 * EVERY_S):
        assert remit("sweep")["failures"] == []
    with later(remit, AFTER_FAILURE_S):
        assert remit.refused("sweep")["refused"] == "remote_failed"
