"""Which clone joins which brain, and who may change one."""

import pytest
from msgspec.structs import replace

from remit.domain.brains import decide
from remit.domain.brains.decide import SettingsChange
from remit.domain.brains.events import (
    BrainConfigured,
    BrainIsolated,
    BrainRegistered,
    Clone,
    CloneJoined,
    CloneLeft,
    IsolationLifted,
    Settings,
)
from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain, evolve
from remit.domain.callers import Caller
from remit.domain.chain import EMPTY
from remit.domain.refusals import Code
from remit.domain.stamps import Stamp, StampOrigin
from tests.support.given import Given

AT = "2030-01-01T09:00:00.000Z"
ORIGIN = "example.org/a/shop"
PERSON, AGENT = Caller("/"), Caller("/", "coder", "AI_AGENT")
STAMP = Stamp(StampOrigin.UI, EMPTY)


def clone(root, host="here", birthmark="first"):
    return Clone(host, f"{root}/.git", root, birthmark)


FIRST, SECOND = clone("/work/shop"), clone("/tmp/copy")
ANEW = clone("/work/shop", birthmark="second")
REGISTERED = BrainRegistered("brn_1", "shop", ORIGIN, "c0", FIRST, at=AT)
ISOLATED = BrainIsolated("brn_1", "coder", at=AT)


def shop(*later):
    return Given(evolve, REGISTERED, *later)


def first_use(new, origin=None, recognised=False):
    return lambda brain: decide.register([brain], new, origin, "c1", brain if recognised else None, "brn_2", AT)


def linking(new, missing=(), others=()):
    return lambda brain: decide.link([brain, *others], brain, new, "example.org/moved", missing, AT)


def setting(target_exists=True, **given):
    return lambda brain: decide.configure(brain, SettingsChange(**given), target_exists, AT)


def test_a_first_use_registers_a_brain():
    first = Given(evolve).when(lambda _: decide.register([], FIRST, ORIGIN, "c0", None, "brn_1", AT))
    first.then(REGISTERED)
    first.leaves(brain_id="brn_1", name="shop", origin=ORIGIN, first_commit="c0", clones=(FIRST,), isolated=False)


@pytest.mark.parametrize(
    ("common_dir", "name"),
    [
        ("/a/till/.git", "till"),
        ("/a/till.git", "till"),
        ("/a/till/.bare", "till"),
        ("/a/.git/modules/till", "till"),
        ("/a/ti\x1bll/.git", "till"),
        ("/.git", "repository"),
        ("/a/SHOP/.git", "SHOP-2"),
    ],
)
def test_a_brain_is_named_after_its_folder_and_never_like_another(common_dir, name):
    new = replace(SECOND, common_dir=common_dir)
    shop().when(first_use(new)).then(BrainRegistered("brn_2", name, None, "c1", new, at=AT))


def test_a_clone_that_another_process_has_just_registered_is_left_alone():
    shop().when(first_use(FIRST)).then()
    shop().when(first_use(replace(FIRST, root="/work/a-worktree"))).then()


def test_a_clone_with_the_same_origin_joins_behind_the_first():
    joining = shop().when(first_use(SECOND, ORIGIN))
    joining.then(CloneJoined("brn_1", SECOND, ORIGIN, False, at=AT))
    joining.leaves(clones=(FIRST, SECOND))


def test_a_clone_of_a_checkout_joins_its_brain_on_that_host_alone():
    shop().when(first_use(SECOND, "/work/shop")).leaves(brain_id="brn_1", origin=ORIGIN)
    shop().when(first_use(replace(SECOND, host="there"), "/work/shop")).leaves(brain_id="brn_2")


def test_the_checkout_that_a_brain_was_cloned_from_joins_it():
    Given(evolve, replace(REGISTERED, origin="/tmp/copy")).when(first_use(SECOND)).leaves(clones=(FIRST, SECOND))


def test_repositories_with_no_origin_stay_apart_until_git_recognises_one():
    alone = Given(evolve, replace(REGISTERED, origin=None))
    alone.when(first_use(SECOND)).leaves(brain_id="brn_2")
    alone.when(first_use(SECOND, ORIGIN, recognised=True)).leaves(brain_id="brn_1", origin=ORIGIN)


def test_a_copy_restored_in_the_same_folder_is_still_the_primary():
    restored = shop(CloneJoined("brn_1", SECOND, None, False, at=AT)).when(first_use(ANEW, recognised=True))
    restored.then(CloneJoined("brn_1", ANEW, ORIGIN, True, at=AT))
    restored.leaves(clones=(ANEW, SECOND))


def test_a_repository_made_anew_in_a_brains_folder_is_another_brain():
    registered = BrainRegistered("brn_2", "shop-2", None, "c1", ANEW, at=AT)
    shop().when(first_use(ANEW)).then(CloneLeft("brn_1", ANEW, at=AT), registered)


def test_a_clone_made_in_another_brains_folder_leaves_that_brain():
    other = Brain("brn_9", "copy", None, None, (replace(SECOND, birthmark="older"),))
    shop().when(lambda brain: decide.register([other, brain], SECOND, ORIGIN, None, None, "brn_2", AT)).then(
        CloneLeft("brn_9", SECOND, at=AT), CloneJoined("brn_1", SECOND, ORIGIN, False, at=AT)
    )


def test_a_moved_checkout_is_linked_in_place_of_the_one_that_is_gone():
    moved = shop().when(linking(SECOND, missing=[FIRST]))
    moved.then(CloneLeft("brn_1", FIRST, at=AT), CloneJoined("brn_1", SECOND, "example.org/moved", True, at=AT))
    moved.leaves(clones=(SECOND,), origin="example.org/moved")
    both = shop(CloneJoined("brn_1", SECOND, None, False, at=AT))
    both.when(linking(clone("/new"), missing=[FIRST])).leaves(clones=(clone("/new"), SECOND))


@pytest.mark.parametrize(("new", "primary"), [(SECOND, False), (ANEW, True), (clone("/work/shop", "there"), True)])
def test_a_linked_checkout_is_primary_only_where_no_other_is(new, primary):
    shop().when(linking(new)).then(CloneJoined("brn_1", new, "example.org/moved", primary, at=AT))


def test_a_linked_checkout_leaves_the_brain_that_it_had():
    shop().when(linking(SECOND, others=[Brain("brn_9", "copy", None, None, (SECOND,))])).then(
        CloneLeft("brn_9", SECOND, at=AT), CloneJoined("brn_1", SECOND, "example.org/moved", False, at=AT)
    )


def test_nobody_links_to_a_brain_that_is_unknown_or_hidden():
    hidden = Sight(None, frozenset({"brn_1"}))
    for given in (Given(evolve), shop()):
        given.when(lambda brain: decide.linkable(brain, "shop", AGENT, hidden)).refuses(Code.UNKNOWN_BRAIN, name="shop")


def test_only_the_owner_links_a_checkout_of_an_isolated_brain():
    inside, brain = Sight("brn_1", frozenset({"brn_1"})), shop().state
    shop().when(lambda brain: decide.linkable(brain, "shop", AGENT, inside)).refuses(Code.OWNER_ONLY)
    assert decide.linkable(brain, "shop", PERSON, inside) == brain
    assert decide.linkable(brain, "shop", AGENT, Sight(None, frozenset())) == brain


@pytest.mark.parametrize(
    ("caller", "given", "code"),
    [
        (AGENT, {"squash": True}, Code.OWNER_ONLY),
        (PERSON, {"process_holdout": -0.1}, Code.INVALID_INPUT),
        (PERSON, {"process_holdout": 1.1}, Code.INVALID_INPUT),
        (PERSON, {"gate": "x" * 10**6}, Code.TOO_LARGE),
        (PERSON, {"setup": "x" * 10**6}, Code.TOO_LARGE),
    ],
)
def test_settings_are_the_owners_and_have_bounds(caller, given, code):
    shop().when(lambda _: decide.check_change(SettingsChange(**given), caller)).refuses(code)


@pytest.mark.parametrize("share", [0, 1])
def test_a_holdout_may_be_none_or_all(share):
    assert decide.check_change(SettingsChange(gate="make", process_holdout=share), PERSON) is None


@pytest.mark.parametrize("name", ["gate", "setup"])
def test_a_new_command_drops_the_path_that_format_1_kept_with_the_old(name):
    old = shop(BrainConfigured("brn_1", Settings(search_path="/bin"), at=AT))
    old.when(setting(**{name: "make"})).then(BrainConfigured("brn_1", Settings(**{name: "make"}), at=AT))


def test_a_setting_that_is_not_given_stays_and_none_clears_one():
    configured = shop(BrainConfigured("brn_1", Settings(gate="make", target="dev"), at=AT))
    configured.when(setting(gate=None, squash=True)).leaves(settings=Settings(target="dev", squash=True))
    configured.when(setting(target="dev")).then()
    configured.when(setting(target=None, target_exists=False)).leaves(settings=Settings(gate="make"))


def test_work_cannot_be_aimed_at_a_branch_that_does_not_exist():
    shop().when(setting(target="dev", target_exists=False)).refuses(Code.UNKNOWN_TARGET, target="dev")


def test_a_brain_is_isolated_once():
    shop().when(lambda brain: decide.isolate(brain, "coder", AT)).then(ISOLATED)
    shop(ISOLATED).when(lambda brain: decide.isolate(brain, "editor", AT)).then()


def test_the_owners_stamp_lifts_an_isolation():
    def lift(brain):
        return decide.lift_isolation(brain, STAMP, AT)

    shop(ISOLATED).when(lift).then(IsolationLifted("brn_1", STAMP, at=AT))
    shop(ISOLATED).when(lift).leaves(isolated=False)
    shop().when(lift).then()
    Given(evolve).when(lift).refuses(Code.UNKNOWN_BRAIN)
