"""Where a shell command is about to write and to work, as far as its words show."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile, islice, takewhile

from remit.domain.sessions.agents import ShellCommand

MAX_COMMAND_CHARACTERS = 20_000
MAX_WRITTEN = 20

_PUNCTUATION = "();<>|&\n"
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-?[ \t]*['\"]?(\w+)['\"]?([^\n]*)\n(.*?)(?:^\t*\1$|\Z)", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_PATH = re.compile(r"(?<![\w./~-])(?:~|\.\.)?/[^\s'\"`;:,()<>|&]*")
_PREFIXES = ("sudo", "env", "command", "time", "if", "then", "else", "do", "{", "}", "done", "fi", "!")
_WRITERS = ("tee", "touch", "rm", "truncate")
_COPIERS = ("cp", "mv", "ln", "install")
_READERS = (
    *("cat", "head", "tail", "ls", "find", "grep", "rg", "sed", "sort", "diff", "cmp", "wc", "stat", "file", "jq"),
    *("echo", "printf", "pwd", "test", "[", "[[", "true", "source", ".", "export"),
)
_GIT_READERS = {"status", "log", "diff", "show", "grep", "blame", "ls-files", "rev-parse"}
_GIT_BRINGERS = {
    *("checkout", "switch", "restore", "reset", "stash", "bisect", "submodule"),
    *("pull", "merge", "rebase", "cherry-pick", "revert", "am"),
}


def read_command(command: str, cwd: str) -> ShellCommand:
    """Follow `cd`, redirections and the usual file tools. Any other program may write where it runs or is pointed."""
    command = command[:MAX_COMMAND_CHARACTERS]
    scripts = [found[3] for found in _HERE_DOCUMENT.finditer(command)]
    written: list[str] = []
    reached: list[str] = []
    outer: list[str] = []
    gits: list[tuple[str, str]] = []
    for words, targets, end in _simple_commands(_COMMENT.sub("", _HERE_DOCUMENT.sub(r"\2", command))):
        program, *arguments = [*dropwhile(lambda word: word in _PREFIXES or "=" in word, words)] or [""]
        program, operands = os.path.basename(program), [word for word in arguments if not word.startswith("-")]
        written += _files(cwd, targets)
        gits += [_git_command(cwd, arguments)] if program == "git" else []
        gits += [("checkout", cwd)] if [program, *operands[:2]] == ["gh", "pr", "checkout"] else []
        if program in ("cd", "pushd"):
            cwd = _resolved(cwd, operands[0] if operands else "~")
        elif program in _WRITERS:
            written += _files(cwd, operands)
        elif program in _COPIERS and operands:
            sources, to = _files(cwd, operands[:-1]), _resolved(cwd, operands[-1])
            written += [f"{to}/{os.path.basename(source)}" for source in sources] if os.path.isdir(to) else [to]
            written += sources if program == "mv" else ()
        elif program in ("sed", "perl") and any(re.match(r"-[Enprw]*i|--in-place", word) for word in arguments):
            written += filter(os.path.isfile, _files(cwd, operands))  # Its script is an operand too.
        elif program not in ("", *_READERS) and not (program == "git" and _GIT_READERS & set(operands[:2])):
            named = (path for text in (*arguments, *scripts) for path in _PATH.findall(text))
            reached += (cwd, *(_resolved(cwd, path) for path in (*operands, *named)))
            scripts = []
        for mark in end:  # A subshell's `cd` ends with it.
            if mark == "(":
                outer.append(cwd)
            elif mark == ")" and outer:
                cwd = outer.pop()
    files = [path for path in dict.fromkeys(written) if not os.path.isdir(path)]
    # A folder, and each file past the limit, is only a place where something may change.
    reached += sorted(set(written) - set(files[:MAX_WRITTEN]))
    on_this_branch = takewhile(lambda each: each[0] not in ("switch", "checkout"), gits)
    commits_in = tuple(folder for name, folder in on_this_branch if name == "commit")
    brings_files = any(name in _GIT_BRINGERS for name, _ in gits)
    return ShellCommand(tuple(files[:MAX_WRITTEN]), tuple(reached), commits_in, brings_files)


def _git_command(cwd: str, arguments: list[str]) -> tuple[str, str]:
    """Which of git's commands these arguments name, and the folder in which it runs."""
    words = iter(arguments)
    for word in words:
        if word in ("-C", "-c"):
            value = next(words, "")
            cwd = _resolved(cwd, value) if word == "-C" else cwd
        elif not word.startswith("-"):
            return word, cwd
    return "", cwd


def _simple_commands(command: str) -> Iterator[tuple[list[str], list[str], str]]:
    """Each command's words, the files that its output goes to, and the punctuation after it. An open quote ends it."""
    lexer = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=_PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    targets: list[str] = []
    try:
        for token in lexer:
            if token in (">", ">>", ">|", "&>", "&>>", "<", "<<<", ">&"):
                words = words[:-1] if words and words[-1] in ("1", "2") else words
                target = next(lexer, "")
                targets += [] if token in ("<", "<<<", ">&") else [target]
            elif token and not token.strip(_PUNCTUATION):
                yield words, targets, token
                words, targets = [], []
            else:
                words.append(token)
    except ValueError:
        pass
    yield words, targets, ""


def _files(cwd: str, words: list[str]) -> list[str]:
    """The paths that words name, with globs expanded. What a variable holds is not known."""
    paths = (_resolved(cwd, word) for word in words if word and "$" not in word)
    return [found for path in paths for found in (islice(glob.iglob(path), 1_000) if "*" in path else [path])]


def _resolved(cwd: str, word: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(word)))
