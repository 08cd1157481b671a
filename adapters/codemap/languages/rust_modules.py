"""Following a Rust path through modules, re-exports and the crates of a workspace."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from remit.adapters.codemap.languages import settings
from remit.adapters.codemap.languages.files import Files, Nearest, folder_of, grouped, join, name_of
from remit.adapters.codemap.languages.outline import EVERYTHING, Binding, Outline
from remit.adapters.codemap.languages.reexports import MAX_HOPS
from remit.domain.values import Value

FILE_MODULE = "<mod>"
"""The name in the binding that `mod a;` makes. Its module is `a`, or the file that `#[path]` gives."""
_OWNERS = ("mod.rs", "lib.rs", "main.rs")
_ANY_NAME = re.compile(r"""\bname\s*=\s*["']([\w-]+)""")
_TARGET_FOLDERS = {"bin", "tests", "examples", "benches"}


class _Place(Value, frozen=True):
    path: str
    is_module: bool = True


def _segments(binding: Binding) -> list[str]:
    return [*filter(None, binding.module.split("::")), binding.name]


class RustModules:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._manifest = cache(lambda path: settings.toml(files.text(path)))
        self._targets = cache(self._targets_of)
        self._parent = cache(self._parent_of)
        self._lookup = cache(self._look_up)
        self._macros = cache(self._macros_of)
        self._library = cache(self._library_roots)
        self._bound = cache(lambda path: grouped((each.alias, each) for each in files.outline(path).bindings))

    def dependencies(self, path: str, outline: Outline) -> Iterator[str]:
        for binding in outline.bindings:
            if binding.name == FILE_MODULE:
                yield from filter(None, [self._child(path, binding)])
            else:
                trail = self._follow(path, _segments(binding), MAX_HOPS)
                # The item's own file, and the module that offers it under this name.
                yield from (place.path for place in trail[-1 if trail and trail[-1].is_module else -2 :])
        macros = self._macros(self._root(path))
        for mention in outline.mentions.split():
            if mention.endswith("!"):
                if mention[:-1] in macros and mention[:-1] not in self._files.defined(path):
                    yield macros[mention[:-1]]
            elif len(trail := self._follow(path, mention.split("::"), MAX_HOPS)) > 1:
                yield trail[-1].path

    def _follow(self, path: str, segments: list[str], hops: int) -> list[_Place]:
        """Where each segment leads, as far as the segments can be followed."""
        trail: list[_Place] = []
        place: _Place | None = _Place(path)
        for segment in segments:
            if not place or not place.is_module or segment == EVERYTHING:
                break
            if segment in ("crate", "super"):
                above = self._root(path) if segment == "crate" else self._parent(place.path)
                place = _Place(above) if above else None
            elif segment != "self":
                place = self._lookup(place.path, segment, hops) or (None if trail else self._crate(path, segment))
            if place:
                trail.append(place)
        return trail

    def _look_up(self, path: str, name: str, hops: int) -> _Place | None:
        bound = self._bound(path)
        for binding in bound.get(name, ()):
            if binding.name == FILE_MODULE and (child := self._child(path, binding)):
                return _Place(child)
        if kind := self._files.defined(path).get(name):
            return _Place(path, kind == "module")
        if not hops:
            return None
        for binding in bound.get(name, ()):
            if binding == Binding("", name, name):
                return self._crate(path, name)
            if trail := self._follow(path, segments := _segments(binding), hops - 1):
                return _Place(trail[-1].path, trail[-1].is_module and len(trail) == len(segments))
        for binding in bound.get(EVERYTHING, ()):
            trail = self._follow(path, segments := _segments(binding)[:-1], hops - 1)
            is_module = trail and trail[-1].is_module and len(trail) == len(segments)
            if is_module and (found := self._lookup(trail[-1].path, name, hops - 1)):
                return found
        exported = self._macros(path).get(name) if name_of(path) == "lib.rs" else None
        return _Place(exported, is_module=False) if exported else None

    def _macros_of(self, root: str) -> dict[str, str]:
        """Find a crate's macros. To spare reading it all, only the modules named for macros are searched."""
        macros: dict[str, str] = {}
        paths = [root]
        for path in paths:
            macros |= {name: path for name, kind in self._files.defined(path).items() if kind == "macro"}
            for binding in self._files.outline(path).bindings:
                if binding.name == FILE_MODULE and (path != root or "macro" in binding.alias):
                    paths += {self._child(path, binding) or root}.difference(paths)
        return macros

    def _child(self, path: str, declared: Binding) -> str | None:
        """Find a module's file. `a.rs` keeps its modules in `a/`; a crate's root or a `mod.rs` keeps them alongside."""
        if declared.module.endswith(".rs"):
            return self._files.first([join(folder_of(path), declared.module)])
        homes = [folder_of(path)] if name_of(path) in _OWNERS else [path.removesuffix(".rs"), folder_of(path)]
        return self._files.first(join(home, declared.module) + end for home in homes for end in (".rs", "/mod.rs"))

    def _parent_of(self, path: str) -> str | None:
        targets = self._targets(self._files.above(path, "Cargo.toml"))
        if path in targets or name_of(path) in ("lib.rs", "main.rs"):
            return None
        module = folder_of(path) if name_of(path) == "mod.rs" else path.removesuffix(".rs")
        folder = folder_of(module)
        candidates = [f"{folder}.rs", *(join(folder, owner) for owner in _OWNERS)]
        candidates += [target for target in targets if folder_of(target) == folder]
        existing = [each for each in candidates if each in self._files.paths and each != path]
        declaring = (each for each in existing if name_of(module) in self._bound(each))
        undeclared = existing[0] if existing and name_of(folder) not in _TARGET_FOLDERS else None
        return next(declaring, undeclared)

    def _root(self, path: str) -> str:
        seen = set()
        while path not in seen and (parent := self._parent(path)):
            seen.add(path)
            path = parent
        return path

    def _targets_of(self, manifest: str | None) -> list[str]:
        if manifest is None:
            return []
        kinds = ("lib", "bin", "test", "example", "bench")
        paths = (target.at("path").text for kind in kinds for target in self._manifest(manifest).at(kind).each())
        return [join(folder_of(manifest), path) for path in paths if path]

    def _crate(self, path: str, name: str) -> _Place | None:
        if name in ("std", "core", "alloc"):
            return None
        if manifest := self._files.above(path, "Cargo.toml"):
            dependencies = self._manifest(manifest).at("dependencies")
            renamed = dependencies.at(name, "package").text or dependencies.at(name.replace("_", "-"), "package").text
            name = renamed.replace("-", "_") or name
        root = self._library(name).to(path)
        return _Place(root) if root else None

    def _library_roots(self, name: str) -> Nearest:
        roots = []
        for path in self._manifests_naming.get(name, ()):
            manifest = self._manifest(path)
            if (manifest.at("lib", "name").text or manifest.at("package", "name").text).replace("-", "_") == name:
                roots.append(join(folder_of(path), manifest.at("lib", "path").text or "src/lib.rs"))
        return Nearest(root for root in roots if root in self._files.paths)

    @cached_property
    def _manifests_naming(self) -> dict[str, set[str]]:
        """Find the manifests that hold a name, since parsing all those of a large workspace would dwarf the rest."""
        manifests = defaultdict(set)
        for path in self._files.named("Cargo.toml"):
            for name in _ANY_NAME.findall(self._files.text(path)):
                manifests[name.replace("-", "_")].add(path)
        return manifests
