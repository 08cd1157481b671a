"""Grading history again by other rules."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from remit.domain import (
    Change,
    Check,
    EvidenceAdded,
    PathRules,
    Refusal,
    Scope,
    Seen,
    delegation_of,
    delegations_in,
    grade,
    read_export,
    replay,
    summarize_replays,
)
from remit.domain.delegation.recorded_paths import for_the_log
from remit.domain.delegation.replay import Difference
from remit.domain.delegation.rule_reach import PatternUse, RuleReach
from remit.domain.paths import covering
from remit.projections import Calibrations, fold
from tests.support.delegations import TEN, a_packet, changed, debriefed, delegated

PATHS = ("a", "b", "user", "fenced/key", "docs/guide.md", "docs/api/index.md", "uv.lock", "web/yarn.lock")
PATTERNS = st.lists(st.sampled_from((*PATHS, "docs", "docs/api", "*.lock", "*.md", "fenced", ".")), max_size=2)


def graded(*paths, name="dlg_1", **facts):
    made = delegated(delegation_id=name)
    return delegation_of([made, debriefed(made, *paths, **facts)])


def flip_of(delegation, **patterns):
    flip = replay(delegation, PathRules(**patterns)).flip
    return flip and (flip.before, flip.after, *flip.paths)


def reach_of(*delegations, **patterns):
    reach = RuleReach(rules := PathRules(**patterns))
    for each in delegations:
        reach.add(replay(each, rules))
    return reach


@given(st.sets(st.sampled_from(PATHS)), PATTERNS, PATTERNS, PATTERNS)
def test_the_rules_give_the_grade_that_such_a_packet_and_change_would_have_had(paths, ignore, allow, fence):
    packet, paths = a_packet(), sorted(paths)
    other = a_packet(scope=Scope((*packet.scope.may_touch, *allow), (*packet.scope.must_not_touch, *fence)))
    kept = [path for path in paths if not covering(ignore, path)]
    assert PathRules(ignore, allow, fence)(packet, Seen(changed(*paths))) == grade(other, Seen(changed(*kept)))


@pytest.mark.parametrize(
    ("paths", "patterns", "flip"),
    [
        (("a", "uv.lock"), {"ignore": ["*.lock"]}, ("unpredicted", "stayed", "uv.lock")),
        (("a", "user", "docs/x"), {"allow": ["docs", "user"]}, ("unpredicted", "stayed", "docs/x")),
        (("a", "b", "x"), {"fence": ["b"], "allow": ["x"]}, ("unpredicted", "breach", "b")),
        (("fenced", "x"), {"ignore": ["fenced"]}, ("breach", "unpredicted", "fenced")),
        (("fenced", "x", "a"), {"ignore": ["fenced", "a"], "allow": ["x"]}, ("breach", "stayed", "fenced", "x")),
        (("x", "y"), {"ignore": ["x"]}, None),
        (("fenced",), {"allow": ["fenced"]}, None),
        (("fenced", "a"), {"fence": ["a"]}, None),
    ],
)
def test_a_flip_names_the_paths_that_caused_it_and_no_others(paths, patterns, flip):
    assert flip_of(graded(*paths), **patterns) == flip


def test_allowing_a_path_does_not_make_globs_of_the_anchors():
    packet = a_packet(scope=Scope(("app/[id].ts",), declared=False))
    regraded = PathRules(allow=["docs"])(packet, Seen(changed("app/[id].ts", "app/i.ts", "docs/x")))
    assert [each.path_class for each in regraded.paths] == ["in_scope", "unpredicted", "in_scope"]


def test_each_path_of_a_rename_is_classed_by_itself():
    made, moved = delegated(), Seen([Change("new/x", "added"), Change("old/x", "deleted")])
    renamed = delegation_of([made, replace(debriefed(made), seen=moved, grade=grade(made.packet, moved))])
    assert flip_of(renamed, fence=["old"]) == ("unpredicted", "breach", "old/x")
    assert flip_of(renamed, allow=["new"]) is None
    assert flip_of(renamed, allow=["new"], ignore=["old"]) == ("unpredicted", "stayed", "new/x", "old/x")


def test_of_two_rules_for_one_path_the_stronger_wins_and_the_other_says_so():
    work, patterns = graded("db/x.sql", "db/README"), {"ignore": ["db/README"], "fence": ["db"], "allow": ["*.sql"]}
    assert flip_of(work, **patterns) == ("unpredicted", "breach", "db/x.sql")
    assert list(reach_of(work, **patterns).notes())[:2] == [
        "The pattern db, to fence, is overruled on 1 path: an ignored path is not graded.",
        "The pattern *.sql, to allow, is overruled on 1 path: a fence or an ignored path outranks a scope.",
    ]


def test_each_pattern_counts_its_paths_and_one_that_matches_nothing_says_so():
    reach = reach_of(graded("x", "uv.lock"), graded("uv.lock", "w/y.lock"), ignore=["*.lock", "dcos", "*.lock"])
    assert reach.uses() == (PatternUse("ignore", "*.lock", 2, 2, 0), PatternUse("ignore", "dcos", 0, 0, 0))
    assert list(reach.notes()) == ["The pattern dcos, to ignore, matches no recorded path."]


def test_ignoring_all_of_a_change_leaves_an_empty_row_that_is_not_trusted():
    replayed = replay(graded("uv.lock", evidence="Seen"), PathRules(ignore=["*.lock"]))
    assert (replayed.today.outcome, replayed.today.caveats) == ("success", ("empty_diff",))
    calibration = summarize_replays([replayed]).calibration
    assert [(each.rows, each.trusted.rows) for each in (calibration.before, calibration.after)] == [(1, 1), (1, 0)]


def test_a_write_outside_the_worktree_is_forgiven_only_if_all_such_paths_are_known_to_be_ignored():
    def caveats(paths, outside):
        seen = for_the_log(a_packet(), Seen(changed(*paths), "success", evidence="Seen", written_outside=outside))
        return PathRules(ignore=["logs"])(a_packet(), seen).caveats

    logs = [f"logs/{'long' * 30}{number}" for number in range(20)]
    assert caveats(["a", "logs/x"], ["logs/x"]) == ()
    assert caveats(["a", "logs/x"], ["a", "logs/x"]) == ("wrote_outside_worktree",)
    assert caveats([*logs, "z"], [*logs, "z"]) == ("wrote_outside_worktree",)


@pytest.mark.parametrize(
    ("listed", "unlisted", "patterns", "is_settled"),
    [
        (("gen/1",), "unpredicted", {"ignore": ["gen"]}, False),
        (("gen/1",), "unpredicted", {"allow": ["gen"]}, False),
        (("gen/1", "x"), "unpredicted", {"ignore": ["gen"]}, True),
        (("a",), "in_scope", {"ignore": ["gen"]}, True),
        (("a",), "in_scope", {"fence": ["gen"]}, False),
        (("gen/1",), "unpredicted", {"fence": ["gen"]}, True),
        (("fenced",), "breach", {"ignore": ["fenced"]}, False),
    ],
)
def test_a_verdict_that_rests_on_paths_which_the_log_only_counts_is_unsettled(listed, unlisted, patterns, is_settled):
    reach = reach_of(graded(*listed, unlisted={unlisted: 500}), **patterns)
    assert reach.unsettled == ([] if is_settled else ["dlg_1"])
    assert any("counts 500 paths" in note for note in reach.notes())


def test_calibration_before_is_the_recorded_one_and_after_has_the_new_ratios():
    events = []
    for number in range(32):
        made = delegated(delegation_id=f"dlg_{number}")
        events += [made, debriefed(made, "a", "uv.lock", task_hidden=number == 0)]
        events += [EvidenceAdded(made.delegation_id, "brain", Check("t", 0), "success", (), at=TEN)] if number else []
    waiting = delegated(delegation_id="dlg_waits")
    summary = summarize_replays(replay(each, PathRules(["*.lock"])) for each in delegations_in([*events, waiting]))
    before, after = summary.calibration.before, summary.calibration.after
    assert (summary.replayed, summary.changed, len(summary.flips)) == (32, 32, 32)
    assert before == fold(Calibrations, events).of("brain")
    assert [(each.rows, each.miss_rate) for each in (before, after, after.trusted)] == [(31, 0.5), (31, 0), (31, 0)]


def test_a_log_of_the_first_format_is_replayed_by_other_rules():
    events = list(read_export(Path(__file__).parents[1] / "fixtures/format-1.jsonl"))
    graded_ones = [each for each in delegations_in(events) if each.verdict]
    delegations = [each for each in graded_ones if each.brain_id == graded_ones[0].brain_id]
    summary = summarize_replays(replay(each, PathRules(fence=["."])) for each in delegations)
    expected = [(each.delegation_id, each.touched) for each in delegations if each.touched and each.verdict != "breach"]
    assert [(flip.delegation_id, flip.paths) for flip in summary.flips] == expected != []
    assert summary.calibration.before == fold(Calibrations, events).of(delegations[0].brain_id)


def test_any_function_may_grade_and_may_give_an_enum_as_its_string():
    replayed = replay(graded("a"), lambda packet, seen: replace(grade(packet, seen), verdict="breach"))
    assert replayed.differences == (Difference("verdict", "stayed", "breach"),)
    assert (replayed.flip.after.name, replayed.flip.paths) == ("BREACH", ())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: replay(graded("a"), "strict"), "Expected a grading function, got str"),
        (lambda: replay(graded("a"), lambda packet, seen: None), "gave NoneType, not a Grade"),
        (lambda: replay(graded("a"), lambda *given: replace(grade(*given), verdict="fine")), "'fine'"),
        (lambda: PathRules(ignore="docs"), "Expected `array`, got `str`"),
        (lambda: PathRules(fence=["./docs"]), "not spelled from the repository's root"),
        (lambda: PathRules(allow=["x"] * 1_001), "over the limit of 1,000"),
        (lambda: summarize_replays([graded("a")]), "Expected Replay, got Delegation"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_cause(call, cause):
    with pytest.raises(Refusal) as raised:
        call()
    assert cause in raised.value.message
