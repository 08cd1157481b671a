"""The functions that a packet points at."""

import pytest
from msgspec.structs import replace

from remit.domain.ranking.shipped import SHIPPED
from tests.support.repository import Repository
from tests.support.surveys import Surveyor

LANGUAGES = {
    "a.py": (
        "class Cart:\n    def clear(self): ...\n\n    @property\n    def total(self):\n"
        "        def rebate(): ...\n        return rebate()\n",
        ("Cart.total", 5, 7),
    ),
    "a.js": ("function clear() {}\nCart.prototype.total = function () {\n  return rebate()\n}\n", ("Cart.total", 2, 4)),
    "a.ts": ("export class Cart {\n  clear() {}\n  total = () => {\n    rebate()\n  }\n}\n", ("Cart.total", 3, 5)),
    "a.tsx": ("function Clear() {}\nconst Total = () => (\n  <p>{rebate()}</p>\n)\n", ("Total", 2, 4)),
    "a.go": ("package a\nfunc Clear() {}\nfunc (c *Cart[T]) Total() {\n\trebate()\n}\n", ("Cart.Total", 3, 5)),
    "a.rs": (
        "mod shop {\nimpl<T> Sum for Cart<T> {\n  fn clear() {}\n  fn total() {\n    rebate()\n  }\n}\n}\n",
        ("shop.Cart.total", 4, 6),
    ),
    "A.java": (
        "class A {\n class Cart {\n  void clear() {}\n  Cart() {\n   rebate();\n  }\n }\n}\n",
        ("A.Cart.Cart", 4, 6),
    ),
    "a.c": ("int clear(void) {}\nstatic int total(void) {\n  return rebate();\n}\n", ("total", 2, 4)),
    "a.cpp": ("void Cart::clear() {}\nint Cart::total() const {\n  return rebate();\n}\n", ("Cart.total", 2, 4)),
    "A.cs": ("class Cart {\n void Clear() {}\n int Total() {\n  return Rebate();\n }\n}\n", ("Cart.Total", 3, 5)),
    "a.rb": (
        "module Shop\n class Cart\n  def clear; end\n  def total\n   rebate\n  end\n end\nend\n",
        ("Shop.Cart.total", 4, 6),
    ),
    "b.rb": (
        "module Shop\n class Admin::Cart\n  def clear; end\n  def total\n   rebate\n  end\n end\nend\n",
        ("Shop.Admin.Cart.total", 4, 6),
    ),
}

LIBRARY = {
    "lib/api.py": "from lib.engine import drive\n\n\ndef checkout(order):\n    return drive(order)\n",
    "lib/engine.py": "from lib.maths import scale\ndef idle(): ...\ndef drive(value):\n    return scale(value)\n",
    "lib/maths.py": "def shift(value):\n    return value + 1\n\n\ndef scale(value):\n    return value * 2\n",
    "lib/parse.py": (
        "class Reader:\n    def read(self, text):\n        return text\n\n\n"
        "class Loader:\n    def read(self, text):\n        return text\n\n"
        "    def check(self, text):\n        raise ValueError(f'cannot weigh a negative parcel of {text}')\n"
    ),
    **{f"lib/other{n}.py": f"def other{n}(value):\n    return value\n" for n in range(80)},
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("places")
    repo, surveyor = Repository.create(folder / "lib", LIBRARY), Surveyor(folder / "cache")
    return lambda task, **query: surveyor(repo, task, **query)


def names(survey):
    return [place.name for place in survey.places]


@pytest.mark.parametrize("path", LANGUAGES)
def test_a_place_has_its_qualified_name_and_its_lines_in_every_language(path, tmp_path):
    source, expected = LANGUAGES[path]
    repo = Repository.create(tmp_path / "shop", {path: source, f"windows/{path}": source.replace("\n", "\r\n")})
    places = Surveyor(tmp_path / "cache")(repo, "The rebate is wrong").places
    assert {(each.path, each.name, each.line, each.end_line) for each in places[:2]} == {
        (path, *expected),
        (f"windows/{path}", *expected),
    }


def test_a_report_is_followed_from_the_name_in_its_example_to_what_that_calls(ask):
    survey = ask("The sum is doubled\n\n```\n>>> checkout(3)\n6\n```")
    assert names(survey)[:3] == ["checkout", "drive", "scale"]
    assert [each.path for each in survey.anchors[:3]] == ["lib/api.py", "lib/engine.py", "lib/maths.py"]


def test_a_method_is_told_from_its_namesake_by_its_class(ask):
    assert [names(ask(f"`{owner}.read` loses text"))[0] for owner in ("Reader", "Loader")] == [
        "Reader.read",
        "Loader.read",
    ]


@pytest.mark.parametrize(("line", "name"), [(3, "Reader.read"), (8, "Loader.read"), (400, "Loader.read")])
def test_a_frame_leads_to_its_function_even_in_an_installed_copy_of_another_version(ask, line, name):
    trace = f'Traceback (most recent call last):\n  File "/v/site-packages/lib/parse.py", line {line}, in read\nOSError'
    assert names(ask(f"It crashes\n\n{trace}"))[0] == name


def test_a_quoted_message_leads_to_the_function_that_says_it(ask):
    assert names(ask("It crashes\n\n```\nValueError: cannot weigh a negative parcel of 3\n```"))[0] == "Loader.check"


@pytest.mark.parametrize(
    "seed", ["Loader.read", "lib/parse.py:8", "parse.py::Loader::read", "lib/parse.py:7:4", "lib/parse.py#L7-L8"]
)
def test_a_function_that_a_seed_names_is_the_first_place(ask, seed):
    assert names(ask("Make `Reader.read` check the parcel", seeds=(seed,)))[0] == "Loader.read"


def test_places_lie_in_the_anchors_in_falling_order_and_are_no_likelier_than_their_files(ask):
    survey = ask("Scale the value in `drive`", fences=("lib/maths.py",))
    anchors, chances = {each.path: each.probability for each in survey.anchors}, [p.probability for p in survey.places]
    assert (names(survey)[0], "scale" in names(survey)) == ("drive", False)
    assert chances == sorted(chances, reverse=True)
    assert [each for each in survey.places if each.probability > anchors[each.path]] == []


def test_a_brain_that_was_tuned_before_there_were_places_gets_them(ask):
    older = {name: weight for name, weight in SHIPPED.weights.items() if not name.startswith(("function", "place"))}
    survey = ask("`Loader.read` loses text", parameters=replace(SHIPPED, name="tuned-1", weights=older))
    assert (names(survey)[0], survey.parameters.name) == ("Loader.read", "tuned-1")


def test_the_places_of_an_edited_file_have_its_new_lines(tmp_path):
    repo, surveyor = Repository.create(tmp_path / "lib", LIBRARY), Surveyor(tmp_path / "cache")
    assert surveyor(repo, "Fix `scale`").places[0].line == 5
    (repo.root / "lib/maths.py").write_text("import os\n\n" + LIBRARY["lib/maths.py"])
    assert surveyor(repo, "Fix `scale`").places[0].line == 7
