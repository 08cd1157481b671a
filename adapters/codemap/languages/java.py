"""Java: a class lives in the file of its name, and is reached by an import, its package or its full name."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from remit.adapters.codemap.languages import syntax
from remit.adapters.codemap.languages.files import Files, Nearest, nearest_by_name
from remit.adapters.codemap.languages.outline import Outline
from remit.adapters.codemap.languages.registry import Language

_TYPES = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}
_KINDS = {**_TYPES, "method_declaration": "method", "constructor_declaration": "method"}
_CONTAINERS = {*_TYPES, "class_body", "interface_body", "enum_body", "enum_body_declarations", "annotation_type_body"}
_MENTION = syntax.outside_comments(
    rb"import\s[^;]*+|((?:[a-z]\w*+\.|(?!))*+[A-Z]\w*+)|\.?\w++(?:\.\w++|(?!))*+", strings=rb'"""[\s\S]*?(?:"""|\Z)'
)


def _dotted(declaration: syntax.Node) -> str:
    parts = ("scoped_identifier", "identifier", "asterisk")
    return ".".join(syntax.text(child) for child in declaration.named_children if child.type in parts)


def _outline(root: syntax.Node, source: bytes) -> Outline:
    nodes = list(syntax.walk(root, _CONTAINERS))
    definitions = syntax.definitions(nodes, _KINDS)
    imports = syntax.unique(_dotted(node) for node in nodes if node.type == "import_declaration")
    package = next((_dotted(node) for node in nodes if node.type == "package_declaration"), "")
    accounted_for = {each.name for each in definitions} | {name.rpartition(".")[2] for name in imports}
    mentions = " ".join(name for name in syntax.mentions(source, _MENTION) if name not in accounted_for)
    return Outline(definitions, imports, package=package, mentions=mentions)


class _Linker:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._homes = cache(self._homes_of)

    def dependencies(self, path: str, outline: Outline) -> Iterator[str]:
        packages = [outline.package, *(name.removesuffix(".*") for name in outline.imports if name.endswith(".*"))]
        for name in (*outline.imports, *outline.mentions.split()):
            parts = name.split(".")
            # An import may go on past the class, to a member or a nested class.
            splits = [(".".join(parts[:index]), parts[index]) for index in range(1, len(parts))]
            for package, simple in splits or [(package, name) for package in packages]:
                if (home := self._homes(simple).get(package)) and (found := home.to(path)):
                    yield found
                    break

    def _homes_of(self, name: str) -> dict[str, Nearest]:
        return nearest_by_name((self._files.outline(path).package, path) for path in self._files.named(f"{name}.java"))


LANGUAGE = Language(_outline, _Linker)
