"""Which file a JavaScript or TypeScript specifier names, by `tsconfig.json` and `package.json`."""

from collections.abc import Iterator
from functools import cache, cached_property

from remit.adapters.codemap.languages import settings
from remit.adapters.codemap.languages.files import Files, folder_of, join
from remit.adapters.codemap.languages.settings import Setting
from remit.domain.paths import folders_above
from remit.domain.values import Value

_SUFFIXES = ("", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue")
_COMPILED_FROM = {
    "js": (".ts", ".tsx", ".d.ts"),
    "jsx": (".tsx",),
    "mjs": (".mts", ".d.mts"),
    "cjs": (".cts", ".d.cts"),
}
_BUILD_FOLDERS = {"dist", "build", "lib", "out", "esm", "cjs", "es", "types"}
MAX_NESTING = 8
"""Of `extends` and of export conditions. It also ends a cycle."""


class _Options(Value, frozen=True):
    base_url: str | None = None
    paths: Setting | None = None
    paths_folder: str = ""


def _targets(table: Setting, name: str) -> list[str]:
    """What a table of patterns with one `*` maps `name` to. An exact key wins, and then the longest prefix."""
    if table.at(name).value is not None:
        return list(_leaves(table.at(name)))
    for pattern, value in sorted(table.items(), key=lambda item: -item[0].find("*")):
        before, star, after = pattern.partition("*")
        if star and name.startswith(before) and name[len(before) :].endswith(after):
            return [leaf.replace("*", name[len(before) :].removesuffix(after)) for leaf in _leaves(value)]
    return []


def _leaves(setting: Setting, depth: int = MAX_NESTING) -> Iterator[str]:
    if setting.text:
        yield setting.text
    elif depth:
        for inner in [value for _, value in setting.items()] or setting.each():
            yield from _leaves(inner, depth - 1)


class JavaScriptModules:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._json = cache(lambda path: settings.json(files.text(path)))
        self._options = cache(self._options_in)
        self._projects = cache(self._projects_over)
        self._located = cache(self._locate)

    def locate(self, path: str, specifier: str) -> str | None:
        return self._located(folder_of(path), specifier.partition("?")[0])

    def _locate(self, folder: str, specifier: str) -> str | None:
        return next(filter(None, self._attempts(folder, specifier)), None)

    def _attempts(self, folder: str, specifier: str) -> Iterator[str | None]:
        if specifier.partition("/")[0] in (".", ".."):
            target = join(folder, specifier)
            yield None if specifier.endswith(("/", ".")) else self._file(target)
            yield self._entry(target)
            return
        for options in self._projects(folder):
            base = options.paths_folder if options.base_url is None else options.base_url
            yield from (self._module(join(base, target)) for target in _targets(options.paths or Setting(), specifier))
            if options.base_url is not None:
                yield self._module(join(options.base_url, specifier))
        if specifier.startswith("#"):
            if manifest := self._files.above(join(folder, "_"), "package.json"):
                for target in _targets(self._json(manifest).at("imports"), specifier):
                    yield self._source(folder_of(manifest), target)
        elif package := self._package(specifier):
            root, inner = package
            for target in _targets(self._json(join(root, "package.json")).at("exports"), f"./{inner}"):
                yield self._source(root, target)
            yield self._source(root, inner) if inner else self._entry(root)

    def _file(self, stem: str) -> str | None:
        bare, _, suffix = stem.rpartition(".")
        sources = [bare + each for each in _COMPILED_FROM.get(suffix, ())]
        return self._files.first([stem + each for each in _SUFFIXES] + sources)

    def _module(self, stem: str) -> str | None:
        return self._file(stem) or self._file(join(stem, "index"))

    def _entry(self, folder: str) -> str | None:
        manifest = self._json(join(folder, "package.json"))
        exports = manifest.at("exports")
        is_subpaths = any(key.startswith(".") for key, _ in exports.items())
        targets = [*_leaves(exports.at(".") if is_subpaths else exports)]
        targets += [manifest.at(key).text for key in ("source", "main", "module", "types")]
        found = (self._source(folder, target) for target in [*targets, "index"] if target)
        return next(filter(None, found), None)

    def _source(self, package: str, target: str) -> str | None:
        """Find the source of a built file, which a manifest names: `dist/esm/a.js` stands for `src/a.ts`."""
        parts = join(target).split("/")
        while len(parts) > 1 and parts[0] in _BUILD_FOLDERS:
            del parts[0]
        stem = join(*parts[:-1], parts[-1].partition(".")[0])
        return self._module(join(package, target)) or self._module(join(package, "src", stem))

    def _package(self, specifier: str) -> tuple[str, str] | None:
        """The folder of the repository's own package that is named, and the path inside it."""
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        root = self._workspace.get("/".join(parts[:length]))
        return None if root is None else (root, "/".join(parts[length:]))

    @cached_property
    def _workspace(self) -> dict[str, str]:
        """Find each package's folder. Of two with one name, the outer wins: the inner is likely a fixture."""
        manifests = sorted(self._files.named("package.json"), key=lambda path: (-path.count("/"), path))
        own = (path for path in manifests if "node_modules/" not in path)
        return {name: folder_of(path) for path in own if (name := self._json(path).at("name").text)}

    def _projects_over(self, folder: str) -> list[_Options]:
        """The nearest configuration, then those that it refers to, where templates often keep their `paths`."""
        names = ("tsconfig.json", "jsconfig.json")
        config = self._files.first(join(above, name) for above in folders_above(join(folder, "_")) for name in names)
        if not config:
            return []
        referred = [f"./{each.at('path').text}" for each in self._json(config).at("references").each()]
        return [self._options(each) for each in [config, *(self._config(config, name) for name in referred)] if each]

    def _config(self, beside: str, name: str) -> str | None:
        package = None if name.startswith(".") else self._package(name)
        stem = join(*package) if package else join(folder_of(beside), name)
        return self._files.first([stem, f"{stem}.json", join(stem, "tsconfig.json")])

    def _options_in(self, config: str, depth: int = MAX_NESTING) -> _Options:
        parents = (self._config(config, name.text) for name in self._json(config).at("extends").each())
        layers = [self._options(parent, depth - 1) for parent in parents if parent and depth]
        own = self._json(config).at("compilerOptions")
        base_url = join(folder_of(config), own.at("baseUrl").text) if own.at("baseUrl").text else None
        layers.append(_Options(base_url, own.at("paths") if own.at("paths").items() else None, folder_of(config)))
        base_url = next((layer.base_url for layer in reversed(layers) if layer.base_url is not None), None)
        mapping = next((layer for layer in reversed(layers) if layer.paths), _Options())
        return _Options(base_url, mapping.paths, mapping.paths_folder)
