"""Editing JSON in place."""

import json

from hypothesis import given
from hypothesis import strategies as st

from remit.adapters.install.json_text import JsonText

NAMES = st.sampled_from(["a", "b", "//", "/*", '"', "é"])
VALUES = st.recursive(
    st.none() | st.integers() | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
GAPS = st.sampled_from(["", " ", "\n", "\n\t", "\r\n", " // ,}\n", "/* ]\n */"])


@st.composite
def spelled(draw, value):
    """With space, comments and last commas wherever they can stand."""

    def spell(part):
        if not isinstance(part, dict | list):
            return json.dumps(part)
        is_object = isinstance(part, dict)
        items = [f"{json.dumps(k)}{draw(GAPS)}:{spell(part[k])}" for k in part] if is_object else map(spell, part)
        inside = ",".join(f"{draw(GAPS)}{item}{draw(GAPS)}" for item in items)
        inside += draw(st.sampled_from(["", ","] if inside else [""])) + draw(GAPS)
        return f"{{{inside}}}" if is_object else f"[{inside}]"

    return spell(value)


@given(st.dictionaries(NAMES, VALUES), st.lists(VALUES, max_size=2), VALUES, st.data())
def test_adding_changes_one_value_and_removing_gives_back_the_text(others, items, added, data):
    value = others | {"list": items}
    text = data.draw(spelled(value))
    for pointer, expected in (
        (("list", len(items)), others | {"list": [*items, added]}),
        (("new", "list", 0), value | {"new": {"list": [added]}}),
    ):
        document = JsonText(text)
        kept = document.empties(pointer[:-1])
        document.add(pointer, added)
        assert document.value == expected
        document.remove(pointer, kept)
        assert document.text == text


@given(st.dictionaries(NAMES, VALUES, min_size=1), st.data())
def test_removing_any_member_leaves_all_the_others(value, data):
    document, name = JsonText(data.draw(spelled(value))), data.draw(st.sampled_from(sorted(value)))
    document.remove((name,), {})
    assert document.value == {key: each for key, each in value.items() if key != name}
