"""Which files of a base must have their imports resolved again, after some files have changed."""

from bisect import bisect_left

from remit.adapters.codemap.languages.files import folder_of, name_of
from remit.adapters.codemap.languages.outline import Outline
from remit.adapters.codemap.languages.registry import is_configuration
from remit.adapters.codemap.readings import import_keys
from remit.adapters.codemap.stored_tree import StoredTree
from remit.domain.ranking.kinds import split
from remit.domain.ranking.tree import Field
from remit.domain.ranking.words import terms_in

_ENTRY_STEMS = ("__init__", "index", "mod", "lib", "main")
_WHOLE_PACKAGE_SUFFIXES = ("go",)


class StaleImports:
    """The files whose imports could lead to, through or past a changed one."""

    def __init__(self, base: StoredTree) -> None:
        self._base = base
        self._is_everything = False
        self._keys: set[str] = set()
        self._folders: set[str] = set()
        self._files: set[int] = set()

    def note(self, path: str, before: Outline | None, after: Outline | None) -> None:
        """Take account of one changed file. It has no outline on the side where it does not exist."""
        self._is_everything |= is_configuration(path)
        was, now = (None if outline is None else _offers(outline) for outline in (before, after))
        if self._is_everything or was == now:
            return
        folder, stem, _ = split(path)
        names = (was or set()) ^ (now or set())
        keys = {key for name in names for key in (*terms_in(name)[-1:], *import_keys(name))}
        if was is not None:
            self._files.update(self._base.importers(self._base.numbers[path]))
        if was is None or now is None:
            keys.update(import_keys(stem))
            if self._answers_for_its_folder(path):
                keys.update(import_keys(name_of(folder)))
            self._folders.add(folder)
        for key in self._base.frequencies(keys - self._keys):
            self._keys.add(key)
            self._files.update(self._base.holders(key))

    def paths(self) -> set[str]:
        paths = self._base.paths
        if self._is_everything:
            return set(paths)
        found = {paths[file] for file in self._files}
        if folders := tuple(self._folders):
            found.update(path for path in paths if folder_of(path) in self._folders)
            found.update(paths[file] for file in self._base.holders(Field.IMPORT) if paths[file].startswith(folders))
        return found

    def _answers_for_its_folder(self, path: str) -> bool:
        """Whether an import that names only the folder could be changed by this file's coming or going.

        A top package's name is in every import, so assuming that it could would resolve the whole tree again.
        """
        folder, stem, suffix = split(path)
        first = bisect_left(self._base.paths, f"{folder}/")  # A base's paths are sorted.
        others = (other for other in self._base.paths[first : first + 2] if other != path)
        has_company = any(other.startswith(f"{folder}/") for other in others)
        return stem in _ENTRY_STEMS or suffix in _WHOLE_PACKAGE_SUFFIXES or not has_company


def _offers(outline: Outline) -> set[str]:
    """The names by which another file could come to depend on this one."""
    passed_on = (f"{binding.module} {binding.name} {binding.alias}" for binding in outline.bindings if binding.alias)
    return {*(definition.name for definition in outline.definitions), *passed_on, *outline.package.split()}
