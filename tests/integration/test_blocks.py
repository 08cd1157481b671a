import pytest

from remit.domain.paths import covering
from remit.domain.toolchains import PYTEST
from tests.support.owner import Owner
from tests.support.repository import SHOP


@pytest.fixture
def owner(app, remit):
    remit("block", "list")
    return Owner(app)


def block(remit, name):
    return next(each for each in remit("block", "list")["blocks"] if each["name"] == name)


def versions(shape):
    return shape["boundary_version"], shape["contract_version"]


def packet(remit):
    return remit("delegate", "Number each invoice in render_invoice, as the cart does")


def test_registering_a_brain_proposes_blocks_that_cover_every_file(remit):
    blocks = remit("block", "list")["blocks"]
    assert [(each["name"], each["state"]) for each in blocks] == [
        (name, "proposed") for name in ("billing", "root", "shop", "tests")
    ]
    assert all(covering([path for each in blocks for path in each["paths"]], file) for file in SHOP)


def test_proposing_again_covers_new_files_and_leaves_the_rest_alone(remit, repo):
    before = remit("block", "propose")["blocks"]
    repo.write({"api/routes.py": "", "shop/stock.py": ""})
    assert [each["name"] for each in remit("block", "propose")["blocks"] if each not in before] == ["api"]


def test_paths_raise_the_boundary_version_and_a_gate_the_contract_version(remit):
    assert versions(remit("block", "set", "billing", "--path", "billing/")) == (1, 1)
    assert versions(remit("block", "set", "billing", "--path", "billing", "--path", "README.md")) == (2, 1)
    assert versions(remit("block", "set", "billing", "--gate", "make billing")) == (2, 2)


def test_a_change_to_a_ratified_block_waits_for_the_owner(remit, owner):
    owner.ratify("billing")
    changed = remit.as_agent("eager")("block", "set", "billing", "--path", "shop", "--gate", "true")
    assert (changed["paths"], changed["gate"], versions(changed["pending"])) == (["billing"], None, (2, 2))
    owner.ratify("billing")
    assert (block(remit, "billing")["paths"], block(remit, "billing")["pending"]) == (["shop"], None)


def test_proposing_the_ratified_shape_again_withdraws_a_change(remit, owner):
    owner.ratify("billing")
    remit("block", "set", "billing", "--path", "shop")
    assert remit("block", "set", "billing", "--path", "billing")["pending"] is None


def test_a_human_only_block_is_fenced_once_ratified_and_an_agent_cannot_lift_that(remit, owner):
    remit("block", "set", "billing", "--human-only")
    assert packet(remit)["scope"]["must_not_touch"] == []
    owner.ratify("billing")
    remit("block", "set", "billing", "--no-human-only")
    assert packet(remit)["scope"]["must_not_touch"] == ["billing"]


def test_a_packet_names_the_ratified_blocks_gate_else_the_brains_else_the_evident_one(remit, owner):
    assert packet(remit)["gate"] == PYTEST
    remit("brain", "set", "--gate", "make all")
    remit("block", "set", "billing", "--gate", "make billing")
    assert packet(remit)["gate"] == "make all"
    owner.ratify("billing")
    assert "make billing" in packet(remit)["prompt_markdown"]


@pytest.mark.parametrize("options", [[], ["--path", "../outside"], ["--path", "/etc"]])
def test_a_new_block_needs_paths_inside_the_repository(remit, options):
    assert remit.refused("block", "set", "new", *options)["refused"] == "invalid_input"
