"""What docs/architecture.md promises and no import contract can see."""

import ast
from collections import Counter
from pathlib import Path

import pytest

from remit.domain import topics

ROOT = Path(__file__).parents[2]
OUTER_LAYERS = ("projections", "service", "scheduler", "adapters")


def modules(layer):
    return [(file, ast.parse(file.read_text())) for file in (ROOT / layer).rglob("*.py")]


@pytest.mark.parametrize("layer", OUTER_LAYERS)
def test_only_the_domain_makes_an_event(layer):
    events = {kind.__name__ for family in topics.FAMILIES for kind in topics.events_of(family).values()}
    calls = ((file, node) for file, tree in modules(layer) for node in ast.walk(tree) if isinstance(node, ast.Call))
    made = [(file.name, name) for file, call in calls if (name := ast.unparse(call.func).rpartition(".")[2]) in events]
    assert "Delegated" in events
    assert made == []


@pytest.mark.parametrize("layer", ["domain", *OUTER_LAYERS])
def test_no_two_public_classes_of_a_layer_share_a_name(layer):
    names = Counter(node.name for _, tree in modules(layer) for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
