"""Ruby: `require` and its kin, and constants that an autoloader would find in the file of their name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from remit.adapters.codemap.languages import syntax
from remit.adapters.codemap.languages.files import Files, Nearest, folder_of, join, nearest_by_name
from remit.adapters.codemap.languages.outline import Outline
from remit.adapters.codemap.languages.registry import Language
from remit.domain.paths import folders_above

_CONTAINERS = {
    "body_statement",
    "singleton_class",
    "if",
    "unless",
    "then",
    "else",
    "begin",
    "call",
    "argument_list",
    "do_block",
}
_LOADERS = ("require", "require_relative", "require_dependency", "load", "autoload")
_LOADER = re.compile(rb"(?:require\w{0,11}|load)[ (]")
_BESIDE = re.compile(r"""File\.expand_path\(?\s*["']([^"']+)["'],\s*__(dir|FILE)__""")
_MENTION = re.compile(rb"""\#(?!\{).*+|'[^'\n]*+'|"[^"\#\n]*+"|([A-Z]\w*+(?:::[A-Z]\w*+|(?!))*+)|\w++""")
_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LOAD_PATH = ("lib", "test", "spec", "")


def _required(call: syntax.Node) -> str:
    method, arguments = syntax.field(call, "method"), call.child_by_field_name("arguments")
    if method not in _LOADERS or not arguments or not arguments.named_children:
        return ""
    last = arguments.named_children[-1]
    if beside := _BESIDE.match(syntax.text(last)):
        return ("./" if beside[2] == "dir" else "./_/") + beside[1]
    name = syntax.unquoted(last) if last.type == "string" else ""
    return f"./{name}" if name and method == "require_relative" else name


def _outline(root: syntax.Node, source: bytes) -> Outline:
    definitions = []
    scopes = [(root, "")]
    for scope, outer in scopes:
        for node in syntax.walk(scope, _CONTAINERS):
            if node.type in ("class", "module") and (name := syntax.field(node, "name")):
                owner, _, own_name = name.rpartition("::")
                definitions.append(syntax.define(own_name, node.type, node, owner.strip(":").replace("::", ".")))
                scopes.append((node, f"{outer}::{name}".lstrip(":")[: syntax.MAX_NAME_BYTES]))
            elif node.type in ("method", "singleton_method") and (name := syntax.field(node, "name")):
                definitions.append(syntax.define(name, "method" if outer else "function", node))
            elif (
                node.type == "assignment" and (name := syntax.field(node, "left")).isidentifier() and name[0].isupper()
            ):
                definitions.append(syntax.define(name, "constant", node))
    return Outline(
        tuple(sorted(definitions, key=lambda each: each.line)),
        syntax.unique(_required(node) for node in syntax.spotted(root, source, _LOADER) if node.type == "call"),
        package=" ".join(syntax.unique(name for _, name in scopes)),
        mentions=" ".join(syntax.mentions(source, _MENTION)),
    )


class _Linker:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._homes = cache(self._homes_of)

    def dependencies(self, path: str, outline: Outline) -> Iterator[str]:
        yield from filter(None, (self._feature(path, name) for name in outline.imports))
        scopes = {"", *(f"{name}::" for name in outline.package.split())}
        for constant in outline.mentions.split():
            parts = constant.split("::")[: syntax.MAX_SEGMENTS]
            # `A::B::LIMIT` has no file of its own, and is found in `A::B`. Of the scopes, the innermost wins.
            for length in range(len(parts), 0, -1):
                written, homes = "::".join(parts[:length]), self._homes(parts[length - 1])
                known = [scope + written for scope in scopes if scope + written in homes] if homes else []
                if known:
                    yield homes[max(known, key=len)].to(path) or path
                    break

    def _feature(self, path: str, name: str) -> str | None:
        file = name if name.endswith((".rb", ".rake")) else f"{name}.rb"
        if name.startswith("."):
            return self._files.first([join(folder_of(path), file), join(file)])
        # `lib/app` is not on the load path, so `require "json"` there does not mean `lib/app/json.rb`.
        roots = [root for root in folders_above(path) if "/lib/" not in f"/{root}"]
        found = self._files.first(join(root, folder, file) for root in roots for folder in _LOAD_PATH)
        return found or self._files.nearest(f"lib/{file}", path)

    def _homes_of(self, name: str) -> dict[str, Nearest]:
        paths = self._files.named(f"{_WORD_BREAK.sub('_', name).lower()}.rb")
        return nearest_by_name((scope, path) for path in paths for scope in self._files.outline(path).package.split())


LANGUAGE = Language(_outline, _Linker)
