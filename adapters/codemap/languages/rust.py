"""Rust: items, `mod` declarations, `use` trees and paths written out in code."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator

from remit.adapters.codemap.languages import syntax
from remit.adapters.codemap.languages.outline import EVERYTHING, Binding, Outline
from remit.adapters.codemap.languages.registry import Language
from remit.adapters.codemap.languages.rust_modules import FILE_MODULE, RustModules

_KINDS = {
    "function_item": "function",
    "function_signature_item": "function",
    "struct_item": "struct",
    "union_item": "struct",
    "enum_item": "enum",
    "trait_item": "trait",
    "type_item": "type",
    "const_item": "constant",
    "static_item": "variable",
    "macro_definition": "macro",
}
_METHODS = {"function_item": "method", "function_signature_item": "method"}
_BLOCKS = {"declaration_list", "foreign_mod_item"}
_USE = re.compile(rb"use\s")
_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_MENTION = syntax.outside_comments(
    rb"use\s[^;]*+|(\w++(?:(?:::\w++|(?!))++|!(?!=)))|\w++",
    strings=rb'r\#+"[\s\S]*?(?:"\#|\Z)|"(?:[^"\\]|\\[\s\S]|(?!))*+"?',
)
_MACRO_AROUND_ITEMS = re.compile(
    rb"^[ \t]*+[\w:]++! ?\{(?=(?:\s++|//.*+|#!?\[.*+|(?!)){0,200}+"
    rb"(?:pub|mod|use|impl|fn|struct|enum|trait|type|const|unsafe|async fn|macro_rules|cfg_\w+)\b)",
    re.MULTILINE,
)


def _expose_items(source: bytes) -> bytes:
    """Rewrite `cfg_feature! { mod a; }` as an `extern` block, in which the grammar reads items and not only tokens."""
    return _MACRO_AROUND_ITEMS.sub(b"extern {", source)


def _uses(tree: syntax.Node) -> Iterator[tuple[list[str], str]]:
    """Each path in a `use` tree, with the name that it binds."""
    pending: list[tuple[str, syntax.Node | None]] = [("", tree)]
    for prefix, node in pending:
        if node is None or node.is_extra or len(prefix) > syntax.MAX_NAME_BYTES:
            continue
        if node.type == "use_list":
            pending += [(prefix, child) for child in node.named_children]
        elif node.type == "scoped_use_list":
            pending.append((f"{prefix}{syntax.field(node, 'path')}::", node.child_by_field_name("list")))
        else:
            written = syntax.field(node, "path") if node.type == "use_as_clause" else syntax.text(node)
            if path := (prefix + written).removesuffix("::self").replace("r#", "").replace("::", " ").split():
                yield path, syntax.field(node, "alias") or path[-1]


def _from_the_file(path: list[str], depth: int) -> list[str]:
    """Restate a path as from the file itself, since `super` inside an inline module does not leave the file."""
    leaving = next((index for index, part in enumerate(path) if part != "super"), len(path))
    return ["self", *path[min(leaving, depth) :]] if leaving and depth else path


def _outline(root: syntax.Node, source: bytes) -> Outline:
    definitions, bindings = [], []
    scopes = [(root, "")]
    for scope, folder in scopes:
        explicit: list[str] = []
        for node in syntax.walk(scope, _BLOCKS):
            if node.type == "attribute_item":
                explicit += _PATH_ATTRIBUTE.findall(syntax.text(node))
                continue
            name, body = syntax.field(node, "name").removeprefix("r#"), node.child_by_field_name("body")
            if name and node.type in _KINDS:
                definitions.append(syntax.define(name, _KINDS[node.type], node))
            if body and node.type in ("impl_item", "trait_item"):
                owner = syntax.type_name(node.child_by_field_name("type"))
                definitions += syntax.definitions(syntax.walk(body, _BLOCKS), _METHODS, owner)
            elif body and node.type == "mod_item" and len(folder) < syntax.MAX_NAME_BYTES:
                definitions.append(syntax.define(name, "module", node))
                scopes.append((body, f"{folder}{name}/"))
            elif node.type == "mod_item":
                bindings += [Binding(folder + file, FILE_MODULE, name) for file in explicit or [name]]
            elif node.type == "extern_crate_declaration":
                bindings.append(Binding("", name, syntax.field(node, "alias") or name))
            explicit = explicit if node.is_extra else []
    starts = sorted(scope.start_byte for scope, _ in scopes[1:])
    ends = sorted(scope.end_byte for scope, _ in scopes[1:])
    imports = []
    for node in syntax.spotted(root, source, _USE):
        if node.type == "use_declaration" and (tree := node.child_by_field_name("argument")):
            depth = bisect(starts, node.start_byte) - bisect(ends, node.start_byte)
            for written, alias in _uses(tree):
                *module, name = path = _from_the_file(written, depth)
                if path != ["self", EVERYTHING]:
                    imports.append("::".join(path))
                    bindings.append(Binding("::".join(module), name, alias))
    definitions.sort(key=lambda each: each.line)
    mentions = " ".join(path for path in syntax.mentions(source, _MENTION) if path[0].islower())
    return Outline(tuple(definitions), syntax.unique(imports), syntax.unique(bindings), mentions=mentions)


LANGUAGE = Language(_outline, RustModules, _expose_items)
