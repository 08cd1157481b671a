"""Which of a repository's files one file depends on."""

import pytest

from remit.adapters.codemap.languages import registry


def imports(path, source, others):
    """The dependencies of `path`, sorted and joined by spaces."""
    files = {name: text.encode() for name, text in {**others, path: source}.items()}
    resolver = registry.Resolver(list(files), lambda name: registry.outline(name, files[name]), files.__getitem__)
    return " ".join(sorted(resolver.imports(path)))


PYTHON = {
    "src/app/__init__.py": "from .core import Engine as Motor\nfrom .extra import *",
    "src/app/core.py": "class Engine: ...",
    "src/app/extra.py": "from . import *\ndef bonus(): ...",
    "src/app/json.py": "",
    "src/app/sub/__init__.py": "",
    "libs/other/kit/__init__.py": "",
    "tests/support.py": "",
    "rules/grading.py": "",
    "pyproject.toml": '[tool.setuptools.package-dir]\n"big.rules" = "rules"',
}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("src/app/sub/a.py", "from ..core import Engine", "src/app/core.py"),
        ("src/app/a.py", "from . import core, sub", "src/app/core.py src/app/sub/__init__.py"),
        ("tests/a.py", "def f():\n    from app import core\nimport support", "src/app/core.py tests/support.py"),
        ("tests/a.py", "from app import Motor", "src/app/__init__.py src/app/core.py"),
        ("tests/a.py", "import app as a\na.bonus(), a.absent", "src/app/__init__.py src/app/extra.py"),
        ("tests/a.py", "import kit", "libs/other/kit/__init__.py"),
        ("tests/a.py", "from big.rules import grading", "rules/grading.py"),
        ("src/app/a.py", "import json, core, sub\n'import app'\n# import app\nfrom ..... import core", ""),
    ],
)
def test_python_imports_resolve_as_the_interpreter_would(path, source, expected):
    assert imports(path, source, PYTHON) == expected


SCRIPTS = {
    "tsconfig.base.json": (
        '\ufeff{ // shared\r\n"compilerOptions": {"paths": {"@/*": ["./web/*"], /* x */ "@/x/*": ["ui/src/*"],},}}'
    ),
    "web/tsconfig.json": '{"extends": ["../tsconfig.base", "./tsconfig.json"]}',
    "web/package.json": '{"main": "entry.js", "imports": {"#util": {"default": "./util.ts"}}}',
    "web/entry.js": "",
    "web/util.ts": "",
    "web/parts/index.ts": "export * from './one'\nexport {default as Two} from './two'\nexport * from '.'",
    "web/parts/one.ts": "export const one = 1",
    "web/parts/two.tsx": "",
    "ui/package.json": '{"name": "@co/ui", "exports": {".": {"import": "./dist/esm/main.js"}, "./*": "./dist/*.js"}}',
    "ui/src/main.ts": "",
    "ui/src/button.tsx": "",
    "old/jsconfig.json": '{"compilerOptions": {"baseUrl": "src"}}',
    "old/src/store.js": "",
    "vite/tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
    "vite/tsconfig.app.json": '{"compilerOptions": {"paths": {"~": ["../web/util"]}}}',
}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("web/a.ts", "import type {T} from './util.js'", "web/util.ts"),
        ("web/a.ts", "import u = require('./util')", "web/util.ts"),
        ("web/a.ts", "/// <reference path='util.ts' />", "web/util.ts"),
        ("web/t/a.js", "function f() { require('..'); import(`../util`) }", "web/entry.js web/util.ts"),
        ("web/a.ts", "import {one, absent} from './parts'", "web/parts/index.ts web/parts/one.ts"),
        ("web/a.ts", "import * as p from './parts'; p.Two", "web/parts/index.ts web/parts/two.tsx"),
        ("web/t/a.ts", "import '@/util'; import '@/x/button'", "ui/src/button.tsx web/util.ts"),
        ("web/a.ts", "import '@co/ui'; import '@co/ui/button'", "ui/src/button.tsx ui/src/main.ts"),
        ("web/a.ts", "import '#util'", "web/util.ts"),
        ("old/a.js", "import 'store'", "old/src/store.js"),
        ("vite/a.ts", "import '~'", "web/util.ts"),
        ("web/a.ts", "import 'util'; import '../../web/util' // require('./util')", ""),
    ],
)
def test_script_imports_follow_tsconfig_and_the_workspace(path, source, expected):
    assert imports(path, source, SCRIPTS) == expected


GO = {
    "go.mod": "// note\r\nmodule example.com/m/v2\r\n",
    "a/shape.go": "package a\ntype Shape struct{}",
    "a/area.go": "package a\nfunc (s Shape) area() {}\nfunc (s Shape) Close() {}\nvar limit = 1",
    "a/a_test.go": "package a\nfunc fixture() {}",
    "go-kit/one.go": "package kit\nfunc One() {}",
    "go-kit/two.go": "package kit\nfunc Two() {}",
    "nested/go.mod": "module example.com/other",
    "nested/n.go": "package other\nconst N = 1",
}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a/x.go", "package a\nfunc f(s ...Shape) { s.Close(); fixture(); limit := `limit` }", "a/shape.go"),
        ("a/x.go", "package a\nfunc f() { g().area() } // Shape", "a/area.go"),
        ("a/x_test.go", "package a\nvar v = fixture()", "a/a_test.go"),
        ("a/x_test.go", "package a_test\nvar v = limit", ""),
        ("x.go", 'package m\nimport "example.com/m/v2/go-kit"\nvar v = kit.Two', "go-kit/two.go"),
        ("x.go", 'package m\nimport k "example.com/m/v2/go-kit"\nvar v = k.One', "go-kit/one.go"),
        ("x.go", 'package m\nimport . "example.com/m/v2/go-kit"\nvar v = One', "go-kit/one.go"),
        ("x.go", 'package m\nimport _ "example.com/m/v2/go-kit"', "go-kit/one.go go-kit/two.go"),
        ("x.go", 'package m\nimport ("example.com/other"; "a")\nvar v, w = other.N, a.Shape', "nested/n.go"),
    ],
)
def test_go_files_depend_on_the_files_whose_names_they_use(path, source, expected):
    assert imports(path, source, GO) == expected


RUST = {
    "Cargo.toml": '[package]\nname = "my-lib"\n[[test]]\npath = "tests/all.rs"',
    "src/lib.rs": "pub mod net;\ncfg_io! {\n pub mod io;\n}\npub use net::tcp::Stream;\npub use io::*;\nmod macros;",
    "src/macros.rs": "#[macro_export]\nmacro_rules! twice { () => {} }",
    "cli/src/lib.rs": "pub extern crate engine as motor;",
    "src/net.rs": "pub mod tcp;\nmod x;\npub fn dial() {}",
    "src/net/tcp.rs": "pub struct Stream;",
    "src/io/mod.rs": "pub use crate::*;\npub fn copy() {}",
    "tests/all.rs": "mod util;\nmod x;",
    "tests/util.rs": "pub fn setup() {}",
    "cli/Cargo.toml": '[dependencies]\nengine = { package = "my-lib" }',
    "cli/src/sys/unix.rs": "",
}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("src/net/x.rs", "use super::{dial, tcp::{self}};", "src/net.rs src/net/tcp.rs"),
        ("src/net/x.rs", "use crate::Stream as S;", "src/lib.rs src/net/tcp.rs"),
        ("src/net/x.rs", "fn f<'a>() { crate::copy(); } // crate::net::dial", "src/io/mod.rs"),
        ("src/net/x.rs", "use crate::io;\nuse std::net;", "src/io/mod.rs"),
        ("src/net/x.rs", "fn own() {}\nmod tests { use super::*; use super::own; }", ""),
        ("src/net/x.rs", "fn f() { twice!(); }", "src/macros.rs"),
        ("tests/x.rs", "use my_lib::twice;", "src/lib.rs src/macros.rs"),
        ("cli/src/x.rs", "use crate::motor::net::dial;", "src/net.rs"),
        ("tests/x.rs", "use crate::util::setup;", "tests/util.rs"),
        ("examples/x.rs", "fn main() { use my_lib::net::*; }", "src/net.rs"),
        ("cli/src/main.rs", "use engine::net::dial;", "src/net.rs"),
        ("cli/src/main.rs", '#[path = "sys/unix.rs"]\nmod imp;', "cli/src/sys/unix.rs"),
        ("cli/src/main.rs", "mod sys { mod unix; }", "cli/src/sys/unix.rs"),
    ],
)
def test_rust_paths_lead_through_modules_and_crates(path, source, expected):
    assert imports(path, source, RUST) == expected


JAVA = {
    "main/co/Shape.java": "package co;",
    "main/co/Unused.java": "package co;",
    "main/co/kit/Shape.java": "package co.kit;",
    "main/co/kit/Tool.java": "package co.kit;",
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('class A { Shape s; Tool t; String u = "Unused"; /* Unused */ }', "main/co/Shape.java"),
        ("import co.kit.Shape; class A { Shape s; }", "main/co/kit/Shape.java"),
        ("import co.kit.*; class A { Shape s; Tool t; }", "main/co/Shape.java main/co/kit/Tool.java"),
        ("import static co.kit.Tool.Inner.make;", "main/co/kit/Tool.java"),
        ("class A { co.kit.Tool t; }", "main/co/kit/Tool.java"),
        ("import java.awt.Shape; class A { Shape s; }", ""),
    ],
)
def test_java_classes_are_found_by_import_package_or_full_name(source, expected):
    assert imports("test/co/A.java", f"package co; {source}", JAVA) == expected


HEADERS = dict.fromkeys(
    ["include/api.h", "include/co/x.h", "src/own.h", "other/own.h", "src/time.h", "far/off/deep.h"], ""
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('#include "own.h"', "src/own.h"),
        ('#include "../other/own.h"', "other/own.h"),
        ('#if A\n#  include <api.h>\n#else\n#include "co/x.h"\n#endif', "include/api.h include/co/x.h"),
        ('#include "deep.h"', "far/off/deep.h"),
        ('#include <time.h>\n/*\n#include "own.h"\n*/', ""),
    ],
)
@pytest.mark.parametrize("path", ["src/a.c", "src/a.cpp"])
def test_an_include_finds_the_projects_header_and_never_stands_in_for_the_systems(path, source, expected):
    assert imports(path, source + "\n", HEADERS) == expected


CSHARP = {
    "Core/Shape.cs": "namespace Co { partial class Shape { class Nested {} } }",
    "Core/Shape.Draw.cs": "namespace Co; partial class Shape {}",
    "Core/Kit/All.cs": "namespace Co { namespace Kit { class Tool {}\nclass MarkAttribute {} } }",
    "Core/Kit/More.cs": "namespace Co.Kit; static class More { static int Twice(this int a) => a; }",
    "App/App.csproj": "<Project/>",
    "App/Usings.cs": "global using Co.Kit;",
}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("X/A.cs", "namespace Co.X; class A { Shape s; Tool t; }", "Core/Shape.Draw.cs Core/Shape.cs"),
        ("X/A.cs", "using Co.Kit; [Mark] class A {}", "Core/Kit/All.cs"),
        ("X/A.cs", "using Co.Kit; class A { int b = 1.Twice(); }", "Core/Kit/More.cs"),
        ("X/A.cs", "using static Co.Kit.More;", "Core/Kit/More.cs"),
        ("App/X/A.cs", "class A { Tool t; }", "Core/Kit/All.cs"),
        ("Core/A.cs", 'namespace Co; class A { Nested n = b.Shape; string s = @"Shape"; }', ""),
    ],
)
def test_csharp_files_depend_on_the_types_that_they_can_see_and_name(path, source, expected):
    assert imports(path, source, CSHARP) == expected


RUBY = {
    "lib/gem.rb": "",
    "lib/gem/json.rb": "",
    "lib/gem/http_client.rb": "module Gem\n class HTTPClient; end\nend",
    "plugin/lib/plugin.rb": "",
    "app/models/user.rb": "class User; end",
    "spec/spec_helper.rb": "",
}


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("lib/gem/a.rb", "require_relative 'json'\nrequire 'gem'", "lib/gem.rb lib/gem/json.rb"),
        ("spec/x/a.rb", "require 'spec_helper'\nrequire('plugin')", "plugin/lib/plugin.rb spec/spec_helper.rb"),
        ("lib/a.rb", "autoload :J, 'gem/json'", "lib/gem/json.rb"),
        ("lib/a.rb", "require File.expand_path('../gem', __FILE__)", "lib/gem.rb"),
        ("lib/a.rb", "module Gem\n HTTPClient::LIMIT\n User.all\nend", "app/models/user.rb lib/gem/http_client.rb"),
        ("lib/gem/a.rb", "require 'json'\nHTTPClient.new # User", ""),
    ],
)
def test_ruby_files_depend_on_what_they_require_or_autoload(path, source, expected):
    assert imports(path, source, RUBY) == expected


@pytest.mark.parametrize(
    "text", ["", "{", "[1]", '{"extends": 1, "compilerOptions": {"paths": [2]}}', "lib = 3", "[" * 5000]
)
def test_a_broken_build_file_leaves_plain_imports_working(text):
    names = ["tsconfig.json", "package.json", "Cargo.toml", "pyproject.toml", "go.mod"]
    others = {**dict.fromkeys(names, text), "b.ts": "", "b.rs": "", "b.py": ""}
    assert imports("a.ts", "import 'x'; import '#y'; import '.'; import './b'", others) == "b.ts"
    assert imports("main.rs", "use x::y; use crate::z; mod b;", others) == "b.rs"
    assert imports("a.py", "import x, b", others) == "b.py"


def test_resolving_one_file_reads_only_the_outlines_that_it_needs():
    paths = [f"p{number}/m.py" for number in range(1000)]
    asked = []

    def outline_of(path):
        asked.append(path)
        return registry.outline(path, b"from p7.m import name" if path == "p1/m.py" else b"")

    assert registry.Resolver(paths, outline_of, {}.get).imports("p1/m.py") == {"p7/m.py"}
    assert asked == ["p1/m.py", "p7/m.py"]
