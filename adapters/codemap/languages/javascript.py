"""JavaScript and TypeScript: ES modules, CommonJS, and names that an index file passes on."""

from __future__ import annotations

import re
from collections.abc import Iterator

from remit.adapters.codemap.languages import syntax
from remit.adapters.codemap.languages.files import Files
from remit.adapters.codemap.languages.javascript_modules import JavaScriptModules
from remit.adapters.codemap.languages.outline import EVERYTHING, Binding, Outline
from remit.adapters.codemap.languages.reexports import Reexports
from remit.adapters.codemap.languages.registry import Language
from remit.domain.ranking.tree import Definition

_KINDS = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "method_definition": "method",
    "abstract_method_signature": "method",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "module",
}
_FUNCTIONS = {"arrow_function", "function_expression", "generator_function"}
_CONTAINERS = {
    *("export_statement", "ambient_declaration", "expression_statement", "internal_module", "module"),
    *("statement_block", "lexical_declaration", "variable_declaration", "variable_declarator", "class"),
    *("class_declaration", "abstract_class_declaration", "class_body", "assignment_expression", "object"),
}
# The field that names each node, and the field that holds its value.
_ASSIGNMENTS = {
    "variable_declarator": ("name", "value"),
    "public_field_definition": ("name", "value"),
    "field_definition": ("property", "value"),
    "pair": ("key", "value"),
    "assignment_expression": ("left", "right"),
}
_LOADING_CALL = re.compile(rb"(?:require|import|require\.resolve|\.mock)\s*\(")
_REFERENCE = re.compile(r"""///\s*<reference\s+path=["']([^"']+)""")
_NAME = re.compile(r"[#$\w]+")


def _definition(node: syntax.Node) -> Definition | None:
    owner = ""
    if kind := _KINDS.get(node.type):
        name = syntax.field(node, "name")
    elif fields := _ASSIGNMENTS.get(node.type):
        name, value = syntax.field(node, fields[0]), node.child_by_field_name(fields[1])
        is_variable = node.type == "variable_declarator"
        if value and value.type in _FUNCTIONS:
            kind = "function" if is_variable or "exports" in name.split(".") else "method"
            owner = name.replace(".prototype.", ".").rpartition(".")[0] if kind == "method" else ""
            name = syntax.field(value, "name") if name == "module.exports" else name.rpartition(".")[2]
        elif is_variable and not syntax.text(value).startswith("require("):
            kind = "variable"
    return syntax.define(name, kind, node, owner) if kind and _NAME.fullmatch(name) else None


def _bindings(statement: syntax.Node, module: str, source: bytes) -> Iterator[Binding]:
    for node in syntax.walk(statement, {"import_clause", "named_imports", "export_clause"}):
        if node.type in ("import_specifier", "export_specifier"):
            name = syntax.field(node, "name")
            yield Binding(module, name, syntax.field(node, "alias") or name)
        elif node.type == "namespace_import":
            yield from (Binding(module, name) for name in syntax.members(source, syntax.text(node.named_child(0))))
        elif node.type == "namespace_export":
            yield Binding(module, EVERYTHING, syntax.text(node.children[-1]))
    if any(child.type == "*" for child in statement.children):
        yield Binding(module, EVERYTHING, EVERYTHING)


def _outline(root: syntax.Node, source: bytes) -> Outline:
    definitions, imports = [], []
    bindings: list[Binding] = []
    for node in syntax.walk(root, _CONTAINERS):
        if node.type in ("import_statement", "export_statement"):
            if module := syntax.unquoted(node.child_by_field_name("source")):
                imports.append(module)
                bindings += _bindings(node, module, source)
        elif node.type == "comment":
            imports += [f"./{path}" for path in _REFERENCE.findall(syntax.text(node))]
        elif defined := _definition(node):
            definitions.append((defined, node.type == "function_signature"))
    for call in syntax.spotted(root, source, _LOADING_CALL):
        if call.type == "import_require_clause":
            imports.append(syntax.unquoted(call.child_by_field_name("source")))
        elif (arguments := call.child_by_field_name("arguments")) and call.type == "call_expression":
            literals = [each for each in arguments.named_children if each.type in ("string", "template_string")]
            imports += map(syntax.unquoted, literals[:1])
    return Outline(
        syntax.unique(syntax.without_overloads(definitions)), syntax.unique(imports), syntax.unique(bindings)
    )


class _Linker:
    def __init__(self, files: Files) -> None:
        self._locate = JavaScriptModules(files).locate
        self._reexports = Reexports(files, self._locate)

    def dependencies(self, path: str, outline: Outline) -> Iterator[str]:
        located = {module: found for module in outline.imports if (found := self._locate(path, module))}
        yield from located.values()
        for binding in outline.bindings:
            if binding.module in located and binding.name != EVERYTHING:
                yield self._reexports.origin(located[binding.module], binding.name) or located[binding.module]


LANGUAGE = Language(_outline, _Linker)
