"""What is read from one file."""

import codecs
import random
import subprocess
import sys

import msgspec
import pytest

from remit.adapters.codemap.languages import parsing, registry
from remit.adapters.codemap.languages.outline import Outline
from remit.domain.ranking.tree import Definition

SCRIPT = """import {a} from './a'
export function plain() { const local = 1 }
export default class Shape {
  area() {}
  draw = () => {}
}
export const arrow = async () => {}
const fs = require('fs'), LIMIT = 3
exports.legacy = function () {}
Shape.prototype.old = function () {}
"""
SCRIPT_NAMES = (
    "plain:function Shape:class area:method draw:method arrow:function LIMIT:variable legacy:function old:method"
)
SAMPLES = {
    "a.py": (
        "import b\nLIMIT = 3\n@cache\nasync def load():\n    local = 1\nclass Shape:\n    def área(self): ...\n"
        "try:\n    pass\nexcept OSError:\n    def fallback(): ...\n",
        "LIMIT:variable load:function Shape:class área:method fallback:function",
    ),
    "a.js": (SCRIPT, SCRIPT_NAMES),
    "a.ts": (
        SCRIPT
        + "interface Port {}\ntype Id = string\nenum Mode {A}\nnamespace Inner { export abstract class Base {} }\n",
        SCRIPT_NAMES + " Port:interface Id:type Mode:enum Inner:module Base:class",
    ),
    "a.tsx": (
        "export const Page = <T,>(props: T) => <div>{props}</div>\nfunction App() {}\n",
        "Page:function App:function",
    ),
    "a.go": (
        'package a\nimport "fmt"\nconst (\n A, B = 1, 2\n)\nvar (\n _ = 1\n c int\n)\ntype Shape struct{}\n'
        "func (s *Shape) Area() {}\nfunc New[T any]() {}\n",
        "A:constant B:constant c:variable Shape:type Area:method New:function",
    ),
    "a.rs": (
        "use b::c;\npub struct Shape;\nimpl Shape { fn area(&self) {} }\ntrait Draw { fn draw(); }\n"
        "cfg_net! {\n    /// Docs.\n    pub async fn dial() {}\n"
        "}\nmod tests { fn works() {} }\nmacro_rules! twice { () => {} }\n",
        "Shape:struct area:method Draw:trait draw:method dial:function tests:module works:function twice:macro",
    ),
    "A.java": (
        "package p;\nimport q.B;\nclass A {\n A() {}\n void run() {}\n"
        " enum Mode { X; int size() {} }\n record Pair(int a) {}\n}\n",
        "A:class A:method run:method Mode:enum size:method Pair:class",
    ),
    "a.c": (
        '#include "a.h"\n#define LIMIT 3\ntypedef struct node { void (*hook)(int); } node_t;\n'
        "#ifdef X\nstatic char *name(void) { return 0; }\n#endif\n",
        "LIMIT:macro node_t:type node:struct name:function",
    ),
    "a.h": (
        "#ifndef A_H\n#define A_H\nnamespace n {\nclass MY_API Shape : public Base {\n int area() const;\n};\n"
        "template <class T> T& Shape::pick(T a) {}\n}\n#endif\n",
        "Shape:class area:function pick:function",
    ),
    "A.cs": (
        "using B;\nnamespace N;\nrecord Shape {\n int Size { get; }\n void Draw() {}\n}\n"
        "static class More { static int Twice(this int a) => a; }\n",
        "Shape:class Size:property Draw:method More:class Twice:extension",
    ),
    "a.rb": (
        "require 'b'\nmodule Outer\n class In::Shape < Base\n  LIMIT = 3\n"
        "  def self.make; end\n  private def ok?; end\n end\nend\n",
        "Outer:module Shape:class LIMIT:constant make:method ok?:method",
    ),
}
every_language = pytest.mark.parametrize("path", SAMPLES)


@every_language
def test_a_files_definitions_are_listed_in_order(path):
    source, expected = SAMPLES[path]
    found = registry.outline(path, source.encode()).definitions
    assert [f"{each.name}:{each.kind}" for each in found] == expected.split()


@pytest.mark.parametrize(
    ("path", "source", "lines"),
    [
        ("a.py", "@overload\ndef f(a: int): ...\n@t.overload\ndef f(a: str): ...\n@cache\ndef f(a): ...\n", [6]),
        ("a.py", "class A:\n @typing.overload\n @staticmethod\n def f(a: int): ...\n def f(a): ...\n", [5]),
        ("a.pyi", "@overload\ndef f(a: int): ...\n@overload\ndef f(a: str): ...\n", [4]),
        ("a.ts", "export function f(a: 1): 1\nexport function f(a: 2): 2\nexport function f(a) {}\n", [3]),
        ("a.d.ts", "declare function f(a: 1): 1\ndeclare function g(): 2\n", [1]),
    ],
)
def test_an_overloaded_function_is_defined_once_where_its_body_is(path, source, lines):
    assert [each.line for each in registry.outline(path, source.encode()).definitions if each.name == "f"] == lines


def test_a_definition_spans_its_own_lines():
    source = b"\n#define A 1\nint f() {\n}\n"
    assert registry.outline("a.c", source).definitions == (
        Definition("A", "macro", 2, 2),
        Definition("f", "function", 3, 4),
    )


@every_language
def test_a_file_saved_on_windows_reads_the_same(path):
    source = SAMPLES[path][0].encode()
    assert registry.outline(path, codecs.BOM_UTF8 + source.replace(b"\n", b"\r\n")) == registry.outline(path, source)


@every_language
def test_a_damaged_file_gives_an_outline_that_can_be_cached_and_resolved(path):
    chance = random.Random(1)
    source = SAMPLES[path][0].encode()
    for _ in range(60):
        start, end = sorted(chance.sample(range(len(source)), 2))
        outline = registry.outline(path, source[:start] + chance.randbytes(chance.randrange(4)) + source[end:])
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(outline), type=Outline) == outline
        assert registry.Resolver([path], {path: outline}.get, {}.get).imports(path) == set()


def test_a_half_typed_function_does_not_hide_the_others():
    found = registry.outline("a.py", b"def first(): ...\ndef broken(:\n    pass\ndef last(): ...\n").definitions
    assert {"first", "last"} <= {each.name for each in found}


def test_nesting_deeper_than_pythons_stack_is_read():
    source = b"namespace a {" * 3000 + b"void deep() {}" + b"}" * 3000
    assert [each.name for each in registry.outline("a.cpp", source).definitions] == ["deep"]


def test_parsing_stops_when_its_time_is_spent(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_PARSE_SECONDS", 0.001)
    assert len(registry.outline("a.py", b"def f(): ...\n" * 100_000).definitions) < 100_000


def test_a_file_of_another_kind_has_no_language_and_no_outline():
    assert [registry.language_of(path) for path in ("notes.md", "go", "a.py/README", "OLD.PY")] == [
        None,
        None,
        None,
        "python",
    ]
    assert registry.outline("notes.md", b"def f(): ...") == Outline()


def test_build_files_are_told_from_other_files():
    assert all(
        map(registry.is_configuration, ["go.mod", "a/Cargo.toml", "tsconfig.base.json", "a/package.json", "A.csproj"])
    )
    assert not any(map(registry.is_configuration, ["data.json", "tsconfig/a.ts", "go.sum"]))


def test_resolving_loads_no_parser_and_outlining_loads_one_grammar():
    script = f"""
import sys
from remit.adapters.codemap.languages import registry
loaded = lambda: print(sorted(name for name in sys.modules if name.startswith("tree_sitter") and "." not in name))
resolver = registry.Resolver({list(SAMPLES)}, {{}}.get, {{}}.get)
for path in {list(SAMPLES)}:
    resolver.imports(path)
loaded()
registry.outline("a.go", b"package a")
loaded()
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines() == ["[]", "['tree_sitter', 'tree_sitter_go']"]
