"""C and C++: `#include`, with the search path guessed from the layout, since no build is run."""

from __future__ import annotations

import re
from collections.abc import Iterator

from remit.adapters.codemap.languages import syntax
from remit.adapters.codemap.languages.files import Files, folder_of, join
from remit.adapters.codemap.languages.outline import Outline
from remit.adapters.codemap.languages.registry import Language
from remit.domain.paths import folders_above
from remit.domain.ranking.tree import Definition

_TYPES = {
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "class_specifier": "class",
    "enum_specifier": "enum",
}
_NAMED = {
    "preproc_def": "macro",
    "preproc_function_def": "macro",
    "alias_declaration": "type",
    "concept_definition": "type",
}
_CONTAINERS = {
    *_TYPES,
    *("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef", "linkage_specification"),
    *("namespace_definition", "declaration_list", "template_declaration", "type_definition", "declaration"),
    *("field_declaration_list", "field_declaration"),
}
_INCLUDE = re.compile(rb"#[ \t]*include")
_EXPORT_MACRO = re.compile(rb"(class|struct) [A-Z][A-Z\d]*+_[A-Z\d_]++ (?=[A-Z]\w*+\s*+(?:[:{]|final))")
_SYSTEM_FOLDERS = ("sys/", "linux/", "net/", "netinet/", "arpa/", "asm/")


def _without_export_macros(source: bytes) -> bytes:
    """Blank the macro in `class MY_API Widget {`, which the grammar would read as a function."""
    return _EXPORT_MACRO.sub(rb"\1 ", source)


def _declared(node: syntax.Node) -> tuple[str, bool, str]:
    """The name at the heart of a declarator, whether it is a function's, and the scope that qualifies it."""
    is_function, owner = False, ""
    while True:
        owner = syntax.type_name(node.child_by_field_name("scope")) or owner
        is_function = node.type == "function_declarator" or (is_function and node.type != "pointer_declarator")
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        if not inner and node.type in ("reference_declarator", "parenthesized_declarator") and node.named_children:
            inner = node.named_children[-1]
        if not inner:
            return syntax.text(node), is_function, owner
        node = inner


def _definitions(root: syntax.Node) -> Iterator[Definition]:
    for node in syntax.walk(root, _CONTAINERS):
        name, kind, owner = "", "", ""
        if node.type in _TYPES and node.child_by_field_name("body"):
            name, kind = syntax.field(node, "name").partition("<")[0].rpartition(":")[2], _TYPES[node.type]
        # A macro with no value is most often an include guard.
        elif node.type in _NAMED and (node.type != "preproc_def" or node.child_by_field_name("value")):
            name, kind = syntax.field(node, "name"), _NAMED[node.type]
        elif node.type == "type_definition":
            name, kind = _declared(node)[0], "type"
        elif node.type in ("function_definition", "declaration", "field_declaration"):
            name, is_function, owner = _declared(node)
            kind = "function" if is_function else ""
        if name and kind:
            yield syntax.define(name, kind, node, owner)


def _outline(root: syntax.Node, source: bytes) -> Outline:
    includes = (syntax.field(node, "path") for node in syntax.spotted(root, source, _INCLUDE))
    return Outline(tuple(_definitions(root)), syntax.unique(name for name in includes if name.startswith(('"', "<"))))


class _Linker:
    def __init__(self, files: Files) -> None:
        self._files = files

    def dependencies(self, path: str, outline: Outline) -> Iterator[str]:
        return filter(None, (self._header(path, each[1:-1], each[0] == '"') for each in outline.imports))

    def _header(self, path: str, name: str, is_quoted: bool) -> str | None:
        name = join(name.replace("\\", "/"))
        if is_quoted and (beside := self._files.first([join(folder_of(path), name)])):
            return beside
        if not self._files.named(name.rpartition("/")[2]):
            return None
        # A bare `<time.h>` is the system's, unless the project publishes a header of that name.
        is_own = is_quoted or ("/" in name and not name.startswith(_SYSTEM_FOLDERS))
        folders = ("", "include", "src") if is_own else ("include",)
        found = self._files.first(join(root, folder, name) for root in folders_above(path) for folder in folders)
        return found or self._files.nearest(name if is_own else f"include/{name}", path)


LANGUAGE = Language(_outline, _Linker, _without_export_macros)
