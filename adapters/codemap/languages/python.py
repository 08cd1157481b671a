"""Python: relative imports, source roots, submodules and names that a package passes on."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from functools import cache

from remit.adapters.codemap.languages import settings, syntax
from remit.adapters.codemap.languages.files import Files, Nearest, folder_of, join
from remit.adapters.codemap.languages.outline import EVERYTHING, Binding, Outline
from remit.adapters.codemap.languages.reexports import Reexports
from remit.adapters.codemap.languages.registry import Language
from remit.domain.paths import folders_above
from remit.domain.ranking.tree import Definition

_BLOCKS = {
    *("block", "decorated_definition", "expression_statement", "if_statement", "elif_clause", "else_clause"),
    *("try_statement", "except_clause", "finally_clause", "with_statement"),
}
_IMPORT = re.compile(rb"import\b")
_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_SOURCE_FOLDERS = ("", "src", "lib")


def _definitions(root: syntax.Node) -> Iterator[tuple[Definition, bool]]:
    """Each definition, and whether it is an `@overload`."""
    scopes, is_overload = [root], False
    for scope in scopes:
        for node in syntax.walk(scope, _BLOCKS):
            if node.type == "decorator":
                is_overload |= syntax.text(node.named_child(0)).rpartition(".")[2] == "overload"
            elif node.type == "function_definition":
                kind = "function" if scope is root else "method"
                yield syntax.define(syntax.field(node, "name"), kind, node), is_overload
                is_overload = False
            elif node.type == "class_definition":
                yield syntax.define(syntax.field(node, "name"), "class", node), False
                scopes.append(node)
            elif scope is root and node.type in ("assignment", "type_alias_statement"):
                name = syntax.field(node, "left")
                if name.isidentifier() and not name.startswith("__"):
                    yield syntax.define(name, "variable", node), False


def _names(statement: syntax.Node) -> Iterator[tuple[str, str]]:
    for node in statement.children_by_field_name("name"):
        name = syntax.field(node, "name") or syntax.text(node)
        yield name, syntax.field(node, "alias") or name


def _outline(root: syntax.Node, source: bytes) -> Outline:
    imports, bindings, whole_modules = [], [], []
    for statement in syntax.spotted(root, source, _IMPORT):
        if statement.type == "import_statement":
            for module, alias in _names(statement):
                imports.append(module)
                whole_modules.append((module, alias))
        elif statement.type == "import_from_statement":
            imports.append(module := syntax.field(statement, "module_name"))
            bindings += [Binding(module, *pair) for pair in list(_names(statement)) or [(EVERYTHING, EVERYTHING)]]
    for module, alias in syntax.unique(whole_modules):
        if module.partition(".")[0] not in sys.stdlib_module_names:
            bindings += [Binding(module, name) for name in syntax.members(source, alias)]
    named = [(each, is_overload) for each, is_overload in _definitions(root) if each.name]
    defined = sorted(syntax.without_overloads(named), key=lambda each: each.line)
    return Outline(tuple(defined), syntax.unique(imports), syntax.unique(bindings))


class _Linker:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._reexports = Reexports(files, self._locate)
        self._roots = cache(self._roots_above)
        self._mapped = cache(self._package_dirs)
        self._packages = cache(self._top_level_packages)

    def dependencies(self, path: str, outline: Outline) -> Iterator[str]:
        only_a_route, used = set(), set()
        for binding in outline.bindings:
            dot = "" if binding.module.endswith(".") else "."
            if submodule := self._locate(path, binding.module + dot + binding.name):
                only_a_route.add(binding.module)
                yield submodule
            elif module := self._locate(path, binding.module):
                used.add(binding.module)
                yield self._reexports.origin(module, binding.name) or module
        for name in set(outline.imports) - (only_a_route - used):
            if module := self._locate(path, name):
                yield module

    def _locate(self, path: str, module: str) -> str | None:
        dotted = module.lstrip(".")
        tail = dotted.replace(".", "/")
        if dots := len(module) - len(dotted):
            return self._module(join(path, *[".."] * dots, tail))
        top = dotted.partition(".")[0]
        if top in sys.stdlib_module_names:
            return None
        for root in self._roots(folder_of(path)):
            for package, folder in self._mapped(root):
                if f"{tail}/".startswith(package) and (found := self._module(join(folder, tail[len(package) :]))):
                    return found
            for source in _SOURCE_FOLDERS:
                if found := self._module("/".join(filter(None, (root, source, tail)))):
                    return found
        marker = self._packages(top).to(path)
        return self._module(join(marker, "../..", tail)) if marker else None

    def _module(self, stem: str) -> str | None:
        return self._files.first((stem + ending).lstrip("/") for ending in _ENDINGS)

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and f"{folder}/__init__.py" in self._files.paths

    def _roots_above(self, folder: str) -> list[str]:
        """List where Python would search: a script's folder and a project's, but never the inside of a package."""
        return [root for root in folders_above(f"{folder}/_") if not self._is_package(root)]

    def _top_level_packages(self, name: str) -> Nearest:
        markers = self._files.endings(f"{name}/__init__.py")
        return Nearest(marker for marker in markers if not self._is_package(folder_of(folder_of(marker))))

    def _package_dirs(self, root: str) -> list[tuple[str, str]]:
        """Read the `package-dir` table, with which setuptools gives a package a folder of any name."""
        text = self._files.text(join(root, "pyproject.toml"))
        if "package-dir" not in text:
            return []
        mapping = settings.toml(text).at("tool", "setuptools", "package-dir")
        return [(f"{name.replace('.', '/')}/".lstrip("/"), join(root, folder.text)) for name, folder in mapping.items()]


LANGUAGE = Language(_outline, _Linker)
