"""Go: an import names a whole package, and its files use each other freely, so edges follow the names used."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from remit.adapters.codemap.languages import syntax
from remit.adapters.codemap.languages.files import MAX_NAMESAKES, Files, Nearest, folder_of, join, nearest_by_name
from remit.adapters.codemap.languages.outline import EVERYTHING, Binding, Outline
from remit.adapters.codemap.languages.registry import Language

_KINDS = {
    "function_declaration": "function",
    "method_declaration": "method",
    "type_spec": "type",
    "type_alias": "type",
    "const_spec": "constant",
    "var_spec": "variable",
}
_CONTAINERS = {
    *("type_declaration", "const_declaration", "var_declaration", "var_spec_list"),
    *("import_declaration", "import_spec_list", "package_clause"),
}
_MENTION = syntax.outside_comments(rb"\.\.\.|(\.?[A-Za-z_]\w*+(?:\.\w++|(?!))*+(?: :=)?)", strings=rb"`[^`]*+`?")
_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)
_SEVERAL_WORDS = re.compile(r"[a-z][A-Z]")


def _outline(root: syntax.Node, source: bytes) -> Outline:
    nodes = list(syntax.walk(root, _CONTAINERS))
    definitions = tuple(
        syntax.define(name, _KINDS[node.type], node, syntax.type_name(node.child_by_field_name("receiver")))
        for node in nodes
        if node.type in _KINDS
        for name in map(syntax.text, node.children_by_field_name("name"))
        if name.isidentifier() and name != "_"
    )
    specs = [node for node in nodes if node.type == "import_spec"]
    bindings = [
        Binding(syntax.unquoted(spec.child_by_field_name("path")), EVERYTHING, syntax.field(spec, "name"))
        for spec in specs
    ]
    chains = syntax.mentions(source, _MENTION)
    own = {chain[:-3] for chain in chains if chain.endswith(" :=")}
    own |= {each.name for each in definitions if each.kind != "method"}
    # A chain `a.B.c` is kept as `a`, as `a.B` in case `a` is a package, and as the selectors `.B` and `.c`.
    mentions: set[str] = set()
    for chain in chains:
        head, *selectors = chain.removesuffix(" :=").split(".")
        mentions.update(f".{selector}" for selector in selectors)
        if head and head not in own:
            mentions.add(head)
        if head and selectors and selectors[0][0].isupper():
            mentions.add(f"{head}.{selectors[0]}")
    package = next((syntax.text(node) for node in nodes if node.type == "package_identifier"), "")
    imports = syntax.unique(binding.module for binding in bindings)
    return Outline(definitions, imports, syntax.unique(bindings), package, " ".join(sorted(mentions)))


def _is_test(path: str) -> bool:
    return path.endswith("_test.go")


class _Linker:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._names = cache(self._names_in)
        self._members = cache(self._importable_files)

    def dependencies(self, path: str, outline: Outline) -> Iterator[str]:
        mentions = outline.mentions.split()
        qualified = defaultdict(list)
        for mention in mentions:
            qualifier, _, name = mention.rpartition(".")
            qualified[qualifier].append(name)
        own_methods = {f".{each.name}" for each in outline.definitions if each.kind == "method"}
        unqualified = [mention for mention in mentions if mention not in own_methods]
        yield from self._definers(self._names(folder_of(path), outline.package, _is_test(path)), unqualified)
        for binding in outline.bindings:
            folder = self._folder(path, binding.module)
            if folder is None or not (members := self._members(folder)):
                continue
            package = self._files.outline(members[0]).package
            used = mentions if binding.alias == "." else qualified[binding.alias or package]
            # With no name to go by, as in an import for its side effects, all of the package matters.
            yield from list(self._definers(self._names(folder, package, False), used)) or members

    @staticmethod
    def _definers(names: dict[str, set[str]], mentions: list[str]) -> Iterator[str]:
        for mention in names.keys() & mentions:
            # Types are not inferred, so a method tells something only if one file alone has it.
            if len(names[mention]) <= (1 if mention.startswith(".") else MAX_NAMESAKES):
                yield from names[mention]

    def _importable_files(self, folder: str) -> list[str]:
        sources = sorted(path for path in self._files.inside(folder) if path.endswith(".go") and not _is_test(path))
        return [path for path in sources if self._files.outline(path).package != "main"]

    def _names_in(self, folder: str, package: str, with_tests: bool) -> dict[str, set[str]]:
        names = defaultdict(set)
        for path in self._files.inside(folder):
            if not path.endswith(".go") or (_is_test(path) and not with_tests):
                continue
            outline = self._files.outline(path)
            for each in outline.definitions if outline.package == package else ():
                if each.kind != "method":
                    names[each.name].add(path)
                # A name such as `Close` or `String` is as likely to be another package's.
                elif each.name[0].islower() or _SEVERAL_WORDS.search(each.name):
                    names[f".{each.name}"].add(path)
        return names

    def _folder(self, path: str, imported: str) -> str | None:
        if imported.startswith("."):
            return join(folder_of(path), imported)
        module = imported
        while module and module not in self._modules:
            module = folder_of(module)
        manifest = self._modules[module].to(path) if module else None
        return join(folder_of(manifest), imported[len(module) + 1 :]) if manifest else None

    @cached_property
    def _modules(self) -> dict[str, Nearest]:
        paths = self._files.named("go.mod")
        return nearest_by_name((found[1], path) for path in paths if (found := _MODULE.search(self._files.text(path))))


LANGUAGE = Language(_outline, _Linker)
