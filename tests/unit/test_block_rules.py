"""Anyone proposes a block, and only what the owner was shown is ratified."""

import pytest
from msgspec.structs import replace

from remit.domain.blocks import decide
from remit.domain.blocks.decide import BlockChange
from remit.domain.blocks.events import BlockDeclined, BlockProposed, BlockRatified, Shape
from remit.domain.blocks.state import Block, BlockState, block_subject, blocks_of, evolve
from remit.domain.blocks.weakening import weakenings
from remit.domain.chain import EMPTY
from remit.domain.refusals import Code
from remit.domain.stamps import Stamp, StampOrigin
from tests.support.given import Given

AT = "2030-01-01T09:00:00.000Z"
STAMP = Stamp(StampOrigin.UI, EMPTY)
SHAPE = Shape(("billing",), "make", human_only=True)
WIDER = Shape(("billing", "tax"), "make", True, boundary_version=2)
RATIFIED = BlockRatified("sb_1", "brn_1", SHAPE, STAMP, at=AT)


def proposed(shape, by="coder"):
    return BlockProposed("sb_1", "brn_1", "billing", shape, by, at=AT)


def ratified(*later):
    return Given(evolve, proposed(SHAPE), RATIFIED, *later)


def setting(*paths, name="billing", **given):
    asked = BlockChange(name, paths, **given)
    return lambda block: decide.change(block, "brn_1", asked, "coder", lambda kind: f"{kind}_1", AT)


def proposing(*files):
    return lambda block: decide.propose([block], "brn_1", files, lambda kind: f"{kind}_2", AT)


def ratifying(shape):
    return lambda block: decide.ratify(block, block_subject("sb_1", shape), STAMP, AT)


def test_a_new_block_is_only_a_proposal():
    new = Given(evolve).when(setting("tax", "billing", "tax"))
    new.then(proposed(Shape(("billing", "tax"))))
    new.leaves(block_id="sb_1", brain_id="brn_1", name="billing", state=BlockState.PROPOSED)


def test_a_new_block_needs_a_path():
    Given(evolve).when(setting(gate="make")).refuses(Code.INVALID_INPUT)


def test_a_change_to_a_ratified_block_waits_and_keeps_its_name():
    ratified().when(setting("billing", "tax", name="BILLING")).then(proposed(WIDER))
    ratified().when(setting("billing", "tax")).leaves(shape=SHAPE, pending=WIDER)


def test_a_new_gate_raises_the_contract_version_and_a_fence_raises_none():
    ratified(proposed(WIDER)).when(setting(gate=None)).leaves(pending=Shape(WIDER.paths, None, True, 2, 2))
    ratified().when(setting(human_only=False)).leaves(pending=Shape(SHAPE.paths, "make", False))


def test_proposing_what_is_already_proposed_records_nothing():
    ratified().when(setting("billing")).then()
    ratified(proposed(WIDER)).when(setting()).then()


def test_proposing_the_ratified_shape_again_withdraws_a_change():
    later = Shape(("billing",), "make", True, 3, 4)
    given = ratified(BlockRatified("sb_1", "brn_1", later, STAMP, at=AT), proposed(WIDER))
    given.when(setting("billing")).leaves(shape=later, pending=None)


def test_blocks_are_proposed_only_for_files_that_none_covers():
    new = [BlockProposed("sb_2", "brn_1", name, Shape((name,)), None, at=AT) for name in ("docs", "web")]
    ratified(proposed(WIDER)).when(proposing("billing/a.py", "tax/b.py", "docs/c.md", "web/d.js")).then(*new)


def test_a_proposal_widens_the_block_of_that_name_and_keeps_its_gate():
    given = Given(evolve, proposed(Shape(("tax",), "make")))
    given.when(proposing("billing/a.py")).then(proposed(Shape(("billing", "tax"), "make", False, 2), by=None))


def test_the_owner_ratifies_the_shape_that_the_page_showed():
    Given(evolve, proposed(SHAPE)).when(ratifying(SHAPE)).then(RATIFIED)
    ratified(proposed(WIDER)).when(ratifying(WIDER)).leaves(state=BlockState.RATIFIED, shape=WIDER, pending=None)


def test_a_block_that_changed_behind_the_page_is_not_ratified():
    Given(evolve, proposed(WIDER)).when(ratifying(SHAPE)).refuses(Code.STALE_SCOPE, block_id="sb_1")
    Given(evolve).when(ratifying(SHAPE)).refuses(Code.UNKNOWN_BLOCK)


def test_a_second_click_ratifies_nothing_not_even_a_later_change():
    ratified().when(ratifying(SHAPE)).then()
    ratified(proposed(WIDER)).when(ratifying(SHAPE)).then()


def declining(shape):
    return lambda block: decide.decline(block, block_subject("sb_1", shape), STAMP, AT)


def test_a_change_names_all_who_had_a_hand_in_it_until_it_is_declined():
    changed = ratified(proposed(replace(SHAPE, gate="true")), proposed(WIDER, None))
    assert changed.state.proposed_by == ("coder", None)
    changed.when(declining(WIDER)).leaves(state=BlockState.RATIFIED, shape=SHAPE, pending=None, proposed_by=())
    changed.when(declining(SHAPE)).refuses(Code.STALE_SCOPE)


def test_a_new_block_that_was_declined_cannot_be_ratified_from_an_old_page():
    declined = Given(evolve, proposed(SHAPE), BlockDeclined("sb_1", "brn_1", SHAPE, STAMP, at=AT))
    declined.when(ratifying(SHAPE)).refuses(Code.STALE_SCOPE)


@pytest.mark.parametrize(
    ("was", "will", "by", "said"),
    [
        (SHAPE, replace(SHAPE, human_only=False), None, "lifts a fence"),
        (Shape(("a", "b"), human_only=True), Shape(("a",), human_only=True), None, "lifts a fence"),
        (Shape(("a",), "make"), Shape(("a",), "true"), None, "replaces"),
        (Shape(("a",), "make"), Shape(("a",)), None, "removes"),
        (Shape(("a",), "make"), Shape(("a/docs",), "make"), None, "from under"),
        (Shape(("a",), "true"), Shape(("a", "b"), "true"), None, "more files"),
        (Shape(("a",)), Shape(("a",), "true"), "coder", "agent's choosing"),
        (None, Shape(("a",), "true"), "coder", "agent's choosing"),
        (None, Shape(("vault/keys",)), None, "from vault"),
        (Shape(("a",)), Shape(("a", "**/*.py")), None, "from vault"),
        (None, Shape(("a",), "make"), None, None),
        (Shape(("a",)), Shape(("b",)), "coder", None),
        (Shape(("a/b",), human_only=True), Shape(("a", "c"), human_only=True), "coder", None),
        (Shape(("a",), "make"), Shape(("a",), "make", human_only=True), "coder", None),
    ],
)
def test_what_weakens_a_gate_or_a_fence(was, will, by, said):
    before = [proposed(was), replace(RATIFIED, shape=was)] if was else []
    vault = Block("sb_2", "brn_1", "vault", BlockState.RATIFIED, Shape(("vault",), human_only=True))
    found = list(weakenings(Given(evolve, *before, proposed(will, by)).state, [vault]))
    assert [said in each for each in found] == ([True] if said else [])


def test_no_number_of_notes_and_tests_outweighs_one_file_of_code():
    blocks = [Block(name, "brn_1", name, BlockState.PROPOSED, Shape((name,))) for name in ("CHANGES", "tests", "lib")]
    paths = ["CHANGES", *(f"tests/test_{number}.py" for number in range(200)), "lib/a.py"]
    assert [block.name for block in blocks_of(blocks, paths)] == ["lib", "tests", "CHANGES"]
