"""C#: `using` opens a whole namespace, so edges follow the types and extension methods that a file names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate

from remit.adapters.codemap.languages import syntax
from remit.adapters.codemap.languages.files import MAX_NAMESAKES, Files, folder_of, join, name_of
from remit.adapters.codemap.languages.outline import EVERYTHING, Binding, Outline
from remit.adapters.codemap.languages.registry import Language
from remit.domain.paths import folders_above

_TYPES = {
    "class_declaration": "class",
    "record_declaration": "class",
    "struct_declaration": "struct",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "delegate_declaration": "type",
}
_KINDS = {
    **_TYPES,
    "method_declaration": "method",
    "constructor_declaration": "method",
    "property_declaration": "property",
}
_CONTAINERS = {
    *_TYPES,
    "namespace_declaration",
    "file_scoped_namespace_declaration",
    "declaration_list",
    "preproc_if",
    "preproc_else",
    "preproc_elif",
}
_MENTION = syntax.outside_comments(rb"(\.?[A-Z]\w*+(?:\.[A-Z]\w*+|(?!))*+)|\w++", strings=rb'@"(?:[^"]|""|(?!))*+"?')
_PROJECT_USING = re.compile(r'<Using\s+Include="([\w.]+)"')
_Index = dict[str, dict[str, list[str]]]
"""Files by the name that they define, and then by namespace."""


def _kind(node: syntax.Node) -> str:
    parameters = node.child_by_field_name("parameters")
    first = parameters.named_child(0) if parameters and parameters.named_child_count else None
    return "extension" if syntax.text(first).startswith("this ") else _KINDS[node.type]


def _outline(root: syntax.Node, source: bytes) -> Outline:
    """Outline a file. Its bindings are the types and `.Extension` methods that it adds, and its global usings."""
    definitions, imports, bindings, namespaces = [], [], [], []
    enclosing = [(len(source), "")]
    type_end = 0
    for node in syntax.walk(root, _CONTAINERS):
        while enclosing[-1][0] <= node.start_byte < len(source):
            enclosing.pop()
        namespace = enclosing[-1][1]
        if node.type in _KINDS and (name := syntax.field(node, "name")):
            definitions.append(syntax.define(name, kind := _kind(node), node))
            if kind == "extension":
                bindings.append(Binding(namespace, f".{name}"))
            elif node.type in _TYPES and node.start_byte >= type_end:
                bindings.append(Binding(namespace, name))
                type_end = node.end_byte
        elif node.type == "using_directive" and node.named_children:
            imports.append(syntax.text(node.named_children[-1]).removeprefix("global::"))
            if node.children[0].type == "global":
                bindings.append(Binding(imports[-1], EVERYTHING))
        elif node.type.endswith("namespace_declaration"):
            namespaces.append(f"{namespace}.{syntax.field(node, 'name')}".lstrip(".")[: syntax.MAX_NAME_BYTES])
            enclosing.append((node.end_byte if node.type == "namespace_declaration" else len(source), namespaces[-1]))
    package, mentions = " ".join(syntax.unique(namespaces)), " ".join(syntax.mentions(source, _MENTION))
    return Outline(tuple(definitions), syntax.unique(imports), syntax.unique(bindings), package, mentions)


class _Linker:
    """A type is sought in the files of its name, beside the file that asks, and in the folders named as its
    namespace ends. Reading every outline would find a few more, and make each edit cost as much as the repository."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._named = cache(lambda name: self._index(self._layout[0].get(name, ())))
        self._housed = cache(lambda word: self._index(self._layout[1].get(word, ())))
        self._inside = cache(lambda folder: self._index(files.inside(folder)))
        self._project_usings = cache(self._usings_of_project)

    def dependencies(self, path: str, outline: Outline) -> Iterator[str]:
        own = {
            "",
            *(outer for name in outline.package.split() for outer in accumulate(name.split("."), "{}.{}".format)),
        }
        project = next((usings for up in folders_above(path) if (usings := self._project_usings(up)) is not None), [])
        visible = {*own, *outline.imports, *project}
        words = {name.rpartition(".")[2] for name in visible}
        indexes = [self._inside(folder_of(path)), *filter(None, map(self._housed, words))]
        for name, qualifier in set(self._candidates(outline)):
            spaces = {f"{outer}.{qualifier}".lstrip(".") for outer in own} if qualifier else visible
            homes = [index[name] for index in (self._named(name), *indexes) if name in index]
            found = {
                file for home in homes for space in spaces & home.keys() for file in home[space][: MAX_NAMESAKES + 1]
            }
            if len(found) <= MAX_NAMESAKES:
                yield from found

    @staticmethod
    def _candidates(outline: Outline) -> Iterator[tuple[str, str]]:
        """Each name that may be a type or, after a dot, an extension method, with the namespace written before it."""
        for mention in outline.mentions.split():
            head, *rest = parts = mention.split(".")[: syntax.MAX_SEGMENTS]
            yield from ((f".{name}", "") for name in rest)
            if head:
                yield from ((name, ".".join(parts[:index])) for index, name in enumerate(parts))
                yield f"{head}Attribute", ""

    def _index(self, paths: Iterable[str]) -> _Index:
        index: _Index = defaultdict(lambda: defaultdict(list))
        for path in (path for path in paths if path.endswith(".cs")):
            for binding in self._files.outline(path).bindings:
                index[binding.name][binding.module].append(path)
        return index

    @cached_property
    def _layout(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Files by the first word of their name, and by the last word of their folder's."""
        by_name, by_folder = defaultdict(list), defaultdict(list)
        for path in self._files.paths:
            if path.endswith(".cs"):
                folder, _, name = path.rpartition("/")
                by_name[name.partition(".")[0].partition("`")[0].partition("{")[0]].append(path)
                by_folder[name_of(folder).rpartition(".")[2]].append(path)
        return by_name, by_folder

    def _usings_of_project(self, folder: str) -> list[str] | None:
        """What is open in every file of the project in this folder. None if there is no project here."""
        paths = [*self._files.inside(folder), *self._files.inside(join(folder, "Properties"))]
        projects = [path for path in paths if path.endswith(".csproj")]
        if not projects:
            return None
        declared = [name for path in projects for name in _PROJECT_USING.findall(self._files.text(path))]
        outlines = (self._files.outline(path) for path in paths if path.endswith(".cs"))
        return declared + [each.module for outline in outlines for each in outline.bindings if each.name == EVERYTHING]


LANGUAGE = Language(_outline, _Linker)
