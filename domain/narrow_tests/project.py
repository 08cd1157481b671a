"""What a project's files and its gate say about running tests, and the shell's words for doing so."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile

from remit.domain.paths import folders_above
from remit.domain.toolchains import ListFolder, ReadFile
from remit.domain.values import Value

_NAMES_A_FILE = (
    *("-c", "--config", "--config-file", "-r", "--require", "--import", "--loader", "--preload", "--rootdir"),
    *("--ignore", "--deselect", "--env-file", "--setupFiles", "--file", "--import-map", "-I", "--cov"),
)
_TAKES_NOTHING = (
    *("--run", "--test", "--recursive", "--verbose", "--quiet", "--ci", "--runInBand", "--bail", "--exit"),
    *("--coverage", "--doc", "--parallel", "--passWithNoTests", "-race", "-short", "-cover", "-failfast"),
    *("--", "-ra", "--doctest-modules", "--check-leaks", "--forceExit"),
)
_NOT_FOR_A_FEW = ("--cov", "--watch", "--check-coverage", "--experimental-test-coverage", "--test-coverage", "-cover")
"""Coverage would fail its threshold on a few tests, and a watcher never ends."""


class ShellStep(Value, frozen=True):
    """One simple command, and the folder that it runs in. The root is the empty string."""

    words: tuple[str, ...]
    folder: str = ""

    def __str__(self) -> str:
        settings = [word.split("=", 1) for word in settings_in(self.words)]
        assigned = (f"{name}={shlex.quote(value)}" for name, value in settings)
        command = " ".join((*assigned, shlex.join(self.words[len(settings) :])))
        return f"(cd {shlex.quote(argument(self.folder))} && {command})" if self.folder else command


class Project(Value, frozen=True):
    read: ReadFile
    names: ListFolder
    gate: str | None

    def text(self, folder: str, name: str) -> str:
        return (self.read(posixpath.join(folder, name)) or "").removeprefix("\ufeff").replace("\r\n", "\n")

    def has(self, folder: str, *names: str) -> bool:
        wanted = (posixpath.split(posixpath.normpath(posixpath.join(folder, name))) for name in names)
        return any(name == "." or name in self.names(parent) for parent, name in wanted)

    def nearest(self, path: str, *names: str) -> str | None:
        """The closest folder above a file that holds any of these."""
        return next((folder for folder in folders_above(path) if self.has(folder, *names)), None)

    def steps_for(self, path: str) -> list[ShellStep]:
        """The gate's commands that run in a folder above this file."""
        return [step for step in steps_of(self.gate or "") if step.folder in folders_above(path)]

    def options(self, folder: str, words: Sequence[str], without: Collection[str] = ()) -> list[str] | None:
        """A runner's options, less the tests that they name. None if a word could be either a test or a value."""
        groups: list[list[str]] = []
        for before, word in pairwise(("", *words)):
            may_take_value = before.startswith("-") and "=" not in before and not _takes_nothing(before)
            if word.startswith("-"):
                groups.append([word])
            elif may_take_value and (before in (*_NAMES_A_FILE, *without) or not self._names_tests(folder, word)):
                groups[-1].append(word)
            elif may_take_value or not self._names_tests(folder, word):
                return None
        kept = (group for group in groups if not group[0].startswith(_NOT_FOR_A_FEW))
        return [word for group in kept if group[0].partition("=")[0] not in (*without, "--") for word in group]

    def _names_tests(self, folder: str, word: str) -> bool:
        return "*" in word or word.endswith("...") or "::" in word or self.has(folder, word)


def _takes_nothing(option: str) -> bool:
    is_letters = not option.startswith("--") and set(option[1:]) <= set("qvxsA")
    return is_letters or option in _TAKES_NOTHING or option.startswith(("--no-", "--allow-", "--strict-", "--experi"))


def steps_of(line: str, folder: str = "") -> Iterator[ShellStep]:
    """Split a command line. It stops at what only a shell could follow, such as a variable or a pipe."""
    lexer = shlex.shlex(line.replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words: list[str] = []
    with suppress(ValueError):  # A quotation is not closed.
        for word in (*lexer, ";"):
            if word not in ("&&", ";"):
                if re.search(r"[$`]|^[|&<>()]+$|^~", word):
                    return
                words.append(word)
                continue
            if words[:1] == ["cd"]:
                folder = posixpath.normpath(posixpath.join(folder, words[-1]))
                folder = "" if folder == "." else folder
            elif words:
                yield ShellStep(tuple(words), folder)
            words = []


def settings_in(words: Sequence[str]) -> Sequence[str]:
    """The assignments of variables with which a command opens."""
    return list(takewhile(lambda word: "=" in word and word.partition("=")[0].isidentifier(), words))


def split_at(
    step: ShellStep, programs: Collection[str], launchers: Collection[str] = ()
) -> tuple[list[str], list[str]] | None:
    """A step's words up to and with one of the programs, and those after it.

    None if something other than a launcher starts it: in a container, say, the same paths may not hold.
    """
    names = [posixpath.basename(word) for word in step.words]
    first = len(settings_in(step.words))
    at = next((at for at in range(first, len(names)) if names[at] in programs and names[at - 1] != "--with"), None)
    if at is None or (at > first and names[first].rstrip("0123456789.") not in launchers):
        return None
    is_installing = not {"install", "add"}.isdisjoint(names[first:at])
    return None if is_installing else (list(step.words[: at + 1]), list(step.words[at + 1 :]))


def inside(folder: str, paths: Sequence[str]) -> list[str]:
    """Those of the paths that lie in a folder, as arguments of a command that runs there."""
    prefix = f"{folder}/" if folder else ""
    return [argument(path.removeprefix(prefix)) for path in paths if path.startswith(prefix)]


def argument(path: str) -> str:
    """Spell a path so that no program takes it for an option, or for a file of arguments."""
    return f"./{path}" if path.startswith(("-", "@", "+")) else path
