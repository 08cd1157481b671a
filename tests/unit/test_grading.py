"""Grading a change against its packet."""

import pytest
from msgspec.structs import replace

from remit.domain.delegation.changes import Change, Observation
from remit.domain.delegation.grades import Caveat, Check, Conformance, GradedPath, MapGrade, Offer, Seen
from remit.domain.delegation.grading import charge, grade, meaning_of, non_claims_of
from remit.domain.delegation.learned_paths import lesson_of, missed_paths, needed_paths, weight_of
from remit.domain.delegation.packet import Scope
from remit.domain.delegation.replay import Difference, Replay, replay
from remit.domain.delegation.state import delegation_of
from remit.domain.limits import MAX_FILES
from remit.domain.refusals import Refusal
from tests.support.delegations import a_packet, changed, debriefed, delegated

RED, GREEN = Check("pytest", 1), Check("pytest", 0)


def graded(*paths, claimed="success", **packet):
    return grade(a_packet(**packet), Seen(changed(*paths), claimed))


def test_each_path_is_classed_with_the_rule_and_pattern_that_fit():
    result = graded("fenced/x", "a", "b/y", "user", "other")
    assert result.paths == (
        GradedPath("fenced/x", "modified", "breach", "must_not_touch", "fenced"),
        GradedPath("a", "modified", "expected_change", "expected_change", "a"),
        GradedPath("b/y", "modified", "in_scope", "may_touch", "b"),
        GradedPath("user", "modified", "dependent_contact", "known_static_dependents", "user"),
        GradedPath("other", "modified", "unpredicted", None, None),
    )
    assert list(result.counts.values()) == [1] * 5
    assert result.conformance == Conformance("breach", ("fenced/x",), ("user", "other"), ())


def test_a_fence_outranks_a_prediction_which_outranks_the_scope_which_outranks_a_dependent():
    def class_of(fences, expected, may_touch):
        named = {"expected_change": expected, "known_static_dependents": ["a"]}
        return graded("a", scope=Scope(may_touch, fences), **named).paths[0].path_class

    assert class_of(["a"], ["a"], ["a"]) == "breach"
    assert class_of([], ["a"], ["a"]) == "expected_change"
    assert class_of([], [], ["a"]) == "in_scope"
    assert class_of([], [], []) == "dependent_contact"


def test_a_scope_that_nobody_declared_holds_only_the_very_files():
    result = graded("b", "b/y", scope=Scope(["b"], declared=False))
    assert [path.path_class for path in result.paths] == ["in_scope", "unpredicted"]


@pytest.mark.parametrize(
    ("paths", "verdict"),
    [(["fenced", "x"], "breach"), (["a", "x"], "unpredicted"), (["a", "b", "user"], "stayed"), ([], "stayed")],
)
def test_the_verdict_is_that_of_the_worst_path(paths, verdict):
    assert graded(*paths).verdict == verdict


def test_a_path_that_the_task_ruled_out_is_pointed_out_but_is_no_breach_and_is_not_taught():
    result = graded("a", "b", scope=Scope(["a", "b"], ruled_out=["b"]))
    assert (result.verdict, result.conformance.ruled_out, needed_paths(result)) == ("stayed", ("b",), ("a",))


def test_the_map_is_graded_by_the_files_that_it_named_and_not_by_a_wide_scope():
    result = graded("b", "user", "c", "x", scope=Scope(["."]), expected_change=["a", "c"])
    offers = (Offer("a", 0.75, False), Offer("b", 0.25, True))
    assert result.map_grade == MapGrade(offers, 0.5, 0.75, ("x",), ("a",))
    assert graded(anchors=[]).map_grade == MapGrade((), None, None, (), ("a",))


@pytest.mark.parametrize(
    ("claimed", "checks", "outcome", "caveats"),
    [
        ("success", [RED], "failure", ["claim_contradicted"]),
        ("success", [RED, GREEN], "success", []),
        ("success", [RED, Check("mypy", 0)], "failure", ["claim_contradicted"]),
        ("success", [], "success", ["outcome_unverified"]),
        ("failure", [GREEN], "failure", []),
        ("partial", [RED], "partial", []),
        (None, [GREEN], "partial", ["outcome_unstated"]),
    ],
)
def test_the_latest_run_of_a_check_can_refute_a_success_and_never_makes_one(claimed, checks, outcome, caveats):
    result = grade(a_packet(), Seen(changed("a"), claimed, checks=checks))
    assert (result.outcome, list(result.caveats)) == (outcome, caveats)


@pytest.mark.parametrize(
    ("facts", "caveat", "words"),
    [
        ({"changes": [], "worktree": "/shop"}, "empty_diff", "nothing changed in /shop"),
        ({"changes": []}, "empty_diff", "nothing changed in what was given"),
        ({"drifted": ["y", "z"]}, "graph_drifted", "other files are not as the packet saw them: y, z"),
        ({"siblings": ["dlg_2", "dlg_3"]}, "sibling_overlap", "the worktree was shared with dlg_2, dlg_3"),
        ({"doubts": ["A stash.", "A reset."]}, "attribution_uncertain", "A stash. A reset."),
        ({"expired": True}, "expired", "the packet had expired"),
    ],
)
def test_each_doubtful_fact_gives_its_caveat_which_names_the_fact(facts, caveat, words):
    seen = replace(Seen(changed("a"), "success", evidence="tests pass"), **facts)
    assert [(found, meaning_of(found, seen)) for found in grade(a_packet(), seen).caveats] == [(caveat, words)]


def test_every_caveat_has_a_short_wording_however_many_paths_it_names():
    seen = Seen([], drifted=["path"] * 99, siblings=["dlg_1"] * 99, doubts=["A stash."])
    assert all(0 < len(meaning_of(caveat, seen)) < 250 for caveat in Caveat)


def test_a_grade_says_what_it_does_not_show():
    assert len(list(non_claims_of(Seen([], source="worktree", checks=[GREEN])))) == 1
    _, unchecked, given, uncharged, doubt = non_claims_of(Seen([], uncharged=["x", "y"], doubts=["A stash."]))
    assert ("No command" in unchecked, "--diff" in given, "2 of" in uncharged, doubt) == (True, True, True, "A stash.")


def test_an_agent_is_not_charged_with_what_only_others_edited():
    found = Observation(changed("a", "theirs"), ("theirs", "a", "pulled"), ("A stash.",), "head")
    assert charge(Seen([], source="worktree"), found, {"theirs"}) == Seen(
        changed("a"),
        source="worktree",
        uncharged=["theirs"],
        drifted=["pulled", "theirs"],
        doubts=["A stash."],
        head="head",
    )


def test_a_given_diff_is_graded_in_place_of_the_worktree_and_only_the_first_drifted_paths_are_kept():
    found = Observation(changed("a"), tuple(f"{number:02d}" for number in range(30)), ("A stash.",), None)
    seen = charge(Seen(changed("b")), found, set())
    assert (seen.changes, seen.doubts, seen.drifted) == (changed("b"), (), found.unlike_packet[:20])


def test_a_change_of_too_many_files_is_refused():
    with pytest.raises(Refusal, match="The change is over the limit of 200,000 files"):
        charge(Seen(changed("a") * (MAX_FILES + 1)), Observation((), (), (), None), set())


def test_a_scope_alone_predicts_nothing():
    result = grade(Scope(["shop/", "*.md"], ["shop/billing"]), Seen(changed("shop/a", "shop/billing/b", "x", "d/e.md")))
    assert [path.path_class for path in result.paths] == ["in_scope", "breach", "unpredicted", "in_scope"]
    assert grade(Scope(["."]), Seen(changed("x"))).verdict == "stayed"


@pytest.mark.parametrize("pattern", ["./billing", "/billing", "shop/../billing", ""])
def test_a_fence_that_could_match_no_path_is_refused(pattern):
    with pytest.raises(Refusal, match="not spelled from the repository's root") as raised:
        grade(Scope(["."], [pattern]), Seen(changed("billing/x")))
    assert (raised.value.code, raised.value.evidence) == ("invalid_input", {"pattern": pattern})


def test_only_surprises_that_still_exist_are_taught_as_missed():
    result = grade(a_packet(), Seen([*changed("a", "user", "x"), Change("gone", "deleted")]))
    assert (needed_paths(result), missed_paths(result)) == (("a", "user", "x"), ("user", "x"))


def test_a_breach_or_a_sweeping_change_teaches_no_file():
    many = [str(number) for number in range(51)]
    assert [len(needed_paths(graded(*paths))) for paths in (["a", "fenced"], many, many[:50])] == [0, 0, 50]


def test_each_doubt_lowers_the_weight_of_what_is_taught():
    assert [weight_of(outcome, [Caveat.EXPIRED]) for outcome in ("success", "partial", "failure")] == [1, 0.8, 0]
    assert weight_of("partial", [Caveat.OUTCOME_UNVERIFIED, Caveat.SIBLING_OVERLAP]) == pytest.approx(0.8 * 0.7 * 0.6)


def test_a_lesson_names_the_first_unpredicted_paths_and_whether_the_work_failed():
    ending = ", which its packet had not predicted."
    assert lesson_of("Fix a", graded("a", "user")) is None
    assert lesson_of("Fix a", graded("x")) == f"Work on “Fix a” also changed x{ending}"
    failed = graded(*"stuvwxy", claimed="failure")
    assert lesson_of("Fix a", failed) == f"Failed work on “Fix a” also changed s, t, u, v, w and 2 more{ending}"


def test_a_replay_agrees_with_a_grade_that_todays_rules_would_give():
    given = delegated()
    record = replace(debriefed(given, "a"), deviations=("left",), findings=("found",))
    assert replay(delegation_of([given])) == Replay("dlg_1", given.packet)
    assert replay(delegation_of([given, record])) == Replay(
        "dlg_1", given.packet, record.seen, record.grade, record.grade, False, (), ("left",), ("found",)
    )


def test_a_replay_lists_all_that_todays_rules_would_grade_otherwise():
    given = delegated()
    old = debriefed(given, "a", "x", claimed=None)
    record = replace(old, seen=Seen(changed("a", "fenced"), "success", checks=[RED], expired=True))
    replayed = replay(delegation_of([given, record]))
    assert replayed.changed
    assert replayed.differences == (
        Difference("verdict", "unpredicted", "breach"),
        Difference("outcome", "partial", "failure"),
        Difference("caveats", "outcome_unstated, outcome_unverified", "claim_contradicted, expired"),
        Difference("class", "unpredicted", None, "x"),
        Difference("class", None, "breach", "fenced"),
    )
